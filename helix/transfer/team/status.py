"""Tell whether a store is behind the team's files, and ask the job to take them in."""

import contextlib
import os

from msgspec import Struct

from helix.entry.history import History
from helix.index.reader import Reader
from helix.store import files, layout
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL, Store
from helix.text.hashing import hash_text
from helix.transfer import note_file
from helix.transfer.team.shared_file import FOLDER


class TeamStatus(Struct, frozen=True):
    signature: int = 0  # of the files, when they were last taken in
    problems: tuple[str, ...] = ()
    seen: dict[str, dict[str, str]] = {}  # by an entry's id: its files' paths and digests
    histories: dict[str, History] = {}  # by id: of its file, which git keeps none in


def team_status(store: Store) -> TeamStatus:
    return files.read_json(store.file(layout.TEAM_STATUS), TeamStatus)


def shared_paths(roots: list[str]) -> list[str]:
    folders = [folder for root in roots if _is_plain_folder(folder := f"{root}/{FOLDER}")]
    paths = (path for folder in folders for path in layout.matching(folder, "[!.]*"))
    return list(filter(_is_entry_file, paths))


def signature_of(paths: list[str]) -> int:
    return hash_text(str([(path, files.stamp_of(path)) for path in paths])) if paths else 0


def has_changed(store: Store, roots: list[str]) -> bool:
    return bool(roots) and signature_of(shared_paths(roots)) != team_status(store).signature


def is_behind(reader: Reader) -> bool:
    """Whether the files have changed since they were taken in. Most projects need two `stat`s."""
    store = reader.view().store
    has_folder = _is_plain_folder(f"{reader.worktree.root}/{FOLDER}")
    has_team = has_folder or os.path.exists(store.file(layout.TEAM_STATUS))
    return has_team and store.scope != GLOBAL and has_changed(store, roots_of(reader))


def ask_for_changes(reader: Reader) -> bool:
    """Have the `team` job take in any files that have changed, and say whether there are some."""
    if has_changes := note_changes(reader):
        with contextlib.suppress(OSError):
            ensure_daemon(reader.home)
    return has_changes


def note_changes(reader: Reader) -> bool:
    """Leave word for the `team` job if any files have changed, and say whether some have."""
    if not is_behind(reader):
        return False
    store = reader.view().store
    with contextlib.suppress(OSError):  # a read-only home can still be searched
        reader.home.bind(store, reader.project)
        roots = os.fsencode("\0".join(reader.project.worktrees()))
        files.replace(store.file(layout.TEAM_ASKED), [roots])
    return True


def roots_of(reader: Reader) -> list[str]:
    return list(dict.fromkeys((*reader.view().store.worktrees(), *reader.project.worktrees())))


def roots_for_job(store: Store) -> list[str]:
    """The store's worktrees or, if several projects share it, those of the last one to ask."""
    asked = os.fsdecode(files.read_or_empty(store.file(layout.TEAM_ASKED))).split("\0")
    return list(dict.fromkeys((*store.worktrees(), *filter(os.path.isdir, asked))))


def _is_entry_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.endswith(note_file.SUFFIX) and name != "readme.md"


def _is_plain_folder(folder: str) -> bool:
    return os.path.isdir(folder) and not os.path.islink(folder)
