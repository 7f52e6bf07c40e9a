"""Files that a cloud service still lists, but whose contents it has taken off this disk.

Reading one blocks until it is downloaded, or fails, so Helix asks for it and comes back later.
"""

import contextlib
import errno
import os
import re
import stat
import subprocess
import threading

from helix.errors import HelixError
from helix.store import files

SF_DATALESS = 0x40000000  # in `st_flags` on a Mac; `stat` has it only from Python 3.13
MOST_REQUESTED = 500
# Before macOS 14, iCloud puts a placeholder in an evicted file's stead.
PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_NOT_DOWNLOADED = (errno.EDEADLK, errno.ETIMEDOUT)
_downloads: dict[str, subprocess.Popen[bytes]] = {}  # by folder


class EvictedError(HelixError):
    """A file is neither gone nor damaged, but cannot be read until it is downloaded."""


def read_local(path: str) -> bytes:
    """A file's contents, without waiting for a download. One that is missing is empty."""
    try:
        status = os.stat(path)
        if _is_dataless(status):
            raise EvictedError(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for its writer
            raise HelixError("it is no file")
        return files.read_or_empty(path)
    except FileNotFoundError:
        if os.path.exists(placeholder_of(path)):
            raise EvictedError(path) from None
        return b""
    except OSError as error:
        if error.errno in _NOT_DOWNLOADED:
            raise EvictedError(path) from None
        raise


def is_listed(path: str) -> bool:
    """Whether a file exists, on this disk or in the cloud."""
    return os.path.exists(path) or os.path.exists(placeholder_of(path))


def placeholder_of(path: str) -> str:
    folder, name = os.path.split(path)
    return f"{folder}/.{name}.icloud"


def request_download(folder: str, paths: list[str]) -> None:
    """Have another process read evicted files, which is what makes the system download them."""
    if folder in _downloads and _downloads[folder].poll() is None:
        return
    with contextlib.suppress(OSError):  # the next sync asks again
        dataless = [path for path in filter(os.path.isfile, paths) if _is_dataless(os.stat(path))]
        if dataless:
            _downloads[folder] = subprocess.Popen(
                ("cat", "--", *dataless[:MOST_REQUESTED]),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            threading.Thread(target=_downloads[folder].wait, daemon=True).start()  # to reap it


def _is_dataless(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_flags", 0) & SF_DATALESS)
