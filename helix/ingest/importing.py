"""Add notes to a store, once. Of what it has or had, only a later revision is taken."""

import os
from collections import Counter
from collections.abc import Iterator

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.view import View
from helix.ingest.bulk import Advance, add_in_chunks, unwatched
from helix.ingest.details import with_details
from helix.ingest.formats import format_of
from helix.ingest.omissions import EMPTY, UNKNOWN_KIND, counted
from helix.ingest.plan import Plan
from helix.ingest.report import Imported
from helix.ingest.source import MARKDOWN_SUFFIXES, Note, Problem, Reading, Source
from helix.ingest.walk import Listed, walk_notes
from helix.store.log.entry import Entry
from helix.text.categories import cue_tags
from helix.text.secrets import well_formed
from helix.writing.change import Change, changing
from helix.writing.revisions import ends

# A folder with one of these is that file's home, and the rest of it is not notes.
WHOLE_STORES = ("data.log", "claude-mem.db")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".jsonl.gz", ".ndjson")
MOST_PROBLEMS = 10_000


def sources_at(
    path: str, memory: Memory, view: View, encoding: str = "", chosen_project: str = ""
) -> list[Source]:
    """The file, or what is in the folder, each with the reason if it is to be left out."""
    for_project = view is not memory.views[-1]
    project = chosen_project or (os.path.basename(memory.project.main_root) if for_project else "")
    root = path if os.path.isdir(path) else ""
    sources = []
    for found in _note_files(path) if root else [Listed(path)]:
        source = Source(found.path, memory.now(), root, project, encoding)
        source.reason_to_leave, source.is_project_chosen = found.left_out, bool(chosen_project)
        sources.append(source)
    return sources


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
    notes = list(_screened(_read(sources, draft, report), draft, report))
    if report.left_out and not (notes or report.problems):
        raise HelixError(f"nothing could be imported; left out: {counted(report.left_out)}")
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
    report.deleted = _delete(memory, view, [m for s in sources for m in s.deletions], dry_run)
    report.problems = list(map(well_formed, report.problems))  # a path may hold any bytes
    for entry in added:
        report.topics[entry.topic] = report.topics.get(entry.topic, 0) + 1
    return report


def _delete(memory: Memory, view: View, markers: list[Entry], dry_run: bool) -> int:
    """Follow another log's deletions of the versions that this store has."""
    if (markers := [marker for marker in markers if ends(marker, view)]) and not dry_run:
        with changing(memory, view) as change:
            for marker in (markers := [marker for marker in markers if ends(marker, view)]):
                change.delete(marker.id)
    return len(markers)


def _note_files(folder: str) -> list[Listed]:
    wholes = [whole for name in WHOLE_STORES if os.path.isfile(whole := os.path.join(folder, name))]
    if wholes:
        paths = (os.path.join(folder, name) for name in sorted(os.listdir(folder)))
        return [Listed(path, "" if path in wholes else "beside a whole store") for path in paths]
    listed = [
        Listed(found.path, found.left_out or _reason_to_leave(found.path))
        for found in sorted(walk_notes(folder), key=lambda found: found.path)
    ]
    if all(found.left_out for found in listed):
        reasons = counted(Counter(found.left_out for found in listed))
        lack = f"{folder} holds no Markdown, JSON or {' or '.join(WHOLE_STORES)}"
        raise HelixError(f"{lack}; left out: {reasons}" if reasons else lack)
    return listed


def _reason_to_leave(path: str) -> str:
    if not path.lower().endswith(NOTE_SUFFIXES):
        return UNKNOWN_KIND
    return EMPTY if os.path.isfile(path) and not os.path.getsize(path) else ""


def _read(sources: list[Source], draft: Change, report: Imported) -> Reading:
    report.left_out.update(filter(None, (source.reason_to_leave for source in sources)))
    for source in (wanted := [source for source in sources if not source.reason_to_leave]):
        source.masking = draft.masking
        try:
            found = format_of(source)
            if found.name not in report.formats:
                report.formats.append(found.name)
            yield from found.notes_in(source)
            report.notices += map(well_formed, source.notices)
            report.left_out += source.left_out
            report.fields_not_kept += source.fields_not_kept
        except HelixError as error:
            is_placed = str(error).removeprefix("cannot read ").startswith(source.path)
            problem = str(error) if is_placed else f"{source.path}:1: {error}"
            if len(wanted) == 1:
                raise HelixError(problem) from None
            report.problems.append(problem)


def _screened(reading: Reading, draft: Change, report: Imported) -> Iterator[tuple[Note, Entry]]:
    for item in reading:
        if isinstance(item, Problem):
            report.problems.append(f"{item.place}: {item.cause}")
        else:
            try:
                entry = _with_own_tags(draft.screened(item.entry, item.place), item.entry)
                yield item, with_details(entry, item, draft, report.fields_not_kept)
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
