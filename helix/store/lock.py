"""An exclusive lock that the kernel releases when its holder dies."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from helix.errors import BusyError
from helix.store.files import open_private

RETRY_SECONDS = 0.002
LOCK_TIMEOUT_SECONDS = 30.0  # how long a write waits for its store


@contextlib.contextmanager
def hold(path: str, timeout: float = 0.0) -> Iterator[None]:
    """Hold the lock. After waiting `timeout` seconds for it, raises `BusyError`."""
    deadline = time.monotonic() + timeout
    with open(open_private(path, os.O_RDWR), "rb", buffering=0) as file:
        while not _take(file.fileno(), fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                raise BusyError(f"another process holds {path}; try again")
            time.sleep(RETRY_SECONDS)
        yield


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
