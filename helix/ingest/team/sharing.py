"""Put entries in the repository's `.helix/`, and take them out. Nothing else writes there."""

import contextlib
import os

from helix.code.anchor import fingerprint
from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.stores import Found
from helix.ingest import note_file
from helix.ingest.team import following, shared_file
from helix.retrieval.render import kind_of
from helix.store import files
from helix.store.home import GLOBAL
from helix.store.log.entry import FROM_CHECKPOINT, FROM_TEAM, UNSHARED, Entry, is_id
from helix.text.names import topic_name
from helix.text.secrets import quoted
from helix.writing.change import changing
from helix.writing.masking import Masking

NAME_WORDS = 6
NAME_CHARACTERS = 48


def as_shared(memory: Memory, name: str, together: list[str], masking: Masking) -> Entry:
    """The entry as the team would get it: masked again, and tied to no private one."""
    found = _named(memory, name)
    entry, place = found.entry, found.place
    if found.view is not memory.view() or found.view.store.scope == GLOBAL:
        raise HelixError(f"#{entry.id} is not in this project's store; move it there to share it")
    if entry.origin and entry.kind != FROM_TEAM:
        kind = "checkpoint" if entry.kind == FROM_CHECKPOINT else kind_of(entry)
        raise HelixError(f"#{entry.id} is never shared, as no {kind} is; store a note of your own")

    def is_shared(other: str) -> bool:
        return other in together or bool((f := memory.find(other)) and f.entry.kind == FROM_TEAM)

    if not place.stale and (anchor := fingerprint(memory.worktree.root, place.source, entry.text)):
        entry = entry.changed(source=place.source, anchor=anchor)
    if shared_file.leaves_repository(entry, memory.worktree.root):
        entry = entry.changed(source="", anchor="")
    return masking.entry(
        entry.changed(
            text=note_file.normal_text(entry.text),
            links=tuple(f"#{other}" for other in filter(is_shared, entry.linked_ids)),
            supersedes=tuple(filter(is_shared, entry.supersedes)),
            muted=False,
        ),
        f"#{entry.id}",
    )


def share(memory: Memory, entries: list[Entry]) -> list[str]:
    """Write what `as_shared` gave. Gives the files' paths."""
    folder = f"{memory.worktree.root}/{shared_file.FOLDER}"
    if os.path.islink(folder) or os.path.isfile(folder):
        raise HelixError(f"{folder} is a link or a file; move it away")
    contents = {_path(memory, entry): shared_file.written(entry) for entry in entries}
    for entry, data in zip(entries, contents.values(), strict=True):
        if len(data) > shared_file.LARGEST_FILE or note_file.has_conflict(entry.text):
            raise HelixError(f"#{entry.id} is too long to share, or looks like a conflict in git")
    # First, so that the file is never taken for a stranger's that claims a private entry's id.
    with changing(memory, memory.view()) as change:
        for path, data in contents.items():
            given = shared_file.parse(data.decode(), path, [])
            if stored := change.latest(given.id):
                digest = shared_file.with_text(given.shared, given.text)
                origin = following.origin_of(path)
                change.replace(stored.changed(shared=digest, own=True, origin=origin))
    os.makedirs(folder, exist_ok=True)
    for path, data in contents.items():
        files.replace(path, [data])
        os.chmod(path, os.stat(folder).st_mode & 0o666)
    following.follow(memory, following.roots_of(memory))
    return list(contents)


def unshare(memory: Memory, name: str) -> str:
    """Remove its file from this worktree, and keep the entry as a private one. Gives the path."""
    following.catch_up(memory)
    view, entry_id = memory.view(), name.removeprefix("#")
    versions = view.versions(entry_id) if is_id(entry_id) else []  # it may have been deleted here
    entry = next(view.entries(versions[-1:]), None) or _named(memory, name).entry
    path = _path(memory, entry)
    if entry.kind != FROM_TEAM or path not in following.shared_paths([memory.worktree.root]):
        raise HelixError(f"#{entry.id} is not shared in this worktree")
    with changing(memory, memory.view()) as change:
        if view.get(entry.id):
            change.replace(entry.changed(shared=UNSHARED, own=True))
    files.remove(path)
    with contextlib.suppress(OSError):  # it holds others
        os.rmdir(os.path.dirname(path))
    following.follow(memory, following.roots_of(memory))
    return path


def _named(memory: Memory, name: str) -> Found:
    following.catch_up(memory)
    if (found := memory.find(name)) is None:
        raise HelixError(f"there is no entry {quoted(name)}; search for its id")
    return found


def _path(memory: Memory, entry: Entry) -> str:
    if entry.kind == FROM_TEAM:
        return shared_file.path_of(entry, memory.worktree.root)
    words = topic_name(entry.text[:200].replace("/", " ")).split("-")[:NAME_WORDS]
    slug = "-".join(filter(str.isascii, words))[:NAME_CHARACTERS]
    name = f"{slug}-{entry.id}{note_file.SUFFIX}".lstrip("-")
    return f"{memory.worktree.root}/{shared_file.FOLDER}/{name}"
