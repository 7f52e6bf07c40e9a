"""Rewrite a damaged log: what a snapshot still has is put back, and the rest is left out."""

import contextlib
from collections.abc import Iterator

from helix.disk import files
from helix.errors import HelixError, NewerFormatError
from helix.index.view import View
from helix.log import records
from helix.log.reader import LogReader, Record
from helix.snapshots import snapshots

# Enough of the log before a damaged span to tell that a snapshot is a copy of this log.
CONTEXT_BYTES = 32


def damaged_spans(log: LogReader) -> list[Record]:
    """All that is not a sound record, a torn tail included. Hold the store's lock."""
    return [record for record in _spans(log) if not (record.entry or record.target)]


def mend_log(view: View) -> None:
    """Every sound record stays, deleted ones too. Hold the store's lock."""
    log = LogReader(view.store.log)
    copies = []
    for path in snapshots(view.store):
        with contextlib.suppress(HelixError):  # a snapshot can be damaged too
            copies.append(LogReader(path))
    files.replace(log.path, _rewritten(log, copies), durable=True)
    view.rescan()
    with contextlib.suppress(NewerFormatError):
        view.publish()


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
