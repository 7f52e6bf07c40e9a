"""When each client last ran each hook. It is an empty file's time, set in one system call."""

import contextlib
import os

from helix.hook_list import HOOKS
from helix.store import files
from helix.store.home import Home
from helix.store.layout import HOOK_RUNS


def record_run(home: Home, client: str, hook: str) -> None:
    path = _path(home, client, hook)
    with contextlib.suppress(OSError):  # a read-only home still answers hooks
        try:
            os.utime(path)
        except FileNotFoundError:
            files.append(path, b"")


def last_runs(home: Home, client: str) -> dict[str, float]:
    """The time of each hook that has run, in seconds since 1970."""
    times = {hook: files.written_at(_path(home, client, hook)) for hook in HOOKS}
    return {hook: time for hook, time in times.items() if time}


def _path(home: Home, client: str, hook: str) -> str:
    return home.file(f"{HOOK_RUNS}/{client}.{hook}")
