"""The answers to the page's questions, in a module for each view. Looking counts as no use."""

from collections.abc import Callable

from helix.index.reader import Reader
from helix.ui.questions import Json, Question
from helix.ui.views import (
    activity,
    changes,
    conversations,
    entry,
    insights,
    lessons,
    memory,
    rules,
    shared,
    weeks,
    writer,
)

_ANSWERS = (
    changes.changes,
    *(lessons.playbook, lessons.other_lessons, weeks.weeks),
    *(memory.search, memory.spiral, memory.summaries, memory.deleted),
    *(entry.entry, entry.relations, entry.history),
    *(rules.rules, rules.proposals),
    *(conversations.episodes, conversations.conversation),
    *(insights.stale, insights.insights, insights.conflicts),
    *(shared.shared, shared.preview),
    writer.writer,
    *(activity.activity, activity.costliest, activity.given),
)
ANSWERS: dict[str, Callable[[Reader, Question], Json]] = {each.__name__: each for each in _ANSWERS}
