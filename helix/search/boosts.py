"""Bounded factors on relevance. They settle close calls, and never bury a clear match."""

import math

from helix.clock import DAY, Minutes
from helix.log.entry import FROM_COMMIT, FROM_FILE, FROM_WEB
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
BY_KIND = {FROM_FILE: 0.88, FROM_COMMIT: 0.88, FROM_WEB: 0.85}
CROWDED_AFTER = 3
CROWDED = 0.99


def apply_boosts(hit: Hit, at_hand: tuple[str, ...], now: Minutes) -> None:
    entry, place = hit.entry, hit.place
    standing = hit.view.derived.standing(entry.id)
    age_days = max(0, now - entry.date) / DAY
    # Confidence counts by half, so that a doubted entry can still be the best answer.
    hit.boost("confidence", (1 + entry.confidence) / 2)
    hit.boost("recency", 1 + RECENCY / (1 + age_days / RECENCY_DAYS))
    hit.boost("level", 1 + PER_LEVEL * max(0, DEEPEST - level_of(hit, now)))
    hit.boost("origin", BY_KIND.get(entry.kind, 1))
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
