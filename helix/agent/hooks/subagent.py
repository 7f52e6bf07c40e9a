"""SubagentStart: the rules, the lessons and notes on its task, and the playbook's traps."""

from collections.abc import Iterator
from itertools import islice

from helix.entry.kinds import Trait
from helix.inject.candidate import Candidate, Layer, Match
from helix.inject.context import HookContext
from helix.inject.frame import joined
from helix.inject.lessons import telling
from helix.inject.packer import give
from helix.inject.rules import reminders
from helix.inject.sources.matching import PROPOSED
from helix.limits import EVENT_CHARACTERS, SUBAGENT_PLAYBOOK_CHARACTERS
from helix.store import journal

# What bears on its task shares the traps' room, but leaves them this much.
LEAST_FOR_TRAPS = SUBAGENT_PLAYBOOK_CHARACTERS // 2


def handle(context: HookContext) -> str:
    context.record(journal.TOOK_TASK, str(context.reader.now()))
    ruled = reminders.beforehand(context, reminders.SHARE_OF_EVENT)
    room = EVENT_CHARACTERS - len(ruled) - 2
    notes = give(context, _on_task(context), room - LEAST_FOR_TRAPS)
    share = min(room, max(LEAST_FOR_TRAPS, SUBAGENT_PLAYBOOK_CHARACTERS - len(notes)))
    return joined(ruled, notes, telling.beforehand(context, share, ["trap"]))


def _on_task(context: HookContext) -> Iterator[Candidate]:
    """The notes and lessons that matched its task best, when the task was given."""
    task = context.task if context.agent in context.conversation.delegated else {}
    found = filter(None, map(context.reader.find, sorted(task, key=lambda each: -task[each])))
    leading = list(islice((each for each in found if each.entry.has(Trait.GIVEN)), PROPOSED))
    for each in leading:
        match = Match(task[each.entry.id], best=task[leading[0].entry.id])
        yield Candidate(each, Layer.TASK, "matches the task", match)
