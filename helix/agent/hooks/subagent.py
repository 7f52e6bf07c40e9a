"""SubagentStart: the rules, the playbook's traps, and the notes on its task."""

from helix.inject.context import HookContext
from helix.inject.injection import FRAME_CHARACTERS, framed, joined, present
from helix.inject.lessons import telling
from helix.inject.rules import reminders
from helix.limits import EVENT_CHARACTERS, SUBAGENT_PLAYBOOK_CHARACTERS
from helix.search.hits import Offer
from helix.store import journal

# The notes on its task share the traps' room, but leave them this much.
LEAST_FOR_TRAPS = SUBAGENT_PLAYBOOK_CHARACTERS // 2


def handle(context: HookContext) -> str:
    ruled = reminders.beforehand(context, reminders.SHARE_OF_EVENT)
    room = EVENT_CHARACTERS - len(ruled) - 2
    notes = framed(*present(context, _on_task(context), room - LEAST_FOR_TRAPS - FRAME_CHARACTERS))
    share = max(LEAST_FOR_TRAPS, SUBAGENT_PLAYBOOK_CHARACTERS - len(notes))
    return joined(ruled, telling.beforehand(context, min(room, share), ["trap"]), notes)


def _on_task(context: HookContext) -> list[Offer]:
    context.record(journal.TOOK_TASK, str(context.reader.now()))
    found = map(context.reader.find, context.conversation.task_notes.get(context.agent, ()))
    return [Offer(each, "task", "bears on the task") for each in found if each]
