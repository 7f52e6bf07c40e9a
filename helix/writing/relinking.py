"""Find the stores that may be a project's though Helix cannot tell, and give it one on request."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from msgspec import structs

from helix.code.tracking import adopted_anchors
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Stores
from helix.index.view import View
from helix.store import files
from helix.store.checkpoint import checkpoint_file, checkpoint_files, further_file, load_checkpoint
from helix.store.daemon import ensure_daemon
from helix.store.home import PROJECT, Store
from helix.store.layout import (
    CHECKPOINT,
    DAMAGED_RECORDS,
    JOB_FILES,
    LOG,
    PROJECTS,
    REPOSITORY,
    ROOTS,
    STORE_LOCK,
    TORN_TAIL,
    matching,
)
from helix.store.log.entry import Entry
from helix.store.ownership import Claim
from helix.store.repository import read_repository, write_repository
from helix.text.formatting import plural
from helix.writing.backups import only_in, snapshots, stray_logs
from helix.writing.change import Change, changing, locked
from helix.writing.compaction import markers
from helix.writing.links import pinned
from helix.writing.revisions import Verdict, as_received, beside, judge

OLD_LOG = f"{TORN_TAIL}copy-relinked-"  # named so that a compaction erases it, once that is safe
_STAYING = {STORE_LOCK, REPOSITORY, ROOTS, JOB_FILES, LOG}


def claims_on_others(memory: Memory) -> dict[Store, Claim]:
    """The stores beside its own that may be the project's, and those whose project is gone."""
    if memory.home.explicit or memory.view().store.scope != PROJECT:
        return dict.fromkeys(filter(_is_orphan, _others(memory)), Claim.NONE)
    ownership = memory.home.ownership(memory.project)
    claims = {store: ownership.claim(store.path) for store in _others(memory)}
    for store in [store for store, claim in claims.items() if claim is Claim.NONE]:
        if not _is_orphan(store):
            del claims[store]
        elif _looks_like(store, memory.project.root):
            claims[store] = Claim.DOUBTFUL
    return claims


def relink_advice(memory: Memory) -> str:
    """A line for a conversation's start. A mere doubt ends with the project's first note."""
    for store, claim in claims_on_others(memory).items():
        if claim is not Claim.NONE and not (claim is Claim.DOUBTFUL and memory.view().size):
            return (
                f"Helix has notes of an earlier or other checkout ({store.roots()[0]}) that may be "
                "this project's. Tell the "
                f"user: if they are, `helix doctor --relink {store.name}` brings them here."
            )
    return ""


def relink(memory: Memory, name: str) -> str:
    """Give the current project another store's entries. If it is cut off, it can be run again."""
    target = memory.refresh().view()
    if memory.home.explicit or target.store.scope != PROJECT:
        raise HelixError("cannot relink here; run it inside the project, without --dir")
    known = {store.name: store for store in claims_on_others(memory)}
    if (store := known.get(os.path.basename(name.rstrip("/")))) is None:
        names = ", ".join(known) or "`helix doctor` finds none"
        raise HelixError(
            f'cannot relink "{name}"; name a store whose project is gone or is this: {names}'
        )
    old = View(store)
    with locked(memory, old):
        count, folder = old.arrays.count, _subfolder(store, memory.project.root)
        with changing(memory, target) as change:
            memory.bind(target)
            displaced = _displaced_checkpoint(store, change)
            is_whole = not (target.log.size or folder or displaced or snapshots(target.store))
            if not is_whole:
                _merge(old, change, folder)
        with locked(memory, target):
            if is_whole and target.log.size:
                raise HelixError("a note was stored meanwhile; run it again")
            files.remove(*filter(None, [displaced]))
            _take_over(store, target.store, is_whole)
        if not is_whole:
            _keep_logs(old, target)
        shutil.rmtree(store.path, ignore_errors=True)
    ensure_daemon(memory.home)
    os.utime(memory.home.file(PROJECTS))  # running servers look for their stores again
    done = f"relinked {plural(count, 'entry')} to {memory.project.root}"
    return f"{done}; its checkpoint is now an entry, since there is one here" if displaced else done


def _others(memory: Memory) -> Iterator[Store]:
    own = {memory.home.path, memory.view().store.path}
    stores = (store for store in memory.home.store_folders() if store.path not in own)
    return (s for s in stores if s.roots() and (os.path.exists(s.log) or checkpoint_files(s)))


def _is_orphan(store: Store) -> bool:
    return not store.worktrees()


def _looks_like(store: Store, root: str) -> bool:
    """Whether the folder has the lost project's name, or most of the files that it wrote about."""
    if read_repository(store.path).first_commit:  # which this repository does not have
        return False
    view = View(store, fail_fast=True)
    with contextlib.suppress(HelixError):
        view.refresh()
        sources = [path for path in view.listed(keys.FILE) if not os.path.isabs(path)]
        if 2 * sum(os.path.exists(f"{root}/{path}") for path in sources) > len(sources):
            return True
    return os.path.basename(root) in map(os.path.basename, store.roots())


def _subfolder(store: Store, root: str) -> str:
    """Where the store's sources lie in this project, if its folder has become a part of that."""
    old = store.roots()[0]
    return old.removeprefix(f"{root}/") if old.startswith(f"{root}/") and os.path.isdir(old) else ""


def _merge(old: View, change: Change, folder: str) -> None:
    adopted = adopted_anchors(old)

    def arriving(entry: Entry) -> Entry:
        is_inside = folder and entry.source and "://" not in entry.source
        return entry.changed(
            source=os.path.join(folder, entry.source) if is_inside else entry.source,
            links=pinned(Stores([old], change.memory.now), old, entry.links),
            anchor=entry.anchor or adopted.get(entry.id, ""),
        )

    # An entry that is new here comes with its earlier versions, and a note even if it was deleted.
    worth_having = old.arrays.live | ~old.arrays.flagged(keys.REPLACEABLE | keys.MARKER)
    for version in old.entries(worth_having.nonzero()[0].tolist()):
        if not change.view.history(version.id):
            change.receive(arriving(version))
    for entry in map(arriving, old.entries()):
        verdict = judge(change.view, entry)
        if verdict is Verdict.LATER:
            change.receive(as_received(change.view, entry, change.memory.now()))
        elif verdict is Verdict.DIVERGED and not change.view.history(beside(entry).id):
            change.receive(beside(entry))
    for marker in markers(old):
        # A run that was cut off may have brought a version of it, and not yet its deletion.
        ours, versions = change.view.get(marker.id), old.entries(old.history(marker.id))
        is_outlived = ours and any(ours.revision == version.revision for version in versions)
        if is_outlived or not change.view.history(marker.id):
            change.mark(marker)


def _displaced_checkpoint(old: Store, change: Change) -> str:
    """Keep a checkpoint that this worktree's own would hide as an entry, and give its file."""
    worktree = change.memory.worktree
    theirs = load_checkpoint(path := checkpoint_file(old, worktree))
    if not (theirs and load_checkpoint(checkpoint_file(change.view.store, worktree))):
        return ""
    if not change.copies(entry := change.screened(theirs.as_entry())):
        change.add(entry)
    return path


def _take_over(old: Store, new: Store, is_whole: bool) -> None:
    """Move the checkouts and the checkpoints, and to a store with no log everything else too."""
    ours, theirs = read_repository(new.path), read_repository(old.path)
    living = (c for c in theirs.checkouts if c.is_alive and not any(map(c.is_same, ours.checkouts)))
    joined = (structs.replace(checkout, joined=True) for checkout in living)
    write_repository(new.path, structs.replace(ours, checkouts=(*ours.checkouts, *joined)))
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
    """The old log goes last, and with it the sign that there is still something to relink."""
    store = old.store
    copies = (*snapshots(store), *stray_logs(store), *matching(store.path, f"{TORN_TAIL}*"))
    for path in matching(store.path, f"{DAMAGED_RECORDS}*"):
        os.replace(path, new.store.file(os.path.basename(path)))
    for path in (*(copy for copy in copies if only_in(copy, new)), *matching(store.path, LOG)):
        os.replace(path, new.store.file(f"{OLD_LOG}{os.urandom(4).hex()}"))
    files.sync_folder(new.store.path)
