"""Keep a store's shared entries in step with the `.helix/` of each of the project's worktrees."""

import contextlib
import os
from itertools import chain, islice

from msgspec import Struct

from helix.errors import BusyError, HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.ingest import note_file
from helix.ingest.team import shared_file
from helix.store import files, layout
from helix.store.home import GLOBAL, Store
from helix.store.log.entry import FROM_TEAM, Entry, id_for
from helix.text.categories import SYNC_CONFLICT
from helix.text.hashing import hash_text
from helix.text.secrets import well_formed
from helix.writing.change import Change, changing

MOST_FILES = 2_000
LOCK_TIMEOUT_SECONDS = 0.05
_FOLLOWED = ("topic", "text", "tags", "source", "anchor", "when", "hold", "confidence", "shared")


class TeamStatus(Struct, frozen=True):
    signature: int = 0  # of the files
    problems: tuple[str, ...] = ()
    seen: dict[str, dict[str, str]] = {}  # by an entry's id: its files' paths and digests


def team_status(store: Store) -> TeamStatus:
    return files.read_json(store.file(layout.TEAM_STATUS), TeamStatus)


def shared_paths(roots: list[str]) -> list[str]:
    folders = (f"{root}/{shared_file.FOLDER}" for root in roots)
    listed = (layout.matching(each, "[!.]*") for each in folders if _is_own(each))
    return [path for paths in listed for path in paths if _is_entry_file(path)]


def has_changed(store: Store, roots: list[str]) -> bool:
    return bool(roots) and _signature(shared_paths(roots)) != team_status(store).signature


def catch_up(memory: Memory) -> None:
    """For a reader, who must not wait for the workers after a clone or a switch of branches."""
    store = memory.view().store
    is_possible = _is_own(f"{memory.worktree.root}/{shared_file.FOLDER}")
    if not (is_possible or os.path.exists(store.file(layout.TEAM_STATUS))) or store.scope == GLOBAL:
        return
    if has_changed(store, roots := roots_of(memory)):
        timeout, memory.lock_timeout = memory.lock_timeout, LOCK_TIMEOUT_SECONDS
        try:
            with contextlib.suppress(BusyError, OSError):  # the job will do it
                follow(memory, roots)
        finally:
            memory.lock_timeout = timeout


def roots_of(memory: Memory) -> list[str]:
    return list(dict.fromkeys((*memory.view().store.worktrees(), *memory.project.worktrees())))


def follow(memory: Memory, roots: list[str]) -> list[str]:
    """Gives what is wrong with the files. An entry whose file is damaged stays as it was."""
    view, paths = memory.view(), shared_paths(roots)
    signature, problems = _signature(paths), list[str]()
    draft = Change(memory, view)  # never committed: it screens, and holds no lock for that
    found, damaged = _read(draft, paths, problems)
    before = team_status(view.store).seen
    seen = {name: {path: e.shared for path, e in each.items()} for name, each in found.items()}
    with changing(memory, view) as change:
        ids = {given: _local_id(memory, given) for given in found}
        for given, versions in found.items():
            stored = view.get(ids[given])
            # A sync may have brought a later version than the files here have.
            if not (stored and stored.kind == FROM_TEAM and seen[given] == before.get(given)):
                entry = _current(versions, before.get(given, {}), stored)
                _take(change, entry.changed(id=ids[given]), ids)
        for entry in list(view.entries(view.labelled(keys.KIND + FROM_TEAM))):
            if entry.id not in ids.values() and entry.origin not in damaged:
                _let_go(change, entry)
    problems = list(map(well_formed, problems))
    memory.bind(view)
    status = TeamStatus(signature, tuple(problems), seen)
    files.write_json(view.store.file(layout.TEAM_STATUS), status)
    return problems


def origin_of(path: str) -> str:
    return f"{FROM_TEAM}:{well_formed(os.path.basename(path))}"


def _read(
    draft: Change, paths: list[str], problems: list[str]
) -> tuple[dict[str, dict[str, Entry]], set[str]]:
    """The entries by their files' ids and paths, and the origins of files that cannot be read."""
    found: dict[str, dict[str, Entry]] = {}
    damaged = set()
    if len(paths) > MOST_FILES:
        problems.append(f"only the first {MOST_FILES:,} files of {shared_file.FOLDER} are read")
    # A conflict copy has the longer name.
    for path in islice(sorted(paths, key=lambda each: len(os.path.basename(each))), MOST_FILES):
        try:
            entry = shared_file.read(path, problems)
            entry = draft.screened(entry.changed(date=min(entry.date, draft.memory.now())), path)
        except (HelixError, OSError) as error:
            problems.append(f"{path}: {str(error).replace(path, 'it')}")
            damaged.add(origin_of(path))
            continue
        versions, folder = found.setdefault(entry.id, {}), os.path.dirname(path)
        if first := next((each for each in versions if os.path.dirname(each) == folder), ""):
            problems.append(f"{path}: it is a copy of {os.path.basename(first)}, and is not read")
        else:
            digest = shared_file.with_text(entry.shared, entry.text)
            versions[path] = entry.changed(origin=origin_of(path), shared=digest)
    return found, damaged


def _current(versions: dict[str, Entry], before: dict[str, str], stored: Entry | None) -> Entry:
    """Of several worktrees' files: one that was edited, the one in use, or the main worktree's."""
    edited = (e for path, e in versions.items() if before.get(path, e.shared) != e.shared)
    in_use = (e for e in versions.values() if stored and e.shared == stored.shared)
    return next(chain(edited, in_use, versions.values()))


def _local_id(memory: Memory, given: str) -> str:
    """A file that claims the id of a private entry gets another, and so cannot touch that one."""
    holders = (view.latest(given) for view in memory.views)
    while any(entry and not (entry.shared or entry.is_marker) for entry in holders):
        given = id_for(FROM_TEAM, given)
        holders = (view.latest(given) for view in memory.views)
    return given


def _take(change: Change, entry: Entry, ids: dict[str, str]) -> None:
    """`ids` has the other shared entries, which are all that it may link to or supersede."""
    links = [f"#{ids[name]}" for name in entry.linked_ids if name in ids]
    older = [ids[name] for name in entry.supersedes if name in ids and ids[name] != entry.id]
    stored, last = change.view.get(entry.id), change.latest(entry.id)
    is_edited = stored and shared_file.is_edited(stored)
    if stored is None:
        if not (last and last.is_marker):  # which would mean that the user has deleted it here
            change.add(entry.changed(links=tuple(links), supersedes=tuple(older)))
    elif stored.shared != entry.shared or (stored.kind != FROM_TEAM and is_edited):
        if is_edited and stored.text != entry.text:
            _keep_beside(change, stored)
        if stored.own:  # with what its author tied it to in private
            links += (link for link in stored.links if link[1:] not in ids.values())
            older += (name for name in stored.supersedes if name not in ids.values())
        followed = {name: getattr(entry, name) for name in _FOLLOWED}
        ties = {"links": tuple(links), "supersedes": tuple(older)}
        change.replace(stored.changed(**followed, **ties, origin=entry.origin))
    elif stored.origin != entry.origin:
        change.receive(stored.changed(origin=entry.origin))


def _keep_beside(change: Change, entry: Entry) -> None:
    """A text that was written here, and never shared, stays in private. An insight asks."""
    rival = Entry(entry.topic, entry.text, entry.date, id_for(entry.id, entry.text))
    if not change.latest(rival.id):
        tags, links = (*entry.tags, SYNC_CONFLICT), (f"#{entry.id}",)
        change.add(rival.changed(tags=tags, links=links, source=entry.source, anchor=entry.anchor))


def _let_go(change: Change, entry: Entry) -> None:
    """Its file is gone, perhaps only from this branch. What was written here stays, in private."""
    if entry.own or shared_file.is_edited(entry):
        change.receive(entry.changed(origin="", own=True))
    else:
        change.withdraw(entry.id)


def _is_entry_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.endswith(note_file.SUFFIX) and name != "readme.md"


def _is_own(folder: str) -> bool:
    return os.path.isdir(folder) and not os.path.islink(folder)


def _signature(paths: list[str]) -> int:
    return hash_text(str([(path, files.stamp_of(path)) for path in paths])) if paths else 0
