"""Give a clone whose remote now differs the entries that were written in it, in its own store.

Every step can be run again, and the store's record says last that the clone has parted.
"""

import os

from helix.entry.entry import Entry
from helix.entry.history import joined, marker_after, revised
from helix.entry.kinds import Deleted, Moved
from helix.index.links import pinned
from helix.index.reader import OpenProject
from helix.index.versions import our_version
from helix.index.view import View
from helix.store import clones, files
from helix.store.checkpoint import checkpoint_files, further_file, load_checkpoint
from helix.store.home import GLOBAL, Home, Store
from helix.store.layout import CAPTURE_SWITCHES, CONFIG
from helix.store.lock import LOCK_TIMEOUT_SECONDS
from helix.store.project import Project
from helix.store.repository import Checkout, read_repository, record_parted
from helix.writer.change import Change
from helix.writer.relink import take_in, take_with_past
from helix.writer.writer import Writer


def settle_clones(home: Home, project: Project, lock_timeout: float = LOCK_TIMEOUT_SECONDS) -> None:
    """Part the project from clones whose remotes differ now, and join those that agree again."""
    for store in clones.unsettled_stores(home):
        if any(each.identity == project.identity for each in read_repository(store.path).checkouts):
            settle_store(home, store, lock_timeout)


def settle_store(home: Home, store: Store, lock_timeout: float = LOCK_TIMEOUT_SECONDS) -> None:
    for checkout in clones.unsettled(store):
        own = home.stores_for(checkout.project)[0]
        if not read_repository(store.path).has_left(checkout):
            _rejoin(home, store, checkout, own, lock_timeout)
        elif own != store:
            _part(_writer(home, checkout, own, lock_timeout), View(store), checkout)


def _part(writer: Writer, old: View, checkout: Checkout) -> None:
    new = writer.reader.view()
    ids: list[str] = []
    # A clone that wrote nothing gets no store.
    if clones.written_in(old.store, checkout) or _checkpoints_of(old.store, checkout):
        writer.bind(new)
        _copy_settings(old.store, new.store)
        # The new store is written first: a crash then leaves an entry in both, and never in none.
        with writer.changing_all([new, old]) as [arriving, leaving]:
            ids = clones.written_in(old.store, checkout)
            _copy_dismissals(old, arriving)
            for entry_id in ids:
                _move(entry_id, arriving, leaving)
    with writer.locked(old):
        for path in _checkpoints_of(old.store, checkout):
            os.replace(path, further_file(new.store, path))
        if clones.written_in(old.store, checkout) == ids:  # or the next run takes the rest
            clones.drop_clone(old.store, checkout)
        record_parted(old.store.path, checkout, True)


def _move(entry_id: str, arriving: Change, leaving: Change) -> None:
    old = leaving.view
    last = our_version(old, entry_id)
    if last is None or isinstance(last.kind, Moved):
        return
    past = list(old.entries(old.versions(entry_id)))
    if last.is_marker:
        take_with_past(arriving, last, past)
    elif last.is_synced:
        marker = marker_after(last, Moved())
        entry = last.changed(links=pinned(leaving.reader, old, last.links))
        take_with_past(arriving, _outliving(marker, revised(last, entry)), past)
        leaving.put(marker)
    else:  # with no marker, so that the first clone can feed its own file of that name
        take_with_past(arriving, last, past)
        leaving.withdraw(entry_id)


def _outliving(marker: Entry, version: Entry) -> Entry:
    """The version as one that follows the marker, which it meets on the user's other machines."""
    return version.changed(revisions=joined(version.lineage, marker.lineage))


def _copy_dismissals(old: View, arriving: Change) -> None:
    """A conversation that was forgotten from either clone stays forgotten in both."""
    for marker in old.markers():
        is_dismissal = isinstance(marker.kind, Deleted) and not old.versions(marker.id)
        if is_dismissal and not arriving.latest(marker.id):
            arriving.put(marker)


def _copy_settings(old: Store, new: Store) -> None:
    """The project's settings held for both clones, and may turn capture off."""
    for name in (CAPTURE_SWITCHES, CONFIG):
        settings = files.read_or_empty(old.file(name))
        if settings and not os.path.exists(new.file(name)):
            files.replace(new.file(name), [settings], durable=True)


def _checkpoints_of(store: Store, checkout: Checkout) -> list[str]:
    worktrees = checkout.project.worktrees()
    saved = {path: load_checkpoint(path) for path in checkpoint_files(store)}
    return [path for path, each in saved.items() if each and each.worktree in worktrees]


def _rejoin(home: Home, store: Store, checkout: Checkout, own: Store, lock_timeout: float) -> None:
    """Undo a parting, as when a renamed remote is updated in one clone after the other."""
    first = read_repository(store.path).first
    assert first  # or the checkout would count as having left
    writer = _writer(home, first, store, lock_timeout)
    view, theirs = writer.reader.view(), View(own)
    its_first = read_repository(own.path).first
    if own != store and its_first and its_first.is_same(checkout):
        theirs.refresh()
        with writer.locked(view):
            ids = [entry.id for entry in theirs.entries() if view.row_of(entry.id) is None]
            clones.record_clone(store, checkout.project, ids)
        take_in(writer, own)
    with writer.locked(view):
        record_parted(store.path, checkout, False)


def _writer(home: Home, checkout: Checkout, store: Store, lock_timeout: float) -> Writer:
    opened = OpenProject(home, checkout.project, stores=[store, Store(home.path, GLOBAL)])
    return Writer(opened.reader(), lock_timeout=lock_timeout)
