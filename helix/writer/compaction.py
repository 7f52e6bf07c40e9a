"""Rewrite a log with its live entries alone, and leave no trace of the rest in the store."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from msgspec import Struct

from helix.code.trails import adopted_anchors
from helix.entry.entry import Entry
from helix.entry.history import revised
from helix.entry.kinds import Trait
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.backups import only_in
from helix.index.embedding.vectors import VectorFile, keep_only
from helix.index.links import pinned
from helix.index.reader import Reader
from helix.index.view import View, read_log
from helix.limits import MIB
from helix.store import files, journal, layout
from helix.store.daemon import ensure_daemon
from helix.store.database import keep_only_uses
from helix.store.layout import VECTORS
from helix.store.log import records
from helix.writer.repair import (
    copies_of_log,
    keep_damaged_tails,
    repair_log,
    replace_log,
    rewrite_copy,
    torn_but_in_a_snapshot,
)
from helix.writer.snapshots import replace_snapshots
from helix.writer.writer import Writer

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


def compact_log(writer: Writer, view: View, mask: bool = False) -> Compacted:
    """Compact a log. `mask` masks the secrets that entries still hold, such as the original's."""
    reader, store = writer.reader, view.store
    with writer.locked(view):
        view.rescan()  # what is about to become the only copy must not rest on a derived file
        before = view.log.size
        damaged = len(view.damage()) + (before > max(view.tail.end, len(records.HEADER)))
        if damaged:
            repair_log(view)  # the snapshots that may still have those records are about to go
        # What killed processes left. Before the rewrite, which wakes jobs that write new ones.
        files.remove(*layout.drafts_in(store.path))
        rescued = torn_but_in_a_snapshot(view)
        copies = {copy: only_in(copy, view) for copy in copies_of_log(store)}
        kept = [copy for copy, more in copies.items() if any(e not in rescued for e in more)]
        for copy in kept:
            _reduce(copy, {entry.id for entry in copies[copy]})
        secrets: list[str] = []
        entries = _live_entries(reader, view, rescued, mask, secrets)
        replace_log(view, _encoded(chain(map(_bare, view.markers()), entries)))
        clear_traces(reader, view, kept)
    ensure_daemon(reader.home)
    return Compacted(store.scope, view.arrays.count, before, view.log.size, damaged, kept, secrets)


def _reduce(copy: str, lacking: set[str]) -> None:
    """Erase from a copy of the log every text but those of the entries that the log lacks."""
    old = read_log(copy)
    rows = (~old.arrays.having(Trait.MARKER)).nonzero()[0].tolist()
    rewrite_copy(copy, {old.cell("offset", row) for row in rows if old.id_at(row) not in lacking})


def _live_entries(
    reader: Reader, view: View, rescued: list[Entry], mask: bool, secrets: list[str]
) -> Iterator[Entry]:
    adopted = adopted_anchors(view)
    for entry in chain(view.entries(), rescued):
        anchor = entry.anchor or adopted.get(entry.id, "")
        entry = entry.changed(links=pinned(reader, view, entry.links), anchor=anchor)
        if (masked := Masking(captured=entry.has(Trait.CAPTURED)).entry(entry)) != entry:
            secrets.append(entry.id)
        yield revised(entry, masked) if mask and masked != entry else entry


def _bare(marker: Entry) -> Entry:
    """A marker with nothing in it that a person wrote."""
    return marker.changed(topic="", revisions=marker.lineage)


def _encoded(entries: Iterable[Entry]) -> Iterator[bytes]:
    yield records.HEADER
    offset = len(records.HEADER)
    for entry in entries:
        yield (record := records.encode_entry(entry, offset))
        offset += len(record)


def clear_traces(
    reader: Reader, view: View, kept: list[str], sparing: tuple[str, ...] = ()
) -> None:
    """Clear every other file that may hold something that the log has lost, even if one fails.

    `kept` are the copies of the log that stay, and `sparing` the names of other files that do.
    """
    store, failures = view.store, []
    traces = layout.files_in(store.path, lambda file: file.erased and file.pattern not in sparing)
    erased = set(traces).difference(kept)
    steps: tuple[Callable[[], object], ...] = (
        lambda: replace_snapshots(store, kept),
        lambda: keep_damaged_tails(view),
        lambda: files.remove(*erased),
        view.publish,
        lambda: keep_only(VectorFile(store.file(VECTORS)), view.arrays["text"]),
        lambda: keep_only_uses(store, lambda entry_id: view.row_of(entry_id) is not None),
        lambda: files.remove(reader.home.file(layout.ERROR_LOG)),
        lambda: journal.drop_commands(reader.home),
    )
    for step in steps:
        try:
            step()
        except (HelixError, OSError) as error:
            failures.append(error)
    if failures:
        raise HelixError(f"the log was compacted, but erased text may remain: {failures[0]}")
