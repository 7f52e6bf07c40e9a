"""Recognise a failure in a command's output, and name it so that it is known when it returns."""

import re
from itertools import filterfalse, islice, pairwise, takewhile

from msgspec import Struct

from helix.inject.failures import verdicts
from helix.text.chatter import without_own_text
from helix.text.formatting import clip
from helix.text.hashing import hash_text
from helix.text.secrets import mask_secrets

SCANNED_CHARACTERS = 40_000  # at each end of the output
LONGEST_LINE = 300
SUMMARY_LINES = 6
NEARBY_LINES = 8
EVIDENCE_LINES = 150  # at each end of the output
QUOTED_LINES = 3

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Lines that name an error, the most exact kind first.
_NAMING = re.compile(
    r"^(?:E +)?(?:Uncaught |Caused by: |Exception in thread \S+ )?[\w.$]*(?:Error|Exception)"
    r"(?: \[\w+\])?(?::|$)"
    r"|^E {2,}\S|^expect\(.*\)\.(?:not\.)?\w+\((?:\.*expected|n, )?.*(?<!;)$"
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
_FAILED_NAME = re.compile(r"""(?i)\bfail\w*\W+\S*[/'"`]|['"`] failed""")
_SUCCESS = re.compile(r"\b(?:passed|passing|ok|success\w*|finished)\b", re.IGNORECASE)

# A message that quotes one of the project's names is the same error wherever it stands.
_QUOTED_NAME = re.compile(
    r"['\"`‘](?!(?:NoneType|str|int|list|dict|tuple|string|number|undefined|null|left)\b)"
    r"\w[\w.@/-]*['\"`’]"
)
_COMMONPLACE = re.compile(r"ssert|NoneType|of (?:null|undefined)")  # whatever name it quotes
_TEST_NAME = re.compile(r"^● \S|^FAIL +\S.* > |^(?:FAIL|ERROR): \w+ \(|^(?!\d+\) )[^:]+:$")
_FRAME = re.compile(r'^File "[^"]+", line \d+, in \S+')
_CALLER = re.compile(r"^at \S.*:\d+|^--> \S")
_POINTER = re.compile(r"^\|? *[~-]*\^")  # under the code that is at fault
_COMPARED = re.compile(r"^(?:Expected|Received|left|right|symbol)\b[\w ]*:|^\S+_test\.go:\d+: ")
_GUTTER = re.compile(r"^>? *\d* *\| *[~^ -]*(?<=[ |^~])|^\d+\) ")
# The code that jest and vitest point to, which may be all that `| tail` leaves of a failure.
_MARKED_CODE = re.compile(r"> *\d+ \||\d+\|.*\n\| +\^$")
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


class Error(Struct, frozen=True):
    """An error's telling lines, and the signature by which it is known again.

    A looser signature may follow the first, after a dot: that of the output's end, or of a line
    that may be only a verdict. It finds a fix that was stored under nothing more exact.
    """

    signature: str
    text: str
    line: str = ""  # that names it, as it was printed. It is not masked.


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
    pairs = map("\n".join, pairwise((*lines, "")))
    marked = next((number for number, pair in enumerate(pairs) if _MARKED_CODE.match(pair)), None)
    code = None if marked is None else _error(lines[max(0, marked - 2) : marked + 1])
    if code and certain and not any(line.startswith(("● ", "FAIL  ")) for line in lines[:marked]):
        return code
    for pattern in (_NAMING, _REPORTING, _DIAGNOSTIC) if certain else (_NAMING, _REPORTING):
        if found := [number for number, line in enumerate(lines) if pattern.search(line)]:
            # A wrapper's "error: script failed" may come before the error that it wraps.
            named = (n for n in found if pattern is _NAMING and not _only_wraps(lines[n]))
            number = next(named, found[0])
            error = _error(_telling(lines, number))
            is_vague = pattern is _REPORTING and not verdicts.is_specific(lines[number])
            if is_vague or verdicts.is_verdict(lines[number]):
                return _by_evidence(lines, code or error)
            signature = f"{error.signature}.{code.signature}" if code else error.signature
            return Error(signature, error.text, lines[number])
    if not (known_to_fail and lines):
        return None
    last = _error(lines[-1:])
    is_cause = verdicts.is_specific(lines[-1]) and not counted
    return last if is_cause else _by_evidence(lines, last)


def plain_text(output: str) -> str:
    """The output without colours, and without what Helix itself printed into it."""
    return without_own_text(_COLOUR.sub("", output))


def _lines(output: str) -> list[str]:
    if len(output) > 2 * SCANNED_CHARACTERS:
        output = f"{output[:SCANNED_CHARACTERS]}\n{output[-SCANNED_CHARACTERS:]}"
    lines = (line.strip() for line in plain_text(output).splitlines())
    # A line is cut only after its secrets are masked, so keep enough for them to be recognised.
    return [
        line[: 4 * LONGEST_LINE] for line in lines if line and not line.startswith("Exit code ")
    ]


def _only_wraps(line: str) -> bool:
    return verdicts.is_verdict(line) and verdicts.is_hollow(line) and not line.endswith(":")


def _by_evidence(lines: list[str], loose: Error) -> Error | None:
    """An error that no line is sure to name, known by all the lines that may give its cause."""
    ends = dict.fromkeys((*lines[:EVIDENCE_LINES], *lines[-EVIDENCE_LINES:]))
    if not (evidence := verdicts.evidence_in(list(ends))):
        return None
    # The name of what failed counts too, but not that of a wrapper which passed on its exit code.
    failed = filter(_FAILED_NAME.search, filterfalse(verdicts.tells_exit, ends))
    steady = set(_error([*evidence, *failed]).text.split("\n"))
    in_order = "\n".join(sorted(steady))  # parallel tasks print in any order
    signature = f"{hash_text(in_order):016x}"
    if not all(map(verdicts.ends_any_failure, loose.text.split("\n"))):
        signature += f".{loose.signature}"
    causes = [line for line in evidence if verdicts.states_cause(line)]
    quoted = causes or [*filterfalse(verdicts.is_verdict, evidence)][-QUOTED_LINES:] or evidence
    quoted = quoted[:QUOTED_LINES]
    return Error(signature, _error(quoted).text, quoted[0 if causes else -1])


def _telling(lines: list[str], number: int) -> list[str]:
    """The line that names an error, and if that fits many, those that say which one it is."""
    # pytest gives an error twice, and `| tail` keeps only the second: both must read the same.
    message = [_TEST_SUMMARY.sub("", lines[number]).removeprefix("E ").strip()]
    if message[0].endswith(":"):
        message += lines[number + 1 : number + 2]
    if _QUOTED_NAME.search(message[0]) and not _COMMONPLACE.search(message[0]):
        return message
    if summary := [line for line in lines if line.startswith("FAILED ") and "::" in line]:
        return summary[:1]
    before = lines[max(0, number - NEARBY_LINES) : number]
    rest = lines[number + len(message) : number + NEARBY_LINES]
    after = [*takewhile(lambda line: not (_NAMING.search(line) or _REPORTING.search(line)), rest)]
    return [*_place(before, after), *message, *islice(filter(_COMPARED.match, after), 2)]


def _place(before: list[str], after: list[str]) -> list[str]:
    """The test that failed, or else the code that did."""
    tests = [line for line in before if _TEST_NAME.match(line) and "Traceback" not in line]
    if tests and (tests[-1] in before[-1:] or not tests[-1].endswith(":")):
        return tests[-1:]
    if frames := [n for n, line in enumerate(before) if _FRAME.match(line)]:
        return before[frames[-1] :][:2]
    pointed = (after[n - 1 : n + 1] for n, line in enumerate(after) if n and _POINTER.match(line))
    return [*islice(filter(_CALLER.match, after), 1), *next(pointed, ())]


def _error(lines: list[str]) -> Error:
    # Masked together, since a value may stand on the line after its name.
    masked = mask_secrets("\n".join(lines), keep_lines=True)[0].split("\n")
    steady = (_steady(_GUTTER.sub("", clip(line, LONGEST_LINE))) for line in masked)
    text = "\n".join(" ".join(line.split()) for line in steady if line.strip(" ^~"))
    return Error(f"{hash_text(text):016x}", text)


def _steady(line: str) -> str:
    for pattern, replacement in _VARYING:
        line = pattern.sub(replacement, line)
    return line
