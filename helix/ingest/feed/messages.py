"""Tell a commit message that explains something from noise, and take the people out of it."""

import re
from collections.abc import Iterable

from helix.ingest.feed.prose import WRAPPED_CHARACTERS, unwrapped
from helix.text.formatting import clip

LONGEST_MESSAGE = 4_000
EXPLAINING_WORDS = 12  # in a body that gives no explicit reason
REASONED_WORDS = 8  # in a whole message that gives one
SOMEONE = "someone"

_CHORE = re.compile(
    r"^\W*(merge[ds]?|bump(s|ed)?|release[ds]?|prepare|wip|fixup|squash|amend|lint|reformat\w*"
    r"|(chore|style|ci|docs?)(\(.*\))?!?:|v?\d+\.\d+\S*$|version \d|start version)(?!\w)"
    r"|\b(typos?|spelling|grammar|wording|white ?space|pep ?-?8|flake8|pre-commit|change ?log"
    r"|release notes|copyright|cosmetics?|code styl\w+|formatting|clean ?up"
    r"|docs?|doc-?(string|test)s?|documentation"
    r"|^document|comments?|coverage"
    r"|^add(s|ed|ing)? (a |more |some )?(\w+ )?tests?"
    r"|(update|upgrade|pin)[ds]? (\w+ )?(dependenc|requirement|lock ?file|translation)\w*)\b",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(because|so that|otherwise|in order to|due to|to (avoid|prevent)|since (it|the|we)"
    r"|caus(es?|ed|ing)|would (fail|break|crash)|work ?around)\b",
    re.IGNORECASE,
)
# Whole lines about people, reviews and trackers.
_PAPERWORK = re.compile(
    r"^[ \t*>-]*("
    r"[a-z]+(-[a-z]+)*[- ](by|to|at|on|id):.*|(cc|author|reviewers?|date|git-svn-id|issue):.*"
    r"|(?-i:[A-Z][a-z]+(-[A-Z][a-z]+)+): \S+"  # any other trailer
    r"|(thanks|thank you|thx|kudos|credits?)\b.*|(reported|spotted|suggested|patch(ed)?) by\b.*"
    r"|\(?cherry.picked from .*|this reverts commit \w+(\.|, reversing\nchanges.*)?"
    r"|.{0,3}generated with .*|-{3,}"
    r"|((this )?(fix|clos|resolv|ref|see|relat)\w*( to| also)?:? *)?((#|gh-|https?://)\S++ ?)+"
    r")[ \t]*$\n?",
    re.IGNORECASE | re.MULTILINE,
)
_CONFLICTS = re.compile(r"^#? ?Conflicts:\n(?:\s*\n)?(?:#?\t.*\n?)*", re.MULTILINE)
_THANKS = re.compile(r"[ (]*\b(?:[Tt]hanks|[Kk]udos)(?: go)?(?: to)? @?[A-Z@][^.\n)]*[.)]?")
_ADDRESS = re.compile(r" ?<[\w.+-]{1,64}@[\w-]+\.[\w.-]+>")
_HANDLE = re.compile(
    r"(?<=\b(?:by|to|cc) )@[\w-]+(?![\w.(]*[(_])|(?<=\b(?:from|with) )@[\w-]+\b(?![.(_])"
)
_CAPITALISED = re.compile(r"\b[^\W\da-z_][\w'-]*(?: (?:[^\W\da-z_][\w'-]*\.?|van|von|der?))+")
_BULLET = re.compile(r"\s*[*+-] ")
_WORD = re.compile(r"[^\W\d_\u2e80-\u9fff]{2,}|[\u2e80-\u9fff]{1,2}")


class People:
    """The authors of a repository, to be kept out of its notes."""

    def __init__(self, names: Iterable[str]) -> None:
        # A name of one word is as likely to be a word: Mark, root, Will.
        self._names = {name for name in names if " " in name.strip()}

    def removed_from(self, text: str) -> str:
        text = _HANDLE.sub(SOMEONE, _ADDRESS.sub("", _THANKS.sub("", text)))
        return _CAPITALISED.sub(self._without_names, text)

    def _without_names(self, match: re.Match[str]) -> str:
        text, words = match[0], match[0].replace("'s", "").rstrip(".").split()
        for size in (4, 3, 2):
            for start in range(len(words) - size + 1):
                if (name := " ".join(words[start : start + size])) in self._names:
                    text = text.replace(name, SOMEONE)
        return text


def explanation(message: str, people: People) -> str:
    """The message as a note, or "" if it only says what the diff says."""
    if is_chore(message):
        return ""
    subject, body = _subject_and_body(message)
    if len(subject) >= WRAPPED_CHARACTERS and body[:1].islower():  # the subject runs on
        more, _, body = body.partition("\n\n")
        subject = " ".join((subject, *_PAPERWORK.sub("", more).split()))
    body = people.removed_from(_PAPERWORK.sub("", _CONFLICTS.sub("", body)))
    subject = people.removed_from(_PAPERWORK.sub("", subject))  # "Fixes #12" says nothing
    paragraphs = [part.strip("\n").rstrip() for part in re.split(r"\n\s*\n", body) if part.strip()]
    # A squashed branch lists the subjects of its commits, and those explain nothing.
    prose = [part for part in paragraphs if not _is_list_of_steps(part)]
    words = len(_WORD.findall(" ".join(prose)))
    reasoned = gives_reason(" ".join((subject, *prose)))
    if words < EXPLAINING_WORDS and not (
        reasoned and words + len(_WORD.findall(subject)) >= REASONED_WORDS
    ):
        return ""
    return clip("\n".join((subject, *map(unwrapped, paragraphs))).strip(), LONGEST_MESSAGE)


def is_chore(message: str) -> bool:
    subject, _ = _subject_and_body(message)
    return bool(_CHORE.search(subject)) and not gives_reason(subject)


def gives_reason(text: str) -> bool:
    return bool(_REASON.search(text))


def _subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message[: 4 * LONGEST_MESSAGE].strip().replace("\r", "").partition("\n")
    return subject, body


def _is_list_of_steps(paragraph: str) -> bool:
    lines = paragraph.split("\n")
    is_terse = len(lines) > 1 and all(
        line[:1].islower() and len(line) < WRAPPED_CHARACTERS and "." not in line for line in lines
    )
    return (is_terse or all(map(_BULLET.match, lines))) and not gives_reason(paragraph)
