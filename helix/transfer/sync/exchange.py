"""One exchange between a store and its part of a sync folder.

It is safe to kill at any point: the log takes the folder's versions in, then the store's are
written out, and only then are outdated files removed.
"""

from collections.abc import Iterable, Iterator
from types import NoneType

import numpy as np
from msgspec import Struct, structs

from helix.entry.entry import Entry
from helix.entry.history import History
from helix.entry.ids import id_text
from helix.entry.kinds import Author, Deleted, Trait
from helix.entry.masking import Masking
from helix.entry.merge import Merged, merge
from helix.index.derived import TableRecord
from helix.index.forgotten import Forgotten
from helix.index.links import pinned
from helix.index.reader import Reader
from helix.index.table import Table
from helix.index.versions import our_version
from helix.index.view import View
from helix.store import layout
from helix.text.formatting import trimmed
from helix.text.hashing import hash_text
from helix.transfer.bulk import CHUNK_ENTRIES
from helix.transfer.note_file import normal_text
from helix.transfer.sync.folder import Folder, SyncedFile, name_of, revision_in, sealed
from helix.writer.change import Change
from helix.writer.writer import Writer


class Known(TableRecord, frozen=True):
    """What the last exchange left of an entry."""

    histories: list[History]  # the last is that of the version which both sides had
    content: int = 0  # the content hash of the store's
    stamp: int = 0  # of its files, if they were in order
    # The rest is for what was captured from a conversation.
    policy: int = 0  # a hash of all that decided whether it may cross
    is_ours: bool = True  # this machine put it in the folder
    withdrawn_from: tuple[str, ...] = ()  # the places, since it last crossed


SYNCED = Table(layout.SYNCED, Known, NoneType)


class Exchanged(Struct):
    sent: int = 0
    received: int = 0
    deleted: list[str] = []
    returned: list[str] = []  # deleted here, but changed or restored elsewhere
    withdrawn: int = 0  # from the folder, since `sync.episodes` is off
    erased: int = 0  # here, since their conversations were forgotten
    conflicts: int = 0
    problems: list[str] = []


class SyncRound:
    def __init__(self, writer: Writer, view: View, folder: Folder, report: Exchanged) -> None:
        self._writer = writer
        self._view = view
        self._folder = folder
        self._report = report
        self._episodes = writer.reader.config.sync.episodes
        self._forgotten = Forgotten(writer.reader, view)
        self._policy = policy_of(writer.reader, view)
        self._known = SYNCED.open(view.store).all()

    def run(self) -> None:
        """Exchange what has changed. The conflict copies that it makes wait for the next run."""
        self._exchange(list(self._changed()))

    def take_out_forgotten(self, ids: Iterable[str]) -> None:
        """Exchange these ids alone, and any other that has a forgotten version in the folder."""
        view, folder = self._view, self._folder
        unseen = (name for name in list(folder.stamps) if not _is_live_note(view, name))
        holding = [name for name in unseen if any(map(self._is_forgotten, folder.read(name)))]
        self._exchange(sorted({*ids, *holding}))

    def _exchange(self, ids: list[str]) -> None:
        for start in range(0, len(ids), CHUNK_ENTRIES):
            files = {name: self._folder.read(name) for name in ids[start : start + CHUNK_ENTRIES]}
            if any(files.values()):
                with self._writer.changing(self._view) as change:
                    for entry_id, theirs in files.items():
                        self._take_in(change, entry_id, theirs)
            for entry_id, theirs in files.items():
                self._send(entry_id, theirs)
                self._erase_files(entry_id, theirs)
        if ids:
            SYNCED.publish(self._view.store, self._known, durable=True)

    def _changed(self) -> Iterator[str]:
        """The ids that have changed on either side, from the index and the listing alone."""
        contents, folder = _contents(self._view), self._folder
        staying = set() if self._episodes else _captured(self._view)
        for entry_id in sorted((contents.keys() - staying) | {*folder.stamps, *folder.strays}):
            known = self._known.get(entry_id)
            now = (contents.get(entry_id, 0), folder.stamp(entry_id))
            is_as_left = known and known.stamp and (known.content, known.stamp) == now
            settled = (self._policy,) if entry_id in staying else (self._policy, 0)
            is_decided = known and known.policy in settled
            if not (is_as_left and is_decided) or entry_id in folder.strays:
                yield entry_id

    def _take_in(self, change: Change, entry_id: str, theirs: list[SyncedFile]) -> None:
        if not theirs:
            return
        ours = self._our_version(entry_id, theirs)
        versions = [*filter(None, [ours]), *(file.entry for file in theirs)]
        merged = merge(versions)
        is_news = ours is None or ours.revision != merged.entry.revision
        # What is forgotten is taken in too: the writer keeps its text out, and leaves a marker.
        is_wanted = self._may_cross(merged.entry) or self._forgotten.covers(merged.entry)
        if is_news and is_wanted and not self._is_outdated(merged.entry):
            self._receive(change, merged)

    def _receive(self, change: Change, merged: Merged) -> None:
        entry, report = merged.entry, self._report
        ours, last = change.live(entry.id), change.latest(entry.id)
        if entry.is_marker and ours and not ours.is_synced:
            return
        if ours and normal_text(self._portable(ours).text) == normal_text(entry.text):
            entry = entry.changed(text=ours.text)  # it may have been kept unmasked
        copies = tuple(filter(self._may_cross, merged.conflict_copies))
        report.conflicts += sum(not change.latest(copy.id) for copy in copies)
        change.take(Merged(entry, copies))
        if self._forgotten.covers(entry):
            return
        if not entry.is_marker:
            report.received += 1
            if last and isinstance(last.kind, Deleted):
                report.returned.append(entry.id)
        elif ours:
            report.deleted.append(entry.id)

    def _send(self, entry_id: str, theirs: list[SyncedFile]) -> None:
        """Put the store's version in the folder, and remove the files that it was made from."""
        ours = self._our_version(entry_id, theirs)
        if ours is None or not self._may_cross(ours):
            self._hold_back(entry_id, ours, theirs)
            return
        if any(ours.revision in file.entry.lineage[1:] for file in theirs):
            self._hold_back(entry_id, None, theirs)  # a later version, which was not taken in
            return
        if self._is_outdated(ours):
            return
        name, folder, history = name_of(ours), self._folder, sealed(ours)
        is_ours = known.is_ours if (known := self._known.get(entry_id)) else False
        if all(file.name != name for file in theirs):
            if not folder.put(ours, history):
                return
            is_ours = True
            self._report.sent += bool(theirs) or not ours.is_marker
        for file in theirs:
            if file.name != name and file.entry.revision in ours.lineage:
                folder.remove(entry_id, file.name)
        stamp = folder.stamp(entry_id) if len(folder.stamps[entry_id]) == 1 else 0
        policy = self._policy if ours.is_forgettable else 0
        content = _content(self._view, entry_id)
        self._known[entry_id] = Known([history], content, stamp, policy, is_ours)

    def _hold_back(self, entry_id: str, ours: Entry | None, theirs: list[SyncedFile]) -> None:
        """Leave a conversation's entry out, and withdraw its files if this machine sent them.

        That happens once, or a machine that does sync them and this one would take turns for ever.
        """
        if self._episodes or not (theirs and all(file.entry.is_captured for file in theirs)):
            return
        folder, known = self._folder, self._known.get(entry_id) or Known([], is_ours=False)
        if ours and known.is_ours and folder.path not in known.withdrawn_from:
            for file in theirs:
                folder.remove(entry_id, file.name)
            self._report.withdrawn += 1
            known = structs.replace(known, withdrawn_from=(*known.withdrawn_from, folder.path))
        is_whole = len(theirs) >= len(folder.stamps[entry_id])
        self._known[entry_id] = structs.replace(
            known,
            content=_content(self._view, entry_id) if self._view.history(entry_id) else 0,
            stamp=folder.stamp(entry_id) if is_whole else 0,
            policy=self._policy,
        )

    def _erase_files(self, entry_id: str, theirs: list[SyncedFile]) -> None:
        """Remove an entry's forgotten versions and, if it is all gone, what could not be read."""
        for file in filter(self._is_forgotten, theirs):
            self._folder.remove(entry_id, file.name)
        unread, evicted = self._folder.unread(entry_id), self._folder.evicted(entry_id)
        if not (unread or evicted):
            return
        last = self._view.latest(entry_id)
        if self._forgotten.has(f"#{entry_id}"):
            unread += evicted
        elif last and last.is_marker and last.author is Author.HELIX:
            # An evicted file is sound, and may be a later version. Only its name can tell.
            unread += (name for name in evicted if revision_in(name) in last.lineage[1:])
        else:
            return
        for name in unread:
            self._folder.remove(entry_id, name)

    def _is_forgotten(self, file: SyncedFile) -> bool:
        return self._forgotten.covers(file.entry)

    def _our_version(self, entry_id: str, theirs: list[SyncedFile]) -> Entry | None:
        last = self._view.last_word(entry_id)
        if last is None:
            return None
        # Undoing the edit of a fed piece must cross too, or the folder's copy would redo it.
        follows_theirs = any(file.entry.revision in last.lineage[1:] for file in theirs)
        if not (last.is_synced or follows_theirs):
            return None
        recorded = known.histories if (known := self._known.get(entry_id)) else []
        histories = [*(sealed(file.entry) for file in theirs), *recorded]
        return our_version(self._view, entry_id, histories, self._portable)

    def _may_cross(self, version: Entry) -> bool:
        """Whether the settings let a version cross. A marker always does, to take a text away."""
        return (self._episodes or not version.is_captured) and not self._forgotten.covers(version)

    def _is_outdated(self, version: Entry) -> bool:
        """Whether the log is an older copy, and the later version has yet to arrive again."""
        known = self._known.get(version.id)
        return bool(known and known.histories and version.revision in known.histories[-1].after)

    def _portable(self, entry: Entry) -> Entry:
        """The entry without what holds in this home alone. The original's were never masked."""
        entry = entry.changed(revisions=entry.lineage, team_file="", successor="", moved_from="")
        if entry.is_marker:
            return entry.changed(topic="")
        links = pinned(self._writer.reader, self._view, entry.links)
        return Masking().entry(entry.changed(text=trimmed(entry.text), links=links))


def policy_of(reader: Reader, view: View) -> int:
    """A number that changes when the files of conversations must be looked at again.

    A store that takes them in erases them itself, and one that does not has only the files.
    """
    return 1 if reader.config.sync.episodes else hash_text(str(Forgotten(reader, view).signature))


def _captured(view: View) -> set[str]:
    ids = view.arrays["id"][view.arrays.live & view.arrays.having(Trait.CAPTURED)]
    return set(map(id_text, ids.tolist()))


def _is_live_note(view: View, entry_id: str) -> bool:
    return bool((entry := view.get(entry_id)) and not entry.is_forgettable)


def _contents(view: View) -> dict[str, int]:
    """By id, a number that changes with the entry's last version and with its deletion."""
    arrays, last = view.arrays, view.arrays.last_rows
    contents = arrays["content"][last] ^ arrays.live[last].astype(np.uint64)
    return dict(zip(map(id_text, arrays["id"][last].tolist()), contents.tolist(), strict=True))


def _content(view: View, entry_id: str) -> int:
    return view.cell("content", view.history(entry_id)[-1]) ^ (view.row_of(entry_id) is not None)
