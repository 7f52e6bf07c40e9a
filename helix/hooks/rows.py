"""Choose among an index's rows by their columns alone, so that few entries need to be read."""

from __future__ import annotations

from _bisect import bisect_left

from helix.index import keys
from helix.log.entry import FROM_COMMIT, FROM_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from helix.index.view import View
    from helix.memory import Found

# A term that more entries than this hold singles none of them out.
MOST_MENTIONS = 30
MOST_SIFTED = 1_000
_FED_KEYS = [keys.key_of(keys.KIND + kind) for kind in (FROM_FILE, FROM_COMMIT)]

# Gotchas and invariants go first, and what was fed in wholesale last.
_RANK_OF = {keys.WARNING: 0, 0: 1, keys.FED | keys.WARNING: 2, keys.FED: 3}
_NEVER = len(_RANK_OF)  # remembered fixes and web pages
_TELLING = keys.WARNING | keys.FED | keys.FIX | keys.WEB
RANKS = bytes([_RANK_OF.get(flags & _TELLING, _NEVER) for flags in range(256)])  # by flags
DELIBERATE, FED, ANY = range(2), range(2, _NEVER), range(_NEVER)


class Pressing:
    """Those of some ascending rows that have a wanted rank: by rank, and then the newest first."""

    __slots__ = ("_ranks", "_rows", "_view", "_wanted")

    def __init__(self, view: View, rows: list[int], wanted: range = DELIBERATE) -> None:
        self._wanted = wanted
        self._view = view
        self._rows = rows
        self._ranks = bytes(_cells(view, "flags", rows)).translate(RANKS)

    def __len__(self) -> int:
        return sum(map(self._ranks.count, self._wanted))

    def __iter__(self) -> Iterator[int]:
        for rank in self._wanted:
            if count := self._ranks.count(rank):
                rows = self._rows if count == len(self._rows) else self._of_rank(rank)
                dates = _cells(self._view, "date", rows)
                for place in sorted(range(count), key=dates.__getitem__)[::-1]:
                    yield rows[place]

    def _of_rank(self, rank: int) -> list[int]:
        return [row for row, its in zip(self._rows, self._ranks, strict=True) if its == rank]


def is_fed(found: Found) -> bool:
    return found.entry.kind in (FROM_FILE, FROM_COMMIT)


def is_rare(view: View, key: int) -> bool:
    return 0 < _holders(view, key) <= MOST_MENTIONS


def singled_out(view: View, key: int, ranks: range) -> Iterable[int]:
    """The rows with a term, the most pressing first, or none if it is too common among them."""
    count = _holders(view, key)
    # A name that a project's documents use all over may still be in only one note of its own.
    hidden = MOST_MENTIONS < count <= MOST_SIFTED and ranks == DELIBERATE and _has_fed(view)
    if not (hidden or 0 < count <= MOST_MENTIONS):
        return ()
    rows = Pressing(view, view.rows(key), ranks)
    return rows if len(rows) <= MOST_MENTIONS else ()


def _has_fed(view: View) -> bool:
    return any(_holders(view, key) for key in _FED_KEYS)


def _holders(view: View, key: int) -> int:
    """Only the length of its postings is looked at."""
    span = view.tail.index.span(key)
    recent = len(view.tail.postings(key)) if view.tail.row_keys else 0
    count: int = span.stop - span.start + recent
    return count


def held_keys(view: View, wanted: Iterable[int]) -> list[int]:
    """The keys that any entry holds. Of a file's hundreds of symbols, few are in any note."""
    known, tail = view.tail.index.keys, view.tail
    last = len(known) - 1
    return [
        key
        for key in wanted
        if (last >= 0 and known[bisect_left(known, key, 0, last)] == key)
        or (tail.row_keys and tail.postings(key))
    ]


def _cells(view: View, column: str, rows: list[int]) -> list[int]:
    """Like `view.cell` for each row, and several times as fast for thousands."""
    index = view.tail.index
    cells, published = index.columns[column], bisect_left(rows, index.size)
    return [cells[row] for row in rows[:published]] + [
        view.cell(column, row) for row in rows[published:]
    ]
