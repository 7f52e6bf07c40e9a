"""Word a mistake: as a project's lesson, and, if it is the machine's, for any project."""

import re
from itertools import takewhile

from helix.entry.moments import RUN
from helix.index.sightings import Mistake, Remedy
from helix.inject.failures.runs import telling_words
from helix.inject.failures.setup import BSD_SED, UNQUOTED_PATTERN
from helix.inject.shell import split_commands
from helix.limits import LESSON_CHARACTERS
from helix.proposals.moments import readable
from helix.text.formatting import clip
from pipelines.capture.corrections import words_of
from pipelines.capture.mistakes import WRONG_FOLDER, Stumble

COMMAND_CHARACTERS = 70
ERROR_CHARACTERS = 100
LONGEST_CURE = 130
MOST_SUBCOMMANDS = 2
MOMENT_WORDS = 3  # after the program

STAYS_IN_FOLDER = (
    "A `cd` lasts for all later shell calls, so paths from the project's root then fail with "
    '"no such file or directory". Stay at the root, or use absolute paths.'
)
QUOTE_PATTERNS = (
    "The shell is zsh: an unquoted path or pattern with [ ] * or ? fails with "
    f'"{UNQUOTED_PATTERN}". Quote it.'
)
SED_IN_PLACE = "This machine's `sed -i` needs a suffix, so write `sed -i '' …`."
EXPLAINED = (STAYS_IN_FOLDER, QUOTE_PATTERNS, SED_IN_PLACE)  # each says all there is to say
UNCURED = "The command or the setup is at fault, and not your change."
_BAD_OPTION = re.compile(
    r"(?i)(?:illegal|invalid|unrecognized|unknown|no such) (?:\w+ )?(?:option|argument|flag)"
    r"\W+([\w-]+)"
)
_SUBCOMMAND = re.compile(r"[a-z][a-z-]*")
_PLAIN_WORD = re.compile(r"-{0,2}[A-Za-z][\w:=-]*")


def advice_for(stumble: Stumble) -> str:
    """The mistake in words that hold no project's text, or "" if it is not the machine's."""
    error, cure = stumble.error, stumble.cure
    program, arguments = stumble.step.invocation()
    if error.signature == WRONG_FOLDER:
        return STAYS_IN_FOLDER
    if UNQUOTED_PATTERN in error.text:
        return QUOTE_PATTERNS
    if error.text.startswith(BSD_SED):
        return SED_IN_PLACE if "-i" in arguments and "" not in arguments else ""
    if "not found" in error.text and program in words_of(error.text):
        other = cure.step.invocation()[0] if cure.step else program
        is_renamed = cure.remedy is Remedy.CORRECTION and other != program and program in other
        return f"`{program}` is not found here. Use `{other}`." if is_renamed else ""
    if flag := _refused_flag(error.text, arguments):
        return f"`{_with_subcommands(program, arguments)}` does not take `{flag}` here."
    return ""


def _with_subcommands(program: str, arguments: list[str]) -> str:
    return " ".join((program, *takewhile(_SUBCOMMAND.fullmatch, arguments[:MOST_SUBCOMMANDS])))


def _refused_flag(error: str, arguments: list[str]) -> str:
    """The flag that an error refuses, if the command has it. A letter may be in a cluster."""
    if not (refused := _BAD_OPTION.search(error)):
        return ""
    name = refused[1]
    flags = [word.partition("=")[0] for word in arguments if word.startswith("-")]
    if len(name) == 1 and any(name in flag for flag in flags if not flag.startswith("--")):
        return f"-{name}"
    return next((flag for flag in flags if flag.lstrip("-") == name), "")


def lesson_text(mistake: Mistake, has_repeated: bool) -> str:
    """The lesson: the failed command, its error as a quotation, and the whole cure."""
    cure = mistake.cure if len(mistake.cure) <= LONGEST_CURE else ""
    if mistake.advice in EXPLAINED:
        is_quoted = cure.replace("'", "").replace('"', "") == mistake.command != cure
        return f"{mistake.advice[:-1]}, as in `{cure}`." if is_quoted else mistake.advice
    if cure and mistake.remedy is Remedy.PREPARATION:
        ending = f"It passed after `{cure}`, so run that first."
    elif cure and (not mistake.advice or _operands(cure) == _operands(mistake.command)):
        ending = f"`{cure}` worked."
    else:
        ending = mistake.advice or UNCURED
    verb = "keeps failing" if has_repeated else "failed"
    opening = f"`{clip(mistake.command, COMMAND_CHARACTERS)}` {verb} with"
    room = min(ERROR_CHARACTERS, LESSON_CHARACTERS - len(opening) - len(ending) - 5)
    quotation = clip(mistake.error.rstrip("."), room).replace('"', "'")
    return f'{opening} "{quotation}". {ending}'


def _operands(command: str) -> list[str]:
    """What a command is run on. If a cure has others, it shows less than the advice does."""
    return [word for word in command.split()[1:] if not word.startswith("-")]


def moments_of(mistake: Mistake) -> tuple[str, ...]:
    """The call at which a trap matters: the failed command, up to its first path or value."""
    steps = split_commands(mistake.command)
    if not steps or mistake.advice in EXPLAINED:
        return ()
    program, arguments = steps[0].invocation()
    if flag := _refused_flag(mistake.error, arguments):
        return readable([f"{RUN}{_with_subcommands(program, arguments)} {flag}"])
    plain = telling_words(list(takewhile(_PLAIN_WORD.fullmatch, arguments)))
    return readable([RUN + " ".join((program, *plain[:MOMENT_WORDS]))])
