"""The level of every entry at once, from the index's columns. No entry is read."""

import os

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from helix.clock import Minutes
from helix.disk.files import stamp_of
from helix.index import keys
from helix.index.derived import STANDINGS
from helix.index.view import View
from helix.log.entry import id_number
from helix.memory import Memory
from helix.spiral.levels import ACTIVE, DEEPEST, FOCUS, STAYS, WEB, floor_of
from helix.spiral.palette import LEVELS
from helix.spiral.summaries import summaries

# The idle time at which an entry that began in L1 reaches each level.
_ARRIVALS = np.cumsum([0, *STAYS.values()])
_FLOORS = np.array([floor_of(flags) for flags in range(256)], np.uint8)


class Standings(Struct, frozen=True):
    """Arrays by row."""

    level: NDArray[np.uint8]  # 0 for a dead row
    idle: NDArray[np.int64]  # minutes since the last use, or since the entry's date
    uses: NDArray[np.int64]


class Census(Struct, frozen=True):
    levels: dict[str, int]  # "L1" to "L6"
    entries: int
    used: int
    summaries: int
    bytes: int


def standings_by_row(view: View, now: Minutes) -> Standings:
    """What `levels.level_of` gives for one entry, for all of them."""
    arrays = view.arrays
    reached = np.full(view.size, FOCUS)
    since = arrays["date"].astype(np.int64)
    uses = np.zeros(view.size, np.int64)
    if len(table := view.derived.table(STANDINGS)):
        ids, values = zip(*table.items(), strict=True)
        numbers = np.fromiter(map(id_number, ids), np.uint64)
        fields = np.array(" ".join(values).split(), np.int64).reshape(-1, 3)
        order = np.argsort(numbers)
        rows = np.flatnonzero(np.isin(arrays["id"], numbers))
        places = order[np.searchsorted(numbers[order], arrays["id"][rows])]
        reached[rows], since[rows], uses[rows] = fields[places].T
    idle = np.maximum(now - since, 0)
    sunk = np.searchsorted(_ARRIVALS, _ARRIVALS[np.minimum(reached, DEEPEST) - 1] + idle, "right")
    level = np.minimum(sunk.astype(np.uint8), _FLOORS[arrays["flags"]])
    web = np.flatnonzero(arrays.flagged(keys.WEB))
    level[web] = np.where((uses[web] > 0) & (idle[web] < STAYS[ACTIVE]), ACTIVE, WEB)
    return Standings(level * arrays.live, idle, uses)


def levels_by_row(view: View, now: Minutes) -> NDArray[np.uint8]:
    """Each row's level, from 1 to 6, or 0 if the row is dead."""
    return standings_by_row(view, now).level


def take_census(memory: Memory, scope: str | None = None) -> Census:
    views = memory.views_in(scope)
    counts, used = np.zeros(len(LEVELS) + 1, np.int64), 0
    for view in views:
        standings = standings_by_row(view, memory.now())
        counts += np.bincount(standings.level, minlength=len(counts))
        used += int(np.count_nonzero(standings.uses[view.arrays.live]))
    return Census(
        levels={level.label: int(counts[level.number]) for level in LEVELS},
        entries=int(counts[1:].sum()),
        used=used,
        summaries=sum(len(summaries(view)) for view in views),
        bytes=sum(_bytes_of(view) for view in views),
    )


def _bytes_of(view: View) -> int:
    size = 0
    for folder, folders, names in os.walk(view.store.path):
        folders[:] = (name for name in folders if name != "projects")  # those are other stores
        size += sum(stamp_of(f"{folder}/{name}")[1] for name in names)
    return size
