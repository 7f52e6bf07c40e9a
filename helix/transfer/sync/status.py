"""How a store's last sync went, which also makes the store known to the workers."""

import os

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
