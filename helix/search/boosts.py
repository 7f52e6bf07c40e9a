"""Bounded factors on relevance. They settle close calls, and never bury a clear match."""

import math

import numpy as np

from helix.clock import DAY, Minutes
from helix.index import keys
from helix.index.arrays import Rows, Scores
from helix.index.view import View
from helix.search.hits import Hit
from helix.spiral.levels import DEEPEST, level_of

RECENCY = 0.06
RECENCY_DAYS = 30
USE = 0.05
MANY_USES = 20
PER_LEVEL = 0.005
AT_HAND = 1.15
STALE = 0.8
SUPERSEDED = 0.7
# What the agent stored on purpose goes before what was brought in wholesale.
BROUGHT_IN = 0.88
CROWDED_AFTER = 3
CROWDED = 0.99


def column_boosts(view: View, rows: Rows, now: Minutes) -> dict[str, Scores]:
    """The boosts that need only the index, for a whole shortlist at once."""
    arrays = view.arrays
    age = np.maximum(0, now - arrays["date"].take(rows)) / (RECENCY_DAYS * DAY)
    return {
        # Confidence counts by half, so that a doubted entry can still be the best answer.
        "confidence": 0.5 + arrays["confidence"].take(rows) / 200,
        "recency": 1 + RECENCY / (1 + age),
        "origin": np.where(arrays["flags"].take(rows) & (keys.FED | keys.WEB), BROUGHT_IN, 1),
    }


def apply_derived_boosts(hit: Hit, at_hand: tuple[str, ...], now: Minutes) -> None:
    """The boosts that rest on what the jobs found."""
    place, standing = hit.place, hit.view.derived.standing(hit.entry.id)
    hit.boost("level", 1 + PER_LEVEL * max(0, DEEPEST - level_of(hit, now)))
    if standing:
        hit.boost("use", 1 + USE * min(1, math.log1p(standing[2]) / math.log1p(MANY_USES)))
    if place.stale:
        hit.boost("stale", STALE)
    if at_hand and place.file in at_hand:
        hit.boost("file at hand", AT_HAND)


def spread_topics(hits: list[Hit]) -> None:
    """Sort the hits, with a topic's fourth and later ones slightly demoted."""
    seen: dict[str, int] = {}
    hits.sort(key=_best_first)
    for hit in hits:
        seen[hit.entry.topic] = count = seen.get(hit.entry.topic, 0) + 1
        if count > CROWDED_AFTER:
            hit.boost("crowded topic", CROWDED)
    hits.sort(key=_best_first)


def _best_first(hit: Hit) -> tuple[float, int]:
    return -hit.score, -hit.row
