"""Put the current fact first: a successor above what it replaced, and newer above older."""

from collections.abc import Callable

import numpy as np

from helix.embedding.model import Vectors
from helix.memory import Found, Memory
from helix.search.boosts import SUPERSEDED
from helix.search.hits import Hit
from helix.text.likeness import NEAR_IDENTICAL_COSINE, NEAR_IDENTICAL_OVERLAP, overlap, wording
from helix.text.tokenizer import terms

COMPARED_HITS = 12
COMPARED_CHARACTERS = 2_000
# Texts this different in length are not two versions of one statement.
LEAST_LENGTH_RATIO = 0.7


def successors_first(memory: Memory, hits: list[Hit], allows: Callable[[Found], bool]) -> None:
    """Give a superseded hit's score to its successor, which comes along if it was not found."""
    by_id = {hit.entry.id: hit for hit in hits}
    for hit in list(hits):
        followed = {hit.entry.id}
        while (found := memory.successor(hit.entry.id)) and found.entry.id not in followed:
            followed.add(found.entry.id)
            score = hit.score
            hit.boost("superseded", SUPERSEDED)
            if not allows(found):
                break
            if found.entry.id not in by_id:
                by_id[found.entry.id] = Hit(found.view, found.row, found.entry)
                hits.append(by_id[found.entry.id])
            hit = by_id[found.entry.id]
            hit.score = max(hit.score, score)


def newer_first(hits: list[Hit], asked: list[str], vector: Callable[[Hit], Vectors | None]) -> None:
    """Of two near-identical hits, the older points to the newer and stands below it.

    The older keeps its place if the query names something that only it says.
    """
    top = hits[:COMPARED_HITS]
    for first, second in _twins(top, vector):
        older, newer = sorted((first, second), key=_age_order)
        if "superseded" in older.boosts or "superseded" in newer.boosts:
            continue
        known = next((hit for hit in top if hit.entry.id == older.newer), None)
        if known is None or _age_order(newer) > _age_order(known):
            older.newer = newer.entry.id
        if hits.index(older) < hits.index(newer) and not _only_in(older, newer, asked):
            hits.remove(newer)
            hits.insert(hits.index(older), newer)


def _twins(hits: list[Hit], vector: Callable[[Hit], Vectors | None]) -> list[tuple[Hit, Hit]]:
    lengths = [len(hit.entry.text) for hit in hits]
    words = [wording(hit.entry.text[:COMPARED_CHARACTERS]) for hit in hits]
    vectors = [vector(hit) for hit in hits]
    twins = []
    for j, second in enumerate(hits):
        for i, first in enumerate(hits[:j]):
            if min(lengths[i], lengths[j]) < LEAST_LENGTH_RATIO * max(lengths[i], lengths[j]):
                continue
            left, right = vectors[i], vectors[j]
            close = (
                left is not None
                and right is not None
                and (np.dot(left, right) >= NEAR_IDENTICAL_COSINE)
            )
            if close or overlap(words[i], words[j]) >= NEAR_IDENTICAL_OVERLAP:
                twins.append((first, second))
    return twins


def _age_order(hit: Hit) -> tuple[str, bool, int]:
    return hit.entry.written, hit.view.store.scope != "global", hit.view.cell("order", hit.row)


def _only_in(older: Hit, newer: Hit, asked: list[str]) -> bool:
    def said(hit: Hit) -> set[str]:
        entry = hit.entry
        return set(terms(f"{entry.text[:COMPARED_CHARACTERS]} {entry.topic} {entry.file}"))

    if (older.entry.text, older.entry.topic) == (newer.entry.text, newer.entry.topic):
        return False
    return not (said(older) - said(newer)).isdisjoint(asked)
