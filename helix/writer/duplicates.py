"""Find the entries that a topic holds more than once, and merge them."""

from collections import defaultdict

import numpy as np
from msgspec import structs

from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.kinds import Lesson, Note
from helix.entry.merge import CONFLICT_TAG
from helix.index import keys
from helix.index.arrays import Mask
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.writer.change import Change


def find_copies(reader: Reader, view: View, among: Mask) -> list[list[Found]]:
    """The groups of entries with one text, each in the order of its topic."""
    arrays = view.arrays
    rows = arrays.in_order(np.flatnonzero(among))
    _, group, sizes = np.unique(
        arrays["text"][rows] ^ arrays["topic"][rows], return_inverse=True, return_counts=True
    )
    groups: dict[tuple[object, ...], list[Found]] = defaultdict(list)
    for found in load(view, rows[sizes[group] > 1].tolist()):
        entry = found.entry
        # A fact that was superseded and is true again is history, and not a copy.
        if not reader.is_superseded(entry.id):
            groups[entry.topic, entry.text, entry.origin, entry.hold, entry.is_binding].append(
                found
            )
    return [same for found in groups.values() for same in _by_source(found) if len(same) > 1]


def combined(kept: Entry, copy: Entry) -> Entry:
    """The entry, with all that its copy says besides the text."""
    kept = kept.changed(
        tags=joined(kept.tags, copy.tags),
        links=_without((*kept.links, *copy.links), f"#{kept.id}"),
        supersedes=_without((*kept.supersedes, *copy.supersedes), kept.id),
    ).with_moments(joined(kept.when, copy.when), kept.hold or copy.hold)
    if lesson := copy.lesson:
        kept = _with_lesson_of(kept, lesson)
    return kept if kept.source else kept.changed(source=copy.source, anchor=copy.anchor)


def merge_copies(changes: list[Change], groups: list[list[Found]]) -> None:
    """Keep the first of each group. Links to the others, from any store, now lead to it."""
    change_of = {change.view: change for change in changes}
    heirs = {f"#{copy.entry.id}": f"#{kept.entry.id}" for kept, *rest in groups for copy in rest}
    rewritten: dict[tuple[View, str], Entry] = {
        (view, entry.id): entry
        for view in change_of
        for link in heirs
        for entry in view.entries(view.labelled(keys.LINKS_TO + link[1:]))
    }
    for kept, *rest in groups:
        entry = kept.entry
        for copy in rest:
            entry = combined(entry, copy.entry)
            change_of[copy.view].delete(copy.entry.id)
            rewritten.pop((copy.view, copy.entry.id), None)
        rewritten[kept.view, entry.id] = entry
    for (view, entry_id), entry in rewritten.items():
        links = _without(tuple(heirs.get(link, link) for link in entry.links), f"#{entry_id}")
        if (entry := entry.changed(links=links)) != view.get(entry_id):
            change_of[view].replace(entry)


def _with_lesson_of(kept: Entry, lesson: Lesson) -> Entry:
    if own := kept.lesson:
        moments = joined(own.moments, lesson.moments)
        return kept.with_lesson(structs.replace(own, moments=moments)).came_up(lesson.occurrences)
    return kept.with_lesson(lesson) if isinstance(kept.provenance, Note) else kept


def _by_source(copies: list[Found]) -> list[list[Found]]:
    """The same words about two places in the code are two facts."""
    first = next((found.entry.source for found in copies if found.entry.source), "")
    groups: dict[str, list[Found]] = defaultdict(list)
    for found in copies:
        groups[found.entry.source or first].append(found)
    return list(groups.values())


def _without(names: tuple[str, ...], own: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if name != own)


def as_heir_of(entry: Entry, older: Entry) -> Entry:
    """The entry with the repeats of a lesson that it replaces. A note becomes a lesson by that."""
    if not (lesson := older.lesson):
        return entry
    if isinstance(entry.kind, Note):
        entry = entry.with_lesson(Lesson(lesson.category, lesson.moments))
    return entry.came_up(lesson.occurrences)


def in_place_of(kept: Entry, older: Entry) -> Entry:
    """An entry that is kept over another which says the same or the opposite, in its role.

    So a rule stays one, whichever wording is kept, a lesson keeps its repeats, and what was muted
    stays muted.
    """
    if older.when and not kept.when:
        kept = kept.with_moments(older.when, older.hold).said_by(older.author)
    kept = as_heir_of(kept, older)
    return kept.changed(
        supersedes=joined(kept.supersedes, [older.id]),
        tags=tuple(tag for tag in kept.tags if tag != CONFLICT_TAG),
        muted=kept.muted or older.muted,
    )
