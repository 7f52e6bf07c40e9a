"""Find a conversation's mistakes in commands: what failed, with which error, and what cured it."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from helix.clients import exchange
from helix.clients.exchange import Edit, Exchange, Outcome
from helix.index.sightings import Remedy
from helix.inject.failures.runs import parse_run, work_among
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import Error, find_error, plain_text
from helix.inject.shell import Command, split_commands
from pipelines.capture.corrections import FailedStep, words_of
from pipelines.capture.cures import Cure, cure_of, later_cure_of
from pipelines.capture.guards import is_refusal, weakens

FOLLOWING_STEPS = 10  # within which a cure is looked for
LATER_STEPS = 200  # and that of a setup error
WRONG_FOLDER = "wrong-folder"  # the signature of a path that an earlier `cd` has made wrong

_CD = re.compile(r"""(?:^|&& |; )cd ["']?([^\s"';&|]+)""")
_MISSING_PATH = re.compile(
    r"^.*(?:no such file or directory|directory not found|did not match any file"
    r"|not in the working tree).*",
    re.IGNORECASE | re.MULTILINE,
)
# A merge's conflict is a passing state of the checkout, and what ended one will not end the next.
_CONFLICT = re.compile("conflict", re.IGNORECASE)


class Stumble(Struct, frozen=True):
    """A step that failed, before its words are masked."""

    exchange: Exchange
    step: Command
    error: Error
    is_setup: bool
    cure: Cure


def stumbles_in(exchanges: list[Exchange]) -> Iterator[Stumble]:
    """The failures that may be mistakes."""
    work = [(e, s) for e in exchanges for s in e.steps if isinstance(s, exchange.Command | Edit)]
    entered: set[str] = set()  # the first parts of the folders that the shell was sent to
    for place, (turn, command) in enumerate(work):
        if isinstance(command, Edit):
            continue
        if found := _failure_of(command, entered):
            step, error, is_setup = found
            following = [later for _, later in work[place + 1 : place + 1 + LATER_STEPS]]
            failure = FailedStep(step, error.text, is_setup, split_commands(command.text))
            cure = (
                Cure(Remedy.NONE) if error.signature == WRONG_FOLDER else _cure(failure, following)
            )
            if cure and _may_be_learned(failure, cure, command.error):
                yield Stumble(turn, step, error, is_setup, cure)
        if "cd " in command.text:
            entered |= _entered_by(command.text, exchanges[0].folder)


def _cure(failure: FailedStep, following: list[exchange.Command | Edit]) -> Cure | None:
    cure = cure_of(failure, following[:FOLLOWING_STEPS])
    is_left = failure.is_setup and cure == Cure(Remedy.NONE)
    return later_cure_of(failure, following) if is_left else cure


def _may_be_learned(failure: FailedStep, cure: Cure, output: str) -> bool:
    """Whether it says something of the command, and is no way around a guard."""
    if cure.step and weakens(cure.step, failure.step):
        return False
    return failure.is_setup or bool(cure.step and not is_refusal(output, failure.step))


def _failure_of(command: exchange.Command, entered: set[str]) -> tuple[Command, Error, bool] | None:
    """The step of a command that failed, its error, and whether that blames no code."""
    has_failed = command.outcome is Outcome.FAILED
    output = command.error if has_failed else command.ending
    if not output:
        return None
    error = setup_error_in(output)
    if not has_failed and not (error and (run := parse_run(command.text)) and run.hides_exit_code):
        return None  # what a command only prints is no error of its own
    steps = [step for step in split_commands(command.text) if step.words]
    if error := error or _wrong_folder(steps, output, entered):
        blamed = [step for step in steps if _is_named_in(step, error.text)]
        suspects = blamed[:1] or work_among(steps) or steps
        return (suspects[-1], error, True) if suspects else None
    if len(working := work_among(steps)) != 1:
        return None
    error = find_error(output, known_to_fail=True)
    return (working[0], error, False) if error and not _CONFLICT.search(error.text) else None


def _is_named_in(step: Command, error: str) -> bool:
    """Whether an error names a step's program, or one of its paths or flags."""
    marked = (word for word in step.words[1:] if not word.isalnum())
    return not words_of(error).isdisjoint((step.invocation()[0], *marked))


def _entered_by(command: str, start: str) -> set[str]:
    inside = (folder.removeprefix(f"{start}/") for folder in _CD.findall(command))
    return {_first_part(folder) for folder in inside} - {"", ".", "..", "~"}


def _wrong_folder(steps: list[Command], output: str, entered: set[str]) -> Error | None:
    """The error of a path from the project's root, given while the shell is below that."""
    if not (entered and (line := _MISSING_PATH.search(plain_text(output)))):
        return None
    if steps and steps[0].words[0] == "cd" and os.path.isabs(steps[0].words[-1]):
        return None
    paths = (word for step in steps for word in step.words if _first_part(word) in entered)
    is_named = any(os.path.normpath(path) in line[0] for path in paths)
    return Error(WRONG_FOLDER, line[0].strip()) if is_named else None


def _first_part(path: str) -> str:
    return path.removeprefix("./").partition("/")[0]
