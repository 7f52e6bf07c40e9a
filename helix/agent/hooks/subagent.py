"""SubagentStart: the rules, the notes on its task, the topics, and the work under way."""

from collections import Counter

from helix.index import keys
from helix.index.reader import Reader
from helix.inject.context import HookContext
from helix.inject.fixes import remedies
from helix.inject.injection import FRAME_CHARACTERS, characters_in, framed, joined, present
from helix.inject.rules import reminders
from helix.inject.working_set import checkpoint_text, working_set
from helix.limits import EVENT_CHARACTERS
from helix.search.hits import Offer
from helix.store import journal
from helix.text.formatting import fitting

FOCUS_CHARACTERS = 1_000
CHECKPOINT_CHARACTERS = 400
FOCUS_TOPICS = 5
RECENT_NOTES = 20
HEADING = "Topics that Helix's search, brief and read cover:"
LEFT_OUT_CHARACTERS = 30


def handle(context: HookContext) -> str:
    ruled = reminders.beforehand(context, reminders.SHARE_OF_EVENT)
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - len(ruled) - 1
    notes = present(context, _on_task(context), room)
    room -= characters_in(notes)
    focus = (
        checkpoint_text(context, CHECKPOINT_CHARACTERS),
        _focus(context),
        *working_set(context),
    )
    lines = fitting(focus, min(room, FOCUS_CHARACTERS))
    room -= characters_in(lines)
    return joined(ruled, framed(*notes, _topics(context.reader, room), *lines))


def _on_task(context: HookContext) -> list[Offer]:
    context.record(journal.TOOK_TASK, str(context.reader.now()))
    found = map(context.reader.find, context.conversation.task_notes.get(context.agent, ()))
    return [Offer(each, "task", "bears on the task") for each in found if each]


def _topics(reader: Reader, room: int) -> str:
    counts: Counter[str] = Counter()
    for view in reader.views:
        counts.update(view.counts(keys.TOPIC))
    del counts[remedies.TOPIC]
    named = (f"{topic} ({count:,})," for topic, count in counts.most_common())
    kept = fitting(named, room - len(HEADING) - LEFT_OUT_CHARACTERS)
    rest = [f"and {len(counts) - len(kept):,} more"] if len(kept) < len(counts) else []
    return " ".join((HEADING, *kept, *rest)).removesuffix(",") if kept else ""


def _focus(context: HookContext) -> str:
    """The topics of the notes that the main agent's work has brought up."""
    shown = context.conversation.shown.get("", {})
    ids = [entry_id for entry_id, hook in shown.items() if hook != "session"][-RECENT_NOTES:]
    topics = Counter(found.entry.topic for found in map(context.reader.find, ids) if found)
    del topics[remedies.TOPIC]
    leading = ", ".join(topic for topic, _ in topics.most_common(FOCUS_TOPICS))
    return f"In focus: {leading}" if leading else ""
