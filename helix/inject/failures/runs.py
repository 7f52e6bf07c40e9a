"""Tell what a shell command tries, and what it changes that could make another one pass."""

import re

from msgspec import Struct

from helix.inject.shell import LOOKERS, Command, split_commands
from helix.text.formatting import clip
from helix.text.secrets import mask_secrets

SCANNED_CHARACTERS = 40_000
LONGEST_COMMAND = 200

# These programs' output is data, and their exit code an answer.
_NOT_WORK = LOOKERS | {"cd", "echo", "printf", "ls", "wc", "tee", "true", "diff", "test", "["}
_NOT_WORK |= {"awk", "cut", "sort", "uniq", "jq", "which", "export", "set", "source", ".", "helix"}
_SHOWING_GIT = ("log", "show", "diff", "grep", "status", "blame")
_KEEPING_THE_END = ("tail", "tee", "cat")
_CHANGING = re.compile(
    r"(?:rm|mv|cp|ln|chmod|chown|mkdir|touch|patch|kill|pkill|killall|createdb|export) "
    r"|git (?:checkout|switch|restore|stash|pull|merge|rebase|reset|revert|apply|clean|submodule)\b"
    r"|(?!git )(?:\S+ ){1,3}(?:\w+:)?(?:(?:un|re)?install|i|ci|add|remove|sync|update|upgrade"
    r"|tidy|get|rebuild|clean|migrate|generate|codegen|up|start|restart|use)(?: |$)"
    r"|(?:yarn|bundle)$|.* --(?:fix|write)\b"
)
_TESTING = re.compile(r"\b(?:(?:py|vi)?test|jest|run ci|make ci)\b")
_ONLY_SHOWING = re.compile(
    r"-[qvxs]+|-r\w+|--|--(?:no-)?(?:verbose|quiet|silent|tb|colou?rs?|reporter|header|nocapture"
    r"|pretty|bail|maxfail|coverage|disable-warnings)(?:=.*)?"
)
# With one of these, a pass may have left out what failed.
_NARROWING = re.compile(
    r"-[kmtghp]|-run|-short|--(?:help|version|ignore|deselect|skip|exclude|filter|grep|only|last|lf\b|package"
    r"|co\b|collect|list|dry|no-run|lib|doc|changed|shard|pass|exit-zero|test(?:Name|Path))"
)


class Run(Struct, frozen=True):
    """A shell command. `command` leaves out how its output was redirected and filtered."""

    command: str
    hides_exit_code: bool
    hides_output: bool

    def repeats(self, failed: str) -> bool:
        """Whether this run tries all that a failed command did, perhaps with more flags."""
        ours, theirs = telling_words(self.command.split()), telling_words(failed.split())
        added = [word for word in ours if word not in theirs]
        is_wider = all(word.startswith("-") and not narrows(word) for word in added)
        return is_wider and set(theirs) <= set(ours)


def telling_words(words: list[str]) -> list[str]:
    """A command's words, without the flags that only change how much it prints."""
    return [word for word in words if not _ONLY_SHOWING.fullmatch(word)]


def narrows(word: str) -> bool:
    """Whether a flag may leave out the part of the work that failed."""
    return bool(_NARROWING.match(word))


def parse_run(command: str) -> Run | None:
    """The work that a command does, without its preparations. None if it only looks at things."""
    steps = _steps(command)
    if not (working := work_among(steps)):
        return None
    words = (" ".join(step.words) for step in working)
    last = steps.index(working[-1])
    hidden = any(step.operator != "&&" for step in steps[steps.index(working[0]) : -1])
    filters = [steps[i + 1] for i in range(last, len(steps) - 1) if steps[i].operator == "|"]
    filtered = any(step.invocation()[0] not in _KEEPING_THE_END for step in filters)
    redirected = any(each.startswith((">", "&>")) for each in working[-1].redirections)
    return Run(clip(" && ".join(words), LONGEST_COMMAND), hidden, filtered or redirected)


def work_among(steps: list[Command]) -> list[Command]:
    """The steps that do the work, without those that only look at things or prepare."""
    working = [step for step in steps if _does_work(step)]
    return [step for step in working if not changes(step)] or working


def _steps(command: str) -> list[Command]:
    return split_commands(mask_secrets(command[:SCANNED_CHARACTERS])[0])


def changes(step: Command) -> bool:
    """Whether a step installs, removes, starts or rewrites something."""
    program, arguments = step.invocation()
    if program in _NOT_WORK and program != "export":
        return False
    found = _CHANGING.match(" ".join((program, *arguments)))
    return found is not None and not _TESTING.search(found[0])  # as in `pytest -k add`


def _does_work(step: Command) -> bool:
    program, arguments = step.invocation()
    showing = program == "git" and any(word in _SHOWING_GIT for word in arguments[:3])
    return bool(program) and program not in _NOT_WORK and not showing
