"""One exchange between a store and its part of a sync folder.

It is safe to kill at any point. What the store is about to publish and to take in is recorded
first, then come the new files, then the log, and only then are outdated files removed.
"""

from collections.abc import Iterator
from itertools import islice
from types import NoneType

import numpy as np
from msgspec import Struct

from helix.index import keys
from helix.index.derived import TableRecord
from helix.index.memory import Memory
from helix.index.table import Table
from helix.index.view import View
from helix.ingest.bulk import CHUNK_ENTRIES
from helix.ingest.note_file import normal_text
from helix.ingest.sync.folder import Folder, name_of
from helix.ingest.sync.versions import (
    History,
    Version,
    following,
    heads_of,
    merged,
    resealed,
    rival_id,
)
from helix.store import layout
from helix.store.log.entry import (
    DELETED,
    FROM_CONVERSATION,
    FROM_TEAM,
    KNOWN_ANCESTORS,
    Entry,
    id_text,
)
from helix.text.categories import SYNC_CONFLICT
from helix.writing.change import Change, changing
from helix.writing.links import pinned
from helix.writing.masking import Masking


class Known(TableRecord, frozen=True):
    """What the last exchange left of an entry."""

    histories: list[History]  # of the store's version, and before it of one still to be taken in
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


class _Step(Struct, frozen=True):
    """What is to become of one entry."""

    ours: Version | None
    theirs: dict[str, Version]  # by the name of its file
    result: Version
    rivals: list[Version]

    @property
    def is_news(self) -> bool:
        return not self.ours or self.ours.history.revision != self.result.history.revision


class Exchange:
    def __init__(self, memory: Memory, view: View, folder: Folder, episodes: bool) -> None:
        self._memory = memory
        self._view = view
        self._folder = folder
        self._episodes = episodes
        self._known = SYNCED.open(view.store).all()
        self._contents = _contents(view)

    def run(self, report: Exchanged) -> None:
        """It may make entries or deletions that another exchange has to carry."""
        if steps := {name: step for name in self._changed() if (step := self._plan(name))}:
            self._carry_out(steps, report)
        self._end_settled_rivals()

    def _carry_out(self, steps: dict[str, _Step], report: Exchanged) -> None:
        for entry_id, step in steps.items():
            versions = (step.result, step.ours) if step.is_news else (step.result,)
            self._known[entry_id] = Known([each.history for each in versions if each])
        SYNCED.publish(self._view.store, self._known, durable=True)
        placed = {name for name, step in steps.items() if self._send(step, report)}
        contents = self._take_in(steps, report)
        for entry_id in contents:
            step, is_placed = steps[entry_id], entry_id in placed
            outdated = step.theirs.keys() - {name_of(step.result)} if is_placed else ()
            for name in outdated:
                self._folder.remove(entry_id, name)
            is_tidy = is_placed and len(self._folder.stamps[entry_id]) == 1
            stamp = self._folder.stamp(entry_id) if is_tidy else 0
            self._known[entry_id] = Known([step.result.history], contents[entry_id], stamp)
        SYNCED.publish(self._view.store, self._known, durable=True)

    def _changed(self) -> Iterator[str]:
        """The ids that have changed on either side, from the index and the listing alone."""
        contents, folder = self._contents, self._folder
        for entry_id in sorted(contents.keys() | folder.stamps.keys()):
            known = self._known.get(entry_id)
            now = (contents.get(entry_id, 0), folder.stamp(entry_id))
            if not (known and known.stamp and (known.content, known.stamp) == now):
                yield entry_id

    def _plan(self, entry_id: str) -> _Step | None:
        names = sorted(self._folder.stamps.get(entry_id, ()))
        theirs = {name: version for name in names if (version := self._folder.read(name))}
        ours = self._our_version(entry_id, [each.history for each in theirs.values()])
        versions = [*theirs.values(), *filter(None, [ours])]
        if not (versions and (self._episodes or any(map(_is_no_episode, versions)))):
            return None
        result, rivals = merged(heads_of(versions))
        known = self._known.get(entry_id)
        if known and result.history.revision in known.histories[-1].after:
            return None  # the log is an older copy, and the later version has yet to arrive
        return _Step(ours, theirs, result, rivals)

    def _our_version(self, entry_id: str, others: list[History]) -> Version | None:
        entry = self._view.latest(entry_id)
        if entry is None or not _is_synced(entry):
            return None
        if self._view.row_of(entry_id) is None and not entry.is_marker:  # Helix 0.1 left none
            entry = entry.marker(DELETED)
        recorded = known.histories if (known := self._known.get(entry_id)) else []
        histories = {each.revision: each for each in (*others, *recorded)}
        revisions = entry.revisions or (entry.revision,)
        if same := histories.get(revisions[0]):
            return resealed(self._portable(entry), same)
        base = next(filter(None, map(histories.get, revisions)), None)
        has_gaps = len(revisions) > KNOWN_ANCESTORS or (len(revisions) < 2 and entry.modified)
        base = base or (recorded[-1] if recorded and has_gaps else None)
        return following(base, self._portable(entry), revisions)

    def _portable(self, entry: Entry) -> Entry:
        """Less what holds on this machine alone. The original's records were never masked."""
        if entry.is_marker:
            marker = Entry("", "", entry.date, entry.id, origin=entry.origin)
            return marker.changed(supersedes=entry.supersedes)
        return Masking().entry(
            entry.changed(
                text=normal_text(entry.text),
                links=pinned(self._memory, self._view, entry.links),
                origin="" if entry.kind == FROM_TEAM else entry.origin,
                revisions=(),
                successor="",
                moved_from="",
            )
        )

    def _send(self, step: _Step, report: Exchanged) -> bool:
        """Says whether the folder now has all that the step made."""
        unsent = [each for each in step.rivals if each.entry.id not in self._folder.stamps]
        report.conflicts += len(unsent)
        there = step.theirs.get(name_of(step.result))
        if not (there and there.history.revision == step.result.history.revision):
            unsent.append(step.result)
            report.sent += not step.result.entry.is_marker or bool(step.theirs)
        return all(map(self._folder.put, unsent))

    def _take_in(self, steps: dict[str, _Step], report: Exchanged) -> dict[str, int]:
        """The content hash of each entry that now agrees. One that was just changed must wait."""
        view, agreeing, waiting = self._view, {}, iter(steps.items())
        while chunk := dict(islice(waiting, CHUNK_ENTRIES)):
            with changing(self._memory, view) as change:
                for entry_id, step in chunk.items():
                    if _content(view, entry_id) == self._contents.get(entry_id, 0):
                        if step.is_news:
                            self._receive(change, step.result.as_stored, report)
                        new = change.written.get(entry_id)
                        agreeing[entry_id] = _content_of(new) if new else _content(view, entry_id)
        return agreeing

    def _receive(self, change: Change, entry: Entry, report: Exchanged) -> None:
        ours = self._view.get(entry.id)
        if entry.is_marker:
            if not ours or _is_synced(ours):
                change.mark(entry)
                report.deleted += [entry.id] if ours else []
            return
        if ours:
            is_same = self._portable(ours).text == entry.text  # it may have been kept unmasked
            origin = ours.origin if ours.kind == FROM_TEAM else entry.origin
            text = ours.text if is_same else entry.text
            entry = entry.changed(text=text, origin=origin, successor=ours.successor)
        elif (last := self._view.latest(entry.id)) and last.origin == DELETED:
            report.returned.append(entry.id)
        change.receive(entry)
        report.received += 1

    def _end_settled_rivals(self) -> None:
        """A text may have been replaced on its own machine while it was set beside elsewhere."""
        view, settled = self._view, []
        for rival in view.entries(view.labelled(keys.TAG + SYNC_CONFLICT)):
            own, original = (
                self._known.get(name) for name in (rival.id, *rival.linked_ids, "")[:2]
            )
            ended = original.histories[0].ended if original else ()
            is_untouched = own and not own.histories[0].ended and not rival.modified
            if is_untouched and rival.id in (rival_id(rival.linked_ids[0], e) for e in ended):
                settled.append(rival.id)
        if settled:
            with changing(self._memory, view) as change:
                for entry_id in settled:
                    change.delete(entry_id)


def _contents(view: View) -> dict[str, int]:
    """By id, a number that changes with the entry's last version and with its deletion."""
    arrays = view.arrays
    last = view.size - 1 - np.unique(arrays["id"][::-1], return_index=True)[1]
    contents = arrays["content"][last] ^ arrays.live[last].astype(np.uint64)
    return dict(zip(map(id_text, arrays["id"][last].tolist()), contents.tolist(), strict=True))


def _content(view: View, entry_id: str) -> int:
    rows = view.history(entry_id)
    return view.cell("content", rows[-1]) ^ (view.row_of(entry_id) is not None) if rows else 0


def _content_of(entry: Entry) -> int:
    return keys.content_hash(entry) ^ (not entry.is_marker)


def _is_synced(entry: Entry) -> bool:
    """Not what can be fed or fetched again, unless somebody has made it their own."""
    return not keys.flags_of(entry) & keys.REPLACEABLE or bool(entry.modified)


def _is_no_episode(version: Version) -> bool:
    """The marker of one is none, so a deletion still takes its text out of the folder."""
    return version.entry.kind != FROM_CONVERSATION
