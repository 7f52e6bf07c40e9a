"""Gather the entries that make one statement: its copies, and what it said before."""

import numpy as np
from msgspec import Struct

from helix.index import keys
from helix.index.stores import Found, Stores, load
from helix.retrieval.briefing.subject import Part, Subject
from helix.retrieval.sameness import about_different_things
from helix.text.similarity import NEAR_IDENTICAL_OVERLAP, overlap, wording
from helix.text.tokenizer import query_terms

COMPARED_CHARACTERS = 2_000
OPENING_CHARACTERS = 200
OPENING_TERMS = 8
LEAST_OPENING_SHARED = 0.6
MOST_COMPARED = 24
MOST_REPLACED = 5


class Versions(Struct, frozen=True):
    current: Found
    copies: int  # of the current text, beside itself
    replaced: list[Found]  # superseded by it, the latest first
    earlier: list[Found]  # near-identical and older, the latest first
    ids: frozenset[str]  # of all that it speaks for


def versions_of(stores: Stores, subject: Subject, found: Found) -> Versions:
    *_, found = found, *stores.successors(found.entry.id)
    alike = [found, *(twin for each in subject.parts for twin in _twins(each, found))]
    live = [each for each in alike if not stores.is_superseded(each.entry.id)] or [found]
    live.sort(key=lambda each: (each.entry.written, each.view.cell("order", each.row)))
    current = live[-1]
    text = current.entry.text
    copies = [
        each.view.id_at(row)
        for each in subject.parts
        for row in each.rows_with(keys.text_key(text)).tolist()
    ]
    earlier = {each.entry.text: each for each in live if each.entry.text != text}
    replaced = _replaced(stores, current)
    ids = frozenset((*copies, *(each.entry.id for each in (*live, *replaced))))
    others = len(set(copies) - {current.entry.id})
    return Versions(current, others, replaced, list(earlier.values())[::-1], ids)


def _replaced(stores: Stores, current: Found) -> list[Found]:
    chain = {current.entry.id: current}
    waiting = list(current.entry.supersedes)
    while waiting and len(chain) <= MOST_REPLACED:
        if (old := stores.find(waiting.pop(0))) and chain.setdefault(old.entry.id, old) is old:
            waiting += old.entry.supersedes
    return list(chain.values())[1:]


def _twins(part: Part, found: Found) -> list[Found]:
    """The index names the entries of like length and opening words, and only those are read."""
    view, text = part.view, found.entry.text
    opening = query_terms(text[:OPENING_CHARACTERS])[:OPENING_TERMS]
    met = np.zeros(len(part.rows), np.uint8)
    for term in opening:
        met += part.having(term)
    rows = part.rows[met >= max(1, LEAST_OPENING_SHARED * len(opening))]
    ratio = view.arrays["length"][rows] / max(1, found.view.cell("length", found.row))
    rows = rows[(ratio >= NEAR_IDENTICAL_OVERLAP) & (ratio <= 1 / NEAR_IDENTICAL_OVERLAP)]
    latest = rows[np.argsort(view.arrays["date"][rows], kind="stable")[-MOST_COMPARED:]]
    words = wording(text[:COMPARED_CHARACTERS])
    return [
        other
        for other in load(view, latest.tolist())
        if other.entry.id != found.entry.id
        and overlap(words, wording(other.entry.text[:COMPARED_CHARACTERS]))
        >= NEAR_IDENTICAL_OVERLAP
        and not about_different_things(other, found)
    ]
