"""Rewrite a damaged log: what a snapshot still has is put back, and the rest is set aside."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator

from helix.entry.entry import Entry
from helix.entry.ids import id_number
from helix.errors import HelixError, NewerFormatError
from helix.index.backups import snapshots
from helix.index.published import open_index
from helix.index.view import View
from helix.limits import MIB
from helix.store import files
from helix.store.home import Store
from helix.store.layout import DAMAGED_RECORDS, FORMAT_1_LOG, INDEX, LOG, TORN_TAIL, matching
from helix.store.log import format1, records
from helix.store.log.reader import LogReader, Record
from helix.text.hashing import hash_bytes
from helix.writer.appender import keep_original_from_compacting

# Enough of the log before a damaged span to tell that a snapshot is a copy of this log.
CONTEXT_BYTES = 32
_ID = re.compile(rb'(?:\[id: |"id":")([0-9a-z]{8})[]"]')  # in either format


class _DraftStore(Store, frozen=True):
    """A store's files under temporary names."""

    suffix: str

    def file(self, name: str) -> str:
        return super().file(name + self.suffix)


def damaged_spans(log: LogReader) -> list[Record]:
    """All that is not a sound record, a torn tail included. Hold the store's lock."""
    return [record for record in _spans(log) if not (record.entry or record.target)]


def repair_log(view: View, without: Collection[int] = ()) -> None:
    """Rewrite the log in today's format, with every sound record but those at these offsets.

    Deleted entries and earlier versions stay. Hold the store's lock.
    """
    log, copies = LogReader(view.store.log), _readable_snapshots(view)
    for span in damaged_spans(log):
        found = ([r.end - r.offset for r in _within(span, log, copy)] for copy in copies)
        if max(map(sum, found), default=0) < span.end - span.offset:
            data = log.read(span.offset, span.end - span.offset)
            _keep_if_last_copy(view, data, is_tail=span.end == log.size)
    replace_log(view, _rewritten(log, copies, without))


def rewrite_copy(path: str, without: Collection[int]) -> None:
    """Rewrite a copy of the log with every sound record but those at these offsets."""
    files.replace(path, _in_large_chunks(_rewritten(LogReader(path), [], without)), durable=True)


def keep_damaged_tails(view: View) -> None:
    """Of what was cut off the log, keep any whole record: it may have been acknowledged."""
    for path in torn_tails(view.store):
        if path.rpartition(TORN_TAIL)[2].partition("-")[0].isdecimal():
            _keep_if_last_copy(view, files.read_or_empty(path), is_tail=True)


def _keep_if_last_copy(view: View, damaged: bytes, is_tail: bool) -> None:
    """Damaged bytes are kept for a person to read, if they may be all that is left of a note."""
    if len(damaged) <= records.LONGEST_HEAD or (is_tail and records.is_cut_short(damaged)):
        return
    ids = [found.decode() for found in _ID.findall(damaged)]
    if not all(map(view.history, ids)) or not (ids or is_tail):
        name = f"{DAMAGED_RECORDS}{hash_bytes(damaged):016x}"
        files.replace(view.store.file(name), [damaged], durable=True)


def replace_log(view: View, chunks: Iterable[bytes]) -> None:
    """Swap in a new log together with its index, or every reader would stop to build its own."""
    keep_original_from_compacting(view.store)
    store = view.store
    draft = View(_DraftStore(store.path, store.scope, files.draft_name("")))
    try:
        files.replace(draft.store.log, _in_large_chunks(chunks), durable=True)
        draft.refresh()
        with contextlib.suppress(OSError, NewerFormatError):  # it is the log that matters
            open_index(store.file(INDEX))  # one from a newer Helix is left alone
            draft.publish()
        for name in (LOG, INDEX) if draft.published >= 0 else (LOG,):
            os.replace(draft.store.file(name), store.file(name))
        files.sync_folder(store.path)
    finally:
        files.remove(draft.store.file(LOG), draft.store.file(INDEX))
    # The old index may seem to fit: an edit can leave the log's last bytes the same.
    if draft.published >= 0:
        view.refresh(force=True)
    else:
        view.rescan()


def _in_large_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def torn_tails(store: Store) -> list[str]:
    """The side files that hold what was cut off the log, or the log from before a repair."""
    return matching(store.path, f"{TORN_TAIL}*")


def copies_of_log(store: Store) -> list[str]:
    """The files in which Helix has kept the log, or a part of it."""
    migrated = matching(store.path, f"{FORMAT_1_LOG}*")
    return [*snapshots(store), *torn_tails(store), *migrated]


def torn_but_in_a_snapshot(view: View) -> list[Entry]:
    """Damage to the last record looks like a torn write, and the next writer sets it aside."""
    found: dict[str, Entry] = {}
    for path in torn_tails(view.store):
        if (offset := path.rpartition(TORN_TAIL)[2].partition("-")[0]).isdecimal():
            span = Record(int(offset), int(offset) + os.path.getsize(path))
            for copy in _readable_snapshots(view):
                entries = (record.entry for record in _within(span, view.log, copy))
                found |= {e.id: e for e in entries if e and e.id and not view.history(e.id)}
    return list(found.values())


def _readable_snapshots(view: View) -> list[LogReader]:
    copies = []
    for path in snapshots(view.store):
        with contextlib.suppress(HelixError):  # a snapshot can be damaged too
            copies.append(LogReader(path))
    return copies


def _spans(log: LogReader) -> Iterator[Record]:
    end = len(records.HEADER)
    for record in log.scan():
        end = record.end
        yield record
    if end < log.size:
        yield Record(end, log.size)


def _rewritten(
    log: LogReader, copies: list[LogReader], without: Collection[int]
) -> Iterator[bytes]:
    moved: dict[int, int] = {}  # each entry's new offset, by its old one
    ids: set[int] = set()
    end, row = len(records.HEADER), 0
    yield records.HEADER
    for record in _sound_records(log, copies):
        data = b""
        if entry := record.entry:
            entry = entry if entry.id else format1.with_id(entry, row, ids.__contains__)
            ids.add(id_number(entry.id))
            row += 1
            if record.offset not in without:
                moved[record.offset] = end
                data = records.encode_entry(entry, end)
        elif record.target in moved:
            data = records.encode_tombstone(moved[record.target], end)
        end += len(data)
        yield data


def _sound_records(log: LogReader, copies: list[LogReader]) -> Iterator[Record]:
    for span in _spans(log):
        if span.entry or span.target:
            yield span
        else:
            yield from max((list(_within(span, log, copy)) for copy in copies), key=len, default=[])


def _within(span: Record, log: LogReader, copy: LogReader) -> Iterator[Record]:
    """The sound records that a snapshot has where the log has this damaged span."""
    start = max(len(records.HEADER), span.offset - CONTEXT_BYTES)
    size = span.offset - start
    if not span.offset or copy.read(start, size) != log.read(start, size):
        return
    for record in copy.scan(span.offset):
        if record.end > span.end and span.end < log.size:
            return
        if record.entry or record.target:
            yield record
