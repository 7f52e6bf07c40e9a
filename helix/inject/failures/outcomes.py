"""What the hooks do when a command has failed, and when one that was failing has passed."""

from msgspec import structs

from helix.entry.masking import Masking
from helix.inject.context import HookContext
from helix.inject.failures.runs import Run
from helix.inject.failures.signatures import Error
from helix.inject.frame import joined
from helix.inject.lessons import asks
from helix.inject.packer import give
from helix.inject.rules import reminders
from helix.inject.sources import errors, moments
from helix.store import journal


def failed(context: HookContext, run: Run | None, error: Error | None, output: str) -> str:
    """Note a failure, and give what is known of its error. With no `run`, it only looked."""
    if not context.conversation.has_failed_in_turn:
        context.record(journal.STUMBLED)
    if run and error and context.may_keep_command:
        context.record(journal.FAILED, _masked(run.command), error.signature, _masked(error.text))
    ruled = reminders.on_error(context, output)
    reader = context.reader
    candidates = [
        *errors.on_error(reader, output, error),
        *moments.on_failure(reader, context.command),
    ]
    return joined(ruled, give(context, candidates, context.room - len(ruled) - 1))


def passed(context: HookContext, run: Run) -> str:
    """End each failure that this run shows to be over, and ask for the cause of a stubborn one."""
    if not (failing := context.conversation.failing):
        return ""
    run = structs.replace(run, command=_masked(run.command))
    ended = {command: each for command, each in failing.items() if run.repeats(command)}
    if ended or context.conversation.is_stuck:
        context.record(journal.PASSED, *ended)
    return asks.on_pass(context, list(ended.values()))


def _masked(text: str) -> str:
    return Masking(captured=True).text(text)
