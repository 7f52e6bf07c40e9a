"""SubagentStart: the rules, the lessons and notes on its task, and the playbook's traps."""

from helix.entry.kinds import Lesson
from helix.index.reader import Found
from helix.inject.context import HookContext
from helix.inject.injection import FRAME_CHARACTERS, framed, joined, present
from helix.inject.lessons import telling
from helix.inject.rules import reminders
from helix.limits import EVENT_CHARACTERS, SUBAGENT_PLAYBOOK_CHARACTERS
from helix.search.hits import Offer
from helix.store import journal

# The notes on its task share the lessons' room, but leave them this much.
LEAST_FOR_LESSONS = SUBAGENT_PLAYBOOK_CHARACTERS // 2


def handle(context: HookContext) -> str:
    ruled = reminders.beforehand(context, reminders.SHARE_OF_EVENT)
    room = EVENT_CHARACTERS - len(ruled) - 2
    on_task = _on_task(context)
    lessons = [each for each in on_task if isinstance(each.entry.kind, Lesson)]
    offers = [Offer(each, "task", "bears on the task") for each in on_task if each not in lessons]
    notes = framed(*present(context, offers, room - LEAST_FOR_LESSONS - FRAME_CHARACTERS))
    share = min(room, max(LEAST_FOR_LESSONS, SUBAGENT_PLAYBOOK_CHARACTERS - len(notes)))
    return joined(ruled, telling.beforehand(context, share, ["trap"], leading=lessons), notes)


def _on_task(context: HookContext) -> list[Found]:
    context.record(journal.TOOK_TASK, str(context.reader.now()))
    found = map(context.reader.find, context.conversation.task_notes.get(context.agent, ()))
    return list(filter(None, found))
