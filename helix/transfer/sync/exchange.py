"""One exchange between a store and its part of a sync folder.

It is safe to kill at any point: the log takes the folder's versions in, then the store's are
written out, and only then are outdated files removed.
"""

from collections.abc import Iterator
from types import NoneType

import numpy as np
from msgspec import Struct

from helix.entry.entry import Entry
from helix.entry.history import History
from helix.entry.ids import id_text
from helix.entry.kinds import Deleted
from helix.entry.masking import Masking
from helix.entry.merge import Merged, merge
from helix.index.derived import TableRecord
from helix.index.links import pinned
from helix.index.table import Table
from helix.index.versions import our_version
from helix.index.view import View
from helix.store import layout
from helix.text.formatting import trimmed
from helix.transfer.bulk import CHUNK_ENTRIES
from helix.transfer.note_file import normal_text
from helix.transfer.sync.folder import Folder, SyncedFile, name_of, sealed
from helix.writer.change import Change
from helix.writer.writer import Writer


class Known(TableRecord, frozen=True):
    """What the last exchange left of an entry."""

    histories: list[History]  # the last is that of the version which both sides had
    content: int = 0  # the content hash of the store's
    stamp: int = 0  # of its files, if they were in order


SYNCED = Table(layout.SYNCED, Known, NoneType)


class Exchanged(Struct):
    sent: int = 0
    received: int = 0
    deleted: list[str] = []
    returned: list[str] = []  # deleted here, but changed or restored elsewhere
    conflicts: int = 0
    problems: list[str] = []


class SyncRound:
    def __init__(self, writer: Writer, view: View, folder: Folder, report: Exchanged) -> None:
        self._writer = writer
        self._view = view
        self._folder = folder
        self._report = report
        self._episodes = writer.reader.config.sync.episodes
        self._known = SYNCED.open(view.store).all()

    def run(self) -> None:
        """Exchange what has changed. The conflict copies that it makes wait for the next run."""
        changed = list(self._changed())
        for start in range(0, len(changed), CHUNK_ENTRIES):
            chunk = changed[start : start + CHUNK_ENTRIES]
            files = {name: self._folder.read(name) for name in chunk}
            if any(files.values()):
                with self._writer.changing(self._view) as change:
                    for entry_id, theirs in files.items():
                        self._take_in(change, entry_id, theirs)
            for entry_id, theirs in files.items():
                self._send(entry_id, theirs)
        if changed:
            SYNCED.publish(self._view.store, self._known, durable=True)

    def _changed(self) -> Iterator[str]:
        """The ids that have changed on either side, from the index and the listing alone."""
        contents, folder = _contents(self._view), self._folder
        for entry_id in sorted(contents.keys() | folder.stamps.keys()):
            known = self._known.get(entry_id)
            now = (contents.get(entry_id, 0), folder.stamp(entry_id))
            if not (known and known.stamp and (known.content, known.stamp) == now):
                yield entry_id

    def _take_in(self, change: Change, entry_id: str, theirs: list[SyncedFile]) -> None:
        if not theirs:
            return
        ours = self._our_version(entry_id, theirs)
        versions = [*filter(None, [ours]), *(file.entry for file in theirs)]
        merged = merge(versions)
        is_news = ours is None or ours.revision != merged.entry.revision
        if is_news and self._is_wanted(versions) and not self._is_outdated(merged.entry):
            self._receive(change, merged)

    def _receive(self, change: Change, merged: Merged) -> None:
        entry, report = merged.entry, self._report
        ours, last = change.live(entry.id), change.latest(entry.id)
        if entry.is_marker and ours and not ours.is_synced:
            return
        if ours and normal_text(self._portable(ours).text) == normal_text(entry.text):
            entry = entry.changed(text=ours.text)  # it may have been kept unmasked
        report.conflicts += sum(not change.latest(copy.id) for copy in merged.conflict_copies)
        change.take(Merged(entry, merged.conflict_copies))
        if not entry.is_marker:
            report.received += 1
            if last and isinstance(last.kind, Deleted):
                report.returned.append(entry.id)
        elif ours:
            report.deleted.append(entry.id)

    def _send(self, entry_id: str, theirs: list[SyncedFile]) -> None:
        """Put the store's version in the folder, and remove the files that it was made from."""
        ours = self._our_version(entry_id, theirs)
        if ours is None or self._is_outdated(ours):
            return
        if not self._is_wanted([ours, *(file.entry for file in theirs)]):
            return
        name, folder, history = name_of(ours), self._folder, sealed(ours)
        if all(file.name != name for file in theirs):
            if not folder.put(ours, history):
                return
            self._report.sent += bool(theirs) or not ours.is_marker
        for file in theirs:
            if file.name != name and file.entry.revision in ours.lineage:
                folder.remove(entry_id, file.name)
        stamp = folder.stamp(entry_id) if len(folder.stamps[entry_id]) == 1 else 0
        self._known[entry_id] = Known([history], _content(self._view, entry_id), stamp)

    def _our_version(self, entry_id: str, theirs: list[SyncedFile]) -> Entry | None:
        last = self._view.last_word(entry_id)
        if last is None or not last.is_synced:
            return None
        recorded = known.histories if (known := self._known.get(entry_id)) else []
        histories = [*(sealed(file.entry) for file in theirs), *recorded]
        return our_version(self._view, entry_id, histories, self._portable)

    def _is_wanted(self, versions: list[Entry]) -> bool:
        """Whether the settings let these cross. A marker always does, to take a text away."""
        return self._episodes or not all(version.conversation for version in versions)

    def _is_outdated(self, version: Entry) -> bool:
        """Whether the log is an older copy, and the later version has yet to arrive again."""
        known = self._known.get(version.id)
        return bool(known and version.revision in known.histories[-1].after)

    def _portable(self, entry: Entry) -> Entry:
        """The entry without what holds in this home alone. The original's were never masked."""
        entry = entry.changed(revisions=entry.lineage, team_file="", successor="", moved_from="")
        if entry.is_marker:
            return entry.changed(topic="")
        links = pinned(self._writer.reader, self._view, entry.links)
        return Masking().entry(entry.changed(text=trimmed(entry.text), links=links))


def _contents(view: View) -> dict[str, int]:
    """By id, a number that changes with the entry's last version and with its deletion."""
    arrays, last = view.arrays, view.arrays.last_rows
    contents = arrays["content"][last] ^ arrays.live[last].astype(np.uint64)
    return dict(zip(map(id_text, arrays["id"][last].tolist()), contents.tolist(), strict=True))


def _content(view: View, entry_id: str) -> int:
    return view.cell("content", view.history(entry_id)[-1]) ^ (view.row_of(entry_id) is not None)
