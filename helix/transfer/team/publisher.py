"""Put entries in the repository's `.helix/`, and take them out. Nothing else writes there."""

import contextlib
import os

from helix.code.anchor import fingerprint
from helix.entry.entry import UNSHARED, Entry
from helix.entry.kinds import Trait
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.git import Git
from helix.index.reader import Found, Reader
from helix.store import files
from helix.store.home import GLOBAL
from helix.store.project import Project
from helix.text.names import topic_name
from helix.text.secrets import quoted
from helix.transfer import note_file
from helix.transfer.team import intake, shared_file, status
from helix.writer.writer import Writer

NAME_WORDS = 6
NAME_CHARACTERS = 48


def as_shared(reader: Reader, name: str, together: list[str], masking: Masking) -> Entry:
    """The entry as the team would get it: masked again, and tied to no private one."""
    _refuse_if_gone(reader)
    found = _named(reader, name)
    entry, place = found.entry, found.place
    if found.view is not reader.view() or found.view.store.scope == GLOBAL:
        raise HelixError(f"#{entry.id} is not in this project's store; move it there to share it")
    if Trait.SHARED not in (policy := entry.provenance.policy).traits:
        raise HelixError(
            f"#{entry.id} is never shared, as no {policy.noun} is; store a note of your own"
        )

    def is_shared(other: str) -> bool:
        linked = reader.find(other)
        return other in together or bool(linked and linked.entry.team_file)

    if not place.stale and (anchor := fingerprint(reader.worktree.root, place.source, entry.text)):
        entry = entry.changed(source=place.source, anchor=anchor)
    if shared_file.leaves_repository(entry, reader.worktree.root):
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


def share(writer: Writer, entries: list[Entry]) -> list[str]:
    """Write what `as_shared` gave, and give the files' paths."""
    reader = writer.reader
    _refuse_if_gone(reader)
    folder = f"{reader.worktree.root}/{shared_file.FOLDER}"
    if os.path.islink(folder) or os.path.isfile(folder):
        raise HelixError(f"{folder} is a link or a file; move it away")
    contents = {_path(reader, entry): shared_file.written(entry) for entry in entries}
    for entry, data in zip(entries, contents.values(), strict=True):
        if len(data) > shared_file.LARGEST_FILE or note_file.has_conflict(entry.text):
            raise HelixError(f"#{entry.id} is too long to share, or looks like a conflict in git")
    # First, so that the file is never taken for a stranger's that claims a private entry's id.
    with writer.changing(reader.view()) as change:
        for path, data in contents.items():
            given = shared_file.parse(data.decode(), path, [])
            if stored := change.live(given.id):
                digest = shared_file.with_text(given.shared, given.text)
                name = shared_file.name_of(path)
                change.replace(
                    stored.changed(shared=digest, own=True, team_file=name).said_by(stored.author)
                )
    os.makedirs(folder, exist_ok=True)
    for path, data in contents.items():
        files.replace(path, [data])
        os.chmod(path, os.stat(folder).st_mode & 0o666)
    intake.follow(writer, status.roots_of(reader))
    return list(contents)


def obstacle(worktree: Project, paths: list[str]) -> str:
    """Why a commit would not bring these files to the team, or "" if it would."""
    if not worktree.is_repository:
        return f"{worktree.root} is in no git repository, so nobody else gets the file yet"
    try:
        ignored = Git(worktree.root).ignored(*map(worktree.relative, paths))
    except HelixError as error:
        return f"git cannot tell whether a commit would take the file: {error}"
    if not ignored:
        return ""
    return (
        f"git ignores {', '.join(ignored)}, so the team gets nothing; remove the pattern that "
        "`git check-ignore -v` names, or use `git add --force`"
    )


def unshare(writer: Writer, name: str) -> str:
    """Remove an entry's file from this worktree, keep the entry in private, and give the path."""
    reader = writer.reader
    _refuse_if_gone(reader)
    view, entry_id = reader.view(), name.removeprefix("#")
    versions = view.versions(entry_id)  # it may have been deleted here
    last = next(view.entries(versions[-1:]), None) or left_behind(reader, entry_id)
    entry = last or _named(reader, name).entry
    path = _path(reader, entry)
    if not entry.team_file or path not in status.shared_paths([reader.worktree.root]):
        raise HelixError(f"#{entry.id} is not shared in this worktree")
    with writer.changing(reader.view()) as change:
        if view.get(entry.id):
            change.replace(entry.changed(shared=UNSHARED, own=True).said_by(entry.author))
    files.remove(path)
    with contextlib.suppress(OSError):  # it holds others
        os.rmdir(os.path.dirname(path))
    intake.follow(writer, status.roots_of(reader))
    return path


def left_behind(reader: Reader, entry_id: str) -> Entry | None:
    """What this worktree's file says of an entry, which may have been deleted and erased here."""
    seen = status.team_status(reader.view().store).seen.get(entry_id, {})
    for path in set(seen).intersection(status.shared_paths([reader.worktree.root])):
        return shared_file.read(path, []).changed(team_file=shared_file.name_of(path))
    return None


def _refuse_if_gone(reader: Reader) -> None:
    """Refuse a project with no folder, whose `.helix/` would be made anew or at the disk's top."""
    root, store = reader.worktree.root, reader.view().store
    if store.scope != GLOBAL and (root == "/" or not os.path.isdir(root)):
        raise HelixError(
            "this project has no folder to share files in; if it has moved, run `helix doctor` "
            "in its new place. Nothing changed"
        )


def _named(reader: Reader, name: str) -> Found:
    if (found := reader.find(name)) is None:
        raise HelixError(f"there is no entry {quoted(name)}; search for its id")
    return found


def _path(reader: Reader, entry: Entry) -> str:
    if entry.team_file:
        return shared_file.path_of(entry, reader.worktree.root)
    words = topic_name(entry.text[:200].replace("/", " ")).split("-")[:NAME_WORDS]
    slug = "-".join(filter(str.isascii, words))[:NAME_CHARACTERS]
    name = f"{slug}-{entry.id}{note_file.SUFFIX}".lstrip("-")
    return f"{reader.worktree.root}/{shared_file.FOLDER}/{name}"
