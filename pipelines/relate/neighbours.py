"""Find an entry's nearest neighbours: by meaning, or else by wording."""

from collections import Counter

import numpy as np

from helix.entry.entry import Entry
from helix.index import keys
from helix.index.embedding.embedded import Embedded
from helix.index.view import View
from helix.text.comparison import COMPARED_CHARACTERS, RELATED, overlap
from helix.text.tokenizer import terms

MOST_NEIGHBOURS = 3
SHORTLIST = 6
RAREST_TERMS = 8
LATEST_POSTINGS = 100

Neighbours = list[tuple[int, float]]  # a row and its similarity, the nearest first


def by_meaning(embedded: Embedded, row: int, least_cosine: float) -> Neighbours | None:
    """An entry's neighbours as a search with its vector finds them, or None if it has none."""
    if not embedded.are_read(np.array([row]))[0]:
        return None
    [vector] = embedded.first_vectors(np.array([row]))
    near = embedded.nearest(vector, embedded.view.arrays.searchable, SHORTLIST)
    near = near[near != row]
    cosines = embedded.first_vectors(near) @ vector
    return _nearest(dict(zip(near.tolist(), cosines.tolist(), strict=True)), least_cosine)


def by_wording(view: View, row: int, entry: Entry) -> Neighbours:
    """The entries that are worded most like one, among those that share its rarest terms."""
    own = sorted(set(terms(entry.text[:COMPARED_CHARACTERS])))
    holders = [view.arrays.postings(keys.key_of(term))[0] for term in own]
    rarest = sorted((rows for rows in holders if len(rows) > 1), key=len)[:RAREST_TERMS]
    shared = Counter(other for rows in rarest for other in rows[::-1][:LATEST_POSTINGS].tolist())
    del shared[row]
    similarity = {
        other: overlap(entry.text, found.text)
        for other, _ in shared.most_common(SHORTLIST)
        if view.arrays.searchable[other] and (found := view.entry(other))
    }
    return _nearest(similarity, RELATED)


def _nearest(similarity: dict[int, float], least: float) -> Neighbours:
    alike = [(row, round(value, 3)) for row, value in similarity.items() if value >= least]
    return sorted(alike, key=lambda pair: (-pair[1], -pair[0]))[:MOST_NEIGHBOURS]
