"""Sync a store with a folder, and keep a record of how that went."""

import os

from msgspec import structs

from helix.errors import HelixError
from helix.index.reader import Reader
from helix.index.view import View
from helix.store import files, layout
from helix.store.home import GLOBAL, Store
from helix.store.lock import hold
from helix.text.hashing import hash_text
from helix.transfer.sync import eviction
from helix.transfer.sync.exchange import Exchanged, SyncRound, policy_of
from helix.transfer.sync.folder import Folder, name_of
from helix.transfer.sync.place import take_place
from helix.transfer.sync.status import SyncStatus, sync_status
from helix.writer.erasure import catch_up_on_forgetting, every_store
from helix.writer.writer import Writer

MOST_EXCHANGES = 5
EPISODES_NOTICE = (
    "sync.episodes is on, so your conversations go into the folder too, as plain text. "
    "Turning it off takes this machine's out again."
)
WAITS = "the cloud service has not downloaded it, so its entry waits"
ABOUT = "README.md"
ABOUT_TEXT = (
    "# Helix's sync folder\n\n"
    "Each file below is the current version of one entry. To change an entry, edit its file. "
    "To delete one, use Helix: a file that is removed here is only written again.\n"
)


def was_emptied(store: Store, folder: str) -> bool:
    """Whether a folder that was in use has lost its files, as when its disk is not mounted."""
    return folder in sync_status(store).folders and not is_prepared(folder)


def is_prepared(folder: str) -> bool:
    return eviction.is_listed(f"{folder}/{ABOUT}")


def prepare_folder(stores: list[Store], folder: str) -> None:
    is_known = any(folder in sync_status(store).folders for store in stores)
    if not os.path.isdir(folder) and (is_known or not os.path.isdir(os.path.dirname(folder))):
        raise HelixError(
            f"there is no folder {folder}; mount its disk, or make it. Nothing changed"
        )
    if not is_prepared(folder):
        files.replace(f"{folder}/{ABOUT}", [ABOUT_TEXT.encode()])


def sync(writer: Writer, view: View, folder: str) -> Exchanged:
    reader, writer = writer.reader, structs.replace(writer, is_local=False)
    store, report = view.store, Exchanged()
    length_before = view.tail.end
    with hold(store.file(layout.SYNC_LOCK), writer.lock_timeout):
        place = take_place(reader.home, store, folder)
        status = sync_status(store)
        for _ in range(MOST_EXCHANGES):
            report.erased += len(catch_up_on_forgetting(writer, view).entries)
            stamp, listed = files.stamp_of(place), Folder(place)
            signature = _signature(reader, view, listed)
            is_open = status.problems or status.waiting or listed.problems
            if signature == status.signature and not is_open:
                break
            SyncRound(writer, view, listed, report).run()
            report.problems += listed.problems
            report.erased += len(catch_up_on_forgetting(writer, view).entries)
            if _signature(reader, view, listed) == signature:  # there was nothing left to do
                break
        else:
            signature = 0
        report.problems = sorted(set(report.problems))  # with those that it has mended since
        report.problems += (f"{path}: {WAITS}" for path in listed.waiting)
        eviction.request_download(place, listed.waiting)
        folders = tuple(dict.fromkeys((*status.folders, folder)))
        problems = tuple(sorted(set(listed.problems)))
        new = SyncStatus(folders, place, True, stamp, signature, problems, tuple(listed.waiting))
        if new != status:
            files.write_json(store.file(layout.SYNC_STATUS), new)
    if store.scope == GLOBAL and view.tail.end != length_before:  # its markers reach every store
        for each in every_store(writer):
            report.erased += len(catch_up_on_forgetting(*each).entries)
    return report


def take_out_forgotten(writer: Writer, view: View, place: str, ids: set[str]) -> list[str]:
    """Erase what is forgotten from a store's place, and leave its markers. Nothing else crosses.

    Gives the files that are not downloaded, and so may still hold some of it.
    """
    with hold(view.store.file(layout.SYNC_LOCK), writer.lock_timeout):
        view.refresh(force=True)
        listed = Folder(place)
        SyncRound(writer, view, listed, Exchanged()).take_out_forgotten(ids)
    unchecked = [path for path in listed.waiting if not _is_harmless(view, os.path.basename(path))]
    eviction.request_download(place, unchecked)
    return unchecked


def _is_harmless(view: View, name: str) -> bool:
    """Whether a file's name shows it to be a marker, or of an entry that was not forgotten."""
    last = view.latest(name.partition(".")[0])
    return bool(last and (view.get(last.id) or name == name_of(last)))


def _signature(reader: Reader, view: View, folder: Folder) -> int:
    stamps = sum(stamp for of_entry in folder.stamps.values() for stamp in of_entry.values())
    log = (view.tail.end, view.log.fingerprint(view.tail.end))
    return hash_text(f"{folder.path} {stamps} {log} {policy_of(reader, view)}")
