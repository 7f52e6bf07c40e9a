"""Append to a log, durably. The caller holds the store's lock."""

import contextlib
import os
from collections.abc import Iterable

from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.view import View
from helix.limits import LOG_BYTES
from helix.store import files
from helix.store.home import Store
from helix.store.layout import ORIGINALS_DRAFT, REPOSITORY, TORN_TAIL
from helix.store.log import records
from helix.store.log.reader import LogReader


def append(view: View, pending: Iterable[Entry | str]) -> str:
    """Write versions, and withdraw ids, in one call. A failure leaves none of them behind.

    It returns only once they are on disk, with the file of any torn tail that was set aside.
    """
    log, sound_end = view.log, view.tail.end
    start = sound_end if sound_end > len(records.HEADER) else 0
    data = _encoded(view, pending, start)
    if not start:
        keep_original_from_compacting(view.store)
    fd = files.open_private(log.path, os.O_WRONLY)
    try:
        is_torn = log.size > max(sound_end, len(records.HEADER))
        torn_file = _set_torn_tail_aside(log, fd, start) if is_torn else ""
        _write(log, fd, start, data)
    finally:
        os.close(fd)
    return torn_file


def keep_original_from_compacting(store: Store) -> None:
    """Take the name of the original's draft, without which its compaction gives up.

    The original ignores a log's version, and would drop every record that it cannot read. It
    opens a home's own log, and never that of a repository.
    """
    if not os.path.exists(store.file(REPOSITORY)):
        os.makedirs(store.file(ORIGINALS_DRAFT), 0o700, exist_ok=True)


def _encoded(view: View, pending: Iterable[Entry | str], start: int) -> bytearray:
    data = bytearray(b"" if start else records.HEADER)
    standing: dict[str, list[int]] = {}  # by id, the offset of the record that is live

    for item in pending:
        entry_id = item if isinstance(item, str) else item.id
        if entry_id not in standing:
            standing[entry_id] = [view.cell("offset", row) for row in view.rows_of([entry_id])]
        replaced, standing[entry_id] = standing[entry_id], []
        # The new record goes first: a crash in between leaves both, and the later one wins.
        if isinstance(item, Entry):
            offset = start + len(data)
            standing[entry_id] = [] if item.is_marker else [offset]
            data += records.encode_entry(item, _checked(view, offset))
        for target in replaced:
            data += records.encode_tombstone(target, _checked(view, start + len(data)))
    _checked(view, start + len(data))
    return data


def _checked(view: View, offset: int) -> int:
    if offset > LOG_BYTES:
        raise HelixError(
            f"{view.log.path} would pass its limit of 4 GiB; "
            "make room with `helix topics compact --log`"
        )
    return offset


def _write(log: LogReader, fd: int, start: int, data: bytearray) -> None:
    try:
        if not start:
            # First, so that a log with a record always has a name that outlasts a power cut.
            files.sync_folder(os.path.dirname(log.path))
        os.lseek(fd, start, os.SEEK_SET)
        files.write_all(fd, memoryview(data))
        files.sync(fd)
    except OSError:
        with contextlib.suppress(OSError):
            os.ftruncate(fd, start)
        raise


def _set_torn_tail_aside(log: LogReader, fd: int, start: int) -> str:
    name = f"{TORN_TAIL}{start}-{log.fingerprint(log.size):016x}"
    path = os.path.join(os.path.dirname(log.path), name)
    files.replace(path, log.chunks(start, log.size), durable=True)
    os.ftruncate(fd, start)
    return path
