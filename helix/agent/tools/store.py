"""The `store` and `batch` tools."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import reduce

from msgspec import Struct, structs

from helix import clock
from helix.agent.tools.arguments import BatchArguments, StoreArguments
from helix.agent.tools.repeat import describe_repeat, occurrence_now
from helix.agent.tools.reply import BODY_CHARACTERS, Reply
from helix.entry import codec
from helix.entry.entry import Entry
from helix.entry.kinds import HABITS, Author, Lesson
from helix.entry.moments import read_moments
from helix.errors import BusyError, HelixError
from helix.index.links import link_target, pinned
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.limits import LESSON_CHARACTERS
from helix.search import render
from helix.search.search import similar_entries
from helix.store.home import GLOBAL
from helix.store.project import Project, package_of
from helix.text.dates import parse_date
from helix.text.formatting import plural
from helix.text.globs import is_glob
from helix.text.secrets import quoted
from helix.writer.change import Change
from helix.writer.duplicates import as_heir_of, combined, in_place_of
from helix.writer.given_moments import given_moments, missing_folder
from helix.writer.moves import Destination, destination_of, exists
from helix.writer.writer import Writer

MOST_WARNINGS = 5


class Saved(Struct, frozen=True):
    """An entry that a call has stored, or found to be there already."""

    view: View
    worktree: Project
    entry: Entry
    is_new: bool
    updated: tuple[str, ...] = ()  # the fields that the call changed in an entry that was there

    @property
    def found(self) -> Found:
        return Found(self.view, self.view.history(self.entry.id)[-1], self.entry)

    @property
    def place(self) -> str:
        shared = " (global)" if self.view.store.scope == GLOBAL else ""
        return f"{self.entry.topic}[{self.found.position}]{shared}"


def store(writer: Writer, arguments: StoreArguments) -> Reply:
    [saved], reply = _save(writer, [arguments])
    reader = writer.reader.refresh()
    entry = saved.entry
    lines = [_headline(saved, arguments)]
    if arguments.supersedes and not arguments.terse:
        lines.append(f"supersedes {' '.join(f'#{old}' for old in entry.supersedes)}")
    if entry.muted and arguments.supersedes:
        reply.notices.append("it is muted, as what it supersedes was; `edit` with unmute ends that")
    if entry.when and not arguments.terse:
        lines.append(f"it is a rule: {render.moments(entry)}")
    elif not entry.when and any(
        old and old.entry.when for old in map(reader.find, entry.supersedes)
    ):
        reply.notices.append('that ends a rule; to make this one, revise it with "when"')
    if arguments.lesson in HABITS and len(entry.text) > LESSON_CHARACTERS and not arguments.terse:
        reply.notices.append(f"a lesson over {LESSON_CHARACTERS} characters crowds others out")
    if saved.is_new and not arguments.terse:
        if similar := similar_entries(reader, saved.found):
            lines.append("similar entries; if this corrects one, store it again with supersedes:")
            lines += (f"  {render.line(reader, hit)}" for hit in similar)
        reply.data["similar"] = [hit.entry.id for hit in similar]
        if saved.view in reader.others:
            reply.notices.append(f"it is in the store of {saved.worktree.main_root}, with its file")
        reply.notices += (f"the project has no {each} yet" for each in _lacking(saved))
    reply.text = "\n".join(lines)
    return reply


def _headline(saved: Saved, arguments: StoreArguments) -> str:
    stored = f"stored in {saved.place} #{saved.entry.id}"
    if saved.is_new:
        return stored
    if saved.entry.lesson and arguments.lesson:
        return f"already {stored}; {describe_repeat(saved.entry)}"
    updated = saved.updated and f"updated its {', '.join(saved.updated)}"
    return f"already {stored}; {updated or 'pass force to store a copy'}"


def batch(writer: Writer, arguments: BatchArguments) -> Reply:
    if not arguments.entries:
        raise HelixError('"entries" is empty; give a list of objects')
    wanted = [structs.replace(e, force=e.force or arguments.force) for e in arguments.entries]
    saved, reply = _save(writer, wanted)
    if arguments.verbose:
        lines = [f"#{s.entry.id} {'' if s.is_new else 'already in '}{s.place}" for s in saved]
        if sum(map(len, lines)) + len(lines) > BODY_CHARACTERS:
            lines = [f"#{s.entry.id}{'' if s.is_new else ' already stored'}" for s in saved]
        reply.text = "\n".join(lines)
    else:
        new = sum(each.is_new for each in saved)
        known = f"; {len(saved) - new:,} already stored" if new < len(saved) else ""
        reply.text = f"stored {plural(new, 'entry')}{known}"
    return reply


def _lacking(saved: Saved) -> Iterator[str]:
    """The file of an entry's source, and the folder of its globs, if the project has none such."""
    entry, worktree = saved.entry, saved.worktree
    if saved.view.store.scope == GLOBAL:
        return
    names_file = entry.source and "://" not in entry.source and not is_glob(entry.source)
    if names_file and not exists(worktree, entry.file):
        yield f"file {quoted(entry.file, 200)}"
    if folder := missing_folder(entry.moments, worktree.root):
        yield f"folder {quoted(folder, 200)}"


def _save(writer: Writer, wanted: Sequence[StoreArguments]) -> tuple[list[Saved], Reply]:
    reader = writer.reader
    saved: list[Saved] = []
    places = [destination_of(reader, each.source.strip(), each.scope) for each in wanted]
    views = list(dict.fromkeys(place.view for place in places))
    with writer.changing_all(views) as changes:
        for number, (each, place) in enumerate(zip(wanted, places, strict=True)):
            where = f"entries[{number}]" if len(wanted) > 1 else ""
            try:
                change = changes[views.index(place.view)]
                entry = change.validated(_entry(writer, changes, each, place), where)
                entry = entry.said_by(Author.USER if entry.when else writer.author)
                saved.append(_add(writer, change, entry, place.worktree, each.force))
            except HelixError as error:
                raise HelixError(f"{where}: {error}" if where else str(error)) from None
    reader = reader.refresh()  # a source may have led to another repository
    links = [(link, link_target(reader, link, s.view)) for s in saved for link in s.entry.links]
    if any(found and not link.startswith("#") for link, found in links):
        _pin_links_within_batch(writer, views)
    broken = [f"warning: the link {quoted(link, 80)} is broken" for link, to in links if not to]
    notices = [notice for change in changes for notice in change.notices()]
    return saved, Reply(
        "",
        entries=[each.found for each in saved],
        data={"stored": sum(each.is_new for each in saved)},
        used=[found for _, found in links if found],
        stored=[each.entry.id for each in saved if each.is_new or each.updated],
        notices=notices + broken[:MOST_WARNINGS],
    )


def _pin_links_within_batch(writer: Writer, views: list[View]) -> None:
    # The entries are stored, so this must not fail. The next change of positions would do it too.
    with contextlib.suppress(BusyError), writer.changing_all(views) as changes:
        for change in changes:
            change.pin_links()


def _add(writer: Writer, change: Change, entry: Entry, worktree: Project, force: bool) -> Saved:
    reader, view = change.reader, change.view
    entry = change.anchored(
        entry.changed(branch=change.branch_of(worktree)), entry.source, worktree
    )
    # A fact that was superseded and is true again is news, and not a copy.
    copies = [
        change.written.get(copy.id, copy)
        for copy in ([] if force else change.copies(entry))
        if not (copy.id in entry.supersedes or reader.is_superseded(copy.id))
    ]
    if entry.when:  # the user's rule must not rest on a file that others can change
        copies = [copy for copy in copies if copy.author is not Author.REPOSITORY]
    if not copies:
        return Saved(view, worktree, change.add(entry), is_new=True)
    copy = min(copies, key=lambda copy: f"#{copy.id}" in entry.links)
    # A lesson that is stored again has come up again.
    again = copy.came_up([occurrence_now(writer, copy)]) if entry.lesson else copy
    richer = combined(again, entry.uncounted() if copy.lesson else entry)
    for older in filter(None, map(reader.find, entry.supersedes)):
        richer = in_place_of(richer, older.entry)
    if entry.when and not copy.is_binding:
        richer = richer.said_by(Author.USER)
    read_moments(richer.when, richer.hold)
    place = view.derived.place(copy)
    if place.stale or not exists(worktree, place.file):  # the caller says it holds for this code
        richer = change.anchored(richer, entry.source, worktree)
    before = codec.to_fields(copy)
    updated = sorted(
        name for name, new in codec.to_fields(richer).items() if new != before.get(name)
    )
    kept = change.replace(richer) if updated else copy
    return Saved(view, worktree, kept, is_new=False, updated=tuple(updated))


def _entry(
    writer: Writer, changes: list[Change], wanted: StoreArguments, place: Destination
) -> Entry:
    if wanted.lesson and wanted.hold:
        raise HelixError('a lesson holds no call; leave out "hold", or "lesson" to make a rule')
    reader = writer.reader
    superseded: list[Entry] = []
    for name in _split(wanted.supersedes):
        if (old := link_target(reader, name, place.view)) is None:
            raise HelixError(
                f'"supersedes" names {quoted(name)}, which is no entry; search for its id'
            )
        superseded += (old.entry, *_current(reader, changes, old.entry, wanted.text))
    inherited = superseded[0].topic if superseded and not wanted.source else ""
    is_placed = wanted.source or place.view.store.scope == GLOBAL
    entry = Entry(
        topic=wanted.topic or inherited or ("" if is_placed else _package_at_hand(reader)),
        text=wanted.text,
        date=parse_date("date", wanted.date, reader.now()) if wanted.date else reader.now(),
        tags=wanted.tags,
        source=place.source,
        confidence=wanted.confidence,
        muted=any(old.muted for old in superseded),
        links=pinned(reader, place.view, _split(wanted.links)),
        supersedes=tuple(dict.fromkeys(old.id for old in superseded)),
    )
    when = given_moments(wanted.when, reader, place.view)
    if wanted.lesson:
        first = occurrence_now(writer)
        if wanted.date:
            first = structs.replace(first, at=clock.to_unix(entry.date))
        entry = entry.with_lesson(Lesson(wanted.lesson, when, (first,)))
    else:
        entry = entry.with_moments(when, wanted.hold)
    return reduce(as_heir_of, superseded, entry)


def _package_at_hand(reader: Reader) -> str:
    """The package of a monorepo that the agent works in, whose tests "the tests" are."""
    return package_of(reader.worktree.root, reader.worktree.relative(reader.folder))


def _current(reader: Reader, changes: list[Change], old: Entry, text: str) -> list[Entry]:
    """The entry that has replaced an old one already, if any and if its text is another.

    The new entry must supersede that one too, or two would be current.
    """
    chain = [old, *(found.entry for found in reader.successors(old.id))]
    for entry in (entry for change in changes for entry in change.written.values()):
        if chain[-1].id in entry.supersedes:
            chain.append(entry)
    last = chain[-1]
    return [last] if len(chain) > 1 and last.text != text.strip() else []


def _split(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for words in names for name in words.replace(",", " ").split())
