"""Rewrite a log with its live entries alone, and leave no trace of the rest in the store."""

from collections.abc import Callable, Iterator
from itertools import chain

from msgspec import Struct

from helix.code.tracking import adopted_anchors
from helix.daemon.launch import ensure_daemon
from helix.disk import files
from helix.embedding.vectors import VectorFile, keep_only
from helix.errors import HelixError
from helix.home import VECTORS, Store
from helix.hooks import state as hook_state
from helix.index.view import View
from helix.limits import MIB
from helix.log import records
from helix.memory import Memory
from helix.snapshots import replace_snapshots
from helix.spiral import database
from helix.writing.change import locked
from helix.writing.links import pinned
from helix.writing.mending import mend_log, torn_but_in_a_snapshot, torn_tails
from helix.writing.screening import masked


class Compacted(Struct, frozen=True):
    scope: str
    entries: int
    bytes_before: int
    bytes_after: int
    damaged: int  # spans that could not be read


def compact_log(memory: Memory, view: View) -> Compacted:
    with locked(memory, view):
        view.rescan()  # what is about to become the only copy must not rest on a derived file
        before = view.log.size
        damaged = len(view.damage()) + (before > max(view.tail.end, len(records.HEADER)))
        if damaged:
            mend_log(view)  # the snapshots that may still have those records are about to go
        _remove_drafts(view.store)
        files.replace(view.store.log, _live_records(memory, view), durable=True)
        view.rescan()  # the old index may seem to fit: an edit can leave the last bytes the same
        _forget(memory, view)
    ensure_daemon(memory.home)
    return Compacted(view.store.scope, view.arrays.count, before, view.log.size, damaged)


def _live_records(memory: Memory, view: View) -> Iterator[bytes]:
    chunk, written = bytearray(records.HEADER), 0
    adopted = adopted_anchors(view)
    for entry in chain(view.entries(), torn_but_in_a_snapshot(view)):
        anchor = entry.anchor or adopted.get(entry.id, "")
        entry, _ = masked(entry.changed(links=pinned(memory, view, entry.links), anchor=anchor))
        chunk += records.encode_entry(entry, written + len(chunk))
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk, written = bytearray(), written + len(chunk)
    yield bytes(chunk)


def _forget(memory: Memory, view: View) -> None:
    """Clear every other file that may hold something of a deleted entry, even if one fails."""
    store, failures = view.store, []
    steps: tuple[Callable[[], None], ...] = (
        lambda: replace_snapshots(store),
        lambda: _remove_torn_tails(store),
        view.publish,
        lambda: keep_only(VectorFile(store.file(VECTORS)), view.arrays["text"]),
        lambda: database.forget(view),
        lambda: hook_state.forget(memory.home),
    )
    for step in steps:
        try:
            step()
        except (HelixError, OSError) as error:
            failures.append(error)
    if failures:
        raise HelixError(f"the log was compacted, but erased text may remain: {failures[0]}")


def _remove_torn_tails(store: Store) -> None:
    for path in torn_tails(store):
        files.remove(path)


def _remove_drafts(store: Store) -> None:
    """What killed processes left. Before the rewrite, which wakes jobs that write new ones."""
    for name in filter(files.is_draft, files.names_in(store.path)):
        files.remove(store.file(name))
