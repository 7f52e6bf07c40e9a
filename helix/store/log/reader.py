"""Read a log, stepping over damage. It uses `pread`, as truncation kills a process with a map."""

import contextlib
import os
from collections.abc import Iterator

from msgspec import Struct

from helix.entry.entry import Entry
from helix.limits import MIB
from helix.store.log import records
from helix.text.hashing import hash_bytes

WINDOW = MIB
FINGERPRINT_BYTES = 512
# Far above any entry, so that a damaged length cannot make a reader swallow the whole log.
LARGEST_RECORD = 64 * MIB


class Record(Struct, frozen=True):
    """A span of the log: an entry, a tombstone with its `target`, or else damage."""

    offset: int
    end: int
    entry: Entry | None = None
    target: int = 0


class LogReader:
    """The log as it was when opened, even if it is compacted meanwhile. No file reads as empty."""

    _fd = -1
    _inode = 0

    def __init__(self, path: str) -> None:
        self.path = path
        self.size = 0
        self._window = b""
        self._window_start = 0
        if os.path.exists(path):
            self._fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            status = os.fstat(self._fd)
            self.size, self._inode = status.st_size, status.st_ino
        header = self.read(0, len(records.HEADER))
        self.header_intact = records.header_is_intact(header, path)
        has_records = self.size > len(header)
        self.is_format_1 = has_records and header[len(records.MAGIC)] != records.VERSION

    def __del__(self) -> None:
        self.release()

    def release(self) -> None:
        """Close the file. Each read then opens it, and finds nothing if it has been replaced."""
        if self._fd >= 0:
            os.close(self._fd)
            self._fd = -1

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset)
        if size <= 0:
            return b""
        if self._fd >= 0:
            return os.pread(self._fd, size, offset)
        with contextlib.suppress(FileNotFoundError), open(self.path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_ino == self._inode:
                return os.pread(file.fileno(), size, offset)
        return b""

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        return (self.read(at, min(WINDOW, end - at)) for at in range(start, end, WINDOW))

    def entry_at(self, offset: int, size: int) -> Entry | None:
        return records.decode_entry(self.read(offset, size), offset)

    def fingerprint(self, length: int) -> int:
        """A hash of the last bytes of the first `length`. Inodes are reused, and prove nothing."""
        start = max(0, length - FINGERPRINT_BYTES)
        return hash_bytes(self.read(start, length - start))

    def scan(self, start: int = 0) -> Iterator[Record]:
        """Yield the records from `start`, and the damage between them.

        Unsound bytes at the very end are not yielded: they may be a write in progress.
        """
        if start == 0 and not self.header_intact:
            yield Record(0, len(records.HEADER))
        offset = sound_end = max(start, len(records.HEADER))
        while offset < self.size:
            record = self._record_at(offset, after_damage=offset > sound_end)
            if record is None:
                offset = self._next_candidate(offset + 1)
                continue
            if offset > sound_end:
                yield Record(sound_end, offset)
            yield record
            offset = sound_end = record.end
        self._window = b""

    def _record_at(self, offset: int, after_damage: bool) -> Record | None:
        head = self._buffered(offset, records.LONGEST_HEAD)
        if head and head[0] == records.TOMBSTONE:
            data = head[: records.TOMBSTONE_SIZE]
            target = records.decode_tombstone(data, offset)
            record = Record(offset, offset + len(data), target=target) if target else None
        elif 0 < (size := records.entry_size(head)) <= min(LARGEST_RECORD, self.size - offset):
            data = self._buffered(offset, size)
            entry = records.decode_entry(data, offset)
            record = Record(offset, offset + size, entry) if entry else None
        else:
            return None
        if record is None or records.has_checksum(data):
            return record
        # With no checksum, a record that may be a misreading must end where another begins.
        is_doubtful = after_damage or b"\0" in data[records.LONGEST_HEAD :]
        ends_well = self._buffered(record.end, 1) in records.TYPES
        return record if ends_well or not is_doubtful else None

    def _next_candidate(self, offset: int) -> int:
        while chunk := self._buffered(offset, 4096):
            found = [at for kind in records.TYPES if (at := chunk.find(kind)) >= 0]
            if found:
                return offset + min(found)
            offset += len(chunk)
        return self.size

    def _buffered(self, offset: int, size: int) -> bytes:
        start = offset - self._window_start
        if start < 0 or min(size, self.size - offset) > len(self._window) - start:
            self._window, self._window_start = self.read(offset, max(size, WINDOW)), offset
            start = 0
        return self._window[start : start + size]
