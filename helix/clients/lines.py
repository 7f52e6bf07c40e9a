"""Open a transcript's file, and read its lines of JSON, its first line or its end."""

import contextlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO, Generic, TypeVar, cast

import msgspec

from helix.errors import HelixError
from helix.limits import TRANSCRIPT_LINE_BYTES
from helix.text.secrets import well_formed

NULL = msgspec.Raw(b"null")  # the default of a field that is decoded only if it is wanted
COMPRESSED = ".zst"

Row = TypeVar("Row")


class Rows(Generic[Row]):
    """A transcript's rows with their offsets. Unknown ones are passed over, broken ones counted."""

    def __init__(self, file: BinaryIO, shape: type[Row]) -> None:
        self._decode = msgspec.json.Decoder(shape).decode
        self._file = file
        self.lines = 0
        self.broken = 0

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        end = self._file.tell()
        while line := self._file.readline(TRANSCRIPT_LINE_BYTES + 1):
            start, end = end, end + len(line)
            if not line.isspace():
                self.lines += 1
            if len(line) > TRANSCRIPT_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(TRANSCRIPT_LINE_BYTES)
                    end += len(line)
                self.broken += 1
            elif not line.isspace() and (row := self._row(line)):
                yield start, row

    def _row(self, line: bytes) -> Row | None:
        try:
            return self._decode(line)
        except msgspec.ValidationError:
            return None
        except (ValueError, RecursionError):
            pass
        try:
            return self._decode(leniently(line))
        except (ValueError, RecursionError):
            if line.endswith(b"\n"):  # the last line may still be being written
                self.broken += 1
            return None


def leniently(data: bytes) -> bytes:
    """JSON without the half characters that a client leaves when it cuts a text.

    Unlike msgspec, json takes those.
    """
    value = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    return well_formed(json.dumps(value, ensure_ascii=False)).encode()


def seconds_of(timestamp: str | None) -> float:
    """An ISO timestamp in seconds since 1970, or 0 if it is missing or malformed."""
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def decoded(data: bytes | str | msgspec.Raw, shape: type[Row]) -> Row | None:
    """The JSON in the given shape, or None if it does not have that shape."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(data, type=shape)
    return None


def opened(path: str) -> BinaryIO:
    """Open a transcript for reading by lines, whether or not it is compressed."""
    if not os.path.isfile(path):  # opening a named pipe would wait for ever
        raise HelixError(f"cannot read {path}: there is no such file")
    if path.endswith(COMPRESSED):
        from helix.clients.compressed import Unpacked  # no hook needs the library

        return cast(BinaryIO, Unpacked(path))
    return open(path, "rb", buffering=1 << 16)


def start_of(path: str, size: int) -> bytes:
    """A transcript's first `size` bytes, or none if it cannot be read."""
    start = bytearray()
    with contextlib.suppress(HelixError, OSError), opened(path) as file:
        while line := file.readline(size - len(start)):
            start += line
    return bytes(start)


def first_line(file: BinaryIO) -> bytes:
    """Read a file's first line, without changing its position."""
    place = file.tell()
    file.seek(0)
    line = file.readline(TRANSCRIPT_LINE_BYTES)
    file.seek(place)
    return line.removeprefix(b"\xef\xbb\xbf")


def end_of(path: str, size: int) -> bytes:
    """The last `size` bytes of a file, or none if it is missing."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size)


def may_be_private(path: str, size: int) -> bool:
    """Whether a transcript's last `size` bytes have the tag of a private passage, in any row."""
    return b"<private" in end_of(path, size).lower()
