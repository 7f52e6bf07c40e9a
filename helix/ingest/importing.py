"""Add notes to a store, once. Of what it has or had, only a later revision is taken."""

import os
from collections.abc import Callable, Iterator

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.view import View
from helix.ingest.bulk import Advance, add_in_chunks, unwatched
from helix.ingest.formats import format_of
from helix.ingest.plan import Plan
from helix.ingest.report import Imported
from helix.ingest.source import MARKDOWN_SUFFIXES, Note, Problem, Reading, Source
from helix.store.log.entry import Entry
from helix.text.categories import cue_tags
from helix.text.secrets import well_formed
from helix.writing.change import Change

# A folder with one of these is that file's home, and the rest of it is not notes.
WHOLE_STORES = ("data.log", "claude-mem.db")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".jsonl.gz", ".ndjson")
MOST_PROBLEMS = 10_000


def sources_at(path: str, memory: Memory, view: View, encoding: str = "") -> list[Source]:
    """The file, or the files of notes in the folder."""
    for_project = view is not memory.views[-1]
    project = os.path.basename(memory.project.main_root) if for_project else ""
    if not os.path.isdir(path):
        return [Source(path, memory.now(), project=project, encoding=encoding)]
    paths = [whole for name in WHOLE_STORES if os.path.isfile(whole := os.path.join(path, name))]
    if not (paths := paths or sorted(_note_files(path))):
        raise HelixError(f"{path} holds no Markdown, JSON or {' or '.join(WHOLE_STORES)}")
    return [Source(found, memory.now(), path, project, encoding) for found in paths]


def import_sources(
    memory: Memory,
    view: View,
    sources: list[Source],
    *,
    dry_run: bool = False,
    revive: bool = False,
    advance: Advance = unwatched,
) -> Imported:
    report = Imported(dry_run)
    draft = Change(memory, view)  # never committed: it screens, so that no lock is held for that
    notes = list(_screened(_read(sources, report), draft.screened, report))
    report.notices += draft.notices()
    added: list[Entry] = []
    for target, planned in Plan(memory, draft, report, revive).new_entries(notes).items():
        stored, written = {entry.id for entry in planned if target.get(entry.id)}, planned
        if not dry_run:
            written, notices = add_in_chunks(memory, target, planned, advance)
            report.known += len(planned) - len(written)  # another import was quicker
            report.notices += notices
        added += (entry for entry in written if entry.id not in stored)
        report.revised += sum(entry.id in stored for entry in written)
    report.added = len(added)
    report.problems = list(map(well_formed, report.problems))  # a path may hold any bytes
    for entry in added:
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
            report.notices += map(well_formed, source.notices)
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
        if isinstance(item, Problem):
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
