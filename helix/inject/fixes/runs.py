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
    r"-[kmtgh]|-run|-short|--(?:help|version|ignore|deselect|skip|exclude|filter|grep|only"
    r"|co\b|collect|list|dry|no-run|lib|doc|changed|shard|pass|exit-zero|test(?:Name|Path))"
)


class Run(Struct, frozen=True):
    """A shell command. `command` leaves out how its output was redirected and filtered."""

    command: str
    hides_exit_code: bool
    hides_output: bool

    def flags_beyond(self, failed: str) -> list[str] | None:
        """The flags that this run adds to a failed command, or None if it tries less than that."""
        ours, theirs = (
            [word for word in each.split() if not _ONLY_SHOWING.fullmatch(word)]
            for each in (self.command, failed)
        )
        added = [word for word in ours if word not in theirs]
        is_wider = all(word.startswith("-") and not _NARROWING.match(word) for word in added)
        return added if is_wider and set(theirs) <= set(ours) else None


def parse_run(command: str) -> Run | None:
    """The work that a command does, without its preparations. None if it only looks at things."""
    steps = _steps(command)
    working = [step for step in steps if _does_work(step)]
    if not working:
        return None
    working = [step for step in working if not _changes(step)] or working
    words = (" ".join(step.words) for step in working)
    last = steps.index(working[-1])
    hidden = any(step.operator != "&&" for step in steps[steps.index(working[0]) : -1])
    filters = [steps[i + 1] for i in range(last, len(steps) - 1) if steps[i].operator == "|"]
    filtered = any(step.invocation()[0] not in _KEEPING_THE_END for step in filters)
    redirected = any(each.startswith((">", "&>")) for each in working[-1].redirections)
    return Run(clip(" && ".join(words), LONGEST_COMMAND), hidden, filtered or redirected)


def changes_in(command: str) -> list[str]:
    """The steps of a command that install, remove, start or rewrite something."""
    return [clip(" ".join(s.words), LONGEST_COMMAND) for s in _steps(command) if _changes(s)]


def _steps(command: str) -> list[Command]:
    return split_commands(mask_secrets(command[:SCANNED_CHARACTERS])[0])


def _changes(step: Command) -> bool:
    program, arguments = step.invocation()
    if program in _NOT_WORK and program != "export":
        return False
    found = _CHANGING.match(" ".join((program, *arguments)))
    return found is not None and not _TESTING.search(found[0])  # as in `pytest -k add`


def _does_work(step: Command) -> bool:
    program, arguments = step.invocation()
    showing = program == "git" and any(word in _SHOWING_GIT for word in arguments[:3])
    return bool(program) and program not in _NOT_WORK and not showing
