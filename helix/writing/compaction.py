"""Rewrite a log with its live entries alone, and leave no trace of the rest in the store."""

import contextlib
import glob
from collections.abc import Iterator

from msgspec import Struct

from helix.daemon.launch import ensure_daemon
from helix.disk import files
from helix.embedding.vectors import VectorFile, keep_only
from helix.errors import NewerFormatError
from helix.home import VECTORS
from helix.index.view import View
from helix.limits import MIB
from helix.log import records
from helix.log.writer import TORN_SUFFIX
from helix.memory import Memory
from helix.writing.change import locked
from helix.writing.links import pinned
from helix.writing.screening import masked


class Compacted(Struct, frozen=True):
    entries: int
    bytes_before: int
    bytes_after: int
    damaged: int  # spans that could not be read, and are gone


def compact_log(memory: Memory, view: View) -> Compacted:
    with locked(memory, view):
        view.rescan()  # what is about to become the only copy must not rest on a derived file
        before, damaged = view.log.size, len(view.damage())
        if before:
            files.replace(view.store.log, _live_records(memory, view), durable=True)
            view.refresh(force=True)
            _forget(view)
    ensure_daemon(memory.home)
    return Compacted(view.arrays.count, before, view.log.size, damaged)


def _live_records(memory: Memory, view: View) -> Iterator[bytes]:
    chunk, written = bytearray(records.HEADER), 0
    for entry in view.entries():
        entry, _ = masked(entry.changed(links=pinned(memory, view, entry.links)))
        chunk += records.encode_entry(entry, written + len(chunk))
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk, written = bytearray(), written + len(chunk)
    yield bytes(chunk)


def _forget(view: View) -> None:
    """Clear every other file that may hold something of a deleted entry."""
    store = view.store
    with contextlib.suppress(NewerFormatError):
        view.publish()
    keep_only(VectorFile(store.file(VECTORS)), view.arrays["text"])
    for pattern in (f"{TORN_SUFFIX}*", f".*{files.DRAFT_SUFFIX}"):
        for path in glob.glob(glob.escape(store.log) + pattern):
            files.remove(path)
