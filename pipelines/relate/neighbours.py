"""Find an entry's nearest neighbours: by meaning, or else by wording."""

from collections import Counter

import numpy as np

from helix.index import keys
from helix.index.embedding.embedded import Embedded
from helix.index.view import View
from helix.store.log.entry import Entry
from helix.text.similarity import overlap
from helix.text.tokenizer import terms

MOST_NEIGHBOURS = 3
LEAST_OVERLAP = 0.5
SHORTLIST = 6


COMPARED_CHARACTERS = 4_000
RAREST_TERMS = 8
LATEST_POSTINGS = 100

Neighbours = list[tuple[int, float]]  # a row and its similarity, the nearest first


def by_meaning(embedded: Embedded, row: int, least_cosine: float) -> Neighbours | None:
    """As a search finds them, with the entry's vector as the query. None if it has no vector."""
    if not embedded.are_read(np.array([row]))[0]:
        return None
    [vector] = embedded.first_vectors(np.array([row]))
    near = embedded.nearest(vector, embedded.view.arrays.searchable, SHORTLIST)
    near = near[near != row]
    cosines = embedded.first_vectors(near) @ vector
    return _nearest(dict(zip(near.tolist(), cosines.tolist(), strict=True)), least_cosine)


def by_wording(view: View, row: int, entry: Entry) -> Neighbours:
    """For an entry with no vector: of those that share its rarest words, the most alike."""
    own = _vocabulary(entry)
    holders = [view.arrays.postings(keys.key_of(term.decode()))[0] for term in sorted(own)]
    rarest = sorted((rows for rows in holders if len(rows) > 1), key=len)[:RAREST_TERMS]
    shared = Counter(other for rows in rarest for other in rows[::-1][:LATEST_POSTINGS].tolist())
    del shared[row]
    similarity = {
        other: overlap(own, _vocabulary(found))
        for other, _ in shared.most_common(SHORTLIST)
        if view.arrays.searchable[other] and (found := view.entry(other))
    }
    return _nearest(similarity, LEAST_OVERLAP)


def _vocabulary(entry: Entry) -> frozenset[bytes]:
    return frozenset(term.encode() for term in terms(entry.text[:COMPARED_CHARACTERS]))


def _nearest(similarity: dict[int, float], least: float) -> Neighbours:
    alike = [(row, round(value, 3)) for row, value in similarity.items() if value >= least]
    return sorted(alike, key=lambda pair: (-pair[1], -pair[0]))[:MOST_NEIGHBOURS]
