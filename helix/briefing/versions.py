"""Gather the entries that make one statement: its copies, and what it said before."""

import numpy as np
from msgspec import Struct

from helix.briefing.subject import Selection, Subject
from helix.index import keys
from helix.memory import Found, Memory, load
from helix.text.likeness import NEAR_IDENTICAL_OVERLAP, overlap, wording
from helix.text.tokenizer import query_terms

COMPARED_CHARACTERS = 2_000
PROBED_CHARACTERS = 200
PROBED_TERMS = 8
LEAST_PROBES_MET = 0.6
MOST_COMPARED = 24
MOST_REPLACED = 5


class Versions(Struct, frozen=True):
    current: Found
    copies: int  # of the current text, beside itself
    replaced: list[Found]  # superseded by it, the latest first
    earlier: list[Found]  # near-identical and older, the latest first
    ids: frozenset[str]  # of all that it speaks for


def versions_of(memory: Memory, subject: Subject, found: Found) -> Versions:
    found = _last_successor(memory, found)
    alike = [found, *(twin for each in subject.selections for twin in _twins(each, found))]
    standing = [each for each in alike if not memory.successor(each.entry.id)] or [found]
    standing.sort(key=lambda each: (each.entry.written, each.view.cell("order", each.row)))
    current = standing[-1]
    text = current.entry.text
    copies = [
        each.view.id_at(row)
        for each in subject.selections
        for row in each.rows_with(keys.text_key(text)).tolist()
    ]
    earlier = {each.entry.text: each for each in standing if each.entry.text != text}
    replaced = _replaced(memory, current)
    ids = frozenset((*copies, *(each.entry.id for each in (*standing, *replaced))))
    others = len(set(copies) - {current.entry.id})
    return Versions(current, others, replaced, list(earlier.values())[::-1], ids)


def _last_successor(memory: Memory, found: Found) -> Found:
    met = {found.entry.id}
    while (successor := memory.successor(found.entry.id)) and successor.entry.id not in met:
        found = successor
        met.add(found.entry.id)
    return found


def _replaced(memory: Memory, current: Found) -> list[Found]:
    chain = {current.entry.id: current}
    waiting = list(current.entry.supersedes)
    while waiting and len(chain) <= MOST_REPLACED:
        if (old := memory.find(waiting.pop(0))) and chain.setdefault(old.entry.id, old) is old:
            waiting += old.entry.supersedes
    return list(chain.values())[1:]


def _twins(selection: Selection, found: Found) -> list[Found]:
    """The index names the entries of like length and opening words, and only those are read."""
    view, text = selection.view, found.entry.text
    probes = query_terms(text[:PROBED_CHARACTERS])[:PROBED_TERMS]
    met = np.zeros(len(selection.rows), np.uint8)
    for term in probes:
        met += selection.having(keys.key_of(term))
    rows = selection.rows[met >= max(1, LEAST_PROBES_MET * len(probes))]
    ratio = view.arrays["length"][rows] / max(1, found.view.cell("length", found.row))
    rows = rows[(ratio >= NEAR_IDENTICAL_OVERLAP) & (ratio <= 1 / NEAR_IDENTICAL_OVERLAP)]
    latest = rows[np.argsort(view.arrays["date"][rows], kind="stable")[-MOST_COMPARED:]]
    words = wording(text[:COMPARED_CHARACTERS])
    return [
        other
        for other in load(view, latest.tolist())
        if other.entry.id != found.entry.id
        and len({other.place.file, found.place.file} - {""}) <= 1  # or they are about two things
        and overlap(words, wording(other.entry.text[:COMPARED_CHARACTERS]))
        >= NEAR_IDENTICAL_OVERLAP
    ]
