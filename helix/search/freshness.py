"""Put the current fact first: a successor above what it replaced, and newer above older."""

from collections.abc import Callable

import numpy as np

from helix.index.embedding import thresholds
from helix.index.embedding.query import VectorQuery
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.search.candidates import Matching
from helix.search.hits import Hit
from helix.search.sameness import are_versions, writing_order

SUPERSEDED = 0.7  # of its score, which it keeps
COMPARED_HITS = 12


def successors_first(reader: Reader, hits: list[Hit], allows: Callable[[Found], bool]) -> None:
    """Give a superseded hit's score to its successor, which comes along if it was not found."""
    known = {hit.identity: hit for hit in hits}
    for hit in list(hits):
        around = reader.around(hit.view)
        if hit.entry.successor and not around.successor(hit.entry.id):  # in another project
            hit.boost("superseded", SUPERSEDED)
        for found in around.successors(hit.entry.id):
            score = hit.score
            hit.boost("superseded", SUPERSEDED)
            if not allows(found):
                break
            if found.identity not in known:
                known[found.identity] = Hit(found.view, found.row, found.entry)
                hits.append(known[found.identity])
            hit = known[found.identity]
            if hit.score:
                hit.boost("successor", max(1, score / hit.score))
            else:
                hit.score = score


def newer_first(hits: list[Hit], matched: Matching) -> None:
    """Reorder the versions of one statement so that the newest leads, and the others point to it.

    An older one stays ahead if the query names something that the newest does not say.
    """
    places = [n for n, hit in enumerate(hits[:COMPARED_HITS]) if not hit.is_superseded]
    compared = [hits[place] for place in places]
    close = _close_in_meaning(compared, matched.vectors, thresholds.NEAR_IDENTICAL)
    for group in _version_groups(compared, close):
        ranked = [compared[number] for number in group]
        versions = sorted(ranked, key=writing_order, reverse=True)
        newest = versions[0]
        for older in versions[1:]:
            older.newer = newest.entry.id
        held = {hit: matched.keywords.held_by(hit.entry) for hit in versions}
        named = [hit for hit in ranked if held[hit] - held[newest]]
        in_order = named + [hit for hit in versions if hit not in named]
        for number, hit in zip(group, in_order, strict=True):
            hits[places[number]] = hit


def _version_groups(hits: list[Hit], close: set[tuple[int, int]]) -> list[list[int]]:
    """The groups of two or more, as places in `hits`. Each member is like its group's first."""
    groups: list[list[int]] = []
    for place, hit in enumerate(hits):
        for group in groups:
            if are_versions(hits[group[0]], hit, (group[0], place) in close):
                group.append(place)
                break
        else:
            groups.append([place])
    return [group for group in groups if len(group) > 1]


def _close_in_meaning(
    hits: list[Hit], queries: dict[View, VectorQuery], least: float
) -> set[tuple[int, int]]:
    """The pairs of places in `hits` whose cosine is at least `least`."""
    if not queries or len(hits) < 2:
        return set()
    places: dict[View, list[int]] = {}
    for place, hit in enumerate(hits):
        places.setdefault(hit.view, []).append(place)
    order = np.array([place for found in places.values() for place in found])
    vectors = np.vstack(
        [queries[v].vectors([hits[n].row for n in found]) for v, found in places.items()]
    )
    calibration = next(iter(queries.values())).calibration  # one model serves every view
    first, second = np.nonzero(calibration.of_entries(vectors @ vectors.T) >= least)
    return set(zip(order[first].tolist(), order[second].tolist(), strict=True))
