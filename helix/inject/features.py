"""Describe a candidate in numbers. Each is about 0 to 1, and none is a raw cosine."""

from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Episode, Lesson, Trait
from helix.index import keys
from helix.inject import points
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.search.render import reason_of
from helix.text.explanations import reasons_in

Features = dict[str, float]  # by name. Those that are 0 are left out.

MANY_WORDS = 8  # counted in words that a single entry has
MANY_REMARKS = 2
LONG_POINT = 1_500
FREE_GIFTS = 3  # an entry is given so often before a lack of follow-up counts against it
MANY_GIFTS = 5  # beyond those


def features_of(context: HookContext, candidate: Candidate) -> Features:
    found, layer, match = candidate.found, candidate.layer, candidate.match
    entry = found.entry
    if layer is Layer.FILE and not isinstance(entry.kind, Lesson):
        return {"tied": 1}  # somebody chose this moment for it, and nothing else counts
    is_lasting = layer is Layer.CONTEXT and found.view.cell("flags", found.row) & keys.LASTING
    ignored = 0 if is_lasting else context.follow_ups.times_ignored(found) - FREE_GIFTS + 1
    earlier = context.conversation.shown_earlier.get(context.agent, {}).get(entry.id)
    features: Features = {
        layer: 1,
        "lesson": isinstance(entry.kind, Lesson),
        "episode": isinstance(entry.kind, Episode),
        "commit": isinstance(entry.kind, Commit),
        "document": entry.has(Trait.REPLACED) and not isinstance(entry.kind, Commit),
        "unexplained": entry.has(Trait.BULK) and not _explains(entry),
        "steered": min(1, _remarks_in(entry) / MANY_REMARKS),
        "length": min(1, points.length_of(entry) / LONG_POINT),
        "stale": bool(found.place.stale),
        "ignored": min(1, max(0, ignored) / MANY_GIFTS),
        "given before": earlier not in (None, "session") and layer is not Layer.IN_USE,
        "edited": candidate.is_edited,
        "searched": candidate.is_searched,
        "wrote lines": candidate.wrote_lines,
        "subagent": bool(context.agent),
    }
    if match:
        features |= {
            "match": match.strength,
            "words": min(1, match.words / MANY_WORDS),
            "name": bool(match.name),
            "behind": match.best - match.strength,
            "crowd": max(0, match.crowd) if entry.has(Trait.BULK) else 0,
        }
    elif layer not in (Layer.CONTEXT, Layer.IN_USE):
        features |= {"match": context.task.get(entry.id, 0), "no task": not context.has_task}
    return {str(name): round(float(value), 2) for name, value in features.items() if value}


def _explains(entry: Entry) -> bool:
    """Whether an entry gives a reason, or holds what the user insisted on."""
    if isinstance(episode := entry.kind, Episode):
        return bool(reasons_in(episode.conclusion) or reason_of(episode) or episode.steering)
    return bool(reasons_in(entry.text))


def _remarks_in(entry: Entry) -> int:
    """How often the user stepped in. What a dispute has settled cannot be read in the code."""
    return len(entry.kind.steering) if isinstance(entry.kind, Episode) else 0
