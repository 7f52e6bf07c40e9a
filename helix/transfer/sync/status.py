"""How a store's last sync went, which also makes the store known to the workers."""

import os

import msgspec
from msgspec import Struct, structs

from helix.index.reader import Reader
from helix.store import files, layout
from helix.store.home import Store


class SyncStatus(Struct, frozen=True):
    folders: tuple[str, ...] = ()  # all that it was ever synced with
    place: str = ""  # its part of the last
    is_watched: bool = False
    stamp: files.Stamp = files.MISSING  # of that, which changes when a file comes or goes
    signature: int = 0  # of both sides, when there was last nothing to do
    problems: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()  # the files that were needed, and are not downloaded


class Places(Struct, frozen=True):
    """The names of a store's places in sync folders, and what the user has said of others."""

    used: dict[str, str] = {}  # by folder: where its files are
    joined: str = ""  # chosen with `helix sync --join`
    left: tuple[str, ...] = ()  # its earlier ones, where another machine may have stayed
    apart: tuple[str, ...] = ()  # the places, and the moves as "OLD/NEW", of other projects
    stopped: tuple[str, ...] = ()  # why the last sync did not reach some machine


def read_places(store: Store) -> Places:
    """The record of a store's places. `sync.json` has enough to start one from."""
    places, status = files.read_json(store.file(layout.PLACES), Places), sync_status(store)
    used = dict.fromkeys(status.folders, os.path.basename(status.place))
    return structs.replace(places, used=used | places.used)


def save_places(store: Store, places: Places) -> None:
    if places != files.read_json(store.file(layout.PLACES), Places):
        files.replace(store.file(layout.PLACES), [msgspec.json.encode(places)], durable=True)


def sync_status(store: Store) -> SyncStatus:
    return files.read_json(store.file(layout.SYNC_STATUS), SyncStatus)


def enlist(reader: Reader) -> None:
    """Make the stores known to the workers, even while they are empty."""
    for view in reader.views:
        if not os.path.exists(path := view.store.file(layout.SYNC_STATUS)):
            reader.home.bind(view.store, reader.project)
            files.write_json(path, SyncStatus())


def has_arrivals(store: Store) -> bool:
    status = sync_status(store)
    return status.is_watched and files.stamp_of(status.place) != status.stamp


def stop_watching(store: Store) -> None:
    if (status := sync_status(store)).is_watched:
        files.write_json(store.file(layout.SYNC_STATUS), structs.replace(status, is_watched=False))
