"""Choose a briefing's points: the best of each category in turn, and no statement twice."""

from collections import Counter, defaultdict
from itertools import product

from msgspec import Struct

from helix.index.stores import Stores
from helix.retrieval.briefing.excerpts import Excerpt, excerpt
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.briefing.survey import Survey
from helix.retrieval.briefing.versions import Versions, versions_of
from helix.retrieval.hits import Hit
from helix.retrieval.spiral.summaries import Summary, summary_of
from helix.text.categories import Category

LEAST_READ = 16  # for each category
READ_PER_POINT = 8
# What is left of a hit's score for each point already taken from its category, and so on.
SAME_CATEGORY = 0.72
SAME_FILE = 0.85
SAME_TOPIC = 0.9
MOST_CROWDING = 5


class Point(Struct, frozen=True):
    """What one line of a briefing says."""

    category: Category
    versions: Versions
    excerpt: Excerpt
    summary: Summary | None  # it stands in for the entry and its fellow originals


class Chooser:
    """Picks the points, and remembers what those so far have covered."""

    def __init__(self, stores: Stores, subject: Subject, surveys: list[Survey]) -> None:
        self._stores = stores
        self._subject = subject
        self._surveys = surveys
        self._taken: Counter[tuple[str, str]] = Counter()
        self._sentences: set[str] = set()
        self.covered: set[str] = set()  # the ids that the points speak for

    def choose(self, categories: tuple[Category, ...], count: int) -> list[Point]:
        """The most valuable first. Imported entries get only the room that is left."""
        points: list[Point] = []
        depth = max(LEAST_READ, count, READ_PER_POINT * count // len(categories))
        for imported in (False, True):
            lists = self._read(categories, imported, depth) if len(points) < count else {}
            while len(points) < count and any(lists.values()):
                leaders = [(*self._leader(of, hits), of) for of, hits in lists.items() if hits]
                _, place, category = max(leaders, key=lambda leader: leader[0])
                if point := self._point(category, lists[category].pop(place)):
                    points.append(point)
        return points

    def _read(
        self, categories: tuple[Category, ...], imported: bool, depth: int
    ) -> dict[Category, list[Hit]]:
        lists: dict[Category, list[Hit]] = defaultdict(list)
        for category, survey in product(categories, self._surveys):
            for hit in survey.read(category, imported, depth):
                lists[survey.weigh(hit, category, self._subject)].append(hit)
        return {of: sorted(lists[of], key=lambda hit: -hit.score) for of in categories}

    def _leader(self, category: Category, ranked: list[Hit]) -> tuple[float, int]:
        """The value and the place of a category's best hit, given the points so far."""
        best, best_place = -1.0, 0
        for place, hit in enumerate(ranked):
            if hit.score <= best:
                break
            entry = hit.entry
            value = hit.score * SAME_TOPIC ** min(MOST_CROWDING, self._taken["topic", entry.topic])
            value *= SAME_FILE ** self._taken["file", entry.file] if entry.source else 1
            if value > best:
                best, best_place = value, place
        crowding = SAME_CATEGORY ** self._taken["category", category.title]
        return best * category.worth * crowding, best_place

    def _point(self, category: Category, hit: Hit) -> Point | None:
        if hit.entry.id in self.covered:
            return None
        versions = versions_of(self._stores, self._subject, hit)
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
