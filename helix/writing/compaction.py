"""Rewrite a log with its live entries alone, and leave no trace of the rest in the store."""

from collections.abc import Callable, Iterator
from itertools import chain

from msgspec import Struct

from helix.code.tracking import adopted_anchors
from helix.errors import HelixError
from helix.index.embedding.vectors import VectorFile, keep_only
from helix.index.memory import Memory
from helix.index.view import View
from helix.limits import MIB
from helix.store import conversations, files, layout
from helix.store.daemon import ensure_daemon
from helix.store.database import keep_only_uses
from helix.store.layout import VECTORS
from helix.store.log import records
from helix.writing.change import locked
from helix.writing.links import pinned
from helix.writing.masking import Masking
from helix.writing.repair import repair_log, replace_log, torn_but_in_a_snapshot
from helix.writing.snapshots import replace_snapshots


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
            repair_log(view)  # the snapshots that may still have those records are about to go
        # What killed processes left. Before the rewrite, which wakes jobs that write new ones.
        files.remove(*layout.drafts_in(view.store.path))
        replace_log(view, _live_records(memory, view))
        _forget(memory, view)
    ensure_daemon(memory.home)
    return Compacted(view.store.scope, view.arrays.count, before, view.log.size, damaged)


def _live_records(memory: Memory, view: View) -> Iterator[bytes]:
    chunk, written = bytearray(records.HEADER), 0
    adopted = adopted_anchors(view)
    for entry in chain(view.entries(), torn_but_in_a_snapshot(view)):
        anchor = entry.anchor or adopted.get(entry.id, "")
        entry = Masking().entry(
            entry.changed(links=pinned(memory, view, entry.links), anchor=anchor)
        )
        chunk += records.encode_entry(entry, written + len(chunk))
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk, written = bytearray(), written + len(chunk)
    yield bytes(chunk)


def _forget(memory: Memory, view: View) -> None:
    """Clear every other file that may hold something of a deleted entry, even if one fails."""
    store, failures = view.store, []
    steps: tuple[Callable[[], object], ...] = (
        lambda: replace_snapshots(store),
        lambda: files.remove(*layout.files_in(store.path, lambda file: file.erased)),
        view.publish,
        lambda: keep_only(VectorFile(store.file(VECTORS)), view.arrays["text"]),
        lambda: keep_only_uses(store, lambda entry_id: view.row_of(entry_id) is not None),
        lambda: files.remove(memory.home.file(layout.ERROR_LOG)),
        lambda: conversations.forget(memory.home),
    )
    for step in steps:
        try:
            step()
        except (HelixError, OSError) as error:
            failures.append(error)
    if failures:
        raise HelixError(f"the log was compacted, but erased text may remain: {failures[0]}")
