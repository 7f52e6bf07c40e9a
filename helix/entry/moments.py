"""The moments of a rule or a lesson: `always`, `run:WORDS`, `edit:GLOB` and `error:TEXT`."""

import re
from collections.abc import Iterable

from helix.errors import HelixError
from helix.text.globs import matches, without_braces
from helix.text.secrets import quoted

ALWAYS, RUN, EDIT, ERROR = "always", "run:", "edit:", "error:"
FORMS = (
    'give "always", "run:WORDS" such as run:git push, "edit:GLOB" such as edit:src/**/*.py, '
    'or "error:TEXT"'
)
LIMITS = "WORDS are plain, with no * or operator, and a GLOB has no ! or \\, and commas only in {}"
MOST_MOMENTS = 32
LONGEST_MOMENT = 200
SHORTEST_ERROR = 3
MOST_STARS = 8  # matching slows down steeply with each

_COMMAND = re.compile(r"[\w.~/][\w.~/@+-]*(?: [^\s|&;<>()$`'\"*,\[\]]+)*")
_GLOB = re.compile(r"(?![!#]|~[^/]|\.\./)(?!.*\] \[)[^,{}\\]+")
_KEYWORDS = "case|do|done|elif|else|esac|fi|for|function|if|select|then|until|while"
_NEVER_MATCHING = {
    rf"{RUN}(?:{_KEYWORDS}|\S*/|[^ -~]+|[A-Z]{{4,}} [A-Z]+)(?: |$)": "it begins with no program",
    rf"{RUN}.*(?: #|\w[.?]$|…|[ \w]\.\.\.$| or | \{{\w+\}})": "give only the command's first words",
    rf"{EDIT}(?:\^|.*\$$|.*\||.*[?*+@!]\()": "that is no glob; write a choice as *.{ts,tsx}",
    rf"{EDIT}(?:.*[ ;]\*+[./]|[^./*]+ [^./*]+$)": "give one glob for each moment",
    rf"{EDIT}\.(?:py|[jt]sx?|go|rs|sql|md|json|vue|css|ya?ml)$": "put a * before the suffix",
    rf"{EDIT}.*(?:\[[^\]]*|['\"`])$": "a bracket or a quotation mark stands alone",
    rf"{EDIT}(?:\$[A-Z]|\w+://|.*(?:\.\w+(?::|#L)\d+|/\.\.\.)$)": "give a plain path or a glob",
    rf"{EDIT}\.\.(?:/|$)": "it leads out of the project, so give an absolute path",
}
_EVERYDAY_PROGRAMS = ("cd", "ls", "echo", "cat")
_UNLIKE_PATHS = ("README.md", "src/a/b.py", "lib/c.ts")


def read_moments(given: Iterable[str], hold: bool) -> tuple[str, ...]:
    """The moments in Helix's spelling."""
    when = tuple(dict.fromkeys(_moment(each) for one in given for each in spelt_out(one)))
    if len(when) > MOST_MOMENTS:
        raise HelixError(f'"when" holds {MOST_MOMENTS} moments at most')
    if hold and not calls_among(when):
        raise HelixError('"hold" needs a call to send back; give "when" as run:WORDS or edit:GLOB')
    if hold and (wide := next(filter(_is_everywhere, calls_among(when)), "")):
        raise HelixError(
            f'{quoted(wide)} matches nearly every call; narrow it, or leave out "hold"'
        )
    return when


def spelt_out(given: str) -> list[str]:
    """A moment with its kind in lower case and plain spacing, once for each choice in braces."""
    kind, colon, value = " ".join(given.split()).partition(":")
    kind, value = kind.strip().lower() + colon, value.strip()
    has_choices = kind in (RUN, EDIT) and len(value) <= LONGEST_MOMENT
    choices = without_braces(value.replace(", ", ",")) if has_choices else []
    return [kind + each for each in choices or [value]]


def why_never(moment: str) -> str:
    """Why a moment can match no call, or "". Older releases stored some of these."""
    return next((cause for form, cause in _NEVER_MATCHING.items() if re.match(form, moment)), "")


def values(when: Iterable[str], kind: str) -> list[str]:
    """The commands, the globs or the errors."""
    return [moment.removeprefix(kind) for moment in when if moment.startswith(kind)]


def calls_among(when: Iterable[str]) -> tuple[str, ...]:
    """The moments that are a tool call, and so can be held."""
    return tuple(moment for moment in when if moment.startswith((RUN, EDIT)))


def folded(error: str) -> str:
    """An error as moments are matched in it: without case, commas or spacing."""
    return "".join(error.casefold().replace(",", "").split())


def is_error_of(when: Iterable[str], folded_error: str) -> bool:
    return any(folded(text) in folded_error for text in values(when, ERROR))


def _moment(given: str) -> str:
    name, colon, value = given.partition(":")
    kind = name + colon
    is_sound = len(value) <= LONGEST_MOMENT and value.isprintable()
    if kind == ALWAYS or (is_sound and kind == RUN and _COMMAND.fullmatch(value)):
        return kind + value
    if is_sound and kind == EDIT and _GLOB.fullmatch(value) and value.count("*") <= MOST_STARS:
        return kind + re.sub(r"^\./", "/", value)
    if is_sound and kind == ERROR and len(folded(value)) >= SHORTEST_ERROR:
        # Exports part moments at commas, and fields at "] [".
        return kind + " ".join(value.replace(",", " ").split()).replace("] [", "][")
    raise HelixError(f'"when" has {quoted(given)}; {FORMS}. {LIMITS}')


def _is_everywhere(moment: str) -> bool:
    if moment.startswith(EDIT):
        return all(matches(moment.removeprefix(EDIT), path) for path in _UNLIKE_PATHS)
    return moment.removeprefix(RUN) in _EVERYDAY_PROGRAMS
