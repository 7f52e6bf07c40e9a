"""What a briefing is about: the rows that a topic, a glob or some words select."""

import math
from collections import Counter
from functools import cached_property

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.memory import Memory
from helix.index.stores import Found
from helix.index.view import View
from helix.retrieval.query import Query, allowed_rows, matching_topics, with_inline_filters
from helix.retrieval.search import search

MOST_HITS = 150
LEAST_SHARE_OF_BEST = 0.5
SHARPNESS = 3  # scores lie close together, and the best hits must outweigh well-worded others


class Part:
    """One store's part of a subject. Arrays that are not the store's run parallel to `rows`."""

    def __init__(self, view: View, relevance: Scores) -> None:
        self.view = view
        self.mask: Mask = relevance > 0
        self.rows: Rows = np.flatnonzero(self.mask)
        self.relevance = relevance[self.rows]
        self._with_term: dict[str, Mask] = {}

    def column(self, name: str) -> Rows:
        column: Rows = self.view.arrays[name][self.rows]
        return column

    def having(self, term_or_label: str) -> Mask:
        if term_or_label not in self._with_term:
            mask = np.zeros(len(self.mask), np.bool_)
            mask.put(self.view.arrays.postings(keys.key_of(term_or_label))[0], True)
            self._with_term[term_or_label] = mask.take(self.rows)
        return self._with_term[term_or_label]

    def rows_with(self, key: int) -> Rows:
        rows = self.view.arrays.postings(key)[0]
        return rows[self.mask.take(rows)]


class Subject(Struct, frozen=True, dict=True):
    name: str
    parts: list[Part]
    notice: str = ""
    topic: str | None = None  # if it is the whole of one, or "" for everything
    files: dict[str, int] = {}  # its number of entries on each file asked about

    @cached_property
    def size(self) -> int:
        return sum(len(part.rows) for part in self.parts)

    def covers(self, found: Found) -> bool:
        return any(each.view is found.view and each.mask[found.row] for each in self.parts)

    def among(self, ids: frozenset[str]) -> int:
        """How many of these entries belong to it."""
        rows = ((each, each.view.row_of(one)) for each in self.parts for one in ids)
        return sum(row is not None and bool(each.mask[row]) for each, row in rows)

    def share_of(self, file: str) -> float:
        """How much of the subject is about this file, on a logarithmic scale from 0 to 1."""
        if file and file not in self.files:
            key = keys.key_of(keys.FILE + file)
            self.files[file] = sum(len(part.rows_with(key)) for part in self.parts)
        return math.log(self.files.get(file, 1)) / math.log(1 + self.size)

    def dates(self) -> tuple[Minutes, Minutes]:
        dates = np.concatenate([part.column("date") for part in self.parts])
        return int(dates.min()), int(dates.max())

    def topics(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for each in self.parts:
            topic_keys, sizes = np.unique(each.column("topic"), return_counts=True)
            names = each.view.topic_names()
            for key, size in zip(topic_keys.tolist(), sizes.tolist(), strict=True):
                counts[names[key]] += size
        return counts


def find_subject(memory: Memory, text: str, after: Minutes | None) -> Subject:
    """A topic or a glob if the text is one, else what a search for it finds."""
    text = text.strip()
    views = [view for view in memory.views if view.size]
    one_word = len(text.split()) == 1
    if (one_word and "*" in text) or any(matching_topics(view, text) for view in views if text):
        query = Query(topic=text, after=after)
    elif not text:
        query = Query(after=after)
    else:
        query = Query(text, limit=MOST_HITS, after=after, related=False, episodes=False)
        query = with_inline_filters(query, memory.project)
    relevance = {view: np.zeros(view.size, np.float32) for view in views}
    notice = ""
    if query.text:
        results = search(memory, query)
        best, notice = max((hit.score for hit in results.hits), default=0), results.notice
        for hit in results.hits:
            if hit.score >= LEAST_SHARE_OF_BEST * best:
                relevance[hit.view][hit.row] = (hit.score / best) ** SHARPNESS
    else:
        for view in views:
            relevance[view] += allowed_rows(view, query)
    parts = [Part(view, relevance[view] * view.arrays.knowledge) for view in views]
    whole = query.topic if query == Query(topic=text) else None
    return Subject(text or "everything", [each for each in parts if len(each.rows)], notice, whole)
