"""Outlines: the points of a large subject's usual briefing, as the `outline` job chose them.

A reader then takes from the log only what it shows. An outline is used only while nothing that
it was made from has changed, so it never makes a briefing differ.
"""

from msgspec import Struct

from helix.index.derived import ANCHORS, TAGS, USAGE, TableRecord
from helix.index.stores import Found, Stores
from helix.index.table import Table
from helix.index.view import View
from helix.retrieval.briefing.excerpts import Excerpt
from helix.retrieval.briefing.points import Point
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.briefing.versions import Versions
from helix.retrieval.spiral.summaries import SUMMARIES, summary_of
from helix.store import layout
from helix.store.files import stamp_of
from helix.text.categories import CATEGORIES
from helix.text.hashing import hash_text

INPUTS = (layout.LOG, USAGE.name, TAGS.name, ANCHORS.name, SUMMARIES.name)


class Selection(Struct, frozen=True):
    """What was chosen for a briefing, before it is written."""

    points: list[Point]
    covered: set[str]  # the ids that they speak for
    files: dict[str, int]  # the number of entries on each file that was met


class PointRecord(TableRecord, frozen=True):
    category: int
    excerpt: Excerpt
    current: str
    copies: int
    replaced: list[str]
    earlier: list[str]
    ids: list[str]


class Outline(TableRecord, frozen=True):
    points: list[PointRecord]
    covered: list[str]
    files: dict[str, int]


# By subject. The cursor is the state of the inputs.
OUTLINES = Table(layout.OUTLINES, Outline, int)


def inputs_stamp(view: View) -> int:
    tables = [stamp_of(view.store.file(name)) for name in INPUTS[1:]]
    return hash_text(f"{view.tail.end} {view.log.fingerprint(view.tail.end)} {tables}")


def outline_of(selection: Selection) -> Outline:
    records = [
        PointRecord(
            CATEGORIES.index(point.category),
            point.excerpt,
            point.versions.current.entry.id,
            point.versions.copies,
            [found.entry.id for found in point.versions.replaced],
            [found.entry.id for found in point.versions.earlier],
            sorted(point.versions.ids),
        )
        for point in selection.points
    ]
    return Outline(records, sorted(selection.covered), selection.files)


def published_selection(stores: Stores, subject: Subject) -> Selection | None:
    if subject.topic is None or len(subject.parts) > 1:
        return None
    view = subject.parts[0].view
    table = view.derived.table(OUTLINES)
    if (outline := table.get(subject.topic)) is None or table.cursor != inputs_stamp(view):
        return None
    points = [_point(stores, view, record) for record in outline.points]
    if None in points:
        return None
    return Selection(list(filter(None, points)), set(outline.covered), outline.files)


def _point(stores: Stores, view: View, record: PointRecord) -> Point | None:
    """None if its entry is damaged, or is tied to one in another store, which the job never saw."""

    def read(ids: list[str]) -> list[Found]:
        return list(filter(None, map(stores.find, ids)))

    if not (current := stores.find(record.current)) or stores.is_superseded(record.current):
        return None
    if not set(record.ids).issuperset(current.entry.supersedes):
        return None
    older = read(record.replaced), read(record.earlier)
    versions = Versions(current, record.copies, *older, frozenset(record.ids))
    summary = summary_of(view, record.current)
    return Point(CATEGORIES[record.category], versions, record.excerpt, summary)
