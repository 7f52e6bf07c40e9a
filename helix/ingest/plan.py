"""Match imported notes with what a store has or had, and turn their links into ids."""

from collections.abc import Iterable, Iterator

from helix.index import keys
from helix.index.stores import Stores
from helix.index.view import View
from helix.ingest.bulk import LISTED_PROBLEMS
from helix.ingest.report import Imported
from helix.ingest.source import Note
from helix.store.log.entry import DELETED, Entry, id_for, is_id, split_source
from helix.text.secrets import quoted
from helix.writing.change import Change
from helix.writing.links import link_target
from helix.writing.revisions import Verdict, as_received, beside, judge


class Plan:
    """Decides which notes are to be written, and gives each the id that it has or will have."""

    def __init__(self, stores: Stores, draft: Change, report: Imported, revive: bool) -> None:
        self._stores = stores
        self._draft = draft
        self._report = report
        self._revive = revive
        self._new: dict[str, tuple[Note, Entry]] = {}
        self._given_ids: set[str] = set()
        self._ids_by_name: dict[str, str] = {}

    def new_entries(self, notes: list[tuple[Note, Entry]]) -> dict[View, list[Entry]]:
        """By store: a later revision goes to the one that has the entry."""
        self._given_ids = {entry.id for _, entry in notes}
        for note, entry in notes:
            entry_id = self._settle(note, entry)
            for name in (*note.names, *filter(None, [entry.id])):
                self._ids_by_name.setdefault(name.casefold(), entry_id)
        entries: dict[View, list[Entry]] = {}
        for entry_id, new in self._new.items():
            entries.setdefault(self._view_of(entry_id), []).append(self._linked(entry_id, *new))
        return entries

    def _settle(self, note: Note, given: Entry) -> str:
        entry = given if given.id else given.changed(id=self._id_by_content(given))
        view, report = self._view_of(entry.id), self._report
        verdict = Verdict.SAME if entry.id in self._new else judge(view, entry)
        if verdict is Verdict.DIVERGED and not view.history(beside(entry).id):
            self._new[beside(entry).id] = (note, beside(entry))
            report.beside.append(f"#{entry.id}")
        elif verdict is Verdict.DELETED and self._revive and (last := view.latest(entry.id)):
            self._new[entry.id] = (
                note,
                entry.after(last if last.is_marker else last.marker(DELETED)),
            )
        elif verdict is Verdict.SAME:
            report.known += 1
        elif verdict is Verdict.LATER:
            self._new[entry.id] = (note, as_received(view, entry, self._stores.now()))
        elif verdict is not Verdict.NEW:
            report.changed_here += 1
            report.deleted_here += verdict is Verdict.DELETED
        elif copies := [c for c in self._draft.copies(entry) if c.id not in self._given_ids]:
            report.known += 1
            return copies[0].id
        else:
            self._new[entry.id] = (note, self._anchored(entry))
        return entry.id

    def _view_of(self, entry_id: str) -> View:
        views = (self._draft.view, *self._stores.views)
        return next((view for view in views if view.row_of(entry_id) is not None), views[0])

    def _anchored(self, entry: Entry) -> Entry:
        """A line from a commit or an error says where something was then, and not what is meant."""
        if entry.anchor or entry.origin or not split_source(entry.source)[1]:
            return entry
        return self._draft.anchored(entry, entry.source)

    def _id_by_content(self, entry: Entry) -> str:
        """The same note always gets the same id, by which it is known even after an edit."""
        entry_id = id_for(entry.topic, entry.text)
        while self._is_anothers(entry_id, entry):
            entry_id = id_for(entry_id, entry.text)
        return entry_id

    def _is_anothers(self, entry_id: str, entry: Entry) -> bool:
        if entry_id in self._new:
            return self._new[entry_id][1].text != entry.text
        stored = self._stores.find(entry_id)
        if stored is None or stored.entry.modified:
            return False
        texts = (stored.view.cell("text", row) for row in stored.view.versions(entry_id))
        return keys.text_key(entry.text) not in texts

    def _linked(self, entry_id: str, note: Note, entry: Entry) -> Entry:
        links = [*self._targets(note, entry.links), *self._ids(note.mentions)]
        older = self._targets(note, entry.supersedes)
        return entry.changed(
            id=entry_id,
            links=tuple(f"#{other}" for other in dict.fromkeys(links) if other != entry_id),
            supersedes=tuple(other for other in dict.fromkeys(older) if other != entry_id),
        )

    def _targets(self, note: Note, links: tuple[str, ...]) -> Iterator[str]:
        for link in links:
            name = link.removeprefix("#")
            if target := self._ids_by_name.get(name.casefold(), name if is_id(name) else ""):
                yield target
            elif note.links_into_store and (found := link_target(self._stores, link)):
                yield found.entry.id
            # Left as a position, it would lead to whatever this store has or gets in that place.
            elif len(self._report.notices) < LISTED_PROBLEMS:
                self._report.notices.append(f"{note.place}: dropped the broken link {quoted(link)}")

    def _ids(self, names: Iterable[str]) -> Iterator[str]:
        return filter(None, (self._ids_by_name.get(name.casefold()) for name in names))
