"""Tell what ended a command's failure, from the steps that followed it."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import TypeGuard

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

_SETS_UP = re.compile(
    r"\b(?:(?:re)?install|i|ci|add|sync|tidy|get|(?:re)?build|compile|generate|codegen|up|start"
    r"|activate|setup|init|login|export|use)\b|^(?:yarn|bundle)$"
)
_PLAIN_WORD = re.compile(r"[a-z][\w:-]*")
_QUOTED_NAME = re.compile(r"['\"`]([\w@/.-]{3,})['\"`]")
_EDITS_FILES = re.compile(
    r"(?: --|:)(?:fix|write)\b|\bsed -i|\bperl -\w*i"
    r"|\b(?:cat|tee|echo|printf)\b[^|&;]*(?<!2)> *[\w.]"
    r"|\.write\w*\(|\bgit (?:apply|checkout|restore|stash|pull|merge|rebase)\b"
)


class Cure(Struct, frozen=True):
    """What ended a failure."""

    remedy: Remedy
    step: Command | None = None  # the preparation, or the corrected command


class Failure(Struct, frozen=True):
    """A step of a command that failed."""

    step: Command
    error: str  # the telling lines
    is_setup: bool  # they blame the command or the machine, and not the code
    beside: list[Command]  # all the steps of its command


def cure_of(failure: Failure, following: Iterable[exchange.Command | Edit]) -> Cure | None:
    """A failure's cure, among the commands and edits after it. None if it simply passed later."""
    has_edited = False
    preparations: dict[str, Command] = {}
    for later in following:
        if not _only_runs(later):
            has_edited = True
            continue
        steps = split_commands(later.text)
        if renamed := [step for step in steps if _renames(step, failure, later)]:
            return Cure(Remedy.CORRECTION, renamed[0])
        for step in steps if _has_passed(later) else ():
            if _is_again(step, failure.step, or_wider=has_edited):
                moves = _moves_among(steps[: steps.index(step)], failure)
                return _cure_on_retry([*preparations.values()] or moves, has_edited, failure.error)
            if not (has_edited or preparations) and _corrects(step, failure):
                return Cure(Remedy.CORRECTION, step)
            if _prepares(step):
                preparations[" ".join(step.words)] = step
    return Cure(Remedy.NONE)


def later_cure_of(failure: Failure, following: Iterable[exchange.Command | Edit]) -> Cure:
    """The cure of a setup error that the agent left, and found much later.

    No edit can cure such an error, so it is enough that the same tool passed with what it lacked.
    """
    program = failure.step.invocation()[0]
    commands = filter(_only_runs, following)
    for later in (each for each in commands if program in each.text and _has_passed(each)):
        for step in split_commands(later.text):
            if _supplies(step, failure):
                return Cure(Remedy.CORRECTION, step)
    return Cure(Remedy.NONE)


def _only_runs(step: exchange.Command | Edit) -> TypeGuard[exchange.Command]:
    """Whether a step is a command that edits no file."""
    return isinstance(step, exchange.Command) and not _EDITS_FILES.search(step.text)


def _supplies(step: Command, failure: Failure) -> bool:
    """Whether a step adds a launcher, a variant as `test:env`, or a flag from the error."""
    theirs = " ".join(takewhile(_PLAIN_WORD.fullmatch, failure.step.unwrapped()))
    ours = " ".join(step.words)
    if not (theirs and work_among([step])) or f" {theirs}" not in f" {ours}":
        return False
    lead, _, rest = ours.partition(theirs)
    if lead != " ".join(failure.step.words).partition(theirs)[0]:
        return "=" in lead or step.invocation()[0] != failure.step.invocation()[0]
    flags = {word.lstrip("-") for word in step.words if word not in failure.step.words}
    named = {word for word in flags & words_of(failure.error) if f"--{word}" in step.words}
    return rest.startswith(":") or bool(named)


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


def _is_again(step: Command, failed: Command, or_wider: bool) -> bool:
    """Whether a step is the failed one again, or that without some of its operands."""
    ours, theirs = telling_words(step.written), telling_words(failed.written)
    return ours == theirs or (or_wider and bool(ours) and ours == theirs[: len(ours)])


def _moves_among(steps: list[Command], failure: Failure) -> list[Command]:
    """The changes to a folder below, which the failed command lacked."""
    before = [step.words for step in failure.beside]
    moves = (step for step in steps if step.words[:1] == ["cd"] and step.words not in before)
    return [step for step in moves if step.words[-1][0].isalnum() and step.words[1:]]


def _prepares(step: Command) -> bool:
    """Whether a step installs, builds or starts something, as may be needed again."""
    program, arguments = step.invocation()
    is_work = work_among([step]) or program in ("source", ".", "export")
    return bool(is_work and program != "git" and _SETS_UP.search(" ".join((program, *arguments))))


def _cure_on_retry(preparations: list[Command], has_edited: bool, error: str) -> Cure | None:
    """Why the very same command has passed."""
    named = [step for step in preparations if _names_something_in(step, error)]
    if has_edited and not named:
        return Cure(Remedy.EDIT)
    causes = named or preparations
    if not causes:
        return None
    return Cure(Remedy.PREPARATION, causes[0]) if len(causes) == 1 else Cure(Remedy.NONE)


def _names_something_in(step: Command, error: str) -> bool:
    """Whether a step installs or builds the very thing that the error misses."""
    return any(name in word for name in _QUOTED_NAME.findall(error) for word in step.words[2:])


def _corrects(step: Command, failure: Failure) -> bool:
    """Whether a step does what the failed one tried, in another form, and not something else."""
    failed, is_setup = failure.step, failure.is_setup
    ours, theirs = telling_words(step.words), telling_words(failed.words)
    added = [word for word in ours if word not in theirs]
    dropped = [word for word in theirs if word not in ours]
    if _role_of(step) != _role_of(failed) or any(map(_does_less, added)):
        return False
    if not dropped:
        return _only_wraps(ours, theirs, is_setup)
    # A word that was only made longer, as `test` to `test:unit`, is kept.
    longer = {old for old in dropped if any(_extends(new, old) for new in added)}
    operands = [word for word in dropped if not (word.startswith("-") or word in longer)]
    if len(operands) > 1 or share_in_common({*ours, *longer}, set(theirs)) < LEAST_ALIKE:
        return False
    has_same_target = any("/" in word for word in ours[1:] if word in theirs)
    return all(
        (
            word == theirs[0] and (is_setup or ours[1:] == theirs[1:])
        )  # as from `npm test` to `pnpm test`
        or (word.isalpha() and has_same_target)
        or (is_setup and not words_of(failure.error).isdisjoint(word.split(",")))
        for word in operands
    )


def _extends(new: str, old: str) -> bool:
    return new.startswith(old) or new.endswith(f"/{old}")


def _role_of(step: Command) -> tuple[bool, bool]:
    """Whether a step works, and does not only look; and whether it changes something."""
    return bool(work_among([step])), changes(step)


def _only_wraps(ours: list[str], theirs: list[str], is_setup: bool) -> bool:
    """Whether further words are quotes, a launcher or flags. Further operands narrow the work."""
    if ours[-len(theirs) :] == theirs:
        return True
    added = [word for word in ours if word not in theirs]
    after_flags = {value for flag, value in pairwise(ours) if flag.startswith("-")}
    values = (word for word in added if not word.startswith("-"))
    has_flags = any(word.startswith("-") for word in added)
    return has_flags and (
        is_setup or all(word in after_flags and word.isalpha() for word in values)
    )


def _does_less(word: str) -> bool:
    return narrows(word) or word in ("which", "type", "help")


def _renames(step: Command, failure: Failure, later: exchange.Command) -> bool:
    """Whether a missing `python` was found as `python3`, say, whatever then went wrong."""
    ours, theirs = step.invocation()[0], failure.step.invocation()[0]
    is_missing = "not found" in failure.error and theirs in words_of(failure.error)
    has_run = later.outcome is not Outcome.REFUSED and ours not in words_of(later.error)
    return is_missing and has_run and ours != theirs and ours.startswith(theirs)


def words_of(error: str) -> set[str]:
    """An error's words, without the quotes around them."""
    return {word.strip("'\"`:,.") for word in error.split()}
