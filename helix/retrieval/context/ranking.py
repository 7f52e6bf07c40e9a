"""The pipeline for the context: each level's entries, by tier and by score."""

from enum import Enum

import numpy as np
from msgspec import Struct

from helix.index import keys
from helix.index.arrays import Mask, Scores
from helix.index.memory import Memory
from helix.index.stores import load
from helix.index.view import View
from helix.retrieval import selection
from helix.retrieval.candidates import matching
from helix.retrieval.hits import Shortlist
from helix.retrieval.query import Query
from helix.retrieval.scoring import CONTEXT, score
from helix.retrieval.spiral.levels import LEVELS, usage_of

# Parts of an entry's relevance to the work. The best match for the query has about 1.
ACTIVE_FILE = 0.8
RELATED = 0.5  # of the relevance of the entry that it is related to
LEADERS = 5  # the entries whose relations are followed
LEAST_RELEVANCE = 0.5


class Tier(Enum):
    OWN = "stored on purpose"
    RELEVANT = "fed or fetched, and relevant to the work"
    FILLER = "fed or fetched, and shown only where nothing else wants the room"


class Candidate(Struct, frozen=True):
    """A row that may get a place. It is read only when its turn comes."""

    view: View
    row: int
    level: int
    tier: Tier
    score: float


def candidates(
    memory: Memory, query: Query, depth: int, unwanted_flags: int
) -> tuple[list[Candidate], dict[int, int]]:
    """The best `depth` of each store, level and tier, best first; and the size of each level."""
    now, views = memory.now(), [view for view in memory.views if view.size]
    usage = {view: usage_of(view, np.arange(view.size), now) for view in views}
    wanted = {v: v.arrays.knowledge & ~v.arrays.flagged(unwanted_flags) for v in views}
    members = {
        (view, level.number): mask
        for view in views
        for level in LEVELS
        if (mask := wanted[view] & (usage[view].level == level.number)).any()
    }
    relevance = _relevance(memory, query, [(view, mask) for (view, _), mask in members.items()])
    scores = {
        view: score(Shortlist(view, np.arange(view.size), each), CONTEXT, now).scores
        for view, each in relevance.items()
    }

    found, totals = [], dict.fromkeys((level.number for level in LEVELS), 0)
    for (view, level), mask in members.items():
        totals[level] += int(np.count_nonzero(mask))
        imported = mask & view.arrays.flagged(keys.IMPORTED)
        relevant = (relevance[view] >= LEAST_RELEVANCE) | (usage[view].uses > 0)
        masks = (mask & ~imported, imported & relevant, imported & ~relevant)
        for tier, among in zip(Tier, masks, strict=True):
            rows = selection.best(scores[view], depth, among)
            pairs = zip(rows.tolist(), scores[view][rows].tolist(), strict=True)
            found += [Candidate(view, row, level, tier, value) for row, value in pairs]
    return sorted(found, key=lambda each: (-each.score, -each.row)), totals


def _relevance(memory: Memory, query: Query, groups: list[tuple[View, Mask]]) -> dict[View, Scores]:
    """By row: to the query, to the files at hand, and to the entries that those found."""
    relevance: dict[View, Scores] = {view: np.zeros(view.size, np.float32) for view, _ in groups}
    if groups and query.text:
        for each in matching(memory, query, groups).shortlists:
            relevance[each.view][each.rows] = each.relevance
    for view, values in relevance.items():
        values[[row for path in query.active_files for row in view.rows_on(path)]] += ACTIVE_FILE
    _follow_relations(relevance)
    return relevance


def _follow_relations(relevance: dict[View, Scores]) -> None:
    """What the leading entries link to, or are related to, shares in their relevance."""
    leaders = [
        (found, float(scores[found.row]))
        for view, scores in relevance.items()
        for found in load(view, selection.best(scores, LEADERS, scores > 0).tolist())
    ]
    for found, strength in leaders:
        entry = found.entry
        others = entry.linked_ids
        others += (other for kind, other in found.view.related(entry.id) if kind != "source")
        for view, scores in relevance.items():
            rows = view.rows_of(others) + view.labelled(keys.LINKS_TO + entry.id)
            scores[rows] = np.maximum(scores[rows], RELATED * strength)
            # A successor need not repeat the words that found what it replaced.
            rows = view.labelled(keys.SUPERSEDES + entry.id)
            scores[rows] = np.maximum(scores[rows], strength)
