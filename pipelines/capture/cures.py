"""Tell what ended a command's failure, from the steps that followed it."""

import re
from collections.abc import Iterable

from msgspec import Struct

from helix.clients import exchange
from helix.clients.exchange import Edit, Outcome
from helix.index.sightings import Remedy
from helix.inject.failures.runs import changes, narrows, parse_run, telling_words, work_among
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import counts_failures, find_error
from helix.inject.shell import Command, split_commands
from helix.text.comparison import share_in_common

LEAST_ALIKE = 0.5  # the share of its words that a corrected command keeps

_GETS_AROUND_A_GUARD = re.compile(
    r"(?:^|\s)(?:sudo|doas|--no-verify|--force\S*|--admin|--insecure|--no-gpg-sign|--hard|777"
    r"|--(?:no-check|skip|ignore|deselect|exclude|allow|dangerous|break-system|legacy-peer|unsafe)\S*"
    r"|(?:HUSKY|LEFTHOOK|\w*SKIP\w*|\w*NO_VERIFY|\w*REJECT_UNAUTHORIZED)=\S*"
    r"|\S*(?i:hookspath|sslverify|gpgsign)=\S*|-[km] \W?not|-short)(?=\s|$)"
    r"|\b(?:git|npm|rm|ln|docker) (?:.* )?-[a-z]*f[a-z]*(?=\s|$)|\bgit (?:.* )?-[nD](?=\s|$)"
    r"|\bcurl (?:.* )?-[a-zA-Z]*k"
)
_SETS_UP = re.compile(r"\b(?:build|compile|activate|setup|init|login)\b")
# These change something, but only for this once.
_ONE_OFF = ("git", "rm", "mv", "cp", "mkdir", "touch", "patch", "kill", "pkill", "killall")
_EDITS_FILES = re.compile(
    r" --(?:fix|write)\b|\bsed -i|\bperl -\w*i|\b(?:cat|tee|echo|printf)\b[^|&;]*(?<!2)> *[\w.]"
)


class Cure(Struct, frozen=True):
    """What ended a failure."""

    remedy: Remedy
    step: Command | None = None  # the preparation, or the corrected command

    @property
    def gets_around_a_guard(self) -> bool:
        return bool(self.step and _GETS_AROUND_A_GUARD.search(" ".join(self.step.written)))


def cure_of(
    failed: Command, error: str, is_setup: bool, following: Iterable[exchange.Command | Edit]
) -> Cure | None:
    """The cure of a failed step. None if it simply passed later.

    `following` are the commands and edits after it. An error that `is_setup` blames no code.
    """
    has_edited = False
    preparations: dict[str, Command] = {}
    for later in following:
        if isinstance(later, Edit) or _EDITS_FILES.search(later.text):
            has_edited = True
            continue
        has_passed = _has_passed(later)
        for step in split_commands(later.text):
            # A missing program was found under another name, whatever else then went wrong.
            if later.outcome is not Outcome.REFUSED and _renames(step, failed, error, later.error):
                return Cure(Remedy.CORRECTION, step)
            if has_passed and _is_again(step, failed):
                return _cure_on_retry(list(preparations.values()), has_edited, error)
            is_first_try = has_passed and not (has_edited or preparations)
            if is_first_try and _corrects(step, failed, error, is_setup):
                return Cure(Remedy.CORRECTION, step)
            if has_passed and _prepares(step):
                preparations[" ".join(step.words)] = step
    return Cure(Remedy.NONE)


def _has_passed(command: exchange.Command) -> bool:
    """Whether a command passed, as far as its exit code and the end of its output tell."""
    if command.outcome is not Outcome.PASSED or "|| true" in command.text:
        return False
    ending = command.ending
    if not ending or setup_error_in(ending):
        return not ending
    if not ((run := parse_run(command.text)) and run.hides_exit_code):
        return True
    return not (counts_failures(ending) or find_error(ending, known_to_fail=False))


def _is_again(step: Command, failed: Command) -> bool:
    return telling_words(step.written) == telling_words(failed.written)


def _prepares(step: Command) -> bool:
    is_set_up = work_among([step]) or step.invocation()[0] in ("source", ".")
    return changes(step) or bool(is_set_up and _SETS_UP.search(" ".join(step.words)))


def _cure_on_retry(preparations: list[Command], has_edited: bool, error: str) -> Cure | None:
    """Why the very same command has passed."""
    named = [step for step in preparations if _names_something_in(step, error)]
    if has_edited and not named:
        return Cure(Remedy.EDIT)
    causes = named or preparations
    if all(step.invocation()[0] in _ONE_OFF for step in causes):
        return None
    return Cure(Remedy.PREPARATION, causes[0]) if len(causes) == 1 else Cure(Remedy.NONE)


def _names_something_in(step: Command, error: str) -> bool:
    """Whether a step installs or builds the very thing that the error misses."""
    operands = (word.rpartition("=")[2] for word in step.words[2:])
    return not words_of(error).isdisjoint(word for word in operands if not word.startswith("-"))


def _corrects(step: Command, failed: Command, error: str, is_setup: bool) -> bool:
    """Whether a step does what the failed one tried, in another form, and not something else."""
    ours, theirs = telling_words(step.words), telling_words(failed.words)
    added = [word for word in ours if word not in theirs]
    dropped = [word for word in theirs if word not in ours]
    if _role_of(step) != _role_of(failed) or any(map(_does_less, added)):
        return False
    if not dropped:
        return _only_wraps(ours, theirs, is_setup)
    operands = [word for word in dropped if not word.startswith("-")]
    if len(operands) > 1 or share_in_common(set(ours), set(theirs)) < LEAST_ALIKE:
        return False
    has_same_target = any("/" in word for word in ours[1:] if word in theirs)
    return all(
        (word == theirs[0] and is_setup)  # as from `npm test` to `pnpm test`
        or (word.isalpha() and has_same_target)
        or any(new.startswith(word) or new.endswith(f"/{word}") for new in added)
        or (is_setup and word in words_of(error))
        for word in operands
    )


def _role_of(step: Command) -> tuple[bool, bool]:
    """Whether a step works, and does not only look; and whether it changes something."""
    return bool(work_among([step])), changes(step)


def _only_wraps(ours: list[str], theirs: list[str], is_setup: bool) -> bool:
    """Whether further words are quotes, a launcher or flags. Further operands narrow the work."""
    if ours[-len(theirs) :] == theirs:
        return True
    has_flags = any(word.startswith("-") for word in ours if word not in theirs)
    is_flags_alone = all(word.startswith("-") for word in ours if word not in theirs)
    return is_flags_alone or (is_setup and has_flags)


def _does_less(word: str) -> bool:
    return narrows(word) or word in ("which", "type", "help")


def _renames(step: Command, failed: Command, error: str, its_error: str) -> bool:
    """Whether a step runs a missing program by another name, as `python3` for `python`."""
    ours, theirs = step.invocation()[0], failed.invocation()[0]
    is_found = theirs in words_of(error) and ours not in words_of(its_error)
    return "not found" in error and is_found and ours != theirs and ours.startswith(theirs)


def words_of(error: str) -> set[str]:
    """An error's words, without the quotes around them."""
    return {word.strip("'\"`:,.") for word in error.split()}
