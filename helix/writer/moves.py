"""Choose a new entry's store, move an entry to the other store, and finish a move that was cut."""

import os

import numpy as np
from msgspec import Struct

from helix.entry.entry import Entry, split_source
from helix.entry.history import revised
from helix.entry.ids import id_for, id_text
from helix.entry.kinds import Kind, Moved
from helix.errors import HelixError
from helix.git import Git
from helix.index.links import pinned
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.store.project import GIT_TIMEOUT_SECONDS, Project
from helix.writer.change import Change
from helix.writer.writer import Writer


class Destination(Struct, frozen=True):
    view: View
    worktree: Project  # where its code is read
    source: str


def destination_of(reader: Reader, source: str, scope: str) -> Destination:
    """Where an entry goes. Its path is from the root, unless only the current folder has it."""
    here, path = reader.worktree, split_source(source)[0]
    if not path or "://" in source:
        return Destination(reader.view(scope), here, source)
    lines = source[len(path) :]
    if not exists(here, path) and os.path.exists(path):
        path = os.path.abspath(path)
    holder = here.holder(path)
    owner = reader if scope == GLOBAL or _is_ignored(here, holder, path) else reader.of(holder)
    if holder == here or (owner is reader and holder.identity != here.identity):
        return Destination(reader.view(scope), here, here.relative(path) + lines)
    inside = holder.relative(os.path.join(here.root, path))
    return Destination(owner.view(scope), holder, inside + lines)


def exists(worktree: Project, path: str) -> bool:
    return os.path.exists(os.path.join(worktree.root, path))


def _is_ignored(here: Project, holder: Project, path: str) -> bool:
    """Whether another repository ignores the file, as Homebrew and pyenv do their packages."""
    if holder.identity == here.identity:
        return False
    inside = holder.relative(os.path.join(here.root, path))
    try:
        return bool(Git(holder.root, GIT_TIMEOUT_SECONDS).ignored(inside))
    except HelixError:
        return False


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
