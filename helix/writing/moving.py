"""Move entries between a project's store and the global one, and finish a move that was cut off."""

import numpy as np

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.view import View
from helix.store.log.entry import MOVED, Entry, id_for, id_text
from helix.writing.change import Change, changing_all
from helix.writing.links import pinned


def move_entry(entry: Entry, arriving: Change, leaving: Change) -> None:
    """The arrival must be synced first: a crash in between leaves it in both, never in none."""
    source = leaving.view.derived.place(entry).source
    links = pinned(leaving.memory, leaving.view, entry.links)
    moved = entry.changed(source=source, links=links, moved_from=_trace(leaving.view, entry))
    arriving.receive((moved if moved.anchor else arriving.anchored(moved, source)).after(entry))
    leaving.delete(entry.id, MOVED)


def finish_moves(memory: Memory) -> bool:
    """End each entry that has arrived in the other store. False if that has to wait."""
    if len(memory.views) < 2 or not _left_behind(*memory.views):
        return True
    timeout, memory.lock_timeout = memory.lock_timeout, 0
    try:
        with changing_all(memory, memory.views) as changes:
            for view, entry_id, why in _left_behind(*memory.views):
                changes[memory.views.index(view)].delete(entry_id, why)
    except HelixError:  # the stores are busy, most likely with that very move
        return False
    finally:
        memory.lock_timeout = timeout
    return True


def _left_behind(project: View, shared: View) -> list[tuple[View, str, str]]:
    if not (project.size and shared.size):
        return []
    found = []
    for view, other in ((project, shared), (shared, project)):
        ids = view.arrays["id"][view.arrays.live]
        for entry_id in map(id_text, ids[np.isin(ids, other.arrays["id"])].tolist()):
            ours, theirs = view.get(entry_id), other.latest(entry_id)
            # An import makes twins too, and those are nobody's to end.
            if ours and theirs and theirs.moved_from == _trace(view, ours):
                found.append((view, entry_id, theirs.origin if theirs.is_marker else MOVED))
    return found


def _trace(view: View, entry: Entry) -> str:
    return f"{id_for(view.store.name)} {entry.revision}"
