"""Stop: once, after real work with nothing stored, ask the agent to store what it learned."""

from helix.entry.kinds import Trait
from helix.inject.context import HookContext
from helix.store import journal
from helix.store.journal import Conversation

# Each reminder costs the user a model turn, so a small change or a glance earns none.
MANY_EDITS = 3
MANY_FILES_READ = 10
MOST_CHECKED = 200
CONCURRENT_CONVERSATIONS = 10

REMINDER = (
    "Nothing was stored in Helix in this conversation. If you learned something that the code "
    "does not say and that would save time again (a root cause, a decision and its reason, a "
    "trap), store it now with Helix's store tool. If not, end your turn without comment."
)


def handle(context: HookContext) -> str:
    conversation = context.conversation
    if context.event.holds_items("background_tasks"):  # the agent only pauses, and will go on
        return ""
    if context.event.flag("stop_hook_active") or conversation.reminded:
        return ""
    if not _did_real_work(conversation) or conversation.has_stored or _log_has_grown(context):
        return ""
    # In a headless run, the reply to the reminder would take the place of the answer.
    if context.client.is_headless(context.event):
        return ""
    context.record(journal.REMINDED)
    return REMINDER


def _did_real_work(conversation: Conversation) -> bool:
    edits = len(conversation.edits)
    debugged = edits > 0 and conversation.has_failed
    return debugged or edits >= MANY_EDITS or len(conversation.read) >= MANY_FILES_READ


def _log_has_grown(context: HookContext) -> bool:
    """Whether a note was written meanwhile that no other conversation stored, as by the CLI."""
    written = set()
    for view, length in zip(context.reader.views, context.conversation.began or (), strict=False):
        for row in reversed(range(view.size)[-MOST_CHECKED:]):
            if view.cell("offset", row) < length:
                break
            if view.has(row, Trait.GIVEN):
                written.add(view.id_at(row))
    if written:
        journals = journal.journals_of(context.reader.home, context.reader.project)
        for path in journals[:CONCURRENT_CONVERSATIONS]:
            written -= Conversation(path).catch_up().stored
    return bool(written)
