"""Find the entries that brought a word into use: they tend to introduce what it names."""

from typing import cast

import numpy as np

from helix.index.arrays import Scores
from helix.retrieval.briefing.subject import Part

# A word is new if chance would have put it in this many earlier entries, and none has it.
CHANCE_HOLDERS = 2.0
CHANCE_SHARE = 0.001  # in a large subject
LEAST_ENTRIES = 50


def novelty(part: Part) -> Scores:
    """For each entry, how widely later ones use the words that it was the first to use.

    It takes one pass over the published postings. The log's short tail gets no credit.
    """
    index, size = part.view.tail.index, len(part.rows)
    if size < LEAST_ENTRIES or part.rows[0] >= index.size:
        return np.zeros(size, np.float32)
    by_date = np.argsort(part.column("date"), kind="stable")
    ranks = np.zeros(len(part.mask), np.int32)
    ranks[part.rows[by_date]] = np.arange(size)
    rows = np.asarray(index.rows)
    inside = np.flatnonzero(part.mask.take(rows))
    bounds = np.searchsorted(inside, np.asarray(index.starts))
    holders = np.diff(bounds)
    first = np.minimum.reduceat(ranks.take(rows.take(inside)), bounds[:-1][holders > 0])
    expected = holders[holders > 0] * first / size
    surprise = expected / max(CHANCE_HOLDERS, CHANCE_SHARE * size)
    credit = np.bincount(first, np.log(np.maximum(1, surprise)), size)
    return cast(Scores, credit[ranks[part.rows]])  # numpy's stubs forget the weights
