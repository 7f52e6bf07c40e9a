"""Tell whether two entries say the same, by their words, their meaning and their places.

The words alone are judged in `text/comparison.py`.
"""

import numpy as np

from helix.index import keys
from helix.index.arrays import Mask
from helix.index.reader import Found, load
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.store.project import package_of
from helix.text.comparison import (
    NEAR_IDENTICAL,
    SIMILAR,
    Closeness,
    Comparison,
    compare,
    differ_in_subject,
    overlap,
)
from helix.text.tokenizer import split_words, word_terms

ALIGNED_CHARACTERS = 600  # lining up the words of two texts is slow
OPENING_CHARACTERS = 200
TELLING_WORDS = 5
MOST_VERSIONS = 24


def may_correct(new: Found, old: Found, close_in_meaning: bool) -> bool:
    """Whether a new entry is like enough to an old one that it may be its correction."""
    alike = close_in_meaning or overlap(new.entry.text, old.entry.text) >= SIMILAR
    return alike and not in_different_packages(new, old)


def are_versions(one: Found, other: Found, close_in_meaning: bool = False) -> bool:
    """Whether two entries are versions of one statement, which may differ in a value."""
    if one.identity[1] is not other.identity[1]:  # each project has its own facts
        return False
    first, second = one.entry.text, other.entry.text
    if len(first) < SIMILAR * len(second) or len(second) < SIMILAR * len(first):
        return False
    alike = close_in_meaning or overlap(first, second) >= NEAR_IDENTICAL
    return alike and not _about_different_things(one, other)


def verdict_on(older: Found, newer: Found, near: Closeness) -> Comparison:
    """Judge whether the newer entry repeats the older, or contradicts it."""
    verdict = compare(older.entry.text, newer.entry.text, near)
    if verdict == Comparison() or _about_different_things(older, newer):
        return Comparison()
    return verdict


def versions_among(view: View, allowed: Mask, found: Found) -> list[Found]:
    """An entry's latest other versions among the allowed rows.

    Only the rows of a like length that have most of its opening's longest words are read.
    """
    arrays = view.arrays
    words = split_words(found.entry.text[:OPENING_CHARACTERS])
    longest = sorted(dict.fromkeys(words), key=len, reverse=True)[:TELLING_WORDS]
    telling = [term for word in longest for term in word_terms(word)[:1]]
    if not telling:
        return []
    holders = np.concatenate([arrays.postings(keys.key_of(term))[0] for term in telling])
    rows, shared = np.unique(holders[allowed[holders]], return_counts=True)
    rows = rows[shared >= SIMILAR * len(telling)]
    if view is found.view and rows.tolist() == [found.row]:  # as for most entries
        return []
    lengths, own = arrays["length"][rows], found.view.cell("length", found.row)
    rows = rows[(lengths >= NEAR_IDENTICAL * own) & (lengths <= own / NEAR_IDENTICAL)]
    latest = rows[arrays["date"][rows].argsort(kind="stable")[-MOST_VERSIONS:]]
    others = (each for each in load(view, latest.tolist()) if each.entry.id != found.entry.id)
    return [other for other in others if are_versions(other, found)]


def writing_order(found: Found) -> tuple[str, bool, int]:
    """A sort key that puts the current one of several versions last."""
    is_local = found.view.store.scope != GLOBAL
    return found.entry.written, is_local, found.view.cell("order", found.row)


def in_different_packages(one: Found, other: Found) -> bool:
    """Whether two entries belong to different packages of one repository."""
    places = [each.place.file or each.entry.topic for each in (one, other)]
    if one.view is not other.view or places[0] == places[1]:
        return False
    root = one.view.store.root()
    return len({package_of(root, place) for place in places} - {""}) > 1


def _about_different_things(one: Found, other: Found) -> bool:
    """Whether two entries that are worded alike differ in their file, package or subject."""
    if len({one.place.file, other.place.file} - {""}) > 1 or in_different_packages(one, other):
        return True
    first, second = one.entry.text[:ALIGNED_CHARACTERS], other.entry.text[:ALIGNED_CHARACTERS]
    return differ_in_subject(first, second)
