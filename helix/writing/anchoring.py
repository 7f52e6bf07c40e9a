"""Tie an entry to its source's code as that is now, which also ends its being stale."""

from helix.code.anchor import fingerprint
from helix.home import GLOBAL
from helix.log.entry import Entry
from helix.writing.change import Change


def anchored(change: Change, entry: Entry, source: str) -> Entry:
    """An entry whose file cannot be read stays as it is. A global one has no code of its own."""
    if not source or change.view.store.scope == GLOBAL:
        return entry
    anchor = fingerprint(change.memory.project.root, source, entry.text)
    return entry.changed(source=source, anchor=anchor) if anchor else entry
