"""Find the entries that are nearest to a prompt, a subagent's task or an error."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec import Struct

from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.embedding import thresholds
from helix.index.embedding.model import Vectors
from helix.index.reader import Reader, load
from helix.index.view import View
from helix.inject.candidate import Candidate, Layer, Match
from helix.inject.sources import mentions
from helix.search.keyword import Keywords
from helix.text.subject import subject_parts

# Each group of kinds has a shortlist of its own, so that thousands of commits hide no note.
OWN, FETCHED, EPISODES = Trait.GIVEN, Trait.REPLACED, Trait.CAPTURED
SHORTLIST = 40  # by their words, so the time does not grow with the store's vectors
PROPOSED = 3  # of each group
CROWD_RANK = 3  # the second best may be an amendment of the best
LONGEST_QUERY = 1_000

SHARE_OF_WORDS = 0.6  # what having every word of the text adds, each weighed by its rarity
TELLING_WORDS = 2.0  # in full only if they tell as much as so many that no other entry has
# A text that spells its task out, as a plan does, is near many entries and has need of few.
SPELT_OUT_CHARACTERS = 2_500
SPELT_OUT_DISCOUNT = 0.4  # which begins at `LONGEST_QUERY`


class Ranked(Struct, frozen=True):
    """A row that matches a text. It has not been read yet."""

    view: View
    row: int
    strength: float
    words: float
    cosine: float  # NaN if the row or the text has no vector

    @property
    def has_no_vector(self) -> bool:
        return math.isnan(self.cosine)


class Ranking:
    """The best matches of one text, for each group that was asked for, the best first."""

    def __init__(self, reader: Reader, text: str, *groups: Trait) -> None:
        self._reader = reader
        self._text = _both_ends(text)
        self._parts = subject_parts(mentions.without_built_in_names(self._text))
        lengths = (LONGEST_QUERY, SPELT_OUT_CHARACTERS)
        self._discount = np.interp(len(text), lengths, (0, SPELT_OUT_DISCOUNT))
        self._vector: Vectors | None = None
        self._keywords: dict[bool, Keywords] = {}  # episodes have statistics of their own
        self.groups = {group: self._ranked(group) if self._parts else [] for group in groups}

    def candidates(self, layer: Layer) -> Iterator[Candidate]:
        """The leading entries of each group."""
        names = mentions.rare_names(self._text) if any(self.groups.values()) else []
        for ranked in self.groups.values():
            crowd = ranked[CROWD_RANK - 1].strength if len(ranked) >= CROWD_RANK else 0.0
            for each in islice(ranked, PROPOSED):
                for found in load(each.view, [each.row]):
                    name = mentions.first_named(found, names)
                    match = Match(each.strength, each.words, name, ranked[0].strength, crowd)
                    reason = f"mentions {name}" if name else f"matches the {layer}"
                    yield Candidate(found, layer, reason, match)

    def strengths(self) -> dict[str, float]:
        """The strength of each note and fed entry that matches, by id."""
        every = (each for group in (OWN, FETCHED) for each in self.groups.get(group, ()))
        return {each.view.id_at(each.row): each.strength for each in every if each.strength > 0}

    def _ranked(self, group: Trait) -> list[Ranked]:
        views = [view for view in self._reader.searched() if view.size]
        members = {view: mask for view in views if (mask := _members(view, group)) is not None}
        if not members:
            return []
        is_episodes = group is EPISODES
        if is_episodes not in self._keywords:
            terms = list(dict.fromkeys(term for part in self._parts for term in part.terms))
            self._keywords[is_episodes] = Keywords(views, terms, is_episodes)
        keywords = self._keywords[is_episodes]
        ranked: list[Ranked] = []
        for view, among in members.items():
            if len(rows := keywords.leading(view, among, SHORTLIST)):
                ranked += self._weighed(view, rows, keywords)
        return sorted(ranked, key=lambda each: (-each.strength, -each.row))

    def _weighed(self, view: View, rows: Rows, keywords: Keywords) -> Iterator[Ranked]:
        words, all_words = keywords.evidence(view, rows, self._parts)
        share = words / np.maximum(words, all_words) * np.minimum(1, words / TELLING_WORDS)
        cosines = self._cosines(view, rows)
        meaning = thresholds.normalised(cosines, keywords.entries)
        # With no vector, the words count in full.
        strengths = np.where(np.isnan(cosines), share, meaning + SHARE_OF_WORDS * share)
        columns = (each.tolist() for each in (rows, strengths - self._discount, words, cosines))
        return (Ranked(view, *fields) for fields in zip(*columns, strict=True))

    def _cosines(self, view: View, rows: Rows) -> Scores:
        embedder = self._reader.embedder
        if model := embedder.model():
            if self._vector is None:
                self._vector = embedder.embed_query(model, self._text)
            if self._vector.any():
                return embedder.against(model, view, self._vector).cosines(rows)
        return np.full(len(rows), np.nan)


def _members(view: View, group: Trait) -> Mask | None:
    """A view's rows of a group, or None if the index says at once that it has none."""
    if group is OWN:
        return view.arrays.having(OWN)
    if group is EPISODES:
        return view.arrays.having(EPISODES) if view.frequency(keys.EPISODES) else None
    has_any = any(map(view.frequency, (keys.DOCUMENTS, keys.COMMITS, keys.PAGES)))
    return view.arrays.having(FETCHED) if has_any else None


def _both_ends(text: str) -> str:
    """The two ends of a long text, since a question stands before or after what was pasted."""
    if len(text) <= LONGEST_QUERY:
        return text
    return f"{text[: LONGEST_QUERY * 2 // 3]} {text[-LONGEST_QUERY // 3 :]}"
