"""Import notes into a store, once. What it has or had is merged with what comes."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial

from helix.entry.entry import Entry
from helix.entry.ids import id_for
from helix.entry.merge import Merged
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.index.versions import is_news, merged_into, same_text
from helix.index.view import View
from helix.text.categories import cue_tags
from helix.text.secrets import well_formed
from helix.transfer.bulk import Advance, unwatched, write_in_chunks
from helix.transfer.formats import format_of
from helix.transfer.imports.plan import Plan
from helix.transfer.imports.report import Imported
from helix.transfer.imports.source import MARKDOWN_SUFFIXES, Incoming, Problem, Reading, Source
from helix.transfer.omissions import EMPTY, UNKNOWN_KIND, counted
from helix.transfer.walk import Listed, walk_notes
from helix.writer.change import Change, Draft
from helix.writer.erasure import catch_up_on_forgetting
from helix.writer.writer import Writer

# A folder with one of these is that file's home, and the rest of it is not notes.
WHOLE_STORES = ("data.log", "claude-mem.db")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".jsonl.gz", ".ndjson")
MOST_PROBLEMS = 10_000


def sources_at(
    path: str, reader: Reader, view: View, encoding: str = "", chosen_project: str = ""
) -> list[Source]:
    """The file, or what is in the folder, each with the reason if it is to be left out."""
    for_project = view is not reader.views[-1]
    project = chosen_project or (os.path.basename(reader.project.main_root) if for_project else "")
    root = path if os.path.isdir(path) else ""
    sources = []
    for found in _note_files(path) if root else [Listed(path)]:
        source = Source(found.path, reader.now(), root, project, encoding)
        source.reason_to_leave = found.left_out
        source.is_project_chosen = bool(chosen_project)
        sources.append(source)
    return sources


def import_sources(
    writer: Writer,
    view: View,
    sources: list[Source],
    *,
    dry_run: bool = False,
    revive: bool = False,
    advance: Advance = unwatched,
) -> Imported:
    """Read and validate every source, and then merge what they hold into the store."""
    report = Imported(dry_run)
    draft = writer.draft(view)
    incoming = list(_validated(_read(sources, draft, report), draft, report))
    if report.left_out and not (incoming or report.problems):
        raise HelixError(f"nothing could be imported; left out: {counted(report.left_out)}")
    report.notices += draft.notices()
    planned = Plan(draft, report).by_store(incoming)
    planned.setdefault(view, []).extend(m for source in sources for m in source.deletions)
    take = partial(_merge_in, report=report, revive=revive)
    for target, entries in planned.items():
        if dry_run:
            unwritten = Change(writer.reader, target, writer.masks)
            for entry in entries:
                take(unwritten, entry)
        else:
            report.notices += write_in_chunks(writer, target, entries, take, advance)
            catch_up_on_forgetting(writer, target)  # another log may have brought such markers
    report.problems = list(map(well_formed, report.problems))  # a path may hold any bytes
    return report


def _merge_in(change: Change, entry: Entry, report: Imported, revive: bool) -> None:
    """Merge a version or a marker into the store, and count what became of it."""
    view = change.view
    ours = view.get(entry.id)
    is_deleted = view.is_deleted(entry.id)
    # Nothing brings back what Helix has withdrawn, or a conversation that was forgotten.
    is_withdrawn = is_deleted and view.last_word(entry.id) is None
    is_forgotten = change.forgotten.covers(entry)
    merged = None if is_withdrawn or is_forgotten else merged_into(view, entry)
    if merged:
        change.take(merged)

    if entry.is_marker:
        if ours and merged and merged.entry.is_marker:
            report.deleted += 1
    elif is_forgotten:
        report.left_out["from a forgotten conversation"] += 1
    elif is_deleted and not change.live(entry.id):
        _revive_or_count(change, entry, report, revive)
    elif merged and (ours is None or is_news(ours, merged)):
        report.count_taken(merged, is_new=ours is None)
        if is_deleted:
            report.notices.append(f"#{entry.id} was deleted here, but is back with a newer text")
    elif ours and same_text(ours, entry):
        report.known += 1
    else:
        report.changed_here += 1


def _revive_or_count(change: Change, entry: Entry, report: Imported, revive: bool) -> None:
    if revive:
        report.count_taken(Merged(change.replace(entry)), is_new=True)
    else:
        report.changed_here += 1
        report.deleted_here += 1


def _note_files(folder: str) -> list[Listed]:
    candidates = (os.path.join(folder, name) for name in WHOLE_STORES)
    wholes = list(filter(os.path.isfile, candidates))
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


def _read(sources: list[Source], draft: Draft, report: Imported) -> Reading:
    report.left_out.update(filter(None, (source.reason_to_leave for source in sources)))
    wanted = [source for source in sources if not source.reason_to_leave]
    for source in wanted:
        source.masking = draft.masking
        try:
            found = format_of(source)
            if found.name not in report.formats:
                report.formats.append(found.name)
            yield from found.incoming_in(source)
            report.notices += map(well_formed, source.notices)
            report.left_out += source.left_out
            report.fields_not_kept += source.fields_not_kept
        except HelixError as error:
            is_placed = str(error).removeprefix("cannot read ").startswith(source.path)
            problem = str(error) if is_placed else f"{source.path}:1: {error}"
            if len(wanted) == 1:
                raise HelixError(problem) from None
            report.problems.append(problem)


def _validated(
    reading: Reading, draft: Draft, report: Imported
) -> Iterator[tuple[Incoming, Entry]]:
    for item in reading:
        if isinstance(item, Problem):
            report.problems.append(f"{item.place}: {item.cause}")
        else:
            try:
                entry = _with_own_tags(draft.validated(item.entry, item.place), item.entry)
                yield item, _with_details(entry, item, draft, report.fields_not_kept)
            except HelixError as error:
                report.problems.append(f"{item.place}: {error}")
        if len(report.problems) > MOST_PROBLEMS:
            raise HelixError(
                f"more than {MOST_PROBLEMS:,} records are bad, so nothing was imported; "
                f"the first is {report.problems[0]}"
            )


def _with_own_tags(validated: Entry, given: Entry) -> Entry:
    """Take off again any tag that the user had taken off an entry in its earlier store."""
    if not given.id or not (unwanted := set(cue_tags(given.text)) - set(given.tags)):
        return validated
    return validated.changed(tags=tuple(tag for tag in validated.tags if tag not in unwanted))


def _with_details(entry: Entry, item: Incoming, draft: Draft, not_kept: Counter[str]) -> Entry:
    """The entry with its details added, or as it was imported before with fewer of them.

    An entry with no id is known by its text, so with more details it would come in a second time.
    """
    if not item.details:
        return entry
    whole = draft.validated(entry.changed(text="\n".join((entry.text, *item.details))), item.place)
    details = whole.text.splitlines()[-len(item.details) :]  # now masked
    for missing in range(len(details), 0, -1):
        earlier = entry.changed(text="\n".join((entry.text, *details[missing:])))
        if _came_before(earlier, draft):
            not_kept.update(line.partition(":")[0].lower() for line in item.details[:missing])
            return earlier
    return whole


def _came_before(entry: Entry, draft: Draft) -> bool:
    """Whether a store has or once had this text, even if it was since edited or deleted."""
    entry_id = id_for(entry.topic, entry.text)
    return any(view.history(entry_id) for view in draft.reader.views) or bool(draft.copies(entry))
