"""Recognise an error that blames the command or the machine, and not the code.

Such an error returns with other files and in other commands, so its signature leaves those out.
"""

import re

from helix.inject.failures.signatures import SCANNED_CHARACTERS, Error, plain_text
from helix.text.hashing import hash_text

UNQUOTED_PATTERN = "no matches found"  # as zsh says it
BSD_SED = 'sed: 1: "'  # before what a Mac's sed took for its script
LONGEST_LINE = 1_200

_SETUP = re.compile(
    rf"command not found|: not found$|{UNQUOTED_PATTERN}|bad (?:substitution|pattern)"
    r"|read-only variable|externally-managed|is not (?:installed|running)"
    r"|(?:unknown|unrecognized|no such) (?:global |shorthand )?"
    r"(?:option|flag|argument|(?:sub)?command|switch|json field)"
    rf"|(?:invalid|illegal) (?:option|flag|time interval|choice)|^{BSD_SED}"
    r"|cannot find (?:module|package) (?!.\.)|no module named|could not locate|cannot connect to"
    r"|missing script|script not found|no rule to make|must specify"
    r"|missing (?:required )?(?:env|[a-z0-9]+_[a-z0-9_]+\b(?![:(]))"
    r"|_[a-z0-9]+\W? (?:env\w* var\w* )?(?:is not set|must be set|is required)"
    r"|keyerror: '(?:[a-z0-9]+_)+(?:url|key|token|host|secret|dsn)'"
    r"|connection refused|econnrefused|address already in use"
    r"|already (?:checked out|used by worktree) at|is being deprecated",
    re.MULTILINE,
)
# What stands before such words in quoted code, a test's name, an expectation or a warning.
_NO_ERROR = re.compile(
    r"\d+ *\||\(pass\)|[✓✔√]|^ok |\bpass\b|warn|raise |throw |expected|received|^[\"'`]"
)
_TASK_LABEL = re.compile(r"^(?:[@\w/.-]+:[a-z][\w:-]*:|@\S+ [\w:-]+:|\[[\w:-]+\]|E) +")
_SHELL_LABEL = re.compile(r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh)(?:: ?(?:line )?\d+)?: ")
_ENVIRONMENT = re.compile(r"\b[A-Z0-9]+_[A-Z0-9_]+\b|(?i:refused|not running|cannot connect)")
_IMPORTER = re.compile(r" (?:imported )?from ['\"]?/\S+")
_PATH = re.compile(r"""['"]/[^'"]*['"]|(?<![\w'"@`/.-])[\w.~-]*/[^\s:]+""")


def setup_error_in(output: str) -> Error | None:
    """The first such error in some output. Its text is the line, and is not masked."""
    text = plain_text(output[-2 * SCANNED_CHARACTERS :])
    # "İ" is the one letter whose lower case is longer, which would shift every place after it.
    for found in _SETUP.finditer(text.replace("İ", "i").lower()):
        start = text.rfind("\n", 0, found.start()) + 1
        line = text[start : start + LONGEST_LINE].partition("\n")[0].strip()
        line = _IMPORTER.sub("", _SHELL_LABEL.sub("", _TASK_LABEL.sub("", line)))
        lead = line.lower().partition(found[0])[0]
        is_message = (":" in lead or len(lead.split()) <= 1) and " " in line
        if found[0] in line.lower() and is_message and not _NO_ERROR.search(lead):
            return Error(f"{hash_text(_steady(line)):016x}", " ".join(line.split()))
    return None


def lacks_environment(error: str) -> bool:
    """Whether a setup error misses a variable or a service, which no change of code supplies."""
    return bool(_ENVIRONMENT.search(error))


def _steady(line: str) -> str:
    known = next((each for each in (UNQUOTED_PATTERN, BSD_SED) if each in line), "")
    return known or " ".join(_PATH.sub("…", line).split())
