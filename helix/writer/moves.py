"""Move entries between a project's store and the global one, and finish a move that was cut off."""

import numpy as np

from helix.entry.entry import Entry
from helix.entry.history import revised
from helix.entry.ids import id_for, id_text
from helix.entry.kinds import Kind, Moved
from helix.index.links import pinned
from helix.index.view import View
from helix.writer.change import Change
from helix.writer.writer import Writer


def move_entry(entry: Entry, arriving: Change, leaving: Change) -> None:
    """Move an entry. Commit `arriving` first: a crash then leaves it in both, and never in none."""
    source = leaving.view.derived.place(entry).source
    links = pinned(leaving.reader, leaving.view, entry.links)
    moved = entry.changed(source=source, links=links, moved_from=_trace(leaving.view, entry))
    arriving.put(revised(entry, moved if moved.anchor else arriving.anchored(moved, source)))
    leaving.end(entry.id, Moved())


def finish_moves(writer: Writer) -> None:
    """End each entry that has arrived in the other store."""
    views = writer.reader.views
    if len(views) == 2 and _left_behind(*views):
        with writer.changing_all(views) as changes:
            for view, entry_id, kind in _left_behind(*views):
                changes[views.index(view)].end(entry_id, kind)


def _left_behind(project: View, shared: View) -> list[tuple[View, str, Kind]]:
    if not (project.size and shared.size):
        return []
    found = []
    for view, other in ((project, shared), (shared, project)):
        ids = view.arrays["id"][view.arrays.live]
        for entry_id in map(id_text, ids[np.isin(ids, other.arrays["id"])].tolist()):
            ours, theirs = view.get(entry_id), other.latest(entry_id)
            # An import makes twins too, and those are nobody's to end.
            if ours and theirs and theirs.moved_from == _trace(view, ours):
                found.append((view, entry_id, theirs.kind if theirs.is_marker else Moved()))
    return found


def _trace(view: View, entry: Entry) -> str:
    return f"{id_for(view.store.name)} {entry.revision}"
