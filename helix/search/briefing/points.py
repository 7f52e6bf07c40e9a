"""Choose what a briefing says: find its subject's rows, group them by category, and take the best.

Rows are categorised and scored from the index alone, so only a few entries are read from the log.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.arrays import Arrays, Mask, Rows, Scores
from helix.index.derived import TAGS
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.search import scorer
from helix.search.hits import Hit, Shortlist
from helix.search.keyword import Keywords
from helix.search.query import (
    Query,
    allowed_rows,
    matching_topics,
    tagged_rows,
    with_inline_filters,
)
from helix.search.sameness import versions_among, writing_order
from helix.search.scorer import BRIEFING, rescore, score
from helix.search.search import search
from helix.search.spiral.summaries import Summary, summary_of
from helix.text.categories import CATEGORIES, NOTES, Category, cue_terms
from helix.text.formatting import LINE_CHARACTERS

MOST_HITS = 150
LEAST_SHARE_OF_BEST = 0.5
SHARPNESS = 3  # search scores lie close together, and the best hits must outweigh well-worded ones
TAG_EVIDENCE = 4.0  # in the units of BM25: about what two rare cues give
READ_PER_LINE = 10  # at most, in each category, when nearly all are copies
READ_AHEAD = 2  # the boosts that need the entry reorder this many at a time
SORTED_FIRST = 32
MOST_REPLACED = 5
READMES = ("README.md", "README.rst", "README.txt", "README", "Readme.md", "readme.md")


class StoreRows:
    """One store's part of a subject. `categories` and `scored` run parallel to `rows`."""

    def __init__(self, view: View, relevance: Scores, now: Minutes) -> None:
        self.view = view
        self.mask: Mask = relevance > 0
        self.rows: Rows = np.flatnonzero(self.mask)
        categories, evidence = _categorised(view, view.arrays, view.derived.table(TAGS))
        self.categories = categories[self.rows]
        self.sizes = np.bincount(self.categories, minlength=len(CATEGORIES))
        shortlist = Shortlist(view, self.rows, (relevance * evidence)[self.rows])
        self.scored = score(shortlist, BRIEFING, now)
        self._imported = ~view.arrays.having(Trait.SHARED)[self.rows]

    def best_first(self, category: Category, imported: bool, said: set[str]) -> Iterator[Hit]:
        """Read a category's own or imported entries as they are wanted, but for those `said`."""
        among = (self.categories == CATEGORIES.index(category)) & (self._imported == imported)
        unread = (
            place
            for place in _in_order(self.scored.scores, among)
            if self.view.id_at(int(self.rows[place])) not in said
        )
        while ahead := list(islice(unread, READ_AHEAD)):
            hits = [rescore(hit, BRIEFING) for hit in scorer.read(self.scored, np.array(ahead))]
            yield from sorted(hits, key=lambda hit: -hit.score)


class Subject(Struct, frozen=True):
    """What a briefing is about: the rows that a topic, a glob or some words select."""

    name: str
    parts: list[StoreRows]
    notice: str = ""

    def count(self, categories: tuple[Category, ...] = CATEGORIES) -> int:
        """The number of entries in these categories."""
        wanted = [CATEGORIES.index(category) for category in categories]
        return sum(int(part.sizes[wanted].sum()) for part in self.parts)

    def covers(self, found: Found) -> bool:
        return any(part.view is found.view and part.mask[found.row] for part in self.parts)

    def among(self, ids: set[str]) -> int:
        """How many of these entries belong to the subject."""
        return sum(int(part.mask[part.view.rows_of(ids)].sum()) for part in self.parts)


class Point(Struct, frozen=True):
    """One line of a briefing: an entry, and the others that it speaks for."""

    category: Category
    current: Found
    copies: int  # of the current text, beside itself
    replaced: list[Found]  # superseded by it, the latest first
    earlier: list[Found]  # near-identical and older, the latest first
    summary: Summary | None  # it stands in for the entry and its fellow originals
    ids: set[str]  # of all these


def find_subject(reader: Reader, text: str, after: Minutes | None) -> Subject:
    """A topic or a glob if the text is one, else what a search for it finds."""
    text = text.strip()
    views = [view for view in reader.views if view.size]
    is_glob = len(text.split()) == 1 and "*" in text
    if not text or is_glob or any(matching_topics(view, text) for view in views):
        query = Query(topic=text, after=after)
    else:
        query = Query(text, limit=MOST_HITS, after=after, related=False, episodes=False)
        query = with_inline_filters(query, reader.project)
    results = search(reader, query) if query.text else None
    parts = []
    for view in views:
        relevance = _relevance(view, results.hits) if results else allowed_rows(view, query)
        known = np.where(view.arrays.briefed, relevance, np.float32(0))
        if known.any():
            parts.append(StoreRows(view, known, reader.now()))
    return Subject(text or "everything", parts, results.notice if results else "")


def choose(
    reader: Reader, subject: Subject, categories: tuple[Category, ...], count: int, said: set[str]
) -> list[Point]:
    """The best points, the most valuable first. Imported entries get only the room that is left.

    `said` has the ids that other lines speak for, and gains those of these points.
    """
    points: list[Point] = []
    taken: Counter[Category] = Counter()
    openings: set[str] = set()
    for imported in (False, True):
        if len(points) == count:
            break
        queues = {
            (part, category): islice(
                part.best_first(category, imported, said), READ_PER_LINE * count
            )
            for part in subject.parts
            for category in categories
            if part.sizes[CATEGORIES.index(category)]
        }
        heads = {key: hit for key, queue in queues.items() if (hit := next(queue, None))}
        while heads and len(points) < count:
            # A category's second line counts half, its third a third, and so on.
            key = max(heads, key=lambda key: heads[key].score / (1 + taken[key[1]]))
            hit, category = heads.pop(key), key[1]
            if following := next(queues[key], None):
                heads[key] = following
            # Boilerplate in several files is no copy, but would give the same line again.
            opening = hit.entry.text[:LINE_CHARACTERS]
            if hit.entry.id in said or opening in openings:
                continue
            point = _point(reader, subject, category, hit)
            if point.current.entry.id not in said:
                points.append(point)
                taken[category] += 1
                openings.add(point.current.entry.text[:LINE_CHARACTERS])
            said |= point.ids
    return points


def _relevance(view: View, hits: list[Hit]) -> Scores:
    relevance = np.zeros(view.size, np.float32)
    best = max((hit.score for hit in hits), default=0)
    for hit in hits:
        if hit.view is view and hit.score >= LEAST_SHARE_OF_BEST * best:
            relevance[hit.row] = (hit.score / best) ** SHARPNESS
    return relevance


def _in_order(scores: Scores, among: Mask) -> Iterator[int]:
    """The places, the best first. Most of them are never wanted, and so are never sorted."""
    yield from scorer.best(scores, SORTED_FIRST, among).tolist()
    yield from scorer.best(scores, among=among)[SORTED_FIRST:].tolist()


@lru_cache(maxsize=2)  # a project's store and the global one
def _categorised(view: View, arrays: Arrays, _derived_tags: object) -> tuple[Rows, Scores]:
    """Two more columns: each row's place in CATEGORIES, and how clearly it belongs there.

    A tag decides, given or derived, or else the cues that the row matches best. The columns
    hold until the view's arrays or its derived tags are replaced.
    """
    places = np.full(view.size, CATEGORIES.index(NOTES), np.uint8)
    best = np.zeros(view.size, np.float32)
    has_tag = np.zeros(view.size, np.bool_)
    for place, category in enumerate(CATEGORIES):
        if category is NOTES:
            continue
        tagged = tagged_rows(view, category.tag)
        evidence = Keywords([view], cue_terms(category)).scores(view)
        evidence[has_tag & ~tagged] = 0
        evidence[tagged] += TAG_EVIDENCE
        wins = np.flatnonzero((evidence > best) | (tagged & ~has_tag))
        places[wins], best[wins] = place, evidence[wins]
        has_tag |= tagged
    # A project's README says what the project is.
    best[has_tag & arrays.with_any([keys.FILE + name for name in READMES])] *= 2
    return places, 1 + best


def _point(reader: Reader, subject: Subject, category: Category, found: Found) -> Point:
    """Gather the versions of what an entry says. The latest that stands is the current one."""
    found = reader.current(found)
    standing = [found]
    for part in subject.parts:
        alike = versions_among(part.view, part.mask, found)
        standing += [each for each in alike if not reader.is_superseded(each.entry.id)]
    current, *older = sorted(standing, key=writing_order, reverse=True)
    copies = set()
    for part in subject.parts:
        rows = part.view.rows(keys.text_key(current.entry.text))
        copies |= {part.view.id_at(row) for row in rows if part.mask[row]}
    copies.discard(current.entry.id)
    by_text = {each.entry.text: each for each in older if each.entry.text != current.entry.text}
    replaced = _replaced(reader, current)
    summary = summary_of(current.view, current.entry.id)
    ids = copies | {each.entry.id for each in (*standing, *replaced)}
    ids.update(summary.originals if summary else ())
    return Point(category, current, len(copies), replaced, list(by_text.values()), summary, ids)


def _replaced(reader: Reader, current: Found) -> list[Found]:
    """What an entry superseded, and what those did in turn."""
    chain = {current.entry.id: current}
    waiting = list(current.entry.supersedes)
    while waiting and len(chain) <= MOST_REPLACED:
        old = reader.find(waiting.pop(0))
        if old and old.entry.id not in chain:
            chain[old.entry.id] = old
            waiting += old.entry.supersedes
    return list(chain.values())[1:]
