"""Recognise a failure in a command's output, and name it so that it is known when it returns."""

import re

from msgspec import Struct

from helix.agent.hooks.shell import LOOKERS, Command, split_commands
from helix.text.formatting import clip
from helix.text.hashing import hash_text
from helix.text.own_text import without_own_text
from helix.text.secrets import mask_secrets

SCANNED_CHARACTERS = 40_000  # at each end of the output
LONGEST_LINE = 300
LONGEST_COMMAND = 200
SUMMARY_LINES = 6

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Lines that name an error, the most exact kind first.
_NAMING = re.compile(
    r"^(?:E +)?(?:Uncaught |Caused by: |Exception in thread \S+ )?[\w.$]*(?:Error|Exception)"
    r"(?: \[\w+\])?(?::|$)"
    r"|^E {2,}\S"
    r"|(?:^|: |- )(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|^(?:panic|fatal): |panicked at |undefined reference to |Segmentation fault"
    r"|: command not found$|^\S+\.go:\d+:\d+: "
)
_REPORTING = re.compile(
    r"^(?:--- )?(?:FAIL(?:ED|URE)?|ERROR|\[ERROR\]|not ok|npm (?:ERR!|error))(?::|\s)"
    r"|^make(?:\[\d+\])?: \*\*\*|\.\.\. FAILED$|^\d+:\d+ +error "
)
_DIAGNOSTIC = re.compile(r"^[A-Z]{1,4}\d{3,4} |^\S+\.\w+:\d+(?::\d+)?:? \S")  # as linters write
_TEST_SUMMARY = re.compile(r"^(?:FAILED|ERROR) \S+ - (?=[\w.]*(?:Error|Exception): )")
_COUNTING = re.compile(r"\b[1-9]\d* (?:failed|failing|errors?)\b|BUILD FAIL|test result: FAILED")
_SUCCESS = re.compile(r"\b(?:passed|passing|ok|success\w*|finished)\b", re.IGNORECASE)
_PLACE = re.compile(r'^File "[^"]+", line \d+, in \S+|^at \S.*:\d+')
_VARYING = (
    (re.compile(r"(?<![\w.~@+-])[\w.~@+-]*(?:[/\\][\w.~@+-]+)*[/\\](?=[\w.])"), ""),  # folders
    (re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.,]+Z?|\b\d\d:\d\d:\d\d[.,\d]*"), ""),
    (re.compile(r"\b0x[0-9a-fA-F]+|\b(?=[a-f-]*\d)[0-9a-f]{8}[0-9a-f-]*\b"), "…"),
    (
        re.compile(r"(?::\d+)+\b|\(\d+(?:, ?\d+)?\)|[,:]? \b(?:line|column|col|pid) \d+|^\d+:\d+"),
        "",
    ),
    (re.compile(r"\b\d+(?:\.\d+)? ?m?s\b|\btmp\w{6,}"), "…"),
)
# Their output is data, and their exit code an answer.
_NOT_WORK = LOOKERS | {"cd", "echo", "printf", "ls", "wc", "tee", "true", "diff", "test", "["}
_NOT_WORK |= {"awk", "cut", "sort", "uniq", "jq", "which", "export", "set", "source", ".", "helix"}
_SHOWING_GIT = ("log", "show", "diff", "grep", "status", "blame")
_KEEPING_THE_END = ("tail", "tee", "cat")


class Run(Struct, frozen=True):
    """A shell command. `command` leaves out how its output was redirected and filtered."""

    command: str
    hides_exit_code: bool
    hides_output: bool


class Error(Struct, frozen=True):
    signature: str
    text: str


def parse_run(command: str) -> Run | None:
    """None for a command that only looks at things."""
    steps = split_commands(mask_secrets(command[:SCANNED_CHARACTERS])[0])
    working = [step for step in steps if _does_work(step)]
    if not working:
        return None
    words = (" ".join(step.words) for step in working)
    last = steps.index(working[-1])
    hidden = any(step.operator != "&&" for step in steps[steps.index(working[0]) : -1])
    filters = [steps[i + 1] for i in range(last, len(steps) - 1) if steps[i].operator == "|"]
    filtered = any(step.invocation()[0] not in _KEEPING_THE_END for step in filters)
    redirected = any(each.startswith((">", "&>")) for each in working[-1].redirections)
    return Run(clip(" && ".join(words), LONGEST_COMMAND), hidden, filtered or redirected)


def shows_success(output: str) -> bool:
    return bool(_SUCCESS.search(output[-SCANNED_CHARACTERS:]))


def counts_failures(output: str) -> bool:
    """Whether the output ends in a tally such as "2 failed"."""
    return any(_COUNTING.search(line) for line in _lines(output)[-SUMMARY_LINES:])


def find_error(output: str, *, known_to_fail: bool) -> Error | None:
    """The error in some output. Without an exit code, only a line that says so is a failure."""
    lines = _lines(output)
    counted = counts_failures(output)
    certain = known_to_fail or counted
    if not certain and shows_success(" ".join(lines[-2:])) and not _REPORTING.search(lines[-1]):
        return None  # a passing test may well print the errors that it provokes
    for pattern in (_NAMING, _REPORTING, _DIAGNOSTIC) if certain else (_NAMING, _REPORTING):
        for number, line in enumerate(lines):
            if pattern.search(line):
                return _error_at(lines, number)
    # A tally such as "1 failed" is the same for every error, and so names none.
    return _error_at(lines, len(lines) - 1) if known_to_fail and lines and not counted else None


def _lines(output: str) -> list[str]:
    if len(output) > 2 * SCANNED_CHARACTERS:
        output = f"{output[:SCANNED_CHARACTERS]}\n{output[-SCANNED_CHARACTERS:]}"
    lines = (line.strip() for line in without_own_text(_COLOUR.sub("", output)).splitlines())
    # A line is cut only after its secrets are masked, so keep enough for them to be recognised.
    return [
        line[: 4 * LONGEST_LINE] for line in lines if line and not line.startswith("Exit code ")
    ]


def _error_at(lines: list[str], number: int) -> Error:
    # pytest gives an error twice, and `| tail` keeps only the second: both must read the same.
    chosen = [_TEST_SUMMARY.sub("", lines[number]).removeprefix("E ").strip()]
    if chosen[0].startswith("assert "):  # `assert False` says nothing without its test's name
        chosen = [line for line in lines if line.startswith("FAILED ")][:1] or chosen
    elif chosen[0].endswith(":"):  # the message follows
        chosen += lines[number + 1 : number + 2]
    elif " " not in chosen[0]:  # a bare `AssertionError` is told from others only by its place
        chosen[:0] = [line for line in lines[:number] if _PLACE.match(line)][-1:]
    together = mask_secrets("\n".join(chosen), keep_lines=True)[
        0
    ]  # a value may be on the next line
    masked = [clip(line, LONGEST_LINE) for line in together.split("\n")]
    text = "\n".join(" ".join(_steady(line).split()) for line in masked)
    return Error(f"{hash_text(text):016x}", text)


def _steady(line: str) -> str:
    for pattern, replacement in _VARYING:
        line = pattern.sub(replacement, line)
    return line


def _does_work(step: Command) -> bool:
    program, arguments = step.invocation()
    showing = program == "git" and any(word in _SHOWING_GIT for word in arguments[:3])
    return bool(program) and program not in _NOT_WORK and not showing
