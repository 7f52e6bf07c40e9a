"""SubagentStart: the rules, the playbook's traps, and the notes on its task."""

from helix.inject.context import HookContext
from helix.inject.injection import FRAME_CHARACTERS, characters_in, framed, joined, present
from helix.inject.lessons import telling
from helix.inject.rules import reminders
from helix.limits import EVENT_CHARACTERS, SUBAGENT_PLAYBOOK_CHARACTERS
from helix.search.hits import Offer
from helix.store import journal


def handle(context: HookContext) -> str:
    ruled = reminders.beforehand(context, reminders.SHARE_OF_EVENT)
    room = min(EVENT_CHARACTERS - len(ruled) - 1, SUBAGENT_PLAYBOOK_CHARACTERS)
    traps = telling.beforehand(context, room, ["trap"])
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - characters_in((ruled, traps))
    return joined(ruled, traps, framed(*present(context, _on_task(context), room)))


def _on_task(context: HookContext) -> list[Offer]:
    context.record(journal.TOOK_TASK, str(context.reader.now()))
    found = map(context.reader.find, context.conversation.task_notes.get(context.agent, ()))
    return [Offer(each, "task", "bears on the task") for each in found if each]
