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
# A rare word is strong evidence by itself. Common words say little, and meaning must decide.
KEYWORD_WEIGHT_COMMON = 0.15
KEYWORD_WEIGHT_RARE = 0.45
# Scaling by the best cosine would make noise look strong when nothing is near.
LEAST_BEST_COSINE = 0.4
NEIGHBOUR_SHARE = 0.3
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
    rows = best_rows(scores * allowed, max(KEYWORD_SHORTLIST, 3 * limit))
    if probe:
        rows = np.union1d(rows, probe.nearest(allowed, max(MEANING_SHORTLIST, 3 * limit)))
    cosine = probe.cosines(rows) if probe else np.full(len(rows), np.nan, np.float32)
    nothing = np.zeros(len(rows), np.float32)
    return Candidates(view, rows, scores[rows], cosine, nothing, nothing)


def best_rows(scores: Scores, count: int) -> Rows:
    """The rows of the highest positive scores, ascending. Of equal scores the latest are kept."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) <= count:
        return rows
    positive = scores[rows]
    least = np.partition(positive, -count)[-count]
    above, tied = rows[positive > least], rows[positive == least]
    return np.sort(np.concatenate((above, tied[len(above) - count :])))


def keyword_weight(keywords: Keywords) -> float:
    return KEYWORD_WEIGHT_COMMON + (KEYWORD_WEIGHT_RARE - KEYWORD_WEIGHT_COMMON) * keywords.rarity


def cosine_floor(entries: int) -> float:
    """Below this, meaning alone makes no match. Chance reaches higher in a larger store."""
    return 0.17 + 0.04 * math.log10(max(1, entries))


def blend(lists: list[Candidates], weight: float, floor: float) -> None:
    """Fill in each candidate's relevance, scaled over all stores. 0 is no match."""
    best_keyword = max(float(found.keyword.max(initial=0)) for found in lists) or 1.0
    best_cosine = max(float(np.fmax.reduce(f.cosine, initial=LEAST_BEST_COSINE)) for f in lists)
    for found in lists:
        found.keyword = found.keyword / best_keyword
        mixed = weight * found.keyword + (1 - weight) * np.maximum(found.cosine, 0) / best_cosine
        # An entry that waits for its vector must not lose by it: keywords count in full.
        own = np.where(np.isnan(mixed), found.keyword, mixed)
        own *= (found.keyword * weight > 0) | (found.cosine >= floor) | np.isnan(mixed)
        found.neighbours = _from_neighbours(found, own)
        found.relevance = own + found.neighbours


def _from_neighbours(found: Candidates, own: Scores) -> Scores:
    """Entries stored one after another in a topic continue each other, and share their score."""
    rows, arrays = found.rows, found.view.arrays
    first = np.flatnonzero(rows[1:] - rows[:-1] == 1)
    shared = np.zeros(len(rows), np.float32)
    if len(first):
        left = rows[first]
        topic, date = arrays["topic"], arrays["date"]

        def in_train(others: Rows) -> Mask:
            inside = (others >= 0) & (others < len(date))
            near = np.abs(date.take(others, mode="clip") - date[left]) <= HOUR
            same: Mask = inside & near & (topic.take(others, mode="clip") == topic[left])
            return same

        reach = LONGEST_TRAIN // 2
        first = first[in_train(left + 1) & ~in_train(left - reach) & ~in_train(left + reach)]
        shared[first] = own[first + 1]
        shared[first + 1] = np.maximum(shared[first + 1], own[first])
    return NEIGHBOUR_SHARE * shared * (own > 0)
