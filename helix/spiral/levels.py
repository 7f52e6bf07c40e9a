"""An entry's level, as a pure function of its date, its uses and the time now."""

from __future__ import annotations

from helix.clock import DAY, HOUR, Minutes
from helix.index import keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from helix.memory import Found

FOCUS, ACTIVE, REFERENCE, ARCHIVE, DEEPEST, WEB = range(1, 7)
STAYS = {FOCUS: 2 * DAY, ACTIVE: 14 * DAY, REFERENCE: 60 * DAY, ARCHIVE: 180 * DAY}
LIFT_INTERVAL = HOUR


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


def floor_of(flags: int) -> int:
    return REFERENCE if flags & keys.LASTING else DEEPEST


def level_of(found: Found, now: Minutes) -> int:
    flags = found.view.cell("flags", found.row)
    standing = found.view.derived.standing(found.entry.id)
    if flags & keys.WEB:
        return ACTIVE if standing and now - standing[1] < STAYS[ACTIVE] else WEB
    level, since = standing[:2] if standing else (FOCUS, found.entry.date)
    return sunk(level, since, now, floor_of(flags))
