"""Match incoming entries with what a store has or had, and turn their links into ids."""

from collections.abc import Iterable, Iterator

from helix.entry.entry import Entry, split_source
from helix.entry.ids import id_for, is_id
from helix.index import keys
from helix.index.links import link_target
from helix.index.view import View
from helix.text.secrets import quoted
from helix.transfer.bulk import LISTED_PROBLEMS
from helix.transfer.imports.report import Imported
from helix.transfer.imports.source import Incoming
from helix.writer.change import Draft


class Plan:
    """Gives each entry the id that it has or will have, and the store that is to get it."""

    def __init__(self, draft: Draft, report: Imported) -> None:
        self._reader = draft.reader
        self._draft = draft
        self._report = report
        self._planned: dict[str, tuple[Incoming, Entry]] = {}
        self._given_ids: set[str] = set()
        self._ids_by_name: dict[str, str] = {}

    def by_store(self, incoming: list[tuple[Incoming, Entry]]) -> dict[View, list[Entry]]:
        """The entries to merge into each store. A version goes to the one that has the entry."""
        self._given_ids = {entry.id for _, entry in incoming}
        for item, entry in incoming:
            entry_id = self._settle(item, entry)
            names = (*item.names, entry.id) if entry.id else item.names
            for name in names:
                self._ids_by_name.setdefault(name.casefold(), entry_id)
        entries: dict[View, list[Entry]] = {}
        for entry_id, new in self._planned.items():
            entries.setdefault(self._view_of(entry_id), []).append(self._linked(entry_id, *new))
        return entries

    def _settle(self, item: Incoming, given: Entry) -> str:
        """Plan to merge an entry, unless a copy is stored or planned, and give its id."""
        entry = given if given.id else given.changed(id=self._id_by_content(given))
        copies = [copy for copy in self._draft.copies(entry) if copy.id not in self._given_ids]
        if entry.id in self._planned:
            self._report.known += 1
        elif self._view_of(entry.id).history(entry.id):
            self._planned[entry.id] = (item, entry)
        elif copies:
            self._report.known += 1
            return copies[0].id
        else:
            self._planned[entry.id] = (item, self._anchored(entry))
        return entry.id

    def _view_of(self, entry_id: str) -> View:
        views = (self._draft.view, *self._reader.views)
        return next((view for view in views if view.row_of(entry_id) is not None), views[0])

    def _anchored(self, entry: Entry) -> Entry:
        """Anchor an entry. The line of a commit or an error only says where something was."""
        if entry.anchor or entry.origin or not split_source(entry.source)[1]:
            return entry
        return self._draft.anchored(entry, entry.source)

    def _id_by_content(self, entry: Entry) -> str:
        """The id of an entry that has none. It is always the same, so the entry is known again."""
        entry_id = id_for(entry.topic, entry.text)
        while self._is_anothers(entry_id, entry):
            entry_id = id_for(entry_id, entry.text)
        return entry_id

    def _is_anothers(self, entry_id: str, entry: Entry) -> bool:
        """Whether the id is taken by an entry with another text."""
        if entry_id in self._planned:
            return self._planned[entry_id][1].text != entry.text
        stored = self._reader.find(entry_id)
        if stored is None or stored.entry.modified:
            return False
        texts = (stored.view.cell("text", row) for row in stored.view.versions(entry_id))
        return keys.text_key(entry.text) not in texts

    def _linked(self, entry_id: str, item: Incoming, entry: Entry) -> Entry:
        links = [*self._targets(item, entry.links), *self._ids(item.mentions)]
        older = self._targets(item, entry.supersedes)
        return entry.changed(
            id=entry_id,
            links=tuple(f"#{other}" for other in dict.fromkeys(links) if other != entry_id),
            supersedes=tuple(other for other in dict.fromkeys(older) if other != entry_id),
        )

    def _targets(self, item: Incoming, links: tuple[str, ...]) -> Iterator[str]:
        for link in links:
            name = link.removeprefix("#")
            if target := self._ids_by_name.get(name.casefold(), name if is_id(name) else ""):
                yield target
            elif item.links_into_store and (found := link_target(self._reader, link)):
                yield found.entry.id
            # Left as a position, it would lead to whatever this store has or gets in that place.
            elif len(self._report.notices) < LISTED_PROBLEMS:
                self._report.notices.append(f"{item.place}: dropped the broken link {quoted(link)}")

    def _ids(self, names: Iterable[str]) -> Iterator[str]:
        return filter(None, (self._ids_by_name.get(name.casefold()) for name in names))
