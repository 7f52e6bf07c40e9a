"""One store as a reader sees it: the last published index, and the log's tail beyond it."""

from collections.abc import Iterable, Iterator, Sequence

from helix.entry.entry import Entry
from helix.entry.history import marker_after
from helix.entry.ids import id_number, id_text, is_id
from helix.entry.kinds import Author, Deleted, Trait
from helix.errors import HelixError, NewerFormatError
from helix.index import keys
from helix.index.arrays import Arrays
from helix.index.builder import merge
from helix.index.derived import Derived
from helix.index.published import MAGIC, VERSION, Index, open_index
from helix.index.sections import write_sections
from helix.index.tail import Tail
from helix.limits import MIB
from helix.store.files import MISSING, Stamp, stamp_of
from helix.store.home import PROJECT, Store
from helix.store.layout import INDEX, LOG
from helix.store.log.reader import LogReader

# A longer tail is merged into a private index, which is compact and quick to search.
LONGEST_TAIL = 1_000
ROWS_PER_MERGE = 20_000
FAIL_FAST_BACKLOG = 8 * MIB
MOST_RELATIONS = 6


class View:
    """A reader of one store. It takes no lock. Call `refresh` before each piece of work.

    With `fail_fast`, as in a process that answers one hook, an index far behind is an error.
    """

    log: LogReader
    tail: Tail

    def __init__(self, store: Store, fail_fast: bool = False) -> None:
        self.store = store
        self.derived = Derived(store)
        self.generation = 0  # rises when rows are renumbered
        self.published = -1  # how much of the log `index.bin` covers, if it is usable
        self.unreadable: set[int] = set()  # offsets of records damaged since they were indexed
        self._hurried = fail_fast
        self._stamps: tuple[Stamp, Stamp] | None = None
        self._fingerprint = 0
        self._arrays: Arrays | None = None

    def refresh(self, force: bool = False) -> None:
        """Catch up with the files. A writer forces it: stamps can miss a change within a tick."""
        self.derived.refresh()
        stamps = (stamp_of(self.store.log), stamp_of(self.store.file(INDEX)))
        if stamps == self._stamps and not force:
            return
        # Forgotten first, so that a refresh that fails half way is followed by a full one.
        before, self._stamps = self._stamps, None
        self.log = LogReader(self.store.log)
        grown = before is not None and _only_grew(before[0], stamps[0])
        if not (before and grown and self._describes_log(self.tail.end, self._fingerprint)):
            self.generation += 1
            self.unreadable.clear()
            self._start_from(self._published_index(stamps[1]))
        elif stamps[1] != before[1]:
            index = self._published_index(stamps[1])
            if self.published >= 0 and len(index.damage) != len(self.damage()):
                self.generation += 1  # its builder did not see the rows that this view saw
                self.unreadable.clear()
            self._start_from(index)
        self._read_tail()
        self._stamps = stamps

    def publish(self) -> None:
        """Write `index.bin`, if it does not cover the whole log."""
        if self.published < self.tail.end:
            self._merge_tail()
            write_sections(self.store.file(INDEX), MAGIC, VERSION, self.tail.index.sections)
            self.published = self.tail.end

    def rescan(self) -> None:
        """Read the whole log again, trusting no index."""
        self.refresh(force=True)
        self.generation += 1
        self.published = -1
        self.unreadable.clear()
        self._start_from(Index())
        self._read_tail()

    @property
    def cache_key(self) -> tuple["View", int, int]:
        """A value that changes whenever the rows do."""
        return self, self.generation, self.tail.end

    @property
    def size(self) -> int:
        """The number of rows, dead ones included."""
        return self.tail.index.size + len(self.tail.row_keys)

    @property
    def arrays(self) -> Arrays:
        """The columns as numpy arrays."""
        if self._arrays is None:
            self._arrays = Arrays(self.tail)
        return self._arrays

    def cell(self, column: str, row: int) -> int:
        return self.tail.cell(column, row)

    def has(self, row: int, trait: Trait) -> bool:
        """Whether the row's kind has a trait."""
        return trait in keys.KIND_TRAITS[self.cell("kind", row)]

    def id_at(self, row: int) -> str:
        return id_text(self.cell("id", row))

    def rows(self, key: int) -> list[int]:
        """The live rows of a key other than an id, in the log's order."""
        index, dead = self.tail.index, self.tail.dead
        rows = index.rows[index.span(key)].tolist()
        if self.tail.row_keys:
            rows += self.tail.postings(key)
        return [row for row in rows if row not in dead] if dead else rows

    def frequency(self, key: int) -> int:
        """How many rows have a key, without listing them. Rows that just died may count."""
        span = self.tail.index.span(key)
        recent = len(self.tail.postings(key)) if self.tail.row_keys else 0
        return int(span.stop - span.start + recent)

    def labelled(self, label: str) -> list[int]:
        """The live rows with a term, or with a label such as `keys.TAG + "gotcha"`."""
        return self.rows(keys.key_of(label))

    def rows_on(self, path: str) -> list[int]:
        """The live rows whose source is this file, or has moved to it."""
        rows, moved = self.labelled(keys.FILE + path), self.rows_of(self.derived.moved_to(path))
        return sorted({*rows, *moved}) if moved else rows

    def topic_rows(self, topic: str) -> list[int]:
        """A topic's live rows, each at its position."""
        arrays = self.arrays
        rows = arrays.postings(keys.key_of(keys.TOPIC + topic))[0]
        return list(arrays.in_order(rows).tolist())

    def listed(self, prefix: str) -> list[str]:
        """The topics, tags or files, sorted. Some may have no live entry left."""
        published = self.tail.index.listed(prefix)
        recent = {label[len(prefix) :] for label in self.tail.labels if label.startswith(prefix)}
        return sorted(recent.union(published)) if recent else list(published)

    def topic_names(self) -> dict[int, str]:
        """The name behind each value of the topic column."""
        return {keys.key_of(keys.TOPIC + name): name for name in self.listed(keys.TOPIC)}

    def counts(self, prefix: str) -> dict[str, int]:
        """The number of live entries of each topic, tag or file."""
        counts = {name: len(self.labelled(prefix + name)) for name in self.listed(prefix)}
        return {name: count for name, count in counts.items() if count}

    def history(self, entry_id: str) -> list[int]:
        """Every row that an id has had, oldest first: its versions and its markers."""
        return self.tail.versions(id_number(entry_id)) if is_id(entry_id) else []

    def versions(self, entry_id: str) -> list[int]:
        """The rows that hold an entry's text, oldest first, whether or not it was deleted."""
        return [row for row in self.history(entry_id) if not self.has(row, Trait.MARKER)]

    def latest(self, entry_id: str) -> Entry | None:
        """The id's last version, live or not. It may be a marker."""
        return next(self.entries(self.history(entry_id)[-1:]), None)

    def last_word(self, entry_id: str) -> Entry | None:
        """The live entry, or the marker that ended it. None if Helix itself has withdrawn it."""
        last = self.latest(entry_id)
        if last is None or last.is_marker or self.row_of(entry_id) is not None:
            return last
        # The original and Helix 0.1 deleted by a tombstone alone.
        return None if last.is_replaceable else marker_after(last, Deleted())

    def markers(self) -> Iterator[Entry]:
        """The marker of each id that has ended."""
        rows = self.arrays.last_rows
        ended = map(self.id_at, rows[~self.arrays.live[rows]].tolist())
        return filter(None, map(self.last_word, ended))

    def row_of(self, entry_id: str) -> int | None:
        rows = self.history(entry_id)
        is_live = rows and rows[-1] not in self.tail.dead and self.cell("live", rows[-1])
        return rows[-1] if is_live else None

    def rows_of(self, ids: Iterable[str]) -> list[int]:
        """The rows of those of these entries that are live."""
        return [row for row in map(self.row_of, ids) if row is not None]

    def content_hash(self, rows: Iterable[int]) -> int:
        """The content hash of some rows together. It differs if one is changed or left out."""
        return sum(self.cell("content", row) for row in rows) % (1 << 64)

    def is_superseded(self, entry_id: str) -> bool:
        return any(superseding([self], entry_id))

    def deleted_successors(self, entry_id: str) -> list[str]:
        """The ids that superseded this entry when they were deleted."""
        key, index = keys.deleted_successors_key(entry_id), self.tail.index
        rows = [*index.rows[index.span(key)], *self.tail.postings(key)]
        return [self.id_at(row) for row in rows if self.history(self.id_at(row))[-1] == row]

    def related(self, entry_id: str) -> list[tuple[str, str]]:
        """An entry's strongest relations: the kind of each, and the id at its other end."""
        kinds: dict[str, str] = {}
        for kind, other in [] if self.is_deleted(entry_id) else self.derived.edges(entry_id):
            if len(kinds) < MOST_RELATIONS and not self.is_deleted(other):
                kinds.setdefault(other, kind)
        return [(kind, other) for other, kind in kinds.items()]

    def entry(self, row: int) -> Entry | None:
        """Read a row from the log. None means that its record has been damaged."""
        offset = self.cell("offset", row)
        entry = self.log.entry_at(offset, self.cell("size", row))
        if entry is None:
            self.unreadable.add(offset)
            return None
        self.unreadable.discard(offset)  # `helix doctor --repair` may have mended it
        if entry.own and entry.when and not entry.by and self._is_reworded_by_file(row, entry):
            return entry.said_by(Author.REPOSITORY)
        return entry if entry.id else entry.changed(id=self.id_at(row))

    def entries(self, rows: Iterable[int] | None = None) -> Iterator[Entry]:
        """The entries of these rows; by default all live ones, in the order of their topics."""
        if rows is None:
            rows = self.arrays.in_order(self.arrays.live.nonzero()[0]).tolist()
        return filter(None, map(self.entry, rows))

    def get(self, entry_id: str) -> Entry | None:
        row = self.row_of(entry_id)
        return None if row is None else self.entry(row)

    def damage(self) -> list[int]:
        """The offsets of all damage met so far."""
        return sorted({*self.tail.index.damage, *self.tail.damage, *self.unreadable})

    def is_deleted(self, entry_id: str) -> bool:
        """An id that this store never had is not: it may be the global store's."""
        return bool(self.history(entry_id)) and self.row_of(entry_id) is None

    def is_dismissed(self, suggestion_id: str) -> bool:
        return bool((last := self.latest(suggestion_id)) and isinstance(last.kind, Deleted))

    def _is_reworded_by_file(self, row: int, shared: Entry) -> bool:
        """Whether a rule, shared before entries had authors, got its wording from its file."""
        later = shared
        for earlier_row in reversed([each for each in self.versions(shared.id) if each < row]):
            place = (self.cell(column, earlier_row) for column in ("offset", "size"))
            if (earlier := self.log.entry_at(*place)) and earlier.wording != shared.wording:
                return earlier.shared != later.shared
            later = earlier or later
        return False

    def _describes_log(self, length: int, fingerprint: int) -> bool:
        return length <= self.log.size and self.log.fingerprint(length) == fingerprint

    def _published_index(self, stamp: Stamp) -> Index:
        try:
            path = self.store.file(INDEX)
            index = None if stamp == MISSING else open_index(path)
        except NewerFormatError:
            index = None
        if index and index.covered > self.log.size:
            self.log = LogReader(self.store.log)  # it may have grown since it was opened
        if index and self._describes_log(index.covered, index.fingerprint):
            self.published = index.covered
            return index
        self.published = -1
        return Index()

    def _start_from(self, index: Index) -> None:
        self.tail = Tail(index)
        self._arrays = None

    def _read_tail(self) -> None:
        if self._hurried and self.log.size - self.tail.end > FAIL_FAST_BACKLOG:
            raise HelixError(f"the index of {self.store.path} is far behind; run `helix index`")
        if self.log.size > self.tail.end:
            for record in self.log.scan(self.tail.end):
                self.tail.apply(record)
                self._arrays = None
                if len(self.tail.row_keys) >= ROWS_PER_MERGE:
                    self._merge_tail()
        if len(self.tail.row_keys) > LONGEST_TAIL:
            self._merge_tail()
        self._fingerprint = self.log.fingerprint(self.tail.end)

    def _merge_tail(self) -> None:
        self._start_from(merge(self.tail, self.log.fingerprint(self.tail.end)))


class _LoneLog(Store, frozen=True):
    """A store that is one file, under any name. Nothing beside it is read or written."""

    def file(self, name: str) -> str:
        return self.path if name == LOG else super().file(name)


def read_log(path: str) -> View:
    """A view of a log that is not in its store, such as a snapshot."""
    view = View(_LoneLog(path, PROJECT))
    view.refresh()
    return view


def superseding(views: Sequence[View], entry_id: str) -> Iterator[tuple[View, int]]:
    """The live rows that supersede an entry, directly or through entries that were deleted."""
    chain = [entry_id] if is_id(entry_id) else []
    for older in chain:
        key = keys.key_of(keys.SUPERSEDES + older)
        for view in views:
            if view.size:
                yield from ((view, row) for row in view.rows(key))
                chain += [each for each in view.deleted_successors(older) if each not in chain]


def _only_grew(before: Stamp, now: Stamp) -> bool:
    """A compacted log can have the length and the last bytes of the one that it replaced."""
    return before in (MISSING, now) or (before[0] == now[0] and before[1] != now[1])
