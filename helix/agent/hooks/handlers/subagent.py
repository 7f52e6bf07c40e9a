"""SubagentStart: the topics that there are, and what the conversation is working on."""

from collections import Counter

from helix.agent.hooks import fixes
from helix.agent.hooks.context import HookContext
from helix.agent.hooks.injection import FRAME_CHARACTERS, framed
from helix.agent.hooks.working_set import checkpoint_text, working_set
from helix.index import keys
from helix.index.stores import Stores
from helix.limits import EVENT_CHARACTERS
from helix.text.formatting import fitting

FOCUS_CHARACTERS = 1_000
CHECKPOINT_CHARACTERS = 400
FOCUS_TOPICS = 5
RECENT_NOTES = 20
HEADING = "Topics that Helix's search, brief and read cover:"
LEFT_OUT_CHARACTERS = 30


def handle(context: HookContext) -> str:
    focus = (
        checkpoint_text(context, CHECKPOINT_CHARACTERS),
        _focus(context),
        *working_set(context),
    )
    lines = fitting(focus, FOCUS_CHARACTERS)
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - sum(len(line) + 1 for line in lines)
    return framed(_topics(context.memory, room), *lines)


def _topics(stores: Stores, room: int) -> str:
    counts: Counter[str] = Counter()
    for view in stores.views:
        counts.update(view.counts(keys.TOPIC))
    del counts[fixes.TOPIC]
    named = (f"{topic} ({count:,})," for topic, count in counts.most_common())
    kept = fitting(named, room - len(HEADING) - LEFT_OUT_CHARACTERS)
    rest = [f"and {len(counts) - len(kept):,} more"] if len(kept) < len(counts) else []
    return " ".join((HEADING, *kept, *rest)).removesuffix(",") if counts else ""


def _focus(context: HookContext) -> str:
    """The topics of the notes that the main agent's work has brought up."""
    shown = context.conversation.shown.get("", {})
    ids = [entry_id for entry_id, hook in shown.items() if hook != "session"][-RECENT_NOTES:]
    topics = Counter(found.entry.topic for found in map(context.memory.find, ids) if found)
    del topics[fixes.TOPIC]
    leading = ", ".join(topic for topic, _ in topics.most_common(FOCUS_TOPICS))
    return leading and f"In focus: {leading}"
