"""The records that the published index does not cover yet, indexed in memory."""

from bisect import bisect_left
from functools import partial
from operator import itemgetter

from helix.entry.entry import Entry
from helix.entry.ids import id_number
from helix.index import keys
from helix.index.published import Index
from helix.store.log import format1
from helix.store.log.reader import Record

_PLACES = {name: place for place, name in enumerate(keys.COLUMNS)}


class Tail:
    """Continues an index: its rows are numbered on from the index's last."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.end = index.covered
        self.cells: list[tuple[int, ...]] = []  # by row
        self.row_keys: list[bytes] = []  # packed, and with repeats, which become the counts
        self.labels: dict[str, int] = {}
        self.dead: set[int] = set()  # rows of the index and of the tail alike
        self.damage: list[int] = []
        self._versions: dict[int, list[int]] = {}
        self._postings: dict[int, dict[int, int]] = {}
        self._posted = 0

    def apply(self, record: Record) -> None:
        if record.entry:
            self._add(record.entry, record)
        elif record.target:
            self._delete(record.target)
        else:
            self.damage.append(record.offset)
        self.end = record.end

    def cell(self, column: str, row: int) -> int:
        size = self.index.size
        if row < size:
            return self.index.columns[column][row]
        return self.cells[row - size][_PLACES[column]]

    def column(self, name: str) -> list[int]:
        return list(map(itemgetter(_PLACES[name]), self.cells))

    def versions(self, id_key: int) -> list[int]:
        """Every row that an id has had, oldest first, live or not."""
        return [*self.index.rows[self.index.span(id_key)], *self._versions.get(id_key, ())]

    def postings(self, key: int) -> dict[int, int]:
        """The tail's rows for a key, with their counts."""
        # Inverted only on demand: the builder, which reads far more, does it with numpy.
        while self._posted < len(self.row_keys):
            row = self.index.size + self._posted
            for found in memoryview(self.row_keys[self._posted]).cast("Q"):
                counts = self._postings.setdefault(found, {})
                counts[row] = counts.get(row, 0) + 1
            self._posted += 1
        return self._postings.get(key, {})

    def _add(self, entry: Entry, record: Record) -> None:
        row = self.index.size + len(self.row_keys)
        if not entry.id:
            entry = format1.with_id(entry, row, self.versions)
        id_key, kind = id_number(entry.id), keys.KIND_NUMBERS[type(entry.kind)]
        known = self.labels.get
        label_keys = [known(label) or self._new_label(label) for label in keys.labels_of(entry)]
        topic, order = label_keys[0], row
        if earlier := self.versions(id_key):
            self.dead.add(earlier[-1])  # the later record wins, even if its tombstone was lost
            if self.cell("topic", earlier[-1]) == topic:
                order = self.cell("order", earlier[-1])
        self._versions.setdefault(id_key, []).append(row)
        term_keys, text_key = keys.term_keys(entry), keys.text_key(entry.text)
        if entry.is_marker:
            self.dead.add(row)
            label_keys = [keys.deleted_successors_key(older) for older in entry.supersedes]
        self.cells.append(
            (  # in the order of `keys.COLUMNS`
                record.offset,
                record.end - record.offset,
                id_key,
                order,
                entry.date,
                topic,
                known(keys.FILE + entry.file, 0) if entry.source else 0,
                text_key,
                keys.content_hash(entry),
                len(term_keys) // keys.KEY_BYTES,
                kind,
                keys.flags_of(entry),
                round(entry.confidence * 100),
                True,
            )
        )
        self.row_keys.append(term_keys + keys.packed((*label_keys, id_key, text_key)))

    def _delete(self, target: int) -> None:
        offsets = partial(self.cell, "offset")
        rows = range(self.index.size + len(self.cells))
        row = bisect_left(rows, target, key=offsets)
        if row in rows and offsets(row) == target:
            self.dead.add(row)

    def _new_label(self, label: str) -> int:
        key = self.labels[label] = keys.key_of(label)
        return key
