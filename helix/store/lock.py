"""An exclusive lock that the kernel releases when its holder dies."""

import fcntl
import os
import time
from typing import Self

from helix.errors import BusyError
from helix.store.files import open_private

RETRY_SECONDS = 0.002


class Lock:
    """`with Lock(path, timeout):` waits that many seconds, and then raises `BusyError`."""

    def __init__(self, path: str, timeout: float = 0.0) -> None:
        self.path = path
        self._timeout = timeout
        self._fd = -1

    def __enter__(self) -> Self:
        fd = open_private(self.path, os.O_RDWR)
        deadline = time.monotonic() + self._timeout
        while not _take(fd, fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                os.close(fd)
                raise BusyError(f"another process holds {self.path}; try again")
            time.sleep(RETRY_SECONDS)
        self._fd = fd
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self._fd)


def hold_shared(path: str) -> int:
    """Hold a lock together with others, until the returned descriptor is closed."""
    fd = open_private(path, os.O_RDWR)
    fcntl.flock(fd, fcntl.LOCK_SH)
    return fd


def is_held(path: str, *, shared: bool = False) -> bool:
    """Whether a process has it exclusively or, with `shared`, in any way."""
    try:
        with open(path, "rb") as file:
            # Two that ask for an exclusive holder thus never mistake each other for one.
            return not _take(file.fileno(), fcntl.LOCK_EX if shared else fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _take(fd: int, mode: int) -> bool:
    try:
        fcntl.flock(fd, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
