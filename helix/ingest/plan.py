"""Match imported notes with what a store has or had, and turn their links into ids."""

from collections.abc import Iterable, Iterator

from helix.index import keys
from helix.index.stores import Stores
from helix.ingest.bulk import LISTED_PROBLEMS, id_for
from helix.ingest.report import Imported
from helix.ingest.source import Note
from helix.store.log.entry import Entry, is_id
from helix.text.secrets import quoted
from helix.writing.change import Change
from helix.writing.links import link_target


class Plan:
    """Decides which notes are new, and gives each note the id that it has or will have."""

    def __init__(self, stores: Stores, draft: Change, report: Imported) -> None:
        self._stores = stores
        self._draft = draft
        self._report = report
        self._new: dict[str, tuple[Note, Entry]] = {}
        self._given_ids: set[str] = set()
        self._ids_by_name: dict[str, str] = {}

    def new_entries(self, notes: list[tuple[Note, Entry]]) -> list[Entry]:
        self._given_ids = {entry.id for _, entry in notes}
        for note, entry in notes:
            entry_id = self._settle(note, entry)
            for name in (*note.names, *filter(None, [entry.id])):
                self._ids_by_name.setdefault(name.casefold(), entry_id)
        return [self._linked(entry_id, *new) for entry_id, new in self._new.items()]

    def _settle(self, note: Note, entry: Entry) -> str:
        entry_id = entry.id or self._id_by_content(entry)
        view = self._draft.view
        stored = self._stores.find(entry_id)
        if entry_id in self._new or (stored and stored.entry.text == entry.text):
            self._report.known += 1
        elif stored or view.is_deleted(entry_id):
            self._report.changed_here += 1
        elif copies := [c for c in self._draft.copies(entry) if c.id not in self._given_ids]:
            self._report.known += 1
            return copies[0].id
        else:
            self._new[entry_id] = (note, entry)
        return entry_id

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
        texts = (stored.view.cell("text", row) for row in stored.view.history(entry_id))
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
