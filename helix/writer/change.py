"""A change to one store: the versions that are to be appended to its log."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from helix import clock
from helix.code.anchor import fingerprint
from helix.entry.entry import Entry
from helix.entry.history import as_stored, is_traced, marker_after, revised, with_part
from helix.entry.ids import ID_COUNT, forgotten_id, hidden_id, id_text
from helix.entry.kinds import Author, Deleted, Kind, Moved, Trait
from helix.entry.masking import Masking
from helix.entry.merge import Merged, merge, original_of
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.links import pinned
from helix.index.reader import Reader
from helix.index.versions import our_version
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.store.project import DETACHED, Project
from helix.text.secrets import well_formed
from helix.writer.validation import check_limits, tidied


class Draft:
    """Prepares entries for a store. It writes nothing, and so needs no lock."""

    def __init__(self, reader: Reader, view: View, masks: bool) -> None:
        self.reader = reader
        self.view = view
        self.masking = Masking(masks)
        self._branches: dict[Project, str] = {}

    @cached_property
    def forgotten(self) -> Forgotten:
        return Forgotten(self.reader, self.view)

    def validated(self, entry: Entry, place: str = "") -> Entry:
        """A new entry as it would be stored: masked, tidied, and within the limits."""
        check_limits(entry)  # first, so that a huge text is refused before it is scanned
        return tidied(self.masking.entry(entry, place), self.reader.project)

    def anchored(self, entry: Entry, source: str, worktree: Project | None = None) -> Entry:
        """The entry, tied to its source's code as that is now, which also ends its being stale.

        One whose file cannot be read stays as it is. A global one has no code of its own.
        """
        if not source or self.view.store.scope == GLOBAL:
            return entry
        worktree = worktree or self.reader.worktree
        if not (anchor := fingerprint(worktree.root, source, entry.text)):
            return entry
        return entry.changed(source=source, anchor=anchor, branch=self.branch_of(worktree))

    def branch_of(self, worktree: Project) -> str:
        """The branch that an entry records if it is written in this worktree."""
        if worktree not in self._branches:
            has_one = self.view.store.scope != GLOBAL and worktree.branch != DETACHED
            self._branches[worktree] = well_formed(worktree.branch) if has_one else ""
        return self._branches[worktree]

    def copies(self, entry: Entry) -> list[Entry]:
        """The live entries with this text in this topic."""
        stored = self.view.entries(self.view.rows(keys.text_key(entry.text)))
        return [found for found in stored if found.topic == entry.topic]

    def notices(self) -> list[str]:
        """What the reply must tell the user."""
        return self.masking.notices()


class Change(Draft):
    """Pending writes. They reach the log when the `changing` block ends without error.

    Until then `view` shows the store as it was before the change.
    """

    def __init__(
        self, reader: Reader, view: View, masks: bool, author: Author = Author.AGENT
    ) -> None:
        super().__init__(reader, view, masks)
        self.author = author
        self.pending: list[Entry | str] = []  # versions, and the ids of entries to withdraw
        self.written: dict[str, Entry] = {}  # by id, the last version or marker
        self.has_merged = False
        self.warnings: list[str] = []
        self._added: dict[tuple[str, str], list[Entry]] = {}

    def latest(self, entry_id: str) -> Entry | None:
        """The id's last version or marker, that of this change included."""
        return self.written.get(entry_id) or self.view.last_word(entry_id)

    def live(self, entry_id: str) -> Entry | None:
        """The entry as this change leaves it, unless it has ended."""
        entry = self.latest(entry_id)
        return entry if entry and not entry.is_marker else None

    def new_ids(self) -> Iterator[str]:
        """The entries that the store never had. A teammate's is no checkout's own."""
        ours = (name for name, entry in self.written.items() if not entry.is_teammates)
        return (name for name in ours if not self.view.history(name))

    def copies(self, entry: Entry) -> list[Entry]:
        """The live entries with this text in this topic, those of this change included."""
        return super().copies(entry) + self._added.get((entry.topic, entry.text), [])

    def add(self, entry: Entry) -> Entry:
        """Append an entry that was `validated`. One with no id gets a new one."""
        # A piece of a file stays muted, even if it was withdrawn in between.
        before = self.view.latest(entry.id)
        muted = entry.muted or bool(before and before.muted)
        entry = self.replace(entry.changed(id=entry.id or self._new_id(), muted=muted))
        self._added.setdefault((entry.topic, entry.text), []).append(entry)
        return entry

    def replace(self, entry: Entry) -> Entry:
        """Write the next revision of the entry with this id."""
        parent = self.latest(entry.id) or self.view.latest(entry.id)
        return self.put(revised(self._traced(parent), entry) if parent else entry)

    def revise(self, entry: Entry, text: str) -> Entry:
        """Give an entry another text. What it already held unmasked stays so."""
        check_limits(entry.changed(text=text))
        before = old.text if (old := self.latest(entry.id)) else ""
        kept = before if text.startswith(before) and Masking().text(before) != before else ""
        text = kept + self.masking.text(text.removeprefix(kept))
        entry = entry.changed(text=text, modified=clock.stamp(self.reader.now()))
        return self.replace(entry.said_by(self._author_of(entry, old)) if old else entry)

    def put(self, version: Entry) -> Entry:
        """Write a version under the revision that it has, as mere upkeep does."""
        if not version.is_marker:
            check_limits(version)
        self.pending.append(version)
        self.written[version.id] = version
        return version

    def take(self, merged: Merged) -> None:
        """Write what a merge has made. All that holds in this home alone stays as it is."""
        self.has_merged = True
        # The copies go first: a crash in between then loses no text.
        for copy in merged.conflict_copies:
            if not self.latest(copy.id):
                self.put(copy)
        entry = as_stored(merged.entry)
        if (ours := self.live(entry.id)) and not entry.is_marker:
            team_file = entry.team_file or ours.team_file
            entry = entry.changed(successor=ours.successor, team_file=team_file)
        self.put(entry)

    def undo(self, earlier: Entry, undone: str = "") -> None:
        """Put an earlier version in the place of the revision `undone`, by default the last.

        What was changed after that revision still holds. The entry stays as superseded and as
        shared as it is now, since those follow other things.
        """
        view, entry_id = self.view, earlier.id
        if earlier.conversation and self.is_dismissed(hidden_id(earlier.conversation)):
            self.recall(hidden_id(earlier.conversation))
        last = next(view.entries(view.versions(entry_id)[-1:]))
        restored = with_part(earlier, "shared", last).changed(
            successor=last.successor, team_file=last.team_file, moved_from=last.moved_from
        )
        ours, base = our_version(view, entry_id), our_version(view, entry_id, revision=undone)
        if ours and base:
            self.take(merge([ours, revised(base, restored)]))
        else:  # Helix had withdrawn it
            self.replace(restored)

    def delete(self, entry_id: str) -> None:
        """Leave a marker, by which the store knows for good that the entry is not to come back."""
        if entry := self.live(entry_id):
            # The marker names the other text of a conflict, which was kept in its place.
            kept = tuple(f"#{other}" for other in self._in_conflict_with(entry))
            self.put(marker_after(self._traced(entry), Deleted(), kept))

    def end(self, entry_id: str, kind: Kind) -> None:
        """Leave a marker for what Helix itself ends, such as an entry that has moved."""
        if entry := self.live(entry_id):
            self.put(marker_after(self._traced(entry), kind))

    def void(self, version: Entry, earlier: Entry | None = None) -> None:
        """Take back a version that Helix should not have kept, for an `earlier` one or a marker.

        If this change has written it, its text never reaches the log.
        """
        self.pending = [each for each in self.pending if each is not version]
        version = self._traced(version)
        ended = marker_after(version, Deleted(), by=Author.HELIX.value)
        # What Helix may write again under this id is to stay muted.
        restored = earlier and revised(version, earlier.changed(muted=version.muted))
        self.put(restored or ended.changed(muted=version.muted))

    def forget(self, names: Iterable[str]) -> list[str]:
        """Mark conversations, or exchanges as `#id`, as forgotten. Give the markers' ids."""
        ids = list(map(forgotten_id, names))
        for marker_id in ids:
            if not self.is_dismissed(marker_id):
                self.dismiss(marker_id)
        return ids

    def is_dismissed(self, suggestion_id: str) -> bool:
        return bool((last := self.latest(suggestion_id)) and isinstance(last.kind, Deleted))

    def dismiss(self, suggestion_id: str) -> None:
        """Keep a proposal, an insight or a conversation away by a marker, without its text."""
        self.replace(Entry("", "", self.reader.now(), suggestion_id, kind=Deleted()))

    def recall(self, suggestion_id: str) -> None:
        """Undo the dismissal of a suggestion."""
        if last := self.latest(suggestion_id):
            self.put(marker_after(last, Moved()))

    def withdraw(self, entry_id: str) -> None:
        """Delete, with no marker, what Helix brought in, such as a piece of a file that is gone."""
        if self.live(entry_id):
            self.pending.append(entry_id)

    def pin_links(self) -> None:
        """Pin the links that are still positions, before a change that shifts positions."""
        for entry in self.view.entries(self.view.labelled(keys.UNPINNED)):
            if (links := pinned(self.reader, self.view, entry.links)) != entry.links:
                self.put(entry.changed(links=links))

    def notices(self) -> list[str]:
        return super().notices() + self.warnings

    def _author_of(self, revision: Entry, old: Entry) -> Author:
        """Whose word an edit leaves. An agent makes rules for the user, but accepts none."""
        if revision.wording == old.wording:
            return old.author
        is_teams = old.author is Author.REPOSITORY and old.has(Trait.SHARED)
        if is_teams and self.author is not Author.USER:
            return old.author
        return Author.USER if revision.when else self.author

    def _traced(self, last: Entry) -> Entry:
        """An id's last version. One from log format 1 is traced now, while its past is here."""
        if is_traced(last) or last.id in self.written:
            return last
        return our_version(self.view, last.id) or last

    def _in_conflict_with(self, entry: Entry) -> list[str]:
        linking = self.view.entries(self.view.labelled(keys.LINKS_TO + entry.id))
        copies = [other.id for other in linking if original_of(other) == entry.id]
        return [other for other in (original_of(entry), *copies) if self.live(other)]

    def _new_id(self) -> str:
        while True:
            entry_id = id_text(int.from_bytes(os.urandom(8)) % ID_COUNT)
            is_taken = any(view.history(entry_id) for view in self.reader.views)
            if not is_taken and entry_id not in self.written:
                return entry_id
