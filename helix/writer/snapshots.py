"""A few daily copies of a store's log, byte for byte, which `helix import` reads."""

import contextlib
import os
from collections.abc import Collection

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.index.backups import is_start_of, only_in, snapshots
from helix.index.view import View
from helix.store import files
from helix.store.home import Store
from helix.store.layout import SNAPSHOTS, SNAPSHOTS_LOCK, drafts_in
from helix.store.lock import hold
from helix.store.log.reader import LogReader

KEPT = 5
SUFFIX = ".log"
TIMEOUT_SECONDS = 120.0


def take_snapshot(view: View, now: Minutes) -> None:
    """Copy the log, unless it has been copied today or has not changed since the last time."""
    today = _path(view.store, now)
    with _lock(view.store):
        view.refresh(force=True)  # under the lock, so that it cannot be from before a compaction
        # Every new reader compares the log with those of a log that has since been replaced.
        files.remove(*(path for path in snapshots(view.store) if _is_left_behind(path, view)))
        earlier, length = snapshots(view.store), view.tail.end
        if not view.size or today in earlier:
            return
        if any(os.path.getsize(path) == length and is_start_of(path, view.log) for path in earlier):
            return
        files.replace(today, view.log.chunks(0, length), durable=True)
        # Today's always stays, although after a wrong clock others may bear later dates.
        files.remove(*(path for path in earlier[KEPT - 1 :] if not only_in(path, view)))


def replace_snapshots(store: Store, kept: Collection[str]) -> None:
    """After a compaction, keep one copy of the new log, and none of the text that it erased."""
    with _lock(store):
        drafts = (path for path in drafts_in(store.path) if path.startswith(store.file(SNAPSHOTS)))
        files.remove(*(path for path in snapshots(store) if path not in kept), *drafts)
        log, today = LogReader(store.log), _path(store, clock.now())
        with contextlib.suppress(OSError):  # the compaction stands, and the job copies it later
            if today not in kept:
                files.replace(today, log.chunks(0, log.size), durable=True)


def _is_left_behind(snapshot: str, view: View) -> bool:
    """Whether it is of another log, and has nothing that this one lacks or could be mended with."""
    with contextlib.suppress(HelixError):  # the doctor reports one that is unreadable
        if view.size and not is_start_of(snapshot, view.log) and not view.damage():
            return not only_in(snapshot, view)
    return False


def _path(store: Store, now: Minutes) -> str:
    return store.file(f"{SNAPSHOTS}/{clock.day(now)}{SUFFIX}")


def _lock(store: Store) -> contextlib.AbstractContextManager[None]:
    # Not the store's own lock: copying a large log must not hold up its writers.
    return hold(store.file(SNAPSHOTS_LOCK), TIMEOUT_SECONDS)
