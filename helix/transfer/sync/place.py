"""A store's place in a sync folder: the part that holds its files, on every machine.

A place changes with the project's remote. One machine cannot tell a renamed remote from a starter's
clone that got its own, so no other machine follows by itself. The one that leaves puts a file
`moves/OLD/NEW` in the folder, by which the others learn that the sync has stopped.
"""

import contextlib
import os
import re
import unicodedata
from itertools import islice

from msgspec import structs

from helix.code.anchor import fingerprint
from helix.entry.history import joined
from helix.errors import HelixError
from helix.index.view import View
from helix.store import files, layout
from helix.store.home import GLOBAL, Home, Store
from helix.store.lock import LOCK_TIMEOUT_SECONDS, hold
from helix.store.paths import real_path
from helix.store.repository import Checkout, read_repository
from helix.text.hashing import hash_text
from helix.text.names import topic_name
from helix.text.secrets import quoted
from helix.transfer.sync.eviction import EvictedError, is_listed, read_local
from helix.transfer.sync.folder import VERSION_NAME, Folder
from helix.transfer.sync.status import Places, read_places, save_places

PROJECTS = "projects"
MOVES = "moves"
SINGLE = "single"  # the place of every `--dir` store
COMPARED_NOTES = 50


def take_place(home: Home, store: Store, folder: str) -> str:
    """The path of the store's place, once it has followed any change. Hold its sync lock."""
    if store.scope == GLOBAL:
        return _path(store, folder, "")
    name = _follow(home, store, folder)
    stopped = tuple(stops(home, store, folder))
    save_places(store, structs.replace(read_places(store), stopped=stopped))
    return _path(store, folder, name)


def places_of(store: Store) -> dict[str, str]:
    """By each folder that the store was ever synced with, the path of its place there."""
    return {folder: _path(store, folder, name) for folder, name in read_places(store).used.items()}


def place_name(store: Store, folder: str) -> str:
    """The name that a project's place in the folder should have now."""
    places, natural = read_places(store), _natural_name(store)
    # A joined place holds until it has itself moved to where the project would be anyway.
    if places.joined and natural not in _moves_from(folder, places.joined):
        return places.joined
    return natural


def join(home: Home, store: Store, folder: str, name: str) -> None:
    """Make a place that the folder has the store's own, for good."""
    _refuse_if_no_project(home, store)
    name, names = os.path.basename(name.rstrip("/")), _names_in(folder)
    if name not in (*names, _natural_name(store)):
        known = f"it has {', '.join(names)}" if names else "it has none yet"
        raise HelixError(f"{folder} has no place {quoted(name)}; {known}")
    _refuse_if_taken(home, store, folder, name)
    with hold(store.file(layout.SYNC_LOCK), LOCK_TIMEOUT_SECONDS):
        chosen = "" if name == _natural_name(store) else name
        files.remove(f"{folder}/{MOVES}/{name}/{_natural_name(store)}")
        save_places(store, structs.replace(read_places(store), joined=chosen))


def keep_apart(home: Home, store: Store, folder: str) -> None:
    """Record that the places which Helix names now are other projects'."""
    _refuse_if_no_project(home, store)
    with hold(store.file(layout.SYNC_LOCK), LOCK_TIMEOUT_SECONDS):
        name = _follow(home, store, folder)
        named = (*_moves(folder, name), *namesakes(home, store, folder))
        places = read_places(store)
        apart = joined(places.apart, places.left, named)
        save_places(store, structs.replace(places, apart=apart, left=()))


def stops(home: Home, store: Store, folder: str) -> list[str]:
    """Why the store no longer exchanges entries with some other machine, each with the cure."""
    places, name = read_places(store), place_name(store, folder)
    if places.used.get(folder) != name or not (root := store.root()):
        return []
    found = []
    for new in _moves_from(folder, name):
        if f"{name}/{new}" not in places.apart:
            remote = _contents(f"{folder}/{MOVES}/{name}/{new}").decode(errors="replace")
            cure = f"give this clone the remote {remote.strip()[:200]}, or " if remote else ""
            found.append(
                f"sync of {root} has stopped with a machine that moved to the place {new}. If that "
                f"is this project, {cure}run `helix sync --join {new}`; if not, "
                "`helix sync --apart`"
            )
    for old in places.left:
        is_in_use = layout.matching(_path(store, folder, old), "*.md")
        if is_in_use and not _occupants(home, store, folder, old):
            found.append(
                f"sync of {root} has stopped with a machine that still uses the place {old}. If "
                f"that is this project, give it the same remote, or run `helix sync --join {name}` "
                "there; if not, `helix sync --apart` here"
            )
    return found


def namesakes(home: Home, store: Store, folder: str) -> list[str]:
    """The other places that have this project's name, and so may be the same project."""
    if not (checkout := _checkout(store)):
        return []
    places = read_places(store)
    known = (place_name(store, folder), *places.apart, *places.left, *places.used.values())
    words = {topic_name(os.path.basename(each)) for each in (checkout.root, checkout.remote)} - {""}
    pattern = re.compile(f"(folder-)?({'|'.join(map(re.escape, words))})(-[0-9a-f]{{12}})?")
    found = (name for name in _names_in(folder) if pattern.fullmatch(name) and name not in known)
    return [name for name in found if not _occupants(home, store, folder, name)]


def _natural_name(store: Store) -> str:
    """The place's name by the project's remote, or else its first commit, or else its path."""
    if not (checkout := _checkout(store)):
        return SINGLE
    if remote := _portable_remote(checkout):
        return f"{topic_name(os.path.basename(remote))}-{hash_text(remote) >> 16:012x}"
    if first_commit := read_repository(store.path).first_commit:
        return f"commit-{first_commit[:16]}"
    name = f"folder-{topic_name(os.path.basename(checkout.root))}"
    if name in read_places(store).used.values():  # Helix 0.2.0 went by the name alone
        return name
    path = checkout.root.removeprefix(real_path(os.path.expanduser("~")) + "/")
    return f"{name}-{hash_text(unicodedata.normalize('NFC', path)) >> 16:012x}"


def _checkout(store: Store) -> Checkout | None:
    """The checkout that names the store's place. If all are gone, the last one does."""
    record = read_repository(store.path)
    return record.first or next((c for c in reversed(record.checkouts) if not c.parted), None)


def _portable_remote(checkout: Checkout) -> str:
    """The remote, unless it is a path, which means nothing on another machine."""
    remote = checkout.current_remote
    return "" if remote.startswith("/") else remote


def _follow(home: Home, store: Store, folder: str) -> str:
    """Take the store's files to the place that it should have now, and give that one's name."""
    if not read_places(store).used and (older := _older_place(home, store, folder)):
        _arrive(store, folder, older)
    name = place_name(store, folder)
    if read_places(store).used.get(folder) != name:
        _refuse_if_taken(home, store, folder, name)
        for other in _occupants(home, store, folder, name):  # it is on its way out
            with hold(other.file(layout.SYNC_LOCK), LOCK_TIMEOUT_SECONDS):
                _refuse_if_taken(home, other, folder, theirs := place_name(other, folder))
                _arrive(other, folder, theirs)
        _arrive(store, folder, name)
    for path in layout.matching(store.path, f"{layout.RELINKED_PLACES}*"):
        relinked = files.read_json(path, Places).used
        if relinked.get(folder, name) != name:
            _leave(store, folder, relinked[folder], name)
        if relinked.keys() <= read_places(store).used.keys():
            files.remove(path)
    return name


def _older_place(home: Home, store: Store, folder: str) -> str:
    """The place that Helix 0.2.0 gave a folder of this name, if its notes are on this very code."""
    name, root = place_name(store, folder).rpartition("-")[0], store.root()
    is_by_path = name.startswith("folder-") and not read_places(store).joined
    if not (is_by_path and root) or _occupants(home, store, folder, name):
        return ""
    listed = Folder(_path(store, folder, name))
    entries = (file.entry for entry_id in listed.stamps for file in listed.read(entry_id))
    anchored = list(islice((entry for entry in entries if entry.anchor), COMPARED_NOTES))
    alike = sum(fingerprint(root, each.source, each.text) == each.anchor for each in anchored)
    return name if 2 * alike > len(anchored) else ""


def _arrive(store: Store, folder: str, name: str) -> None:
    places = read_places(store)
    left = places.left
    if (before := places.used.get(folder, name)) != name:
        _leave(store, folder, before, name)
        left = (*left, before)
    arrived = Places(
        used=places.used | {folder: name},
        joined=places.joined if places.joined == name else "",
        left=tuple(old for old in dict.fromkeys(left) if old != name),
        # Whoever left before this store came never shared the place with it.
        apart=joined(places.apart, _moves(folder, name)),
    )
    save_places(store, arrived)


def _leave(store: Store, folder: str, old: str, new: str) -> None:
    """Move the store's files, since those left behind would keep what is later erased.

    A version that the store has not seen may be another project's. It comes along only if another
    machine has made the same move.
    """
    is_agreed, view = new in _moves_from(folder, old), View(store)
    view.refresh()
    for path in layout.matching(_path(store, folder, old), "*.md"):
        if is_agreed or not _is_unseen(view, os.path.basename(path)):
            _move_file(path, f"{_path(store, folder, new)}/{os.path.basename(path)}")
    checkout = _checkout(store)
    remote = _portable_remote(checkout) if checkout and new == _natural_name(store) else ""
    files.remove(f"{folder}/{MOVES}/{new}/{old}")
    if not is_agreed:
        files.replace(f"{folder}/{MOVES}/{old}/{new}", [remote.encode(errors="replace")])


def _is_unseen(view: View, name: str) -> bool:
    if not (named := VERSION_NAME.fullmatch(name)):
        return False
    last = view.last_word(named[1]) or view.latest(named[1])
    return last is None or named[2] not in last.lineage


def _move_file(old: str, new: str) -> None:
    with contextlib.suppress(FileNotFoundError):  # the carrier has just removed it
        if is_listed(new) and not _are_alike(old, new):
            new = f"{new.removesuffix('.md')} (moved).md"  # either may have been edited by hand
        os.renames(old, new)


def _are_alike(one: str, other: str) -> bool:
    contents = _contents(one)
    return bool(contents) and contents == _contents(other)


def _contents(path: str) -> bytes:
    """A file's contents, or nothing if they are not downloaded."""
    try:
        return read_local(path)
    except EvictedError:
        return b""


def _refuse_if_no_project(home: Home, store: Store) -> None:
    if store.scope == GLOBAL or home.explicit:
        raise HelixError("only a project has a choice of places; run it inside one, without --dir")


def _refuse_if_taken(home: Home, store: Store, folder: str, name: str) -> None:
    """Two repositories from one template, with no remote, would otherwise become one."""
    for other in _occupants(home, store, folder, name):
        if place_name(other, folder) == name:
            raise HelixError(
                f"{_path(store, folder, name)} is that of {other.root()}, another project of this "
                "machine; give this repository a remote of its own"
            )


def _occupants(home: Home, store: Store, folder: str, name: str) -> list[Store]:
    """This machine's other projects whose files are in a place."""
    others = (other for other in home.all_stores() if other.path != store.path)
    return [each for each in others if read_places(each).used.get(folder) == name and each.root()]


def _moves_from(folder: str, name: str) -> list[str]:
    found = layout.matching(f"{folder}/{MOVES}/{name}", "*")
    # Drafts, and a carrier's own files and copies, have a dot or a space.
    return [new for new in map(os.path.basename, found) if not re.search(r"[.\s]", new)]


def _moves(folder: str, name: str) -> list[str]:
    return [f"{name}/{new}" for new in _moves_from(folder, name)]


def _names_in(folder: str) -> list[str]:
    places = filter(os.path.isdir, layout.matching(f"{folder}/{PROJECTS}", "[!.]*"))
    return list(map(os.path.basename, places))


def _path(store: Store, folder: str, name: str) -> str:
    return f"{folder}/{GLOBAL}" if store.scope == GLOBAL else f"{folder}/{PROJECTS}/{name}"
