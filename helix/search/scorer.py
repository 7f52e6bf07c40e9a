"""Steps two and three: weigh what is known of each candidate, and read the best from the log.

    score = (relevance + Σ prior × signal) × Π (1 + boost × signal)

Every purpose draws on the same signals, and differs only in its weights.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from helix.clock import DAY, Minutes
from helix.entry.kinds import Episode, Trait
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.search.hits import Hit, Shortlist
from helix.search.spiral.levels import DEEPEST, Usages, usage_of

RECENCY_HALF_LIFE = 30 * DAY
AGE_HALF_LIFE = 10 * 365 * DAY
MANY_USES = 20


class Weights(Struct, frozen=True):
    """A purpose's weight for each signal. A prior counts even where nothing is relevant."""

    priors: dict[str, float] = {}
    boosts: dict[str, float] = {}


# Small boosts settle close calls, and never bury a clear match.
SEARCH = Weights(
    boosts={
        "confidence": -0.5,  # by half, so that a doubted entry can still be the best answer
        "recency": 0.06,
        "origin": -0.12,
        "episode": -0.1,  # on top of that, since a note was written to be found
        "retired": -0.25,
        "level": 0.005,
        "use": 0.05,
        "stale": -0.2,
        "file at hand": 0.15,
    }
)
# No signal of the index is above 1, but for the level's.
LARGEST_SEARCH_BOOST = math.prod(
    1 + max(0, weight) * (DEEPEST if name == "level" else 1)
    for name, weight in SEARCH.boosts.items()
    if name != "file at hand"
)
CONTEXT = Weights({"activity": 0.2, "use": 0.15, "lasting": 0.12}, {"confidence": -0.5})
BRIEFING = Weights(
    boosts={"confidence": -0.5, "age": -1, "tagged": 1, "use": 0.45, "links": 0.2}
    | {"stale": -0.5, "retired": -0.8}
)
# Each outweighs the next: notes before fed entries, gotchas and invariants first, then the newest.
AMBIENT = Weights({"origin": -4, "warning": 2, "recency": 1})


class _Columns:
    """What the index has on a shortlist's rows."""

    def __init__(self, shortlist: Shortlist, now: Minutes) -> None:
        self.now = now
        self._view, self._rows = shortlist.view, shortlist.rows

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._view.arrays[name].take(self._rows)

    def having(self, traits: Trait) -> NDArray[Any]:
        return self._view.arrays.having(traits).take(self._rows)

    @cached_property
    def usage(self) -> Usages:
        return usage_of(self._view, self._rows, self.now)


def _fading(minutes: NDArray[Any], half_life: Minutes = RECENCY_HALF_LIFE) -> NDArray[Any]:
    faded: NDArray[Any] = half_life / (half_life + np.maximum(minutes, 0.0))
    return faded


def _age(dates: NDArray[Any]) -> NDArray[Any]:
    """Each date's age, counted from the newest, so that a dormant topic ranks as a live one."""
    return 1 - _fading(dates.max() - dates, AGE_HALF_LIFE) if len(dates) else dates


_SIGNALS: dict[str, Callable[[_Columns], NDArray[Any]]] = {
    "confidence": lambda of: 1 - of["confidence"] / 100,  # how much of it is missing
    "recency": lambda of: _fading(of.now - of["date"]),
    "age": lambda of: _age(of["date"]),
    "origin": lambda of: of.having(Trait.BULK),
    "episode": lambda of: of["kind"] == keys.KIND_NUMBERS[Episode],
    "retired": lambda of: of["flags"] & keys.RETIRED != 0,
    "tagged": lambda of: of["flags"] & keys.TAGGED != 0,
    "warning": lambda of: of["flags"] & keys.WARNING != 0,
    "lasting": lambda of: of["flags"] & (keys.LASTING | keys.WARNING) != 0,
    "activity": lambda of: _fading(of.usage.idle),
    "level": lambda of: DEEPEST - np.minimum(of.usage.level, DEEPEST),
    "use": lambda of: np.log1p(np.minimum(of.usage.uses, MANY_USES)) / math.log1p(MANY_USES),
}
# These need the entry, and so apply only to the candidates that were read.
_ENTRY_SIGNALS: dict[str, Callable[[Hit, tuple[str, ...]], float]] = {
    "stale": lambda hit, _: bool(hit.place.stale),
    "file at hand": lambda hit, active_files: bool(active_files) and hit.place.file in active_files,
    "links": lambda hit, _: math.log1p(len(hit.view.labelled(keys.LINKS_TO + hit.entry.id))),
}


def score(shortlist: Shortlist, weights: Weights, now: Minutes) -> Shortlist:
    """Score a whole shortlist at once, from the index alone."""
    columns = _Columns(shortlist, now)
    priors = (weight * _SIGNALS[name](columns) for name, weight in weights.priors.items())
    boosts = {
        name: 1 + weight * _SIGNALS[name](columns)
        for name, weight in weights.boosts.items()
        if name not in _ENTRY_SIGNALS
    }
    scores = math.prod(boosts.values(), start=sum(priors, shortlist.relevance))
    return structs.replace(shortlist, scores=scores, boosts=boosts)


def rescore(hit: Hit, weights: Weights, active_files: tuple[str, ...] = ()) -> Hit:
    """Apply the boosts that need the entry. `active_files` are the files being worked on."""
    for name, signal in _ENTRY_SIGNALS.items():
        if name in weights.boosts:
            hit.boost(name, 1 + weights.boosts[name] * signal(hit, active_files))
    return hit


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
    chosen = scores > least
    tied = (scores == least).nonzero()[0]
    missing = count - np.count_nonzero(chosen)
    chosen[tied[-missing:]] = True
    return np.flatnonzero(chosen)


def read(scored: Shortlist, places: Rows) -> Iterator[Hit]:
    """Read the entries at these places, leaving out any that are damaged."""
    view = scored.view
    for place, row in zip(places.tolist(), scored.rows[places].tolist(), strict=True):
        if entry := view.entry(row):
            yield Hit(view, row, entry, float(scored.scores[place]), scored, place)
