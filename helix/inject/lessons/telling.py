"""Give the playbook: at a start, or with the first prompt if a lesson came too late for that."""

from collections.abc import Iterable

from helix.entry.kinds import HABITS, Category
from helix.index import keys
from helix.inject.context import HookContext
from helix.inject.ledger import Gift, record_gifts
from helix.inject.lessons.known import Known
from helix.inject.lessons.playbook import line_of, playbook, text_of
from helix.store.journal import PLAYBOOK


def beforehand(context: HookContext, room: int, categories: Iterable[Category] = HABITS) -> str:
    """The playbook, without the lessons that this agent has in its context already."""
    reader, root = context.reader, context.worktree.root
    known = Known(reader, lambda: context.client.loaded_files(root, context.event.text("cwd")))
    chosen = playbook(reader, known, room, categories, context.may_give)
    lines = {found: line_of(found) for found in chosen if found.entry.id not in context.shown}
    gifts = (Gift(found, PLAYBOOK, "in the playbook", len(line)) for found, line in lines.items())
    if not record_gifts(context, gifts):
        return ""
    return text_of(lines.values())


def learned_since_start(context: HookContext, room: int) -> str:
    """What has entered the playbook too late for the start, as from the last conversation."""
    view, [length_at_start, *_] = context.reader.view(), context.conversation.began or [0]
    if view.log.size <= length_at_start or not context.conversation.has_started:
        return ""
    rows = (row for category in HABITS for row in view.labelled(keys.LESSON_OF + category)[-1:])
    is_late = any(view.cell("offset", row) >= length_at_start for row in rows)
    return beforehand(context, room) if is_late else ""
