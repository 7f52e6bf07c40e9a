"""SubagentStart: the topics that there are, and what the conversation is working on."""

from collections import Counter

from helix import render
from helix.hooks import fixes
from helix.hooks.injection import FRAME_CHARACTERS, framed
from helix.hooks.visit import Visit
from helix.hooks.working_set import checkpoint_text, working_set
from helix.index import keys
from helix.limits import EVENT_CHARACTERS
from helix.memory import Memory

FOCUS_CHARACTERS = 1_000
CHECKPOINT_CHARACTERS = 400
FOCUS_TOPICS = 5
RECENT_NOTES = 20
HEADING = "Topics that Helix's search, brief and read cover:"
LEFT_OUT_CHARACTERS = 30


def handle(visit: Visit) -> str:
    focus = (checkpoint_text(visit, CHECKPOINT_CHARACTERS), _focus(visit), *working_set(visit))
    lines = render.fitting(focus, FOCUS_CHARACTERS)
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - sum(len(line) + 1 for line in lines)
    return framed(_topics(visit.memory, room), *lines)


def _topics(memory: Memory, room: int) -> str:
    counts: Counter[str] = Counter()
    for view in memory.views:
        counts.update(view.counts(keys.TOPIC))
    del counts[fixes.TOPIC]
    named = (f"{topic} ({count:,})," for topic, count in counts.most_common())
    kept = render.fitting(named, room - len(HEADING) - LEFT_OUT_CHARACTERS)
    rest = [f"and {len(counts) - len(kept):,} more"] if len(kept) < len(counts) else []
    return " ".join((HEADING, *kept, *rest)).removesuffix(",") if counts else ""


def _focus(visit: Visit) -> str:
    """The topics of the notes that the main agent's work has brought up."""
    shown = visit.conversation.shown.get("", {})
    ids = [entry_id for entry_id, hook in shown.items() if hook != "session"][-RECENT_NOTES:]
    topics = Counter(found.entry.topic for found in map(visit.memory.find, ids) if found)
    del topics[fixes.TOPIC]
    leading = ", ".join(topic for topic, _ in topics.most_common(FOCUS_TOPICS))
    return leading and f"In focus: {leading}"
