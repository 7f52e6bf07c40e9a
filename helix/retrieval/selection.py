"""Step three: put the candidates in order, and read them from the log as they are wanted."""

from collections.abc import Iterator

import numpy as np

from helix.index.arrays import Mask, Rows, Scores
from helix.retrieval.hits import Hit, Shortlist


def best(scores: Scores, count: int | None = None, among: Mask | None = None) -> Rows:
    """The places of the best scores, the best first. Of equal scores the latest leads."""
    places = np.arange(len(scores)) if among is None else among.nonzero()[0]
    if count is not None:
        places = places[highest(scores[places], count)]
    return places[scores[places].argsort(kind="stable")[::-1]]


def highest(scores: Scores, count: int) -> Rows:
    """The places of the highest scores, ascending. Of equal scores the latest are kept."""
    if len(scores) <= count:
        return np.arange(len(scores))
    least = np.partition(scores, -count)[-count]
    chosen, tied = scores > least, (scores == least).nonzero()[0]
    chosen[tied[np.count_nonzero(chosen) - count :]] = True
    return np.flatnonzero(chosen)


def read(scored: Shortlist, places: Rows, *, distinct: bool = False) -> Iterator[Hit]:
    """The entries at these places, less damaged ones. If `distinct`, each text comes once."""
    view, texts = scored.view, set()
    for place, row in zip(places.tolist(), scored.rows[places].tolist(), strict=True):
        text = view.cell("text", row) if distinct else row
        if text not in texts and (entry := view.entry(row)):
            texts.add(text)
            yield Hit(view, row, entry, float(scored.scores[place]), scored, place)
