"""BM25 over several stores, with statistics summed across them and their tails."""

import math
from collections.abc import Iterable

import numpy as np

from helix.entry.entry import Entry
from helix.index import keys
from helix.index.arrays import Mask, Postings, Rows, Scores
from helix.index.view import View
from helix.search.scorer import highest
from helix.text.subject import Part
from helix.text.tokenizer import is_number

K1 = 1.2  # how soon repeats of a term saturate
B = 0.75  # how much a long text is discounted
TELLING_STORE = 30  # in a smaller one, a word that most entries have is not common for that
LEADING_POSTINGS = 1_500


class Keywords:
    """A query's terms, looked up in each view, among its episodes or else among all the rest.

    Each has statistics of its own, so that capturing conversations changes no note's score.
    """

    def __init__(self, views: list[View], terms: list[str], episodes: bool = False) -> None:
        self._keys = [keys.key_of(term) for term in terms]
        self._places = {term: place for place, term in enumerate(terms)}
        self.share_of_numbers = sum(map(is_number, terms)) / (len(terms) or 1)
        kinds = {view: view.arrays.population(episodes) for view in views}
        self._postings = {
            view: [kind.among(view.arrays.postings(key)) for key in self._keys]
            for view, kind in kinds.items()
        }
        self.entries = entries = sum(kind.count for kind in kinds.values()) or 1
        self._mean_length = sum(kind.total_length for kind in kinds.values()) / entries or 1.0
        by_term = zip(*self._postings.values(), strict=True)
        self._holders = holders = [sum(len(rows) for rows, _ in found) for found in by_term]
        self._weights = [_idf(count, entries) for count in holders]
        known = sum(weight for weight, count in zip(self._weights, holders, strict=True) if count)
        # How much the terms tell, counted in words that a single entry has.
        self.specificity = known / _idf(1, entries)

    def evidence(self, view: View, rows: Rows, parts: Iterable[Part]) -> tuple[Scores, float]:
        """The weight of a subject's parts in each row, and of them all together.

        The unit is a word that a single entry has. Only the query's terms count.
        """
        found = np.zeros(len(rows))
        whole = 0.0
        entries = max(self.entries, TELLING_STORE)
        postings = self._postings[view]
        for part in parts:
            if not (places := [self._places[term] for term in part.terms if term in self._places]):
                continue
            # Of the grams that cover a letter, the commonest is the likeliest to be its word.
            holders = max(self._holders[place] for place in places)
            weight = part.words * _idf(max(1, holders), entries) / _idf(1, entries)
            if holders:
                held = sum(are_among(rows, postings[place][0]) for place in places)
                found += weight * (held >= part.needed)
            if not part.is_bonus:
                whole += weight
        return found, whole

    def require_all(self, allowed: dict[View, Mask]) -> bool:
        """Keep only the rows with every term. If no allowed row has them all, change nothing."""
        complete = {}
        for view, postings in self._postings.items():
            rows = min((rows for rows, _ in postings), key=len, default=np.zeros(0, np.uint32))
            for holders, _ in postings:
                if holders is not rows:
                    rows = rows[are_among(rows, holders)]
            complete[view] = rows[allowed[view][rows]]
        if not any(map(len, complete.values())):
            return False
        for view, rows in complete.items():
            self._postings[view] = [
                (rows, counts[holders.searchsorted(rows)])
                for holders, counts in self._postings[view]
            ]
        return True

    def scores(self, view: View) -> Scores:
        """The BM25 of each row of a view."""
        total = np.zeros(view.size, np.float32)
        if postings := self._postings[view]:
            np.add.at(total, *self._contributions(view, postings, self._weights))
        return total

    def leading(self, view: View, among: Mask, count: int) -> Rows:
        """The best rows by the rarest terms, ascending. It takes no longer in a large store."""
        postings, weights, room = [], [], LEADING_POSTINGS
        terms = zip(self._postings[view], self._weights, strict=True)
        for (rows, counts), weight in sorted(terms, key=lambda term: -term[1]):
            if len(rows) and room > 0:  # of a term with too many rows, the latest
                postings.append((rows[-room:], counts[-room:]))
                weights.append(weight)
                room -= len(rows)
        if not postings:
            return np.zeros(0, np.intp)
        rows, scores = self._contributions(view, postings, weights)
        order = rows.argsort(kind="stable")  # quick, since each term's rows ascend already
        rows = rows[order]
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        distinct = rows[starts]
        totals = np.add.reduceat(scores[order], starts) * among.take(distinct)
        best = highest(totals, count)
        leading: Rows = distinct[best[totals[best] > 0]]
        return leading

    def held_by(self, entry: Entry) -> set[int]:
        """The keys of the terms that an entry has."""
        return set(self._keys).intersection(memoryview(keys.term_keys(entry)).cast("Q"))

    def _contributions(
        self, view: View, postings: list[Postings], weights: list[float]
    ) -> tuple[Rows, Scores]:
        """The row of each posting, and what it adds to that row's BM25."""
        rows = np.concatenate([rows for rows, _ in postings], dtype=np.intp)
        counts = np.concatenate([counts for _, counts in postings], dtype=np.float32)
        damping = view.arrays["length"].take(rows).astype(np.float32)
        damping *= K1 * B / self._mean_length
        damping += counts + K1 * (1 - B)
        counts *= np.array(weights, np.float32).repeat([len(rows) for rows, _ in postings])
        return rows, counts / damping


def are_among(rows: Rows, ascending: Rows) -> Mask:
    """Whether each row is one of some rows that are in ascending order."""
    if not len(ascending):
        return np.zeros(len(rows), np.bool_)
    found: Mask = ascending.take(ascending.searchsorted(rows), mode="clip") == rows
    return found


def _idf(holders: int, entries: int) -> float:
    return math.log(1 + (entries - holders + 0.5) / (holders + 0.5))
