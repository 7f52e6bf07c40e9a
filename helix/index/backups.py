"""A store's copies of its log. None is deleted while it has a note that the log lacks."""

import os
import shlex
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from helix.entry.entry import Entry
from helix.entry.kinds import Deleted
from helix.errors import HelixError
from helix.index import keys
from helix.index.versions import lacks
from helix.index.view import View, read_log
from helix.store.home import Store
from helix.store.layout import DRAFT_SUFFIX, SNAPSHOTS, files_in, matching
from helix.store.log.reader import LogReader
from helix.store.log.records import MAGIC
from helix.text.formatting import plural

# By view: its generation, and each snapshot that had more then, with that.
_losses: WeakKeyDictionary[View, tuple[int, list[tuple[str, list[Entry]]]]] = WeakKeyDictionary()


def snapshots(store: Store) -> list[str]:
    """The paths of the store's snapshots, the newest first."""
    return list(files_in(store.path, lambda file: file.pattern.startswith(f"{SNAPSHOTS}/")))[::-1]


def stray_logs(store: Store) -> list[str]:
    """The logs that Helix did not put in the store, such as a sync tool's conflict copies."""
    ours = set(files_in(store.path, lambda _: True))
    found = (*matching(store.path, "*data*log*"), *matching(store.path, "*conflict*"))
    strays = (path for path in dict.fromkeys(found) if path not in ours)
    return [path for path in strays if is_log(path) and not path.endswith(DRAFT_SUFFIX)]


def is_start_of(copy: str, log: LogReader) -> bool:
    """Whether the log has only grown since the copy was taken."""
    old = LogReader(copy)
    return old.size <= log.size and old.fingerprint(old.size) == log.fingerprint(old.size)


def only_in(copy: str, view: View) -> list[Entry]:
    """The notes, edits and deletions in a copy that the log lacks. Fed entries do not count."""
    try:
        if not is_log(copy) or is_start_of(copy, view.log):
            return []
        old = read_log(copy)
    except HelixError:  # it is no log that we can read
        return []
    rows = (old.arrays.live & ~old.arrays.flagged(keys.REPLACEABLE)).nonzero()[0].tolist()
    return [entry for entry in (*old.entries(rows), *deletions_in(old)) if lacks(view, entry)]


def loss(store: Store, copy: str, lost: list[Entry]) -> tuple[str, str]:
    """What is wrong, and the command that mends it."""
    deletions = sum(entry.is_marker for entry in lost)
    counts = ((len(lost) - deletions, "entry"), (deletions, "deletion"))
    what = " and ".join(plural(*count) for count in counts if count[0])
    holder = "a snapshot" if f"/{SNAPSHOTS}/" in copy else os.path.basename(copy)
    where = next(iter(store.roots()), "your home folder")
    return (
        f"{store.log} lacks {what} that {holder} has",
        f"in {where}, run `helix import {shlex.quote(copy)}`",
    )


def losses(view: View, copies: list[str]) -> Iterator[tuple[str, list[Entry]]]:
    """Each copy that has more than the log, with that."""
    return ((copy, lost) for copy in copies if (lost := only_in(copy, view)))


def loss_warnings(view: View) -> list[str]:
    """A warning if a snapshot has more than the log.

    The snapshots are read once: while the log only grows, it can only lack less.
    """
    if view not in _losses or _losses[view][0] != view.generation:
        found = [] if view.damage() else list(losses(view, snapshots(view.store)))
        _losses[view] = view.generation, found
    for copy, lost in _losses[view][1]:
        lost[:] = (entry for entry in lost if lacks(view, entry))
        if lost and os.path.exists(copy):
            return ["warning: " + "; ".join(loss(view.store, copy, lost))]
    return []


def is_log(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def deletions_in(view: View) -> list[Entry]:
    return [marker for marker in view.markers() if isinstance(marker.kind, Deleted)]
