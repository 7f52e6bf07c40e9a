"""Relevance: blend keywords and meaning, over a shortlist of rows from every store."""

import math

import numpy as np
from msgspec import Struct

from helix.clock import HOUR
from helix.index.arrays import Mask, Rows, Scores
from helix.index.view import View
from helix.search.keyword import Keywords
from helix.search.meaning import Probe

KEYWORD_SHORTLIST = 100
MEANING_SHORTLIST = 250
# Rare words are strong evidence. A few common ones say little, and meaning must decide.
LEAST_KEYWORD_WEIGHT = 0.15
MOST_KEYWORD_WEIGHT = 0.5
HALFWAY_SPECIFICITY = 3.0
# Scaling by the best cosine would make noise look strong when nothing is near.
LEAST_BEST_COSINE = 0.4
# How far an entry is lifted towards a better one that stands one place away, or two.
NEIGHBOUR_LIFTS = (0.5, 0.3)
# More entries than this, in one topic and hour, are an import and not a train of thought.
LONGEST_TRAIN = 100


class Candidates(Struct):
    """One view's shortlist. The arrays run parallel to `rows`, which ascend."""

    view: View
    rows: Rows
    keyword: Scores  # raw BM25, until `blend` scales it
    cosine: Scores  # raw; NaN with no vector
    relevance: Scores
    neighbours: Scores  # the part of `relevance` that the entries next to it gave


def shortlist(
    view: View, allowed: Mask, scores: Scores, probe: Probe | None, limit: int
) -> Candidates:
    rows = (scores > 0).nonzero()[0]
    rows = rows[allowed.take(rows)]
    rows = rows[highest(scores.take(rows), max(KEYWORD_SHORTLIST, 3 * limit))]
    if probe:
        rows = np.union1d(rows, probe.nearest(allowed, max(MEANING_SHORTLIST, 3 * limit)))
    cosine = probe.cosines(rows) if probe else np.full(len(rows), np.nan, np.float32)
    nothing = np.zeros(len(rows), np.float32)
    return Candidates(view, rows, scores[rows], cosine, nothing, nothing)


def highest(scores: Scores, count: int) -> Rows:
    """The places of the highest scores, ascending. Of equal scores the latest are kept."""
    if len(scores) <= count:
        return np.arange(len(scores))
    least = np.partition(scores, -count)[-count]
    chosen, tied = scores > least, (scores == least).nonzero()[0]
    chosen[tied[np.count_nonzero(chosen) - count :]] = True
    return np.flatnonzero(chosen)


def keyword_weight(keywords: Keywords) -> float:
    share = keywords.specificity / (keywords.specificity + HALFWAY_SPECIFICITY)
    return LEAST_KEYWORD_WEIGHT + (MOST_KEYWORD_WEIGHT - LEAST_KEYWORD_WEIGHT) * share


def cosine_floor(entries: int) -> float:
    """Below this, meaning alone makes no match. Chance reaches higher in a larger store."""
    return 0.17 + 0.04 * math.log10(max(1, entries))


def blend(lists: list[Candidates], weight: float, floor: float) -> None:
    """Fill in each candidate's relevance, scaled over all stores. 0 is no match."""
    best_keyword = max(float(found.keyword.max(initial=0)) for found in lists) or 1.0
    for found in lists:
        found.relevance = found.keyword = found.keyword / best_keyword
    if weight == 1:
        return
    best_cosine = max(float(np.fmax.reduce(f.cosine, initial=LEAST_BEST_COSINE)) for f in lists)
    if best_cosine > LEAST_BEST_COSINE:  # beside a clear match, a faint one is noise
        floor = max(floor, best_cosine / 2)
    for found in lists:
        mixed = weight * found.keyword + (1 - weight) * np.maximum(found.cosine, 0) / best_cosine
        mixed *= (found.keyword * weight > 0) | (found.cosine >= floor)
        # An entry that waits for its vector must not lose by it: keywords count in full.
        own = np.where(np.isnan(mixed), found.keyword, mixed)
        found.neighbours = _lift(found, own)
        found.relevance = own + found.neighbours


def _lift(found: Candidates, own: Scores) -> Scores:
    """Entries stored one after another continue each other, so a match speaks for its neighbours.

    A neighbour closes part of the gap, and so never passes the entry that lifted it.
    """
    rows, total = found.rows, np.zeros(len(own), np.float32)
    for distance, share in enumerate(NEIGHBOUR_LIFTS, start=1):
        places = np.minimum(np.searchsorted(rows, rows + distance), len(rows) - 1)
        first = np.flatnonzero(rows[places] == rows + distance)
        first = first[_in_one_train(found.view, rows[first], distance)]
        second, best = places[first], own.copy()
        best[first] = np.maximum(best[first], own[second])
        best[second] = np.maximum(best[second], own[first])
        total += share * (best - own)
    lift: Scores = total * (own > 0)
    return lift


def _in_one_train(view: View, rows: Rows, distance: int) -> Mask:
    """Whether each row and the one `distance` after it were stored together, and on purpose."""
    topic, date = view.arrays["topic"], view.arrays["date"]
    others = rows + np.array([[distance], [-LONGEST_TRAIN // 2], [LONGEST_TRAIN // 2]])
    alike = (others >= 0) & (others < len(date)) & (topic.take(others, mode="clip") == topic[rows])
    alike &= np.abs(date.take(others, mode="clip") - date[rows]) <= HOUR
    together: Mask = alike[0] & ~alike[1] & ~alike[2]
    return together
