"""BM25 over several stores, with statistics summed across them and their tails."""

import math

import numpy as np
from msgspec import Struct

from helix.index import keys
from helix.index.arrays import Mask, Scores
from helix.index.view import View

SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.75  # BM25's b


class Keywords(Struct, frozen=True):
    scores: list[Scores]  # for each view, by row
    specificity: float  # how much the query's terms tell, counted in words that one entry has


def score_keywords(views: list[View], terms: list[str]) -> Keywords:
    entries = sum(view.arrays.count for view in views)
    mean_length = sum(view.arrays.total_length for view in views) / (entries or 1) or 1.0
    term_keys = [keys.key_of(term) for term in terms]
    postings = [[view.arrays.postings(key) for key in term_keys] for view in views]
    holders = [sum(len(found[i][0]) for found in postings) for i in range(len(terms))]
    weights = np.array([_idf(count, entries) for count in holders], np.float32)
    scores = []
    for view, found in zip(views, postings, strict=True):
        total = np.zeros(view.size, np.float32)
        if found and view.size:
            rows = np.concatenate([rows for rows, _ in found], dtype=np.intp)
            counts = np.concatenate([counts for _, counts in found], dtype=np.float32)
            damping = view.arrays["length"].take(rows).astype(np.float32)
            damping *= SATURATION * LENGTH_WEIGHT / mean_length
            damping += counts + SATURATION * (1 - LENGTH_WEIGHT)
            counts *= np.repeat(weights, [len(rows) for rows, _ in found])
            np.add.at(total, rows, counts / damping)
        scores.append(total)
    known = sum(_idf(count, entries) for count in holders if count)
    return Keywords(scores, known / _idf(1, max(1, entries)))


def rows_with_all(view: View, terms: list[str]) -> Mask:
    matched = np.zeros(view.size, np.int32)
    for term in terms:
        matched[view.arrays.postings(keys.key_of(term))[0]] += 1
    complete: Mask = matched == len(terms)
    return complete


def _idf(holders: int, entries: int) -> float:
    return math.log(1 + (entries - holders + 0.5) / (holders + 0.5))
