"""Keep an entry superseded for the readers that do not have its successor's store."""

from collections.abc import Iterator, Mapping

from helix.index.stores import Stores
from helix.index.view import View, superseding
from helix.store.home import GLOBAL
from helix.store.log.entry import Entry

Written = Mapping[View, Mapping[str, Entry]]  # what a change is about to write, by store and id


def successors_to_note(stores: Stores, written: Written) -> Iterator[tuple[View, Entry]]:
    """The entries of other stores whose `successor` the change alters, as they should be."""
    for view, entries in written.items():
        if view.store.scope == GLOBAL:  # every reader has that store
            continue
        chain = [older for entry in entries.values() for older in _older(view, entry)]
        for entry_id in chain:  # it grows, towards the oldest
            if not (found := stores.find(entry_id)) or found.view is view:
                continue
            entry = written.get(found.view, {}).get(entry_id, found.entry)
            chain += [older for older in entry.supersedes if older not in chain]
            is_ours = not entry.successor or entry.successor in entries
            successor = _successor(stores, view, entries, entry_id)
            if is_ours and not entry.is_marker and successor != entry.successor:
                yield found.view, entry.changed(successor=successor)


def _older(view: View, entry: Entry) -> tuple[str, ...]:
    """A marker of a move says nothing of what the entry superseded, but its last version does."""
    last = view.get(entry.id) if entry.is_marker else entry
    return last.supersedes if last else ()


def _successor(stores: Stores, view: View, entries: Mapping[str, Entry], entry_id: str) -> str:
    """An entry of this store that follows the given one once the change is written, or ""."""
    chain = [entry_id]
    for older in chain:
        stored = [other.id_at(row) for other, row in superseding(stores.searched(), older)]
        for each in (*stored, *(e.id for e in entries.values() if older in e.supersedes)):
            entry = entries.get(each) or view.get(each)
            if entry and not entry.is_marker:
                return each
            if each not in chain:
                chain.append(each)
    return ""
