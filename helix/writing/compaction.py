"""Rewrite a log with its live entries alone, and leave no trace of the rest in the store."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

import numpy as np
from msgspec import Struct

from helix.code.tracking import adopted_anchors
from helix.errors import HelixError
from helix.index import keys
from helix.index.embedding.vectors import VectorFile, keep_only
from helix.index.memory import Memory
from helix.index.view import View
from helix.limits import MIB
from helix.store import conversations, files, layout
from helix.store.daemon import ensure_daemon
from helix.store.database import keep_only_uses
from helix.store.layout import VECTORS
from helix.store.log import records
from helix.store.log.entry import DELETED, Entry
from helix.writing.backups import only_in, snapshots
from helix.writing.change import locked
from helix.writing.links import pinned
from helix.writing.masking import Masking
from helix.writing.repair import (
    keep_damaged_tails,
    repair_log,
    replace_log,
    torn_but_in_a_snapshot,
    torn_tails,
)
from helix.writing.snapshots import replace_snapshots

# From this much dead text, and more of it than of live, compacting is worth a hint.
WASTED_BYTES = 4 * MIB


class Compacted(Struct, frozen=True):
    scope: str
    entries: int
    bytes_before: int
    bytes_after: int
    damaged: int  # spans that could not be read
    kept: list[str]  # copies of the log that were not erased, since they have more than it
    secrets: list[str]  # the ids of the entries that hold some, masked now or not


def compaction_hint(view: View) -> str:
    if view.log.size < WASTED_BYTES:
        return ""
    if (dead := view.arrays.dead_bytes) < max(WASTED_BYTES, view.log.size / 2):
        return ""
    return (
        f"{dead / MIB:,.0f} of the {view.log.size / MIB:,.0f} MiB in {view.store.log} are earlier "
        "versions and deleted text; `helix topics compact --log` erases them"
    )


def compact_log(memory: Memory, view: View, mask: bool = False) -> Compacted:
    """`mask` masks the secrets that entries still hold, such as those of the original."""
    store = view.store
    with locked(memory, view):
        view.rescan()  # what is about to become the only copy must not rest on a derived file
        before = view.log.size
        damaged = len(view.damage()) + (before > max(view.tail.end, len(records.HEADER)))
        if damaged:
            repair_log(view)  # the snapshots that may still have those records are about to go
        # What killed processes left. Before the rewrite, which wakes jobs that write new ones.
        files.remove(*layout.drafts_in(store.path))
        rescued = torn_but_in_a_snapshot(view)
        copies = (*snapshots(store), *torn_tails(store))
        kept = [copy for copy in copies if not set(only_in(copy, view)) <= set(rescued)]
        secrets: list[str] = []
        entries = _live_entries(memory, view, rescued, mask, secrets)
        replace_log(view, _encoded(chain(markers(view), entries)))
        _forget(memory, view, kept)
    ensure_daemon(memory.home)
    return Compacted(store.scope, view.arrays.count, before, view.log.size, damaged, kept, secrets)


def erase(memory: Memory, view: View, ids: Collection[str]) -> None:
    """Erase the text of some deleted entries. Every other keeps its earlier versions."""
    with locked(memory, view):
        view.rescan()
        if offsets := {view.cell("offset", row) for each in ids for row in view.versions(each)}:
            copies = (*snapshots(view.store), *torn_tails(view.store))
            kept = [copy for copy in copies if only_in(copy, view)]
            files.remove(*layout.drafts_in(view.store.path))
            repair_log(view, without=offsets)
            _forget(memory, view, [*kept, view.store.file(layout.TRAILS)])
    ensure_daemon(memory.home)


def _live_entries(
    memory: Memory, view: View, rescued: list[Entry], mask: bool, secrets: list[str]
) -> Iterator[Entry]:
    adopted = adopted_anchors(view)
    for entry in chain(view.entries(), rescued):
        anchor = entry.anchor or adopted.get(entry.id, "")
        entry = entry.changed(links=pinned(memory, view, entry.links), anchor=anchor)
        if (masked := Masking().entry(entry)) != entry:
            secrets.append(entry.id)
        yield masked.after(entry) if mask and masked != entry else entry


def markers(view: View) -> Iterator[Entry]:
    """One for each id that is gone, with nothing in it that a person wrote."""
    arrays = view.arrays
    last_rows = view.size - 1 - np.unique(arrays["id"][::-1], return_index=True)[1]
    gone = last_rows[~(arrays.live | arrays.flagged(keys.REPLACEABLE))[last_rows]]
    for entry in view.entries(sorted(gone.tolist())):
        marker = entry if entry.is_marker else entry.marker(DELETED)
        yield marker.changed(topic="", text="", revisions=marker.revisions or (marker.revision,))


def _encoded(entries: Iterable[Entry]) -> Iterator[bytes]:
    chunk, written = bytearray(records.HEADER), 0
    for entry in entries:
        chunk += records.encode_entry(entry, offset := written + len(chunk))
        if entry.is_marker:
            chunk += records.encode_tombstone(offset, written + len(chunk))
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk, written = bytearray(), written + len(chunk)
    yield bytes(chunk)


def _forget(memory: Memory, view: View, kept: list[str]) -> None:
    """Clear every other file that may hold something of a deleted entry, even if one fails."""
    store, failures = view.store, []
    erased = set(layout.files_in(store.path, lambda file: file.erased)).difference(kept)
    steps: tuple[Callable[[], object], ...] = (
        lambda: replace_snapshots(store, kept),
        lambda: keep_damaged_tails(view),
        lambda: files.remove(*erased),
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
