"""Sync a store with a folder, and keep a record of how that went."""

import os

from msgspec import structs

from helix.entry.ids import conversation_id
from helix.errors import HelixError
from helix.index.view import View
from helix.store import files, layout
from helix.store.home import Store
from helix.store.lock import hold
from helix.text.hashing import hash_text
from helix.transfer.sync.exchange import Exchanged, SyncRound
from helix.transfer.sync.folder import Folder
from helix.transfer.sync.place import take_place
from helix.transfer.sync.status import SyncStatus, sync_status
from helix.writer.compaction import erase
from helix.writer.writer import Writer

MOST_EXCHANGES = 4
EPISODES_NOTICE = (
    "Episodes of your conversations go into the folder too, as plain text. "
    "`helix config sync.episodes false` leaves them out."
)
ABOUT = "README.md"
ABOUT_TEXT = (
    "# Helix's sync folder\n\n"
    "Each file below is the current version of one entry. To change an entry, edit its file. "
    "To delete one, use Helix: a file that is removed here is only written again.\n"
)


def was_emptied(store: Store, folder: str) -> bool:
    """Whether a folder that was in use has lost its files, as when its disk is not mounted."""
    return folder in sync_status(store).folders and not os.path.exists(f"{folder}/{ABOUT}")


def prepare_folder(stores: list[Store], folder: str) -> None:
    is_known = any(folder in sync_status(store).folders for store in stores)
    if not os.path.isdir(folder) and (is_known or not os.path.isdir(os.path.dirname(folder))):
        raise HelixError(
            f"there is no folder {folder}; mount its disk, or make it. Nothing changed"
        )
    if not os.path.exists(f"{folder}/{ABOUT}"):
        files.replace(f"{folder}/{ABOUT}", [ABOUT_TEXT.encode()])


def sync(writer: Writer, view: View, folder: str) -> Exchanged:
    reader, writer = writer.reader, structs.replace(writer, is_author=False)
    store, episodes, report = view.store, reader.config.sync.episodes, Exchanged()
    with hold(store.file(layout.SYNC_LOCK), writer.lock_timeout):
        place = take_place(reader.home, store, folder)
        status = sync_status(store)
        for _ in range(MOST_EXCHANGES):
            view.refresh(force=True)
            stamp, listed = files.stamp_of(place), Folder(place)
            signature = _signature(view, listed, episodes)
            if signature == status.signature and not (status.problems or listed.problems):
                break
            SyncRound(writer, view, listed, report).run()
            report.problems += listed.problems
            view.refresh(force=True)
            if _signature(view, listed, episodes) == signature:  # there was nothing left to do
                break
        else:
            signature = 0
        report.problems = sorted(set(report.problems))  # with those that it has mended since
        folders = tuple(dict.fromkeys((*status.folders, folder)))
        problems = tuple(sorted(set(listed.problems)))
        new = SyncStatus(folders, place, True, stamp, signature, problems)
        if new != status:
            files.write_json(store.file(layout.SYNC_STATUS), new)
    if forgotten := [each for each in report.deleted if view.is_dismissed(conversation_id(each))]:
        erase(writer, view, forgotten)
    return report


def _signature(view: View, folder: Folder, episodes: bool) -> int:
    stamps = sum(stamp for of_entry in folder.stamps.values() for stamp in of_entry.values())
    log = (view.tail.end, view.log.fingerprint(view.tail.end))
    return hash_text(f"{folder.path} {stamps} {log} {episodes}")
