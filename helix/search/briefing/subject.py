"""Find the rows that a briefing is about, and group them by category.

Rows are categorised and scored from the index alone, so only a few entries are read from the log.
Episodes must be read, and so take part only where the decisions are asked for by name.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.entry.kinds import Episode, Trait
from helix.index import keys
from helix.index.arrays import Arrays, Mask, Rows, Scores
from helix.index.derived import TAGS
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.search import scorer
from helix.search.briefing.decisions import deciding_episodes
from helix.search.hits import Hit, Shortlist
from helix.search.keyword import Keywords
from helix.search.query import (
    Query,
    allowed_rows,
    matching_topics,
    tagged_rows,
    with_inline_filters,
)
from helix.search.scorer import BRIEFING, rescore, score
from helix.search.search import search
from helix.text.categories import CATEGORIES, DECISIONS, NOTES, Category, category_called, cue_terms

MOST_HITS = 150
LEAST_SHARE_OF_BEST = 0.5
SHARPNESS = 3  # search scores lie close together, and the best hits must outweigh well-worded ones
TAG_EVIDENCE = 4.0  # in the units of BM25: about what two rare cues give
EVIDENCE_PER_STRENGTH = 3.0  # a clear choice in an episode then weighs as a tagged entry does
READ_AHEAD = 2  # the boosts that need the entry reorder this many at a time
SORTED_FIRST = 32
READMES = ("README.md", "README.rst", "README.txt", "README", "Readme.md", "readme.md")


class Source(IntEnum):
    """Where an entry is from, which decides when its turn comes."""

    OWN = 0
    IMPORTED = 1
    CAPTURED = 2


class StoreRows:
    """One store's part of a subject. `categories` and `scored` run parallel to `rows`."""

    def __init__(self, view: View, relevance: Scores, categories: Rows, now: Minutes) -> None:
        self.view = view
        self.mask: Mask = relevance > 0
        self.rows: Rows = np.flatnonzero(self.mask)
        self.categories = categories[self.rows]
        self.sizes = np.bincount(self.categories, minlength=len(CATEGORIES))
        shortlist = Shortlist(view, self.rows, relevance[self.rows])
        self.scored = score(shortlist, BRIEFING, now)
        is_own = view.arrays.having(Trait.SHARED)[self.rows]
        self._sources = np.where(is_own, np.uint8(Source.OWN), np.uint8(Source.IMPORTED))
        self._sources[view.arrays.of_kind(Episode)[self.rows]] = Source.CAPTURED

    def best_first(self, category: Category, source: Source, said: set[str]) -> Iterator[Hit]:
        """Read a category's entries from one source as they are wanted, but for those `said`."""
        among = (self.categories == CATEGORIES.index(category)) & (self._sources == source)
        unread = (
            place
            for place in _in_order(self.scored.scores, among)
            if self.view.id_at(int(self.rows[place])) not in said
        )
        while ahead := list(islice(unread, READ_AHEAD)):
            hits = [rescore(hit, BRIEFING) for hit in scorer.read(self.scored, np.array(ahead))]
            yield from sorted(hits, key=lambda hit: -hit.score)


class Subject(Struct, frozen=True):
    """What a briefing is about: the rows that a name, a glob or some words select."""

    name: str
    parts: list[StoreRows]
    notice: str = ""
    named: tuple[Category, ...] = ()  # the categories that were asked for by name

    def count(self, categories: tuple[Category, ...] = CATEGORIES) -> int:
        """The number of entries in these categories."""
        wanted = [CATEGORIES.index(category) for category in categories]
        return sum(int(part.sizes[wanted].sum()) for part in self.parts)

    def covers(self, found: Found) -> bool:
        return any(part.view is found.view and part.mask[found.row] for part in self.parts)

    def among(self, ids: set[str]) -> int:
        """How many of these entries belong to the subject."""
        return sum(int(part.mask[part.view.rows_of(ids)].sum()) for part in self.parts)


def find_subject(
    reader: Reader, text: str, after: Minutes | None, focus: tuple[Category, ...] = ()
) -> Subject:
    """A category, a topic or a glob if the text is one, else what a search for it finds."""
    text = text.strip()
    views = [view for view in reader.views if view.size]
    if (category := category_called(text)) and focus in ((), (category,)):
        wholes = (_whole_category(view, category, after, focus, reader.now()) for view in views)
        if parts := [part for part in wholes if len(part.rows)]:
            return Subject(text, parts, named=(category,))
    is_glob = len(text.split()) == 1 and "*" in text
    if not text or is_glob or any(matching_topics(view, text) for view in views):
        query = Query(topic=text, after=after)
    else:
        episodes = None if DECISIONS in focus else False
        query = Query(text, limit=MOST_HITS, after=after, related=False, episodes=episodes)
        query = with_inline_filters(query, reader.project)
    results = search(reader, query) if query.text else None
    parts = []
    for view in views:
        relevance = _relevance(view, results.hits) if results else allowed_rows(view, query)
        places, evidence = _columns(view, relevance > 0, focus)
        known = relevance * evidence
        if known.any():
            parts.append(StoreRows(view, known, places, reader.now()))
    return Subject(text or "everything", parts, results.notice if results else "", focus)


def _whole_category(
    view: View, category: Category, after: Minutes | None, focus: tuple[Category, ...], now: Minutes
) -> StoreRows:
    """A store's entries of one category, and those of the topic that has its name."""
    allowed = allowed_rows(view, Query(after=after))
    places, evidence = _columns(view, allowed, (category,), claims_topic=bool(focus))
    wanted = allowed & ((places == CATEGORIES.index(category)) | _in_namesake(view, category))
    return StoreRows(view, np.where(wanted, evidence, np.float32(0)), places, now)


def _columns(
    view: View, allowed: Mask, named: tuple[Category, ...], claims_topic: bool = True
) -> tuple[Rows, Scores]:
    """Each row's category and evidence, which is 0 for a row that is not to be briefed.

    A category that was asked for by name also gets the rows that it would share with another.
    """
    places, evidence = _categorised(view, view.arrays, view.derived.table(TAGS))
    for category in named:
        claimed = _declared(view, category)
        if claims_topic:
            claimed |= _in_namesake(view, category)
        places = np.where(claimed, np.uint8(CATEGORIES.index(category)), places)
    if DECISIONS in named:
        evidence = evidence.copy()
        for row, strength in deciding_episodes(view, allowed):
            places[row], evidence[row] = (
                CATEGORIES.index(DECISIONS),
                EVIDENCE_PER_STRENGTH * strength,
            )
    return places, evidence


def _declared(view: View, category: Category) -> Mask:
    """The rows with a category's tag, and the lessons of its kind."""
    lessons = [keys.LESSON_OF + category.lesson] if category.lesson else []
    return tagged_rows(view, category.tag) | view.arrays.with_any(lessons)


def _in_namesake(view: View, category: Category) -> Mask:
    """The rows of the topic that is called as a category is, in the singular or the plural."""
    topics = {*matching_topics(view, category.tag), *matching_topics(view, category.title)}
    return view.arrays.with_any([keys.TOPIC + topic for topic in topics])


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
        tagged = _declared(view, category)
        evidence = Keywords([view], cue_terms(category)).scores(view)
        evidence[has_tag & ~tagged] = 0
        evidence[tagged] += TAG_EVIDENCE
        wins = np.flatnonzero((evidence > best) | (tagged & ~has_tag))
        places[wins], best[wins] = place, evidence[wins]
        has_tag |= tagged
    # A project's README says what the project is.
    best[has_tag & arrays.with_any([keys.FILE + name for name in READMES])] *= 2
    return places, np.where(arrays.briefed, 1 + best, np.float32(0))
