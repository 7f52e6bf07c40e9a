"""The one kind of derived table: typed records by key, which a job publishes and readers map.

A table also has a label for any record that wants one, to look it up by, and its job's cursor.
All three are replaced together, so a cursor never outlives the records that it speaks of.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from helix.errors import NewerFormatError
from helix.index.sections import map_sections, write_sections
from helix.index.trails_v1 import read_trails
from helix.store.home import Store
from helix.store.layout import TRAILS
from helix.text.hashing import hash_text

MAGIC = b"HXLK"
VERSION = 2  # raise it when a record's fields change, and migrate the trails as `trails_v1` does

Record = TypeVar("Record")
Cursor = TypeVar("Cursor")
_ARRAY_32 = b"\xdd"  # in MessagePack


class Table(Struct, Generic[Record, Cursor], frozen=True, eq=False):
    """A table's declaration: its file in a store, and its types."""

    name: str
    record: type[Record]
    cursor: type[Cursor]
    labels: Callable[[Record], Iterable[str]] = lambda record: ()

    def open(self, store: Store) -> "Records[Record, Cursor]":
        """A table that is missing or unusable reads as empty."""
        path = store.file(self.name)
        try:
            sections = map_sections(path, MAGIC, VERSION)
            if not sections and self.name == TRAILS and (old := read_trails(store, MAGIC)):
                typed = {key: msgspec.convert(value, self.record) for key, value in old.items()}
                return Records(self, self._sections(typed, None), sound=False)
        except NewerFormatError:
            sections = None
        return Records(self, sections or self._sections({}, None), sound=bool(sections))

    def publish(
        self,
        store: Store,
        records: Mapping[str, Record],
        cursor: Cursor | None = None,
        *,
        durable: bool = False,
    ) -> None:
        """Replace the table, unless it says the same already."""
        write_sections(
            store.file(self.name), MAGIC, VERSION, self._sections(records, cursor), durable
        )

    def _sections(self, records: Mapping[str, Record], cursor: Cursor | None) -> list[memoryview]:
        labelled: dict[str, list[str]] = {}
        for key in sorted(records):
            for label in self.labels(records[key]):
                labelled.setdefault(label, []).append(key)
        encoded = msgspec.msgpack.encode(cursor)
        return [*_packed(records), *_packed(labelled), memoryview(encoded)]


class Records(Generic[Record, Cursor]):
    """A table as it was published. It is `sound` if its file is whole and of this version."""

    def __init__(
        self, table: Table[Record, Cursor], sections: list[memoryview], sound: bool
    ) -> None:
        self.sound = sound
        self._table = table
        self._records = _Map(sections[:3], table.record)
        self._labels = _Map(sections[3:6], list[str])
        self._cursor = sections[6]

    def __len__(self) -> int:
        return len(self._records.hashes)

    def get(self, key: str) -> Record | None:
        return self._records.get(key)

    def labelled(self, label: str) -> list[str]:
        """The keys of the records with this label."""
        return self._labels.get(label) or []

    def all(self) -> dict[str, Record]:
        return self._records.all()

    @property
    def cursor(self) -> Cursor | None:
        cursor: Cursor | None = msgspec.msgpack.decode(self._cursor, type=self._table.cursor | None)
        return cursor


class _Map(Generic[Record]):
    """Sorted hashes of the keys, where each pair starts, and the pairs of key and value."""

    def __init__(self, sections: list[memoryview], value: type[Record]) -> None:
        self.hashes, self._starts = sections[0].cast("Q"), sections[1].cast("Q")
        self._pairs = sections[2]
        self._pair: Any = tuple[str, value]  # type: ignore[valid-type]
        self._decode = msgspec.msgpack.Decoder(self._pair).decode

    def get(self, key: str) -> Record | None:
        if not self.hashes:
            return None
        wanted = hash_text(key)
        place = bisect_left(self.hashes, wanted)
        if place == len(self.hashes) or self.hashes[place] != wanted:
            return None
        value: Record = self._decode(self._pairs[self._starts[place] : self._starts[place + 1]])[1]
        return value

    def all(self) -> dict[str, Record]:
        as_array = b"".join((_ARRAY_32, len(self.hashes).to_bytes(4), self._pairs))
        return dict(msgspec.msgpack.decode(as_array, type=list[self._pair]))  # type: ignore[name-defined]


def _packed(values: Mapping[str, object]) -> list[memoryview]:
    keys = sorted((hash_text(key), key) for key in values)
    pairs = [msgspec.msgpack.encode((key, values[key])) for _, key in keys]
    hashes = array("Q", (number for number, _ in keys))
    starts = array("Q", accumulate(map(len, pairs), initial=0))
    return [memoryview(part) for part in (hashes.tobytes(), starts.tobytes(), b"".join(pairs))]
