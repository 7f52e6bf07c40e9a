"""Find the entries most like given ones, without comparing every pair."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from helix.index import keys
from helix.index.arrays import Rows
from helix.index.embedding.embedded import Embedded
from helix.index.view import View
from helix.store.log.entry import Entry
from helix.text.similarity import overlap
from helix.text.tokenizer import terms

MOST_NEIGHBOURS = 3
LEAST_OVERLAP = 0.5
SHORTLIST = 6

ROTATIONS = (0, 16, 32, 48)
WINDOW = 12
ROWS_AT_ONCE = 256

COMPARED_CHARACTERS = 4_000
RAREST_TERMS = 8
LATEST_HOLDERS = 100

Neighbours = list[tuple[int, float]]  # a row and its similarity, the nearest first


class ByMeaning:
    """Locality-sensitive hashing, in Charikar's form.

    The vectors are sorted by their sign bits, starting at several different bits. Near vectors
    share most bits, so they very likely stand close together in one of those orders.
    """

    def __init__(self, embedded: Embedded, least_cosine: float) -> None:
        self._embedded = embedded
        self._least_cosine = least_cosine
        self._rows = np.flatnonzero(embedded.view.arrays.ordinary & embedded.has_vector)
        self._signs = embedded.file.signs[:, embedded.slots[self._rows]]
        self._places = []  # in each order, each row's place
        for word in self._signs:
            for bits in ROTATIONS:
                order = np.argsort(word << bits | word >> (-bits % 64), kind="stable")
                self._places.append(_inverse(order))
        self._orders = [_inverse(places) for places in self._places]

    def of(self, rows: Rows) -> Iterator[Neighbours]:
        """The neighbours of each of these rows, which must have vectors."""
        for start in range(0, len(rows), ROWS_AT_ONCE):
            own = np.searchsorted(self._rows, rows[start : start + ROWS_AT_ONCE])
            near = self._shortlists(own)
            vectors = self._embedded.first_vectors(self._rows[own])
            others = self._embedded.first_vectors(self._rows[near.ravel()])
            cosines = np.einsum("ij,ikj->ik", vectors, others.reshape(*near.shape, -1))
            cosines[near == own[:, None]] = 0
            for found, similarity in zip(self._rows[near].tolist(), cosines.tolist(), strict=True):
                yield _nearest(dict(zip(found, similarity, strict=True)), self._least_cosine)

    def _shortlists(self, own: Rows) -> Rows:
        steps = np.arange(-WINDOW, WINDOW + 1)
        windows = [
            order.take(places[own, None] + steps, mode="clip")
            for order, places in zip(self._orders, self._places, strict=True)
        ]
        near = np.sort(np.hstack(windows), axis=1)
        distances = np.zeros(near.shape, np.uint16)
        for word in self._signs:
            distances += np.bitwise_count(word[near] ^ word[own, None])
        distances[:, 1:][near[:, 1:] == near[:, :-1]] = np.iinfo(np.uint16).max
        distances[near == own[:, None]] = np.iinfo(np.uint16).max
        closest = np.argpartition(distances, SHORTLIST, axis=1)[:, :SHORTLIST]
        return np.take_along_axis(near, closest, axis=1)


def by_wording(view: View, row: int, entry: Entry) -> Neighbours:
    """For an entry with no vector: of those that share its rarest words, the most alike."""
    own = _vocabulary(entry)
    holders = [view.arrays.postings(keys.key_of(term.decode()))[0] for term in sorted(own)]
    rarest = sorted((rows for rows in holders if len(rows) > 1), key=len)[:RAREST_TERMS]
    shared = Counter(other for rows in rarest for other in rows[::-1][:LATEST_HOLDERS].tolist())
    del shared[row]
    similarity = {
        other: overlap(own, _vocabulary(found))
        for other, _ in shared.most_common(SHORTLIST)
        if view.arrays.ordinary[other] and (found := view.entry(other))
    }
    return _nearest(similarity, LEAST_OVERLAP)


def _vocabulary(entry: Entry) -> frozenset[bytes]:
    return frozenset(term.encode() for term in terms(entry.text[:COMPARED_CHARACTERS]))


def _nearest(similarity: dict[int, float], least: float) -> Neighbours:
    alike = [(row, round(value, 3)) for row, value in similarity.items() if value >= least]
    return sorted(alike, key=lambda pair: (-pair[1], -pair[0]))[:MOST_NEIGHBOURS]


def _inverse(permutation: Rows) -> Rows:
    inverse = np.empty(len(permutation), np.int32)
    inverse[permutation] = np.arange(len(permutation))
    return inverse
