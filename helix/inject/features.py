"""Describe a candidate in numbers. Each is about 0 to 1, and none is a raw cosine."""

import re

from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Episode, Lesson, Trait
from helix.index import keys
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.inject.points import point_of
from helix.search.render import reason_of
from helix.text.explanations import opens_as_receipt, reasons_in

Features = dict[str, float]  # by name. Those that are 0 are left out.

FREE_GIFTS = 2  # an entry may go unheeded so often before that counts against it
MANY_GIFTS = 5  # beyond those
MANY_WORDS = 8  # counted in words that a single entry has
USUAL_CROWD = 0.25
LONG_POINT = 1_500
_QUOTED_COMMAND = re.compile(r"`(\S[^`\n]* [^`\n]+)`")
_AT_START = (Layer.CONTEXT, Layer.IN_USE)


def features_of(context: HookContext, candidate: Candidate) -> Features:
    found, layer, match = candidate.found, candidate.layer, candidate.match
    entry, kind, conversation = found.entry, found.entry.kind, context.conversation
    # A lesson's source only says where it was learned. A note's was chosen, so that it comes there.
    if candidate.is_tied and not isinstance(kind, Lesson):
        return {"tied": 1}
    category = kind.category if isinstance(kind, Lesson) else ""
    is_lesson_at_call = layer is Layer.CALL and isinstance(kind, Lesson)
    corrects = is_lesson_at_call and _corrects(entry, context.command)
    is_lasting = layer is Layer.CONTEXT and found.view.cell("flags", found.row) & keys.LASTING
    # An invariant or a correction that is obeyed shows no follow-up, and is still needed.
    unheeded = 0 if is_lasting or corrects else context.follow_ups.times_ignored(found) - FREE_GIFTS
    earlier_hook = conversation.shown_earlier.get(context.agent, {}).get(entry.id)
    features: Features = {
        f"{layer} layer": 1,
        "wrote lines": candidate.wrote_lines,
        "ignored": min(1, max(0, unheeded) / MANY_GIFTS),
        "given before": earlier_hook not in (None, "session") and layer is not Layer.IN_USE,
        "stale": bool(found.place.stale),
        "lesson": isinstance(kind, Lesson),
        "decision": category == "decision" and not is_lesson_at_call,
        "commit": isinstance(kind, Commit),
        "document": entry.has(Trait.REPLACED) and not isinstance(kind, Commit),
    }
    if match:
        features |= {"match": match.strength, "name": bool(match.name)}
    elif layer not in _AT_START:
        features |= {"match": context.task.get(entry.id, 0), "no prompt": not conversation.prompts}
    if is_lesson_at_call:
        features |= {"trap": category == "trap", "corrects": corrects}
    # What came in wholesale touches on every subject of its project, so it has to stand out.
    if match and entry.has(Trait.BULK):
        features |= {
            "words": min(1, match.words / MANY_WORDS),
            "behind": match.best - match.strength,
            "crowd": max(0, match.crowd - USUAL_CROWD),
            "late": len(conversation.tasks) > 1 and not isinstance(kind, Commit),
        }
    if isinstance(kind, Episode):
        features |= {
            "episode": 1,
            "length": min(1, len(point_of(entry)) / LONG_POINT),
            "steered": bool(kind.steering),
            "unexplained": not (kind.steering or reasons_in(kind.conclusion) or reason_of(kind)),
            "receipt": opens_as_receipt(kind.conclusion),
        }
    return {name: round(float(value), 2) for name, value in features.items() if value}


def _corrects(lesson: Entry, command: str) -> bool:
    """Whether a lesson spells out a command that the call has not used."""
    used = {*command.split(), "...", "…"}
    return any(not used.issuperset(each.split()) for each in _QUOTED_COMMAND.findall(lesson.text))
