"""Rewrite a damaged log: what a snapshot still has is put back, and the rest is left out."""

import contextlib
import os
from collections.abc import Iterator

from helix.disk import files
from helix.errors import HelixError, NewerFormatError
from helix.home import LOG, Store
from helix.index.view import View
from helix.log import records
from helix.log.entry import Entry
from helix.log.reader import LogReader, Record
from helix.log.writer import TORN_SUFFIX
from helix.snapshots import snapshots

# Enough of the log before a damaged span to tell that a snapshot is a copy of this log.
CONTEXT_BYTES = 32


def damaged_spans(log: LogReader) -> list[Record]:
    """All that is not a sound record, a torn tail included. Hold the store's lock."""
    return [record for record in _spans(log) if not (record.entry or record.target)]


def mend_log(view: View) -> None:
    """Every sound record stays, deleted ones too. Hold the store's lock."""
    log = LogReader(view.store.log)
    files.replace(log.path, _rewritten(log, _readable_snapshots(view)), durable=True)
    view.rescan()
    with contextlib.suppress(NewerFormatError):
        view.publish()


def torn_tails(store: Store) -> list[str]:
    """The side files that hold what was cut off the log, or the log from before a repair."""
    names = files.names_in(store.path)
    return [store.file(name) for name in names if name.startswith(LOG + TORN_SUFFIX)]


def torn_but_in_a_snapshot(view: View) -> list[Entry]:
    """Damage to the last record looks like a torn write, and the next writer sets it aside."""
    found: dict[str, Entry] = {}
    for path in torn_tails(view.store):
        if (offset := path.rpartition(TORN_SUFFIX)[2].partition("-")[0]).isdecimal():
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


def _rewritten(log: LogReader, copies: list[LogReader]) -> Iterator[bytes]:
    moved: dict[int, int] = {}
    end = len(records.HEADER)
    yield records.HEADER
    for source, record in _sound_records(log, copies):
        if record.entry:
            moved[record.offset] = end
            data = records.moved_entry(source.read(record.offset, record.end - record.offset), end)
        elif record.target in moved:
            data = records.encode_tombstone(moved[record.target], end)
        else:
            continue
        end += len(data)
        yield data


def _sound_records(log: LogReader, copies: list[LogReader]) -> Iterator[tuple[LogReader, Record]]:
    for span in _spans(log):
        if span.entry or span.target:
            yield log, span
        else:
            found = ([(copy, record) for record in _within(span, log, copy)] for copy in copies)
            yield from max(found, key=len, default=[])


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
