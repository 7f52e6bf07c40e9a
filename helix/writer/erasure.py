"""Erase what came from forgotten conversations, from every file of a store.

The markers say what is forgotten, so this can run at any time, and again if it was cut off.
"""

import os
from collections.abc import Callable, Collection, Iterator

from msgspec import Struct, structs

from helix.entry.entry import Entry
from helix.entry.kinds import Author, Episode, Fix, Learned, Lesson, Moved, Rule, Trait
from helix.errors import HelixError
from helix.index.backups import is_log, is_start_of, only_in
from helix.index.forgotten import Forgotten
from helix.index.reader import OpenProject
from helix.index.sightings import SIGHTINGS
from helix.index.view import View, read_log
from helix.store import files, journal, layout
from helix.store.daemon import ensure_daemon
from helix.store.project import Project
from helix.writer.change import Change
from helix.writer.compaction import clear_traces
from helix.writer.repair import copies_of_log, repair_log, rewrite_copy
from helix.writer.writer import Writer

Versions = dict[int, Entry]  # by their offsets in a log
_SPARED = (layout.TRAILS, *(table.name for table in SIGHTINGS))


class Erased(Struct):
    """What an erasure has taken."""

    entries: dict[str, Entry] = {}  # by id, a version of each
    sightings: int = 0
    markers: set[str] = set()  # the ids of those that say what is forgotten

    @property
    def conversations(self) -> set[str]:
        return {entry.conversation for entry in self.entries.values() if entry.conversation}


class _Progress(Struct, frozen=True):
    signature: int = 0  # of the markers, when the store was last cleared


class _UnstoredAnswer(Struct, frozen=True):
    forgotten_with: tuple[str, ...] = ()  # see `pipelines/learn/findings.py`


def every_store(writer: Writer) -> Iterator[tuple[Writer, View]]:
    """A writer and a view for each store of the home that can be read, the global one first."""
    reader = writer.reader
    opened = {view.store.path: view for view in reader.views}
    for store in reader.home.store_folders():
        if store.path in opened:
            yield writer, opened[store.path]
            continue
        project = Project(store.root(), store.root())
        alone = OpenProject(reader.home, project, stores=[store], now=reader.now)
        try:
            its_reader = alone.reader()
        except HelixError:  # the doctor reports it, and its `upkeep` job tries again
            continue
        yield structs.replace(writer, reader=its_reader), its_reader.view()


def captured_in(view: View) -> Versions:
    """Every version in a log that Helix made from a conversation, live or not."""
    arrays = view.arrays
    among = arrays.having(Trait.CAPTURED) | arrays.of_kind(Learned) | arrays.of_kind(Rule)
    read = ((view.cell("offset", row), view.entry(row)) for row in among.nonzero()[0].tolist())
    return {offset: entry for offset, entry in read if entry and entry.is_forgettable}


def captured_in_copies(view: View) -> dict[str, Versions]:
    """The same for each copy of the log, by its path, unless the log has all that is in it."""
    found = {}
    for path in filter(is_log, copies_of_log(view.store)):
        try:
            if not is_start_of(path, view.log):
                found[path] = captured_in(read_log(path))
        except HelixError:  # it is no log that we can read
            continue
    return found


def catch_up_on_forgetting(writer: Writer, view: View) -> Erased:
    """Clear a store, unless nothing was forgotten since the last time."""
    view.refresh(force=True)
    progress = files.read_json(view.store.file(layout.ERASED), _Progress)
    is_done = progress.signature == Forgotten(writer.reader, view).signature
    if not is_done:
        return erase_forgotten(writer, view)
    if progress.signature:
        _uncount(writer, view)  # a merge or a restore may have brought an old count back
    return Erased()


def erase_forgotten(writer: Writer, view: View) -> Erased:
    erased = Erased()
    if not os.path.isdir(view.store.path):
        return erased
    with writer.changing(view) as change:
        _follow_forks(change, erased)
    # From here on no writer lets a forgotten version in, so what is found is all that there is.
    forgotten = Forgotten(writer.reader, view)
    with writer.changing(view) as change:
        _end(change, _covered(forgotten, captured_in(view)))
    with writer.locked(view):
        _erase_from_files(writer, view, forgotten, erased)
        files.write_json(view.store.file(layout.ERASED), _Progress(forgotten.signature))
    _uncount(writer, view)
    if writer.wakes_workers and erased.entries:
        ensure_daemon(writer.reader.home)
    return erased


def erase_moved_away(writer: Writer) -> None:
    """Erase the versions that moved entries have left in any store. No restore can reach them."""
    for its_writer, view in every_store(writer):
        if _moved_away(view):
            with its_writer.locked(view):
                _rewrite(its_writer, view, _moved_away)


def _moved_away(view: View) -> list[int]:
    last = view.arrays.last_rows
    moved = map(view.id_at, last[view.arrays.of_kind(Moved)[last]].tolist())
    return [view.cell("offset", row) for entry_id in moved for row in view.versions(entry_id)]


def _rewrite(writer: Writer, view: View, without: Callable[[View], Collection[int]]) -> None:
    """Rewrite a log without the records at some offsets, and clear their traces. Hold the lock."""
    kept = [copy for copy in copies_of_log(view.store) if only_in(copy, view)]
    files.remove(*layout.drafts_in(view.store.path))
    view.rescan()  # what is about to become the only copy must not rest on a derived file
    repair_log(view, without(view))
    clear_traces(writer.reader, view, kept, sparing=_SPARED)


def _covered(forgotten: Forgotten, versions: Versions) -> Versions:
    return {offset: entry for offset, entry in versions.items() if forgotten.covers(entry)}


def _follow_forks(change: Change, erased: Erased) -> None:
    """Mark each conversation that has to go in this store, so that its log says so by itself."""
    for entry in captured_in(change.view).values():
        if change.forgotten.has(entry.conversation, *entry.conversations):
            names = [entry.conversation]
            # The work of a fork may have begun in its parent, which is not forgotten.
            if isinstance(entry.provenance, Episode) and not entry.forked_from:
                names.append(f"#{entry.id}")
            erased.markers.update(change.forget(names))


def _end(change: Change, doomed: Versions) -> None:
    """End the entries whose latest text is forgotten. One from before that stands again."""
    view = change.view
    for entry_id in {entry.id for entry in doomed.values()}:
        versions, last = list(view.entries(view.versions(entry_id))), view.last_word(entry_id)
        if not (last and change.forgotten.covers(versions[-1])):
            continue
        sound = next((each for each in versions[::-1] if not change.forgotten.covers(each)), None)
        if not last.is_marker or (sound and last.author is Author.HELIX):
            change.void(last, sound)


def _uncount(writer: Writer, view: View) -> None:
    """Take forgotten conversations out of the count of each lesson that stays."""
    if any(_recounted(Forgotten(writer.reader, view), view)):  # seldom, so look without the lock
        with writer.changing(view) as change:
            for entry in _recounted(change.forgotten, view):
                change.replace(entry)


def _recounted(forgotten: Forgotten, view: View) -> Iterator[Entry]:
    """The lessons that count a forgotten conversation, without it. The `traps` job does a `Fix`."""
    arrays = view.arrays
    among = arrays.of_kind(Lesson) | arrays.of_kind(Learned) | arrays.of_kind(Rule)
    for entry in view.entries((among & arrays.live).nonzero()[0].tolist()):
        if (lesson := entry.lesson) and not isinstance(lesson, Fix):
            left = tuple(o for o in lesson.occurrences if not forgotten.is_marked(o.conversation))
            if left != lesson.occurrences:
                yield entry.with_lesson(structs.replace(lesson, occurrences=left))


def _erase_from_files(writer: Writer, view: View, forgotten: Forgotten, erased: Erased) -> None:
    """Erase the text itself. Hold the store's lock."""
    home, store = writer.reader.home, view.store
    in_log = _covered(forgotten, captured_in(view))
    in_copies = {path: _covered(forgotten, each) for path, each in captured_in_copies(view).items()}
    for doomed in (*in_copies.values(), in_log):
        erased.entries |= {entry.id: entry for entry in doomed.values()}
    erased.sightings += _erase_sightings(view, forgotten)
    files.remove(*layout.retired_in(store.path))
    answer = store.file(layout.UNSTORED_ANSWER)
    if forgotten.has(*files.read_json(answer, _UnstoredAnswer).forgotten_with):
        files.remove(answer)
    journal.remove_conversations(home, forgotten.has, erased.conversations)
    unfinished = store.file(layout.ERASING)
    if in_log or any(in_copies.values()):
        files.replace(unfinished, [], durable=True)
    if not os.path.exists(unfinished):
        return
    for path, doomed in in_copies.items():
        if doomed:
            rewrite_copy(path, without=doomed)
    _rewrite(writer, view, lambda rescanned: _covered(forgotten, captured_in(rescanned)))
    files.remove(unfinished)


def _erase_sightings(view: View, forgotten: Forgotten) -> int:
    erased = 0
    for table in SIGHTINGS:
        every = table.open(view.store).all()
        kept = {key: each for key, each in every.items() if not forgotten.has(*each.forgotten_with)}
        if len(kept) < len(every):
            table.publish(view.store, kept)
        erased += len(every) - len(kept)
    return erased
