"""What the hooks do when a command has failed, and when one that was failing has passed."""

from msgspec import structs

from helix.entry.kinds import Trait
from helix.entry.masking import Masking
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.inject.context import HookContext
from helix.inject.evidence import ERROR
from helix.inject.failures.runs import Run
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import Error
from helix.inject.injection import FRAME_CHARACTERS, framed, joined, present
from helix.inject.lessons import asks, telling
from helix.inject.rules import reminders
from helix.search.hits import Offer
from helix.store import journal


def failed(context: HookContext, run: Run | None, error: Error | None, output: str) -> str:
    """Note a failure, and give what is known of its error. With no `run`, it only looked."""
    if not context.conversation.has_failed_in_turn:
        context.record(journal.STUMBLED)
    if run and error and context.may_keep_command:
        context.record(journal.FAILED, _masked(run.command), error.signature, _masked(error.text))
    ruled = reminders.on_error(context, output)
    offers = telling.on_error(context, output)
    if fix := _fix_for(context.reader, setup_error_in(output), error):
        offers.append(Offer(fix, "fix", "the same error"))
    notes = context.relevant_to(error.text, ERROR) if error else []
    if offers:  # beside the very cure, only what somebody chose to write down is worth reading
        notes = [offer for offer in notes if not offer.found.entry.has(Trait.FED)]
    room = context.room - len(ruled) - 1 - FRAME_CHARACTERS
    return joined(ruled, framed(*present(context, offers + notes, room)))


def passed(context: HookContext, run: Run) -> str:
    """End each failure that this run shows to be over, and ask for the cause of a stubborn one."""
    if not (failing := context.conversation.failing):
        return ""
    run = structs.replace(run, command=_masked(run.command))
    ended = {command: each for command, each in failing.items() if run.repeats(command)}
    for command in ended:
        context.record(journal.PASSED, command)
    return asks.on_pass(context, list(ended.values()))


def _fix_for(reader: Reader, *errors: Error | None) -> Found | None:
    """The lesson that Helix made from one of these errors. If several fit, none is given."""
    for error in filter(None, errors):
        fixes = reader.labelled(keys.fix_label(error.signature))
        if not fixes and (end := error.signature.partition(".")[2]):  # only that was seen then
            alike = reader.labelled(keys.fix_label(end))
            fixes = [fix for fix in alike if "." not in fix.entry.origin]
        fixes = [fix for fix in fixes if fix.view is fixes[0].view]  # the project's before global
        if len(fixes) == 1 and not reader.is_superseded(fixes[0].entry.id):
            return fixes[0]
    return None


def _masked(text: str) -> str:
    return Masking(captured=True).text(text)
