"""The job's own entries in a store: adding, renewing and dropping them, and no others.

The log says which entries are the job's. A ledger beside it remembers what the log cannot: which
notes were read up on, and which passages the user threw out. It holds ids and hashes, and no text.
"""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from helix.clock import DAY
from helix.entry.entry import Entry
from helix.entry.kinds import WebPage
from helix.index import keys
from helix.index.reader import Found, load
from helix.index.view import View
from helix.store import files
from helix.store.layout import WEB_LEDGER
from helix.writer.change import Change
from helix.writer.writer import Writer

if TYPE_CHECKING:
    from pipelines.enrich.passages import WebPassage

TOPICS = "web/"
LIFETIME = 30 * DAY
MOST_LINKS = 12


class Ledger(Struct):
    studied: set[int] = set()  # a hash for each recent note and subject that is done with
    passages: dict[int, str] = {}  # by its place and by its text, the entry made of each
    dropped: set[str] = set()  # such an entry is live only if the user restored it


class WebEntries:
    """The entries that this job made in one store, with their ledger."""

    def __init__(self, writer: Writer, view: View) -> None:
        self._writer = writer
        self._view = view
        self._path = view.store.file(WEB_LEDGER)
        self.is_new = not os.path.exists(self._path)
        self.ledger = files.read_json(self._path, Ledger)

    def expired(self) -> list[Found]:
        view = self._view
        oldest = self._writer.reader.now() - LIFETIME
        rows = [row for row in view.rows(keys.PAGES) if view.cell("date", row) <= oldest]
        return [found for found in load(view, rows) if self._is_own(found.entry)]

    def keep(
        self,
        topic: str,
        chosen: Sequence[tuple["WebPassage", Entry]],
        instead_of: Iterable[Entry] = (),
    ) -> None:
        """Store each passage, linked to its note. Of `instead_of`, drop what is not among them."""
        gone = {entry.id for entry in instead_of}
        if not (chosen or gone):
            return
        links: dict[WebPassage, list[str]] = {}
        for passage, note in chosen:
            links.setdefault(passage, []).append(f"#{note.id}")
        with self._writer.changing(self._view) as change:
            for passage, notes in links.items():
                gone.discard(self._put(change, topic, passage, notes))
            # Asked again under the lock: the user may have edited one during the fetch.
            gone = {entry_id for entry_id in gone if self._is_own(self._view.get(entry_id))}
            for entry_id in sorted(gone):
                change.withdraw(entry_id)
        still_logged = {each for each in self.ledger.dropped if self._view.history(each)}
        self.ledger.dropped = still_logged | gone
        self.ledger.passages = {
            key: entry_id for key, entry_id in self.ledger.passages.items() if entry_id not in gone
        }
        self.save()

    def save(self) -> None:
        files.write_json(self._path, self.ledger)

    def _put(self, change: Change, topic: str, passage: "WebPassage", notes: list[str]) -> str:
        """Add or renew a passage's entry, unless the user has had a say in it. Gives its id."""
        new = Entry(
            topic, passage.text, passage.fetched, links=tuple(notes), kind=WebPage(passage.address)
        )
        new = change.validated(new).changed(tags=())  # a page that says "rule:" has made no rule
        marks = (passage.key, keys.text_key(new.text))
        for earlier in filter(None, map(self.ledger.passages.get, marks)):
            if not self._is_own(self._view.get(earlier)):
                return earlier
        same = self._view.entries(self._view.rows(keys.text_key(new.text)))
        entry = next((copy for copy in same if isinstance(copy.kind, WebPage)), None)
        if entry is None:
            entry = change.add(new)
        elif self._is_own(entry):
            links = tuple(dict.fromkeys(entry.links + new.links))[-MOST_LINKS:]
            if (renewed := entry.changed(date=max(entry.date, new.date), links=links)) != entry:
                change.put(renewed)
        self.ledger.passages |= dict.fromkeys(marks, entry.id)
        return entry.id

    def _is_own(self, entry: Entry | None) -> bool:
        """Whether an entry is the job's. One that the user changed or restored is theirs."""
        if not (entry and isinstance(entry.kind, WebPage) and entry.topic.startswith(TOPICS)):
            return False
        if entry.modified or entry.tags or entry.source or entry.id in self.ledger.dropped:
            return False
        # One from another store has left its notes behind, and this ledger never knew it.
        has_notes = any(self._view.history(link.removeprefix("#")) for link in entry.links)
        return has_notes or entry.id in self.ledger.passages.values()
