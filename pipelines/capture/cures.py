"""Tell what ended a command's failure, from the steps that followed it."""

import re
from collections.abc import Iterable
from typing import TypeGuard

from msgspec import Struct

from helix.clients import exchange
from helix.clients.exchange import Edit, Outcome
from helix.index.sightings import Remedy
from helix.inject.failures.runs import parse_run, telling_words, work_among
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import counts_failures, find_error
from helix.inject.shell import Command, split_commands
from pipelines.capture.corrections import FailedStep, corrects, renames, supplies, words_of

_SETS_UP = re.compile(
    r"\b(?:(?:re)?install|i|ci|add|sync|tidy|get|(?:re)?build|compile|generate|codegen|up|start"
    r"|activate|setup|init|login|export|use|deps|bootstrap|prepare|configure|migrate|upgrade"
    r"|seed|download)\b|^(?:yarn|bundle)$"
)
_MAKES_FILES = ("cp", "ln", "mkdir", "touch")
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


def cure_of(failure: FailedStep, following: Iterable[exchange.Command | Edit]) -> Cure | None:
    """A failure's cure, among the commands and edits after it. None if it simply passed later."""
    has_edited = False
    preparations: dict[str, Command] = {}
    for later in following:
        if not _only_runs(later):
            has_edited = True
            continue
        steps = split_commands(later.text)
        if renamed := [step for step in steps if renames(step, failure, later)]:
            return Cure(Remedy.CORRECTION, _as_far_as_it_worked(renamed[0], later))
        for step in steps if _has_passed(later) else ():
            if _is_again(step, failure.step, or_wider=has_edited):
                moves = _moves_among(steps[: steps.index(step)], failure)
                return _cure_on_retry([*preparations.values()] or moves, has_edited, failure.error)
            if not (has_edited or preparations) and corrects(step, failure):
                return Cure(Remedy.CORRECTION, step)
            if _prepares(step, failure.error):
                preparations[" ".join(step.words)] = step
    return Cure(Remedy.NONE)


def later_cure_of(failure: FailedStep, following: Iterable[exchange.Command | Edit]) -> Cure:
    """The cure of a setup error that the agent left, and found much later.

    No edit can cure such an error, so it is enough that the same tool passed with what it lacked.
    """
    program = failure.step.invocation()[0]
    commands = filter(_only_runs, following)
    for later in (each for each in commands if program in each.text and _has_passed(each)):
        for step in split_commands(later.text):
            if supplies(step, failure):
                return Cure(Remedy.CORRECTION, step)
    return Cure(Remedy.NONE)


def _as_far_as_it_worked(step: Command, command: exchange.Command) -> Command:
    """The step or, if its command failed for another reason, its program alone."""
    program = step.unwrapped()[:1]
    return step if _has_passed(command) else Command(program, written=program)


def _only_runs(step: exchange.Command | Edit) -> TypeGuard[exchange.Command]:
    """Whether a step is a command that edits no file."""
    return isinstance(step, exchange.Command) and not _EDITS_FILES.search(step.text)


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


def _moves_among(steps: list[Command], failure: FailedStep) -> list[Command]:
    """The changes to a folder below, which the failed command lacked."""
    before = [step.words for step in failure.beside]
    moves = (step for step in steps if step.words[:1] == ["cd"] and step.words not in before)
    return [step for step in moves if step.words[-1][0].isalnum() and step.words[1:]]


def _prepares(step: Command, error: str) -> bool:
    """Whether a step installs, builds or starts something, or makes a file that the error names."""
    program, arguments = step.invocation()
    if program in _MAKES_FILES:
        return any(made in word.split("/") for made in arguments[-1:] for word in words_of(error))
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
