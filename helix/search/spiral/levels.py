"""An entry's level, as a pure function of its date, its uses and the time now."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from helix.clock import DAY, HOUR, Minutes
from helix.entry.ids import id_number
from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.arrays import Rows
from helix.index.derived import USAGE, Usage
from helix.index.reader import Found
from helix.index.table import Records
from helix.index.view import View

FOCUS, ACTIVE, REFERENCE, ARCHIVE, DEEPEST, WEB = range(1, 7)
STAYS = {FOCUS: 2 * DAY, ACTIVE: 14 * DAY, REFERENCE: 60 * DAY, ARCHIVE: 180 * DAY}
LIFT_INTERVAL = HOUR
_ARRIVALS = np.cumsum([0, *STAYS.values()])  # after how long an unused entry reaches each level
_columns: WeakKeyDictionary[Records[Usage, None], tuple[NDArray[Any], ...]] = WeakKeyDictionary()


class Level(Struct, frozen=True):
    """A ring of the spiral, as it is shown."""

    number: int
    name: str
    colour: str  # as CSS and rich both read it
    share: int  # percent of the context. L6's is a bonus, which the others make room for.

    @property
    def label(self) -> str:
        return f"L{self.number}"

    @property
    def title(self) -> str:
        return f"{self.label} {self.name}"


LEVELS = (
    Level(FOCUS, "Focus", "#06b6d4", 30),  # cyan
    Level(ACTIVE, "Active", "#22c55e", 25),  # green
    Level(REFERENCE, "Reference", "#3b82f6", 20),  # blue
    Level(ARCHIVE, "Archive", "#8b5cf6", 15),  # violet
    Level(DEEPEST, "Deep Archive", "#8b929e", 10),  # gray
    Level(WEB, "Web", "#f97316", 10),  # orange
)


class Usages(Struct, frozen=True):
    """The level and use of some rows, as arrays that run parallel to them."""

    level: NDArray[np.uint8]
    idle: NDArray[np.int64]  # minutes since the last use, or since the entry's date
    uses: NDArray[np.int64]


def sunk(level: int, since: Minutes, now: Minutes, floor: int) -> int:
    """Where an entry is now, if it reached `level` at `since` and has not been used again."""
    while level < floor and now - since >= STAYS[level]:
        since += STAYS[level]
        level += 1
    return min(level, floor)


def climbed(date: Minutes, uses: Iterable[Minutes], floor: int) -> tuple[int, Minutes]:
    """The level after the last of these uses, and the time of that use."""
    level, since, lifted = FOCUS, date, None
    for use in sorted(uses):
        level = sunk(level, since, use, floor)
        if lifted is None or use - lifted >= LIFT_INTERVAL:
            level, lifted = max(FOCUS, level - 1), use
        since = max(since, use)
    return level, since


def floor_of(view: View, row: int) -> int:
    """The lowest level that an entry sinks to."""
    if view.has(row, Trait.PINNED):
        return FOCUS
    return REFERENCE if view.cell("flags", row) & keys.LASTING else DEEPEST


def level_of(found: Found, now: Minutes) -> int:
    usage = found.view.derived.usage(found.entry.id)
    if found.entry.has(Trait.QUOTED):
        return ACTIVE if usage and now - usage.since < STAYS[ACTIVE] else WEB
    level, since = (usage.level, usage.since) if usage else (FOCUS, found.entry.date)
    return sunk(level, since, now, floor_of(found.view, found.row))


def usage_of(view: View, rows: Rows, now: Minutes) -> Usages:
    """What `level_of` gives for one entry, for many at once. No entry is read."""
    arrays = view.arrays
    uses = np.zeros(len(rows), np.int64)
    # How long an entry that began in L1 would have to idle to be where each one is now.
    descent = idle = now - arrays["date"].take(rows).astype(np.int64)
    if len(table := view.derived.table(USAGE)):
        if table not in _columns:
            _columns[table] = _usage_columns(table)
        ids, reached, since, counts = _columns[table]
        wanted = arrays["id"].take(rows)
        places = ids.searchsorted(wanted).clip(max=len(ids) - 1)
        used = ids[places] == wanted
        idle = np.where(used, now - since[places], idle)
        uses = np.where(used, counts[places], 0)
        descent = np.maximum(idle, 0) + np.where(used, _ARRIVALS[reached[places] - 1], 0)
    floors = np.where(arrays["flags"].take(rows) & keys.LASTING, REFERENCE, DEEPEST)
    floors[arrays.having(Trait.PINNED).take(rows)] = FOCUS
    level = np.minimum(_ARRIVALS[1:].searchsorted(descent, "right") + 1, floors)
    if len(web := arrays.having(Trait.QUOTED).take(rows).nonzero()[0]):
        level[web] = np.where((uses[web] > 0) & (idle[web] < STAYS[ACTIVE]), ACTIVE, WEB)
    return Usages(level.astype(np.uint8), idle, uses)


def levels_by_row(view: View, now: Minutes) -> NDArray[np.uint8]:
    """Each row's level, from 1 to 6, or 0 if the row is dead."""
    return usage_of(view, np.arange(view.size), now).level * view.arrays.live


def _usage_columns(table: Records[Usage, None]) -> tuple[NDArray[Any], ...]:
    """The ids, ascending, and the level, time and number of uses of each."""
    records = sorted((id_number(key), *astuple(usage)[:3]) for key, usage in table.all().items())
    ids, levels, *others = np.array(records, np.int64).T.copy()
    return ids.view(np.uint64), levels.clip(max=DEEPEST), *others
