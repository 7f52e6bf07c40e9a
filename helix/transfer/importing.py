"""Add notes to a store, once. What the store already has, or had, is left as it is."""

import os
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from helix.errors import HelixError
from helix.index import keys
from helix.index.view import View
from helix.log.entry import Entry, is_id
from helix.memory import Memory
from helix.render import plural
from helix.transfer.bulk import LISTED_PROBLEMS, Advance, add_in_chunks, id_for, skipped, unwatched
from helix.transfer.formats import format_of
from helix.transfer.source import MARKDOWN_SUFFIXES, Note, Problem, Reading, Remark, Source
from helix.writing.change import Change
from helix.writing.links import link_target
from helix.writing.names import cue_tags
from helix.writing.secrets import quoted, well_formed

# A folder with one of these is that file's home, and the rest of it is not notes.
WHOLE_STORES = ("data.log", "claude-mem.db")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".jsonl.gz", ".ndjson")
MOST_PROBLEMS = 10_000


class Imported(Struct):
    dry_run: bool
    formats: list[str] = []
    added: int = 0
    known: int = 0
    changed_here: int = 0  # edited or deleted in this store, whose version stands
    topics: dict[str, int] = {}  # of the added entries
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        verb = "would import" if self.dry_run else "imported"
        parts = [f"{verb} {plural(self.added, 'entry')}"]
        if self.added:
            parts[0] += f" in {plural(len(self.topics), 'topic')} ({', '.join(self.formats)})"
        counts = {
            "already stored": self.known,
            "edited or deleted here, and left so": self.changed_here,
            "skipped": len(self.problems),
        }
        return "; ".join(parts + [f"{count:,} {what}" for what, count in counts.items() if count])

    def warnings(self) -> list[str]:
        return skipped(self.problems) + self.notices


def sources_at(path: str, memory: Memory, view: View) -> list[Source]:
    """The file, or the files of notes in the folder."""
    for_project = view is not memory.views[-1]
    project = os.path.basename(memory.project.main_root) if for_project else ""
    if not os.path.isdir(path):
        return [Source(path, memory.now(), project=project)]
    paths = [whole for name in WHOLE_STORES if os.path.isfile(whole := os.path.join(path, name))]
    if not (paths := paths or sorted(_note_files(path))):
        raise HelixError(f"{path} holds no Markdown, JSON or {' or '.join(WHOLE_STORES)}")
    return [Source(found, memory.now(), path, project) for found in paths]


def import_sources(
    memory: Memory,
    view: View,
    sources: list[Source],
    *,
    dry_run: bool = False,
    advance: Advance = unwatched,
) -> Imported:
    report = Imported(dry_run)
    draft = Change(memory, view)  # never committed: it screens, so that no lock is held for that
    notes = list(_screened(_read(sources, report), draft.screened, report))
    report.notices += draft.notices()
    entries = _Plan(memory, draft, report).new_entries(notes)
    if not dry_run:
        written, notices = add_in_chunks(memory, view, entries, advance)
        report.known += len(entries) - len(written)  # another import was quicker
        report.notices += notices
        entries = written
    report.added = len(entries)
    report.problems = list(map(well_formed, report.problems))  # a path may hold any bytes
    for entry in entries:
        report.topics[entry.topic] = report.topics.get(entry.topic, 0) + 1
    return report


def _note_files(folder: str) -> Iterator[str]:
    for here, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "node_modules"))]
        wanted = (n for n in names if n.lower().endswith(NOTE_SUFFIXES) and not n.startswith("."))
        yield from (os.path.join(here, name) for name in wanted)


def _read(sources: list[Source], report: Imported) -> Reading:
    for source in sources:
        try:
            found = format_of(source)
            if found.name not in report.formats:
                report.formats.append(found.name)
            yield from found.read(source)
        except HelixError as error:
            is_placed = str(error).removeprefix("cannot read ").startswith(source.path)
            problem = str(error) if is_placed else f"{source.path}:1: {error}"
            if len(sources) == 1:
                raise HelixError(problem) from None
            report.problems.append(problem)


def _screened(
    reading: Reading, screened: Callable[[Entry], Entry], report: Imported
) -> Iterator[tuple[Note, Entry]]:
    for item in reading:
        if isinstance(item, Remark):
            report.notices.append(item.text)
        elif isinstance(item, Problem):
            report.problems.append(f"{item.place}: {item.cause}")
        else:
            try:
                yield item, _with_own_tags(screened(item.entry), item.entry)
            except HelixError as error:
                report.problems.append(f"{item.place}: {error}")
        if len(report.problems) > MOST_PROBLEMS:
            raise HelixError(
                f"more than {MOST_PROBLEMS:,} records are bad, so nothing was imported; "
                f"the first is {report.problems[0]}"
            )


def _with_own_tags(screened: Entry, given: Entry) -> Entry:
    """An entry that was in a store before does not get back a tag that its user took off."""
    if not given.id or not (unwanted := set(cue_tags(given.text)) - set(given.tags)):
        return screened
    return screened.changed(tags=tuple(tag for tag in screened.tags if tag not in unwanted))


class _Plan:
    """Decides which notes are new, and gives each note the id that it has or will have."""

    def __init__(self, memory: Memory, draft: Change, report: Imported) -> None:
        self._memory = memory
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
        stored = self._memory.find(entry_id)
        if entry_id in self._new or (stored and stored.entry.text == entry.text):
            self._report.known += 1
        elif stored or (view.history(entry_id) and view.row_of(entry_id) is None):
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
        stored = self._memory.find(entry_id)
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
            elif note.links_into_store and (found := link_target(self._memory, link)):
                yield found.entry.id
            # Left as a position, it would lead to whatever this store has or gets in that place.
            elif len(self._report.notices) < LISTED_PROBLEMS:
                self._report.notices.append(f"{note.place}: dropped the broken link {quoted(link)}")

    def _ids(self, names: Iterable[str]) -> Iterator[str]:
        return filter(None, (self._ids_by_name.get(name.casefold()) for name in names))
