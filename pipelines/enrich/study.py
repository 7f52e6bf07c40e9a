"""One turn of enrichment: read up on the recent notes, then renew or drop what has expired."""

import contextlib
from collections import defaultdict

import numpy as np

from helix.clock import DAY
from helix.entry.entry import Entry
from helix.entry.kinds import Trait, WebPage
from helix.index.reader import Found
from helix.search.spiral.levels import ACTIVE, REFERENCE, level_of
from helix.text.hashing import hash_text
from pipelines.enrich.cache import Cache
from pipelines.enrich.entries import LIFETIME, TOPICS, WebEntries
from pipelines.enrich.fetcher import Fetcher, LaterError, Page
from pipelines.enrich.pages import Directory
from pipelines.enrich.passages import WebPassage, passages_of, relevant_to
from pipelines.enrich.sites import known_sites, package_sites
from pipelines.enrich.subjects import Reference, subjects_of, wording
from pipelines.runtime.job import Workspace

RECENT = 14 * DAY
MOST_NOTES = 100
GRACE = 7 * DAY  # how long an expired entry waits for a host that cannot be asked


class Study:
    """One turn of the job on one store."""

    def __init__(self, workspace: Workspace, web_entries: WebEntries) -> None:
        self._workspace = workspace
        self._reader = workspace.reader
        self._settings = workspace.reader.config.web
        self._web_entries = web_entries
        self._fetcher = Fetcher(
            Cache(self._reader.home), self._reader.now, self._settings.allow_hosts
        )
        self._directory = Directory(self._fetcher)
        self._passages: dict[str, list[WebPassage]] = {}

    def run(self) -> int:
        """Do the turn, and give the backlog. What waits for a host is none, and is tried later."""
        questions = self._questions()
        studied = self._web_entries.ledger.studied
        studied.intersection_update(questions)
        waiting = [key for key in questions if key not in studied]
        for done, key in enumerate(waiting):
            if self._must_stop():
                return len(waiting) - done
            with contextlib.suppress(LaterError):
                self._read_up(*questions[key])
                studied.add(key)
                self._web_entries.save()
        by_page = defaultdict(list)
        for found in self._web_entries.expired():
            if isinstance(page := found.entry.kind, WebPage):
                by_page[page.address].append(found)
        for done, (address, expired) in enumerate(by_page.items()):
            if self._must_stop():
                return len(by_page) - done
            self._renew(address, expired)
        return 0

    def _must_stop(self) -> bool:
        return self._workspace.out_of_time() or self._reader.config.web != self._settings

    def _questions(self) -> dict[int, tuple[Entry, Reference]]:
        """Each recent note with each of its subjects, newest first, under the ledger's key."""
        view = self._workspace.view
        arrays = view.arrays
        # Fed documents and commits mention everything, and web text must not steer the fetching.
        own = arrays.live & ~arrays.having(Trait.BULK)
        rows = np.flatnonzero(own & (arrays["date"] > self._reader.now() - RECENT))
        if not len(rows):
            return {}
        sites = known_sites(package_sites(self._reader.project.root), self._settings.sites)
        questions = {}
        for note in view.entries(rows[::-1][:MOST_NOTES].tolist()):
            for subject in subjects_of(note, sites):
                key = hash_text(f"{note.id} {note.text} {subject} {self._settings.allow_hosts}")
                questions[key] = (note, subject)
        return questions

    def _read_up(self, note: Entry, subject: Reference) -> None:
        pages = self._directory.pages(subject, wording(note))
        topic = TOPICS + (subject.name or "cited")
        self._web_entries.keep(topic, self._chosen(topic, [note], pages))

    def _renew(self, address: str, expired: list[Found]) -> None:
        entries = [found.entry for found in expired]
        notes = list({note.id: note for found in expired for note in self._wanting(found)}.values())
        try:
            page = self._fetcher.page(address) if notes else None
        except LaterError:
            oldest = self._reader.now() - LIFETIME - GRACE
            page = None
            entries = [entry for entry in entries if entry.date <= oldest]
        topic = expired[0].entry.topic
        self._web_entries.keep(
            topic, self._chosen(topic, notes, [page] if page else []), instead_of=entries
        )

    def _wanting(self, web: Found) -> list[Entry]:
        """The linked notes that it is worth fetching again for: all, if it is in use itself."""
        now = self._reader.now()
        notes = filter(None, map(self._reader.find, web.entry.links))
        used = level_of(web, now) == ACTIVE
        return [note.entry for note in notes if used or level_of(note, now) <= REFERENCE]

    def _chosen(
        self, topic: str, notes: list[Entry], pages: list[Page]
    ) -> list[tuple[WebPassage, Entry]]:
        for page in pages:
            if page.address not in self._passages:
                self._passages[page.address] = passages_of(page)
        passages = [passage for page in pages for passage in self._passages[page.address]]
        model = self._workspace.models.embedding.get() if passages else None
        technology = topic.removeprefix(TOPICS)
        return [
            (passage, note)
            for note in notes
            for passage in relevant_to(wording(note), technology, passages, model)
        ]
