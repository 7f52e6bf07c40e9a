"""Choose a briefing's points: the best of each category in turn, and no statement twice."""

from collections import Counter

from msgspec import Struct

from helix.index.stores import Stores
from helix.retrieval.briefing.excerpts import Excerpt, excerpt
from helix.retrieval.briefing.statements import Reader, Statement
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.briefing.versions import Versions, versions_of
from helix.retrieval.spiral.summaries import Summary, summary_of
from helix.text.categories import Category

LEAST_READ = 16  # for each category
READ_PER_POINT = 8
# What is left of a statement's score for each point already taken from its category, and so on.
SAME_CATEGORY = 0.72
SAME_FILE = 0.85
SAME_TOPIC = 0.9
MOST_CROWDING = 5


class Point(Struct, frozen=True):
    category: Category
    versions: Versions
    excerpt: Excerpt
    summary: Summary | None  # it stands in for the entry and its fellow originals


class Chooser:
    def __init__(self, stores: Stores, subject: Subject, reader: Reader) -> None:
        self._stores = stores
        self._subject = subject
        self._reader = reader
        self._taken: Counter[tuple[str, str]] = Counter()
        self._sentences: set[str] = set()
        self.covered: set[str] = set()  # the ids that the points speak for

    def choose(self, categories: tuple[Category, ...], count: int) -> list[Point]:
        """The most valuable first. Secondhand entries get only the room that is left."""
        points: list[Point] = []
        depth = max(LEAST_READ, count, READ_PER_POINT * count // len(categories))
        for secondhand in (False, True):
            if len(points) < count:
                read = [
                    c for of in categories for c in self._reader.statements(of, secondhand, depth)
                ]
                read.sort(key=lambda statement: -statement.score)
                lists = [[c for c in read if c.category is each] for each in categories]
                self._take(lists, points, count)
        return points

    def _take(self, lists: list[list[Statement]], points: list[Point], count: int) -> None:
        while len(points) < count and any(lists):
            leaders = [(*self._leader(ranked), ranked) for ranked in lists if ranked]
            _, place, ranked = max(leaders, key=lambda leader: leader[0])
            if point := self._point(ranked.pop(place)):
                points.append(point)

    def _leader(self, ranked: list[Statement]) -> tuple[float, int]:
        """The value and the place of a category's best statement, given the points so far."""
        best, best_place, category = -1.0, 0, ranked[0].category
        for place, statement in enumerate(ranked):
            if statement.score <= best:
                break
            entry = statement.found.entry
            value = statement.score * SAME_TOPIC ** min(
                MOST_CROWDING, self._taken["topic", entry.topic]
            )
            value *= SAME_FILE ** self._taken["file", entry.file] if entry.source else 1
            if value > best:
                best, best_place = value, place
        crowding = SAME_CATEGORY ** self._taken["category", category.title]
        return best * category.worth * crowding, best_place

    def _point(self, statement: Statement) -> Point | None:
        if statement.found.entry.id in self.covered:
            return None
        category = statement.category
        versions = versions_of(self._stores, self._subject, statement.found)
        current, is_new = versions.current, versions.current.entry.id not in self.covered
        self.covered |= versions.ids
        entry = current.entry
        said = excerpt(entry.text, category)
        if not is_new or said.sentence in self._sentences:
            return None
        self._sentences.add(said.sentence or said.heading)
        if summary := summary_of(current.view, entry.id):
            self.covered.update(summary.originals)
        self._taken.update(
            (("category", category.title), ("file", entry.file), ("topic", entry.topic))
        )
        return Point(category, versions, said, summary)
