"""`index.bin`: columns by row, and the rows of each key. It holds no entry's text."""

import struct
from bisect import bisect_left

from helix.index.keys import COLUMNS
from helix.index.sections import map_sections

MAGIC = b"HXIX"
VERSION = 8  # raise it whenever the tokenizer, a column or a key changes
COVERAGE = struct.Struct("<QQ")  # the length of log covered, and its fingerprint

_NOTHING = memoryview(b"")
_EMPTY = [memoryview(bytes(COVERAGE.size)), _NOTHING, _NOTHING, _NOTHING, memoryview(bytes(4))]
_EMPTY += [_NOTHING] * (2 + len(COLUMNS))


class Index:
    """The sections of an index, mapped from its file or fresh from the builder."""

    def __init__(self, sections: list[memoryview] = _EMPTY) -> None:
        self.sections = sections
        coverage, damage, self._labels, keys, starts, rows, self.counts, *columns = sections
        self.covered: int
        self.fingerprint: int
        self.covered, self.fingerprint = COVERAGE.unpack(coverage)
        self.damage = damage.cast("I")  # offsets
        self.keys = keys.cast("Q")  # sorted
        self.starts = starts.cast("I")  # where each key's postings begin in `rows` and `counts`
        self.rows = rows.cast("I")
        self.columns = {
            name: column.cast(COLUMNS[name]) for name, column in zip(COLUMNS, columns, strict=True)
        }
        self._listed: dict[str, list[str]] = {}
        self.size = len(self.columns["id"])

    def span(self, key: int) -> slice:
        """Where the key's postings lie in `rows` and `counts`."""
        place = bisect_left(self.keys, key)
        if place == len(self.keys) or self.keys[place] != key:
            return slice(0, 0)
        return slice(self.starts[place], self.starts[place + 1])

    def labels(self) -> list[str]:
        return str(self._labels, "utf-8", "replace").split("\0")[:-1]

    def listed(self, prefix: str) -> list[str]:
        """The labels with this prefix, without it, sorted."""
        if prefix not in self._listed:
            found = (label for label in self.labels() if label.startswith(prefix))
            self._listed[prefix] = [label[len(prefix) :] for label in found]
        return self._listed[prefix]


def open_index(path: str) -> Index | None:
    sections = map_sections(path, MAGIC, VERSION)
    try:
        return Index(sections) if sections else None
    except (TypeError, ValueError, struct.error):  # sections of the wrong number or size
        return None
