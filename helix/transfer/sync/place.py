"""A store's place in a sync folder: the part that holds its files, on every machine."""

import os

from helix.errors import HelixError
from helix.store import layout
from helix.store.home import GLOBAL, Home, Store
from helix.store.repository import read_repository
from helix.text.hashing import hash_text
from helix.text.names import topic_name
from helix.transfer.sync.status import sync_status


def place_of(store: Store) -> str:
    """Where a store's files are in any sync folder: by its remote, or else by its first commit."""
    repository = read_repository(store.path)
    if store.scope == GLOBAL or not repository.checkouts:
        return "global" if store.scope == GLOBAL else "projects/single"
    checkout = next((c for c in repository.checkouts if c.is_alive), repository.checkouts[-1])
    remote = checkout.current_remote
    if remote and not remote.startswith("/"):  # a path means nothing on another machine
        return f"projects/{topic_name(os.path.basename(remote))}-{hash_text(remote) >> 16:012x}"
    if repository.first_commit:
        return f"projects/commit-{repository.first_commit[:16]}"
    return f"projects/folder-{topic_name(os.path.basename(checkout.root))}"


def take_place(home: Home, store: Store, folder: str) -> str:
    """The path of the store's place, once it has followed any change. Hold the store's sync lock."""
    place, before = f"{folder}/{place_of(store)}", sync_status(store).place
    _refuse_if_taken(home, store, place)
    if before != place and before.startswith(f"{folder}/"):
        _move(before, place)
    return place


def namesakes(store: Store, folder: str) -> list[str]:
    """If the folder has no place for this project yet, those of other remotes with its name."""
    place = f"{folder}/{place_of(store)}"
    if os.path.exists(place) or sync_status(store).place.startswith(f"{folder}/"):
        return []
    name = os.path.basename(place).rpartition("-")[0]
    found = layout.matching(f"{folder}/projects", f"{name}-*")
    return [] if name in ("", "commit", "folder") else found


def _move(old: str, new: str) -> None:
    """Follow a change of remote. Files left behind would keep what is later erased."""
    for path in layout.matching(old, "*.md"):
        os.renames(path, f"{new}/{os.path.basename(path)}")


def _refuse_if_taken(home: Home, store: Store, place: str) -> None:
    """Two repositories from one template, with no remote, would otherwise become one."""
    for other in home.all_stores():
        if other.path != store.path and sync_status(other).place == place and other.root():
            raise HelixError(
                f"{place} is that of {other.root()}, which has the same name or first commit; "
                "give this repository a remote of its own"
            )
