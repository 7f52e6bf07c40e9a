"""A view's columns and postings as numpy arrays, for work on many rows at once."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from helix.entry.kinds import Episode, Kind, Trait
from helix.index import keys
from helix.index.builder import whole_column
from helix.index.tail import Tail

Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]
Postings = tuple[Rows, NDArray[np.uint8]]

_KIND_TRAITS = np.array(keys.KIND_TRAITS)


class Population(Struct, frozen=True):
    """Some of the live rows, with the statistics that BM25 needs."""

    mask: Mask | None  # None if it is all of them
    count: int
    total_length: int

    def among(self, postings: Postings) -> Postings:
        if self.mask is None:
            return postings
        kept = self.mask.take(postings[0])
        return postings[0][kept], postings[1][kept]


class Arrays:
    """Valid until the view changes. `arrays["date"]` is a column."""

    def __init__(self, tail: Tail) -> None:
        self._tail = tail
        self._columns: dict[str, NDArray[Any]] = {}
        self._populations: dict[bool, Population] = {}
        self._having: dict[Trait, Mask] = {}
        self._rows = np.asarray(tail.index.rows)
        self._counts = np.asarray(tail.index.counts)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            self._columns[name] = whole_column(self._tail, name)
        return self._columns[name]

    @cached_property
    def live(self) -> Mask:
        return self["live"].view(np.bool_)

    @cached_property
    def searchable(self) -> Mask:
        return self.live & self.having(Trait.SEARCHED)

    @cached_property
    def briefed(self) -> Mask:
        return self.live & self.having(Trait.BRIEFED)

    @cached_property
    def last_rows(self) -> Rows:
        """The last row of each id, live or not."""
        places_from_end = np.unique(self["id"][::-1], return_index=True)[1]
        return np.sort(len(self.live) - 1 - places_from_end)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.live))

    def population(self, episodes: bool) -> Population:
        """The live episodes, or all the other live entries."""
        if episodes not in self._populations:
            mask = self.live & (self.of_kind(Episode) == episodes)
            count, length = np.count_nonzero(mask), self["length"].sum(where=mask, dtype=np.int64)
            others = None if count == self.count else mask
            self._populations[episodes] = Population(others, int(count), int(length))
        return self._populations[episodes]

    @cached_property
    def dead_bytes(self) -> int:
        """What a compaction would erase: the deleted entries, and the earlier versions."""
        return int(self["size"].sum(where=~(self.live | self.having(Trait.MARKER)), dtype=np.int64))

    def having(self, traits: Trait) -> Mask:
        """The rows, live or not, whose kind has any of these traits. The mask is read-only."""
        if traits not in self._having:
            self._having[traits] = (_KIND_TRAITS & int(traits) != 0).take(self["kind"])
            self._having[traits].setflags(write=False)
        return self._having[traits]

    def of_kind(self, kind: type[Kind]) -> Mask:
        found: Mask = self["kind"] == keys.KIND_NUMBERS[kind]
        return found

    def flagged(self, flags: int) -> Mask:
        found: Mask = self["flags"] & flags != 0
        return found

    def postings(self, key: int) -> Postings:
        """The live rows of a key, ascending, and how often it occurs in each."""
        span = self._tail.index.span(key)
        rows, counts = self._rows[span], self._counts[span]
        if recent := self._tail.postings(key):
            capped = [min(count, 255) for count in recent.values()]
            rows = np.concatenate((rows, np.fromiter(recent, np.uint32)))
            counts = np.concatenate((counts, np.array(capped, np.uint8)))
        if self._tail.dead:
            live = self.live[rows]
            rows, counts = rows[live], counts[live]
        return rows, counts

    def with_any(self, labels: list[str]) -> Mask:
        mask = np.zeros(len(self.live), np.bool_)
        for label in labels:
            mask[self.postings(keys.key_of(label))[0]] = True
        return mask

    def in_order(self, rows: Rows) -> Rows:
        return rows[np.argsort(self["order"][rows], kind="stable")]
