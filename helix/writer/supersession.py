"""Keep an entry superseded for the readers that do not have its successor's store."""

from collections.abc import Iterator, Mapping

from helix.entry.entry import Entry
from helix.index.reader import Found, Reader
from helix.index.view import View, superseding
from helix.store.home import GLOBAL

Written = Mapping[View, Mapping[str, Entry]]  # what a change is about to write, by store and id


def successors_to_note(reader: Reader, written: Written) -> Iterator[tuple[View, Entry]]:
    """The entries whose `successor` the change alters, as they should be."""
    for view, entries in written.items():
        for found in _superseded(reader, view, entries):
            entry = written.get(found.view, {}).get(found.entry.id, found.entry)
            # Every reader of an entry has its own store, and the global one.
            is_hidden = view.store.scope != GLOBAL and found.view is not view
            if entry.is_marker or not (
                entry.successor in entries or (is_hidden and not entry.successor)
            ):
                continue
            if (successor := _successor(reader, written, entry.id)) != entry.successor:
                yield found.view, entry.changed(successor=successor)


def _superseded(reader: Reader, view: View, entries: Mapping[str, Entry]) -> Iterator[Found]:
    """The live entries that these supersede or superseded, directly or not."""
    # The marker of a move does not say, but the version before it does.
    versions = (view.get(e.id) if e.is_marker else e for e in entries.values())
    chain = [older for entry in versions if entry for older in entry.supersedes]
    for entry_id in chain:
        for each in filter(None, (other.latest(entry_id) for other in reader.searched())):
            chain += [older for older in each.supersedes if older not in chain]
        if found := reader.find(entry_id):
            yield found


def _successor(reader: Reader, written: Written, entry_id: str) -> str:
    """A live entry that follows the given one once the change is written, or ""."""
    pending = [entry for entries in written.values() for entry in entries.values()]
    arriving = [entry for entry in pending if not entry.is_marker]
    gone = {entry.id for entry in pending} - {entry.id for entry in arriving}
    chain = [entry_id]
    for older in chain:
        stored = [view.id_at(row) for view, row in superseding(reader.searched(), older)]
        for each in (*stored, *(entry.id for entry in arriving if older in entry.supersedes)):
            if each not in gone and each not in chain:
                return each
            if each not in chain:
                chain.append(each)
    return ""
