"""A few daily copies of a store's log, byte for byte, which `helix import` reads."""

import contextlib
import os
import re

from helix import clock
from helix.clock import Minutes
from helix.disk import files
from helix.disk.lock import Lock
from helix.home import Store
from helix.index.view import View
from helix.log.reader import LogReader

SNAPSHOTS = "snapshots"
KEPT = 5
SUFFIX = ".log"
PATIENCE_SECONDS = 120.0
# A home may be a folder of the user's, with a `snapshots` of its own.
_OURS = re.compile(r"\d{4}-\d\d-\d\d\.log")


def snapshots(store: Store) -> list[str]:
    """The paths of the store's snapshots, the newest first."""
    names = sorted(files.names_in(store.file(SNAPSHOTS)), reverse=True)
    return [store.file(f"{SNAPSHOTS}/{name}") for name in names if _OURS.fullmatch(name)]


def take_snapshot(view: View, now: Minutes) -> None:
    """Copy the log, unless it has been copied today or has not changed since the last time."""
    today = _path(view.store, now)
    with _lock(view.store):
        view.refresh(force=True)  # under the lock, so that it cannot be from before a compaction
        earlier, length = snapshots(view.store), view.tail.end
        if not view.size or today in earlier:
            return
        if any(os.path.getsize(path) == length and is_start_of(path, view.log) for path in earlier):
            return
        files.replace(today, view.log.chunks(0, length), durable=True)
        # Today's always stays, although after a wrong clock others may bear later dates.
        for path in earlier[KEPT - 1 :]:
            files.remove(path)


def replace_snapshots(store: Store) -> None:
    """After a compaction, keep one copy of the new log, and none of the text that it erased."""
    folder = store.file(SNAPSHOTS)
    with _lock(store):
        for name in files.names_in(folder):
            if _OURS.fullmatch(name) or files.is_draft(name):
                files.remove(f"{folder}/{name}")
        log = LogReader(store.log)
        with contextlib.suppress(OSError):  # the compaction stands, and the job copies it later
            files.replace(_path(store, clock.now()), log.chunks(0, log.size), durable=True)


def is_start_of(snapshot: str, log: LogReader) -> bool:
    """Whether the log has only grown since the snapshot was taken."""
    copy = LogReader(snapshot)
    return copy.size <= log.size and copy.fingerprint(copy.size) == log.fingerprint(copy.size)


def _path(store: Store, now: Minutes) -> str:
    return store.file(f"{SNAPSHOTS}/{clock.day(now)}{SUFFIX}")


def _lock(store: Store) -> Lock:
    # Not the store's own lock: copying a large log must not hold up its writers.
    return Lock(store.file(f"{SNAPSHOTS}.lock"), PATIENCE_SECONDS)
