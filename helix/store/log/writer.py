"""Append to a log, durably. The caller holds the store's lock."""

import contextlib
import os

from helix.errors import HelixError
from helix.limits import LOG_BYTES
from helix.store import files
from helix.store.layout import TORN_TAIL
from helix.store.log import records
from helix.store.log.entry import Entry
from helix.store.log.reader import LogReader


class LogWriter:
    """Collects records for the end of a log, and writes them in one call."""

    def __init__(self, log: LogReader, sound_end: int) -> None:
        self._log = log
        self._start = sound_end if sound_end > len(records.HEADER) else 0
        self._pending = bytearray(b"" if self._start else records.HEADER)
        self._torn = log.size > max(sound_end, len(records.HEADER))
        self.records = 0
        self.torn_file = ""

    @property
    def end(self) -> int:
        return self._start + len(self._pending)

    def add_entry(self, entry: Entry) -> int:
        offset = self.end
        self._add(records.encode_entry(entry, offset))
        return offset

    def add_tombstone(self, target: int) -> None:
        self._add(records.encode_tombstone(target, self.end))

    def commit(self) -> None:
        """Return only once the records are on disk. A failure leaves none of them behind."""
        fd = files.open_private(self._log.path, os.O_WRONLY)
        try:
            if self._torn:
                self._set_torn_tail_aside(fd)
            self._write(fd)
        finally:
            os.close(fd)

    def _add(self, record: bytes) -> None:
        if self.end + len(record) > LOG_BYTES:
            raise HelixError(
                f"{self._log.path} would pass its limit of 4 GiB; "
                "make room with `helix topics compact --log`"
            )
        self._pending += record
        self.records += 1

    def _write(self, fd: int) -> None:
        try:
            if not self._start:
                # First, so that a log with a record always has a name that outlasts a power cut.
                files.sync_folder(os.path.dirname(self._log.path))
            os.lseek(fd, self._start, os.SEEK_SET)
            files.write_all(fd, memoryview(self._pending))
            files.sync(fd)
        except OSError:
            with contextlib.suppress(OSError):
                os.ftruncate(fd, self._start)
            raise

    def _set_torn_tail_aside(self, fd: int) -> None:
        log = self._log
        name = f"{TORN_TAIL}{self._start}-{log.fingerprint(log.size):016x}"
        self.torn_file = os.path.join(os.path.dirname(log.path), name)
        files.replace(self.torn_file, log.chunks(self._start, log.size), durable=True)
        os.ftruncate(fd, self._start)
