"""Create private files and folders, and replace files atomically."""

import contextlib
import ctypes
import fcntl
import mmap
import os
import struct
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from helix.store.layout import DRAFT_SUFFIX

Stamp = tuple[int, int, int]
MISSING: Stamp = (0, 0, 0)
Record = TypeVar("Record")
_AT_FDCWD, _STATX_BTIME = -100, 0x800
_MAP_FIXED = 0x10
_map_at = ctypes.CFUNCTYPE(
    ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64
)(("mmap", ctypes.CDLL(None)))


def make_folder(path: str) -> None:
    """Like `os.makedirs`, but the parents that it creates are private too."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(os.path.abspath(path)))
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """Open a file, creating it and its folder if need be."""
    try:
        return os.open(path, flags | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return os.open(path, flags | os.O_CREAT, 0o600)


def stamp_of(path: str) -> Stamp:
    """A value that changes when the file does."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return MISSING
    return (status.st_ino, status.st_size, status.st_mtime_ns)


def written_at(path: str) -> float:
    """When a file was last written, in seconds since 1970, or 0 if it is missing."""
    return stamp_of(path)[2] / 1e9


def is_forbidden(path: str) -> bool:
    """Only opening it tells: on a Mac, the permission bits may allow what the system does not."""
    try:
        if os.path.isdir(path):
            os.scandir(path).close()
        elif not os.path.exists(path) or os.path.isfile(path):
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False


def read_or_empty(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def mapped(path: str) -> mmap.mmap | bytes:
    """A file's bytes as a map that holds no descriptor, of which a Mac allows a process 256.

    Before 3.13 Python's own map of a file keeps one, so the file is laid over an anonymous map.
    """
    import numpy as np  # not at the top, where the commands that map nothing would wait for it

    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            data = mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ)
            start = np.frombuffer(data, np.uint8).ctypes.data
            flags = mmap.MAP_SHARED | _MAP_FIXED
            is_mapped = _map_at(start, size, mmap.PROT_READ, flags, file.fileno(), 0) == start
            return data if is_mapped else b""
    except (OSError, ValueError):  # missing, unreadable or empty
        return b""


def read_json(path: str, shape: type[Record]) -> Record:
    """A small record of state. One that is missing or damaged reads as its defaults."""
    try:
        return msgspec.json.decode(read_or_empty(path), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return shape()


def write_json(path: str, record: object, *, durable: bool = False) -> None:
    replace(path, [msgspec.json.encode(record)], durable=durable)


def write_all(fd: int, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(fd, rest) :]


def append(path: str, data: bytes, *, durable: bool = False) -> int:
    """Add to a journal, and give the data's offset. Small appends do not interleave."""
    fd = open_private(path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK)
    try:
        write_all(fd, data)
        if durable:
            sync(fd)
        return os.lseek(fd, 0, os.SEEK_CUR) - len(data)
    finally:
        os.close(fd)


def sync(fd: int) -> None:
    if sys.platform == "darwin":
        try:
            # On macOS a plain fsync stops at the drive's cache.
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)
        except OSError:  # network file systems lack it
            os.fsync(fd)
    else:
        os.fsync(fd)


def sync_folder(path: str) -> None:
    """Make the names in a folder durable, and those on the way to it, which may be as new."""
    _sync_names(path)
    for parent in Path(path).parents:
        with contextlib.suppress(OSError):  # one that cannot be synced was not made by Helix
            _sync_names(str(parent))


def _sync_names(folder: str) -> None:
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def replace(path: str, chunks: Iterable[bytes | memoryview], *, durable: bool = False) -> None:
    """Swap in a new file, so that a reader sees all of the old one or all of the new.

    Derived files carry a checksum and can be rebuilt, so they need not be `durable`.
    """
    draft = draft_name(path)
    fd = open_private(draft, os.O_RDWR | os.O_EXCL)
    try:
        for chunk in chunks:
            write_all(fd, chunk)
        if durable:
            sync(fd)
        try:
            os.replace(draft, path)
        except FileNotFoundError:
            if not os.path.isdir(os.path.dirname(path)):
                raise
            # A compaction clears drafts away, and cannot tell ours from a dead process's.
            os.lseek(fd, 0, os.SEEK_SET)
            replace(path, iter(lambda: os.read(fd, 1 << 20), b""), durable=durable)
    except BaseException:
        remove(draft)
        raise
    finally:
        os.close(fd)
    if durable:
        sync_folder(os.path.dirname(path))


def draft_name(path: str) -> str:
    return f"{path}.{os.urandom(4).hex()}{DRAFT_SUFFIX}"


def remove(*paths: str) -> None:
    """Delete those of these files that exist."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def remove_older_than(seconds: float, paths: Iterable[str]) -> None:
    remove(*(path for path in paths if written_at(path) < time.time() - seconds))


def made_at(path: str) -> float:
    """When a file was made, in seconds since 1970, or 0 if its disk does not tell."""
    if sys.platform == "darwin":
        return os.stat(path).st_birthtime
    # Python has no `statx` before 3.15.
    status, statx = ctypes.create_string_buffer(256), getattr(ctypes.CDLL(None), "statx", None)
    if not statx or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, status):
        return 0.0
    given, seconds, nanoseconds = struct.unpack_from("=I76xqI", status.raw)
    return float(seconds + nanoseconds / 1e9) if given & _STATX_BTIME else 0.0
