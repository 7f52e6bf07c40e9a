"""Put each level's entries in the order in which they deserve a place in the context."""

from enum import Enum

import numpy as np
from msgspec import Struct

from helix.clock import DAY
from helix.index import keys
from helix.index.arrays import Mask, Scores
from helix.index.view import View
from helix.memory import Memory, load
from helix.search import candidates
from helix.search.boosts import MANY_USES, RECENCY_DAYS
from helix.search.keyword import Keywords
from helix.search.query import LONGEST_QUERY
from helix.spiral.census import Standings, standings_by_row
from helix.spiral.palette import LEVELS
from helix.text.tokenizer import query_terms

# The parts of a score. The best match for the query has a relevance of about 1.
AT_HAND = 0.8
RELATED = 0.5  # of the bearing of the entry that it is related to
RECENT = 0.2
USED = 0.15
LASTING_OR_WARNING = 0.12
LEADERS = 5  # the entries whose relations are followed
LEAST_BEARING = 0.5


class Claim(Enum):
    OWN = "stored on purpose"
    BEARING = "fed or fetched, and bears on the work"
    FILLER = "fed or fetched, and shown only where nothing else wants the room"


class Candidate(Struct, frozen=True):
    view: View
    row: int
    level: int
    claim: Claim
    score: float


class Ranking(Struct, frozen=True):
    candidates: list[Candidate]  # the best first
    totals: dict[int, int]  # the number of entries in each level, candidates or not


def rank(
    memory: Memory, query: str, at_hand: tuple[str, ...], depth: int, by_meaning: bool
) -> Ranking:
    """The best `depth` entries of each store, level and claim."""
    views = [view for view in memory.views if view.size]
    standings = {view: standings_by_row(view, memory.now()) for view in views}
    members = {
        (view, level.number): mask
        for view in views
        for level in LEVELS
        if (mask := view.arrays.ordinary & (standings[view].level == level.number)).any()
    }
    bearing = _relevance(memory, views, members, query, by_meaning)
    for view in views:
        bearing[view] += AT_HAND * _rows_at_hand(view, at_hand)
    _follow_relations(bearing)

    scores = {view: _scores(view, standings[view], bearing[view]) for view in views}
    claims = {view: _claims(view, standings[view], bearing[view]) for view in views}
    found, totals = [], dict.fromkeys((level.number for level in LEVELS), 0)
    for (view, level), mask in members.items():
        totals[level] += int(np.count_nonzero(mask))
        for claim, claiming in claims[view].items():
            rows = _best(scores[view], mask & claiming, depth)
            pairs = zip(rows, scores[view][rows].tolist(), strict=True)
            found += [Candidate(view, row, level, claim, score) for row, score in pairs]
    found.sort(key=lambda candidate: (-candidate.score, -candidate.row))
    return Ranking(found, totals)


def _best(scores: Scores, allowed: Mask, count: int) -> list[int]:
    rows = np.flatnonzero(allowed)
    return list(rows[candidates.highest(scores[rows], count)].tolist())


def _relevance(
    memory: Memory,
    views: list[View],
    members: dict[tuple[View, int], Mask],
    query: str,
    by_meaning: bool,
) -> dict[View, Scores]:
    """Search's own blend, but with a shortlist for each level, so that none hides another."""
    relevance: dict[View, Scores] = {view: np.zeros(view.size, np.float32) for view in views}
    if not (members and (query := query.strip()[:LONGEST_QUERY])):
        return relevance
    keywords = Keywords(views, query_terms(query))
    scores = {view: keywords.scores(view) for view in views}
    probes = {}
    if by_meaning and (model := memory.meaning.model()):
        vector = model.embed_query(query)
        probes = {view: memory.meaning.probe(model, view, vector) for view in views}
    lists = [
        candidates.shortlist(view, mask, scores[view], probes.get(view), 0)
        for (view, _), mask in members.items()
    ]
    weight = candidates.keyword_weight(keywords) if probes else 1.0
    candidates.blend(lists, weight, candidates.cosine_floor(sum(v.arrays.count for v in views)))
    for found in lists:
        relevance[found.view][found.rows] = found.relevance
    return relevance


def _rows_at_hand(view: View, paths: tuple[str, ...]) -> Mask:
    mask = view.arrays.with_any([keys.FILE + path for path in paths])
    moved = (view.row_of(entry_id) for path in paths for entry_id in view.derived.moved_to(path))
    mask[[row for row in moved if row is not None]] = True
    return mask


def _follow_relations(bearing: dict[View, Scores]) -> None:
    """What the leading entries link to, or are related to, shares in their bearing."""
    leaders = [
        (found, float(scores[found.row]))
        for view, scores in bearing.items()
        for found in load(view, _best(scores, scores > 0, LEADERS))
    ]
    for found, strength in leaders:
        entry = found.entry
        others = [link[1:] for link in entry.links if link[0] == "#"]
        others += (
            other for kind, other in found.view.derived.related(entry.id) if kind != "source"
        )
        for view, scores in bearing.items():
            rows = [row for other in others if (row := view.row_of(other)) is not None]
            rows += view.labelled(keys.LINKS_TO + entry.id)
            scores[rows] = np.maximum(scores[rows], RELATED * strength)
            # A successor need not repeat the words that found what it replaced.
            rows = view.labelled(keys.SUPERSEDES + entry.id)
            scores[rows] = np.maximum(scores[rows], strength)


def _scores(view: View, standings: Standings, bearing: Scores) -> Scores:
    arrays = view.arrays
    scores: Scores = bearing + RECENT / (1 + standings.idle / (RECENCY_DAYS * DAY))
    scores += USED / np.log1p(MANY_USES) * np.log1p(np.minimum(standings.uses, MANY_USES))
    scores += LASTING_OR_WARNING * arrays.flagged(keys.LASTING | keys.WARNING)
    scores *= 0.5 + arrays["confidence"] / 200  # by half, as in search
    return scores


def _claims(view: View, standings: Standings, bearing: Scores) -> dict[Claim, Mask]:
    brought_in = view.arrays.flagged(keys.FED | keys.WEB)
    bears = (bearing >= LEAST_BEARING) | (standings.uses > 0)
    return {
        Claim.OWN: ~brought_in,
        Claim.BEARING: brought_in & bears,
        Claim.FILLER: brought_in & ~bears,
    }
