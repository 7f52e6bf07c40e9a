"""Tell a line that says why a command failed from a verdict, which says only that it did.

A tool ends every failure with the same verdict, so that tells no failure from another. Verdicts
are known by their wording, whichever tool prints them.
"""

import re
from itertools import dropwhile

_EXIT = re.compile(
    r"(?i)\bexit(?:ed|ing)?\W+(?:with\W+)?(?:\w+\W+)?(?:code|status|value|\d)|non-?zero"
    r"|\*\*\* .*\berror \d"
)
_VERDICT = re.compile(
    r"(?i)\b(?:fail(?:ed|ing|ures?|s)?|abort\w*|stopp\w+|terminat\w+|unsuccessful\w*|went wrong"
    r"|giving up|(?:see|errors?|output) above|(?:with|had|has) errors|errors? (?:occurred|found)"
    r"|\d+ (?:\w+ )?(?:error|problem|issue)s?|(?:not|unable to|cannot) (?:compile|build|continue"
    r"|complete|finish))\b|^npm (?:ERR!|error)"
)
_CAUSE = re.compile(
    r"(?i)\b(?:not (?:found|exist|set|defined|allowed)|no (?:such|space)|missing|denied|refused"
    r"|taken|locked|in use|already|invalid|unknown|undefined|(?:un)?expected|unsupported"
    r"|timed out|out of|requires?|must)\b"
)
# An exception, a test or a place in the code.
_CULPRIT = re.compile(
    r"\w(?:Error|Exception)\b|^--- FAIL|^(?:FAIL|ERROR): \w+ \(|^FAIL.* > |^not ok|\w::\w"
    r"|\.\.\. FAILED$|panic|^\d+:\d+ +error|^\S+\.[a-z]\w*[:(]\d+"
)
# All that a verdict or a tally is made of, beside names and numbers.
_PLAIN_WORDS = """a aborted aborting above across all an and at bail build cached check checked
checks code command compilation compile complete could done due duration during elifecycle err
error errors exception execution exit exited fail failed failing failure failures fatal file files
finished for found in issue issues job lifecycle line lint m make ms non not npm occurred of on one
or pass passed passing previous problem problems process ran recipe returned run s script see
skipped some source start status step stop stopped subcommand successful suite suites target task
tasks test tests the time to total warning warnings with zero"""
_PLAIN = frozenset(_PLAIN_WORDS.split())
# One or two words in quotes or brackets, a path, or the label of a tool.
_NAME = re.compile(r"""[`"'\[(][^\s`\])]*(?: [^\s`\])]*)?[`"'\])]|(?<!\S)\S*[/#@]\S*|^\S+: """)
_WORD = re.compile(r"[^\W\d_]+")
_ECHO = re.compile(r"[$>] ")  # a runner opens with the command that it runs
_LOG_FILE = re.compile(r"\d[\w.-]{0,40}\.log$")  # which is named anew for each run
_PROGRESS = re.compile(
    r"(?i)\W*(?:[a-z]+ing(?: \S+){0,3}$|(?:npm )?(?:warn(?:ing)?|notice)"
    r"|info|debug|note|hint|ok|pass(?:ed)?)\b"
    r"|> Task |make\S*: (?:Entering|Leaving)|\W*(?:[✓✔√]|\d+ ?/ ?\d+|\d+%)"
    r"|.*(?:\.\.\. ?(?:ok)?$|\bPASSED\b|\wWarning: |\bin [\d.]+ ?m?s\b)"
)
_PASSED = re.compile(r"(?i)[✓✔√]|\b(?:ok|pass(?:ed)?)\b|\bin [\d.]+ ?m?s\b")


def is_verdict(line: str) -> bool:
    """Whether a line reports a failure without its cause, though it may say what was tried."""
    if tells_exit(line):
        return True
    return bool(_VERDICT.search(line)) and not is_specific(line)


def is_specific(line: str) -> bool:
    """Whether a line states a cause or names a culprit, and so may stand for its failure."""
    return bool(states_cause(line) or _CULPRIT.search(line)) and not tells_exit(line)


def ends_any_failure(line: str) -> bool:
    """Whether a line is surely no more than a verdict, so that no fix can belong to it."""
    is_routine = tells_exit(line) or line.startswith("info ") or bool(_LOG_FILE.search(line))
    return is_hollow(line) or (is_routine and not states_cause(line))


def tells_exit(line: str) -> bool:
    """Whether a line passes on another program's exit code."""
    return bool(_EXIT.search(line))


def states_cause(line: str) -> bool:
    """Whether a line has the wording of a cause, such as "missing". Many causes have none."""
    return bool(_CAUSE.search(line))


def is_hollow(line: str) -> bool:
    """Whether a line has nothing but the words of verdicts and tallies, with names and numbers."""
    if states_cause(line) or _CULPRIT.search(line):
        return False
    words = _WORD.findall(_NAME.sub(" ", line).lower())
    return _PLAIN.issuperset(words) and bool(words or not any(map(str.isalnum, line)))


def evidence_in(lines: list[str]) -> list[str]:
    """The lines that may say why a command failed, in any wording.

    Tallies and progress are left out, since they change while the failure stays the same.
    """
    printed = dropwhile(_ECHO.match, lines)
    said = [line for line in printed if not (is_hollow(line) or _LOG_FILE.search(line))]
    troubled = {line for line in said if states_cause(line) or _VERDICT.search(line)}
    kept = [line for line in said if line in troubled or not _PROGRESS.match(line)]
    # Where nothing sounds like a cause, the last step that was begun may be all that tells.
    last = [line for line in said if not (is_verdict(line) or _PASSED.search(line))][-1:]
    return kept if any(map(states_cause, kept)) else list(dict.fromkeys(kept + last))
