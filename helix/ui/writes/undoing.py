"""Undo one write. What was changed since in other parts of its entries still holds."""

from msgspec import structs

from helix.entry.entry import Entry
from helix.entry.kinds import Deleted
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.index.view import View
from helix.transfer.team import intake
from helix.ui.states import state_of
from helix.ui.writes.fields import with_difference
from helix.ui.writes.orders import Done, Order
from helix.writer.change import Change
from helix.writer.writer import Rewritten, Writer

_ERASED = "it cannot be undone, since the earlier version has been erased"
# An entry's history, and what follows other things than the user's writes.
_NEVER_UNDONE = {"revisions", "changes", "ended", "successor", "moved_from"}
_NEVER_UNDONE |= {"team_file", "shared", "own"}


def taking_back(reader: Reader, rewritten: Rewritten) -> Order | None:
    """The order that puts back the versions which a write replaced, if it replaced any."""
    written = {
        name: (before.revision if before else "", after.revision)
        for name, (before, after) in rewritten.items()
        if not before or before.revision != after.revision  # upkeep keeps the revision
    }
    seen = {name: state_of(reader, name, rewritten[name][1]) for name in written}
    return Order("undo", seen=seen, written=written) if written else None


def undo(writer: Writer, order: Order) -> Done:
    stores = {name: _store_of(writer.reader, name, new) for name, (_, new) in order.written.items()}
    with writer.changing_all(list(dict.fromkeys(stores.values()))) as changes:
        change_of = {change.view: change for change in changes}
        for entry_id, (before, after) in order.written.items():
            _take_back(change_of[stores[entry_id]], entry_id, before, after)
    intake.follow_if_shared(writer, (e for change in changes for e in change.written.values()))
    return Done("Undone", is_only_logged=False)


def _store_of(reader: Reader, entry_id: str, revision: str) -> View:
    for view in reader.searched():
        if revision in _versions(view, entry_id):
            return view
    raise HelixError(_ERASED)


def _versions(view: View, entry_id: str) -> dict[str, Entry]:
    return {each.revision: each for each in view.entries(view.history(entry_id))}


def _take_back(change: Change, entry_id: str, old: str, new: str) -> None:
    versions = _versions(change.view, entry_id)
    if new not in versions or (old and old not in versions):
        raise HelixError(_ERASED)
    before, after, now = versions.get(old), versions[new], change.live(entry_id)
    if before and not before.is_marker:
        if now:
            change.replace(_without_edit(now, before, after))
        else:
            change.undo(before)
    elif now:
        change.end(entry_id, Deleted())
    elif isinstance(after.kind, Deleted) and change.is_dismissed(entry_id):
        change.recall(entry_id)
    elif before and isinstance(before.kind, Deleted) and not change.is_dismissed(entry_id):
        change.dismiss(entry_id)


def _without_edit(now: Entry, before: Entry, after: Entry) -> Entry:
    """An entry as it would be now, had it never gone from `before` to `after`.

    `Change.undo` would merge, and so take the undoing of a later edit for a conflict with this one.
    """
    earlier = {
        name: getattr(before, name)
        for name in Entry.__struct_fields__
        if name not in _NEVER_UNDONE and getattr(before, name) != getattr(after, name)
    }
    for name in ("tags", "links", "supersedes"):
        earlier[name] = with_difference(*(getattr(each, name) for each in (now, after, before)))
    entry = structs.replace(now, **earlier)
    if now.lesson and after.lesson:
        entry = entry.came_up(set(now.lesson.occurrences) - set(after.lesson.occurrences))
    return entry
