"""Give a project the entries, checkouts and checkpoints of another store, on request."""

import contextlib
import os
import shutil

from msgspec import structs

from helix.code.trails import adopted_anchors
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.backups import only_in, snapshots, stray_logs
from helix.index.claims import claims_on_others, is_stray
from helix.index.links import pinned
from helix.index.versions import merged_into
from helix.index.view import View
from helix.store import files
from helix.store.checkpoint import checkpoint_file, checkpoint_files, further_file, load_checkpoint
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL, Store
from helix.store.layout import (
    CHECKPOINT,
    DAMAGED_RECORDS,
    JOB_FILES,
    LOG,
    PLACES,
    PROJECTS,
    RELINKED_PLACES,
    REPOSITORY,
    ROOTS,
    STORE_LOCK,
    TORN_TAIL,
    matching,
)
from helix.store.repository import read_repository, write_repository
from helix.text.formatting import plural
from helix.writer.change import Change
from helix.writer.repair import copies_of_log
from helix.writer.writer import Writer

OLD_LOG = f"{TORN_TAIL}copy-relinked-"  # named so that a compaction erases it, once that is safe
_STAYING = {STORE_LOCK, REPOSITORY, ROOTS, JOB_FILES, LOG}


def relink(writer: Writer, name: str) -> str:
    """Give the current project another store's entries. If it is cut off, it can be run again."""
    writer = writer.refresh()
    reader = writer.reader
    known = {store.name: store for store in claims_on_others(reader)}
    if reader.view().store.scope == GLOBAL:
        known = {each: store for each, store in known.items() if is_stray(store)}
    if reader.home.explicit or (reader.view().store.scope == GLOBAL and not known):
        raise HelixError("cannot relink here; run it inside the project, without --dir")
    if (store := known.get(os.path.basename(name.rstrip("/")))) is None:
        names = ", ".join(known) or "`helix doctor` finds none"
        raise HelixError(
            f'cannot relink "{name}"; name a store whose project is gone or is this: {names}'
        )
    return take_in(writer, store)


def take_in(writer: Writer, store: Store) -> str:
    """Merge a store into the writer's first, remove it, and say what was done."""
    reader, target, old = writer.reader, writer.reader.view(), View(store)
    is_global = target.store.scope == GLOBAL
    with writer.locked(old):
        count, folder = old.arrays.count, _subfolder(store, reader.project.root)
        with writer.changing(target) as change:
            writer.bind(target)
            displaced = _displaced_checkpoint(store, change)
            is_in_use = is_global or target.log.size or snapshots(target.store)
            is_whole = not (is_in_use or folder or displaced)
            if not is_whole:
                _merge(old, change, folder)
        with writer.locked(target):
            if is_whole and target.log.size:
                raise HelixError("a note was stored meanwhile; run it again")
            files.remove(*filter(None, [displaced]))
            _take_over(store, target.store, is_whole)
        if not is_whole:
            _keep_logs(old, target)
        shutil.rmtree(store.path, ignore_errors=True)
    ensure_daemon(reader.home)
    os.utime(reader.home.file(PROJECTS))  # running servers look for their stores again
    where = "the global store" if is_global else reader.project.root
    done = f"relinked {plural(count, 'entry')} to {where}"
    return f"{done}; its checkpoint is now an entry, since there is one here" if displaced else done


def _subfolder(store: Store, root: str) -> str:
    """Where the store's sources lie in this project, if its folder has become a part of that."""
    old = store.roots()[0]
    if is_stray(store):  # its sources are paths from the top of the disk
        return old
    return old.removeprefix(f"{root}/") if old.startswith(f"{root}/") and os.path.isdir(old) else ""


def _merge(old: View, change: Change, folder: str) -> None:
    adopted = adopted_anchors(old)
    its_reader = structs.replace(change.reader, views=(old,), others=())

    def arriving(entry: Entry) -> Entry:
        is_inside = folder and entry.source and "://" not in entry.source
        source = os.path.join(folder, entry.source) if is_inside else entry.source
        return entry.changed(
            source=source.removeprefix(f"{change.reader.project.root}/") if is_inside else source,
            links=pinned(its_reader, old, entry.links),
            anchor=entry.anchor or adopted.get(entry.id, ""),
        )

    for last in (*old.entries(), *old.markers()):
        past = [arriving(version) for version in old.entries(old.versions(last.id))]
        take_with_past(change, arriving(last), past)


def take_with_past(change: Change, last: Entry, past: list[Entry]) -> None:
    """Merge another store's entry in, with its earlier versions, so that it can be restored."""
    if not change.view.history(last.id):
        for version in past if last.is_marker else past[:-1]:
            change.put(version)
    if merged := merged_into(change.view, last, past):
        change.take(merged)


def _displaced_checkpoint(old: Store, change: Change) -> str:
    """Keep a checkpoint that this worktree's own would hide as an entry, and give its file."""
    worktree = change.reader.worktree
    theirs = load_checkpoint(path := checkpoint_file(old, worktree))
    if not (theirs and load_checkpoint(checkpoint_file(change.view.store, worktree))):
        return ""
    if not change.copies(entry := change.validated(theirs.as_entry())):
        change.add(entry)
    return path


def _take_over(old: Store, new: Store, is_whole: bool) -> None:
    """Move the checkouts and the checkpoints, and to a store with no log everything else too."""
    ours, theirs = read_repository(new.path), read_repository(old.path)
    living = (c for c in theirs.checkouts if c.is_alive and not c.parted)
    joined = [
        structs.replace(c, joined=True) for c in living if not any(map(c.is_same, ours.checkouts))
    ]
    if joined:
        write_repository(new.path, structs.replace(ours, checkouts=(*ours.checkouts, *joined)))
    if not is_whole and new.scope != GLOBAL:
        with contextlib.suppress(FileNotFoundError):
            os.replace(old.file(PLACES), new.file(f"{RELINKED_PLACES}{old.name}"))
    for path in checkpoint_files(old):
        os.replace(path, further_file(new, path) if checkpoint_files(new) else new.file(CHECKPOINT))
    if is_whole:
        # The log goes last: until then, the old store is still there to be relinked.
        for name in (*set(os.listdir(old.path)) - _STAYING, LOG):
            shutil.rmtree(new.file(name), ignore_errors=True)
            with contextlib.suppress(FileNotFoundError):
                os.replace(old.file(name), new.file(name))
    files.sync_folder(new.path)


def _keep_logs(old: View, new: View) -> None:
    """Keep the old logs. The main one goes last, as the sign that the relink is unfinished."""
    store = old.store
    copies = (*copies_of_log(store), *stray_logs(store))
    for path in matching(store.path, f"{DAMAGED_RECORDS}*"):
        os.replace(path, new.store.file(os.path.basename(path)))
    for path in (*(copy for copy in copies if only_in(copy, new)), *matching(store.path, LOG)):
        os.replace(path, new.store.file(f"{OLD_LOG}{os.urandom(4).hex()}"))
    files.sync_folder(new.store.path)
