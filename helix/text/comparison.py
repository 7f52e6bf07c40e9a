"""The one test of whether two texts say the same thing, or opposite things, by their words.

Cosines cannot tell: "the timeout is 30 s" and "the timeout is 60 s" are as near as any two texts.
`search/sameness.py` adds what is known of two entries beside their texts.
"""

import re
from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from helix.text.instructions import Gist
from helix.text.languages import is_foreign
from helix.text.prose import word_count
from helix.text.scripts import MARKS, in_grams
from helix.text.tokenizer import identifier_parts, split_words, terms

# The thresholds on the share of words that two texts have in common.
RELATED = 0.45  # they may be on one subject, and are worth comparing word by word
SIMILAR = 0.6  # one may repeat or correct the other
NEAR_IDENTICAL = 0.75  # they are versions of one statement, unless their subjects differ

COMPARED_CHARACTERS = 2_000
CACHED_WORDINGS = 256  # a search, or a summary, compares each of its texts with every other
SHORTEST_CLAIM = 3  # in terms
SHORTEST_OPENING = 40  # in characters
LONGEST_VALUE = 3  # in words
MOST_TERMS_LOST = 4  # if the newer text is to stand for the older

_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[\w{MARKS}]+(?:[./'’-]\w+)*")
_AFTER_THE_CLAIM = re.compile(r"[,;.]\s|[\n，；。、।]| because | since ")
_CONTRACTED = re.compile(r"\b(?:can|won)['’]t\b|\bcannot\b|n['’]t\b", re.IGNORECASE)
_NEGATIONS = frozenset(("not", "never", "no", "without", "avoid", "neither"))
_OPPOSITES = """enable/disable allow/forbid allow/deny allow/reject accept/reject true/false on/off
before/after required/optional safe/unsafe sync/async synchronous/asynchronous public/private
mutable/immutable include/exclude inclusive/exclusive ascending/descending supported/unsupported
sensitive/insensitive valid/invalid faster/slower tabs/spaces"""
# What follows these words is a value of the subject, and not another subject.
_BEFORE_A_VALUE = re.compile(
    r"\b(?:is|are|be|uses?|prefers?|requires?|needs?"
    r"|(?:stored|kept|lives?|runs?|defaults?|set|deploy(?:s|ed)?|hosted|written|pinned|listens?)"
    r" (?:in|on|to|at|with|by|under|as))(?: an?| the| now)?$"
)
# A number after one of these is a name.
_NUMBERED = "test issue bug ticket step part case note entry item number patch pr cve rfc round"
# One fact may hold in each of these.
_SETTING_WORDS = """staging production prod development dev local locally ci qa sandbox preview
linux macos windows ios android chrome firefox safari"""
_SETTINGS = frozenset(_SETTING_WORDS.split())
_SETTING_WORDING = frozenset(split_words(_SETTING_WORDS))
_QUALIFYING = ("on", "in", "under", "with", "for")  # as in "On Node 18, …"


class Closeness(IntEnum):
    """What the texts' cosine says of them, in the terms of its model's thresholds."""

    UNKNOWN = 0  # it is low, or they have no vectors
    PARAPHRASE = 1
    NEAR_IDENTICAL = 2


class Comparison(Struct, frozen=True):
    """Whether two texts say the same, or conflict. At most one of the two holds."""

    same: bool = False
    conflict: str = ""  # what the two disagree on, in their own words


class _Swap(Struct, frozen=True):
    """A place where the newer text has other words than the older."""

    lead: list[str]  # the few words before it
    old: list[str]
    new: list[str]
    start: int  # its place among the older text's words


def overlap(one: str, other: str) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    return share_in_common(wording(one[:COMPARED_CHARACTERS]), wording(other[:COMPARED_CHARACTERS]))


def share_in_common(one: Set[object], other: Set[object]) -> float:
    """The Dice coefficient of two sets of words or terms."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def repeats_rule(saying: Gist, rule: Gist) -> bool:
    """Whether a rule already says this. Only the shorter counts, as either may give reasons."""
    shared = len(saying.terms & rule.terms)
    if shared < (2 if len(saying.terms) > 1 else 1) or saying.reverses(rule):
        return False
    return shared >= SIMILAR * min(len(saying.terms), len(rule.terms))


def differ_in_subject(one: str, other: str) -> bool:
    """Whether two texts that are worded alike speak of different things.

    A statement names its subject early, and its value late.
    """
    # Most versions of a fact open alike, and lining up their words is the dearest part of a search.
    opening = max(SHORTEST_OPENING, len(one) // 2)
    if one[:opening] == other[:opening] and _SETTING_WORDING.isdisjoint(wording(one)):
        return False
    old, new = _words(one), _words(other)
    swaps = _swaps(old, new)[0]
    for swap in (each for each in swaps if each.old and each.new):
        ours, theirs = ({word.lower() for word in words} for words in (swap.old, swap.new))
        if ours & _SETTINGS and theirs & _SETTINGS and not _swaps_a_value(swap):
            return True
        if _numbers(swap.old[:1]) and _numbers(swap.new[:1]):
            is_qualifier = swap.start == 2 and swap.lead[0] in _QUALIFYING
            if is_qualifier or (swap.start == 1 and len(swaps) > 1):
                return True
        elif 2 * swap.start < len(old) and _swaps_a_name(swap, one, other):
            return True
    return False


def compare(older: str, newer: str, near: Closeness = Closeness.UNKNOWN) -> Comparison:
    """Judge whether the newer text repeats the older, or contradicts it."""
    verdict = _compare_whole(older, newer, near)
    # Opposite claims come with reasons of their own, which would pass for another subject.
    claims = [_AFTER_THE_CLAIM.split(text, maxsplit=1)[0] for text in (older, newer)]
    if verdict == Comparison() and all(len(terms(claim)) >= SHORTEST_CLAIM for claim in claims):
        return Comparison(conflict=_compare_whole(claims[0], claims[1], Closeness.UNKNOWN).conflict)
    return verdict


@lru_cache(CACHED_WORDINGS)
def wording(text: str) -> frozenset[bytes]:
    """The set of a text's words in lower case, or of its n-grams where it has no spaces."""
    return frozenset(split_words(in_grams(text.lower())))


def _compare_whole(older: str, newer: str, near: Closeness) -> Comparison:
    if near < Closeness.PARAPHRASE and overlap(older, newer) < RELATED:
        return Comparison()
    old, new = _words(older), _words(newer)
    swaps, in_common = _swaps(old, new)
    # If each has subject matter that the other lacks, they speak of different things.
    rest = [swap for swap in swaps if not _swaps_a_value(swap)]
    only_old = _subject_matter(swap.old for swap in rest) - set(terms(newer))
    only_new = _subject_matter(swap.new for swap in rest) - set(terms(older))
    if conflict := next(filter(None, map(_conflict, swaps)), ""):
        one_subject = not only_old or (not only_new and in_common >= SIMILAR)
        return Comparison(conflict=conflict if one_subject else "")
    if _denies(old) != _denies(new) or _particulars(old) - _particulars(new):
        return Comparison()
    if (is_foreign(older) or is_foreign(newer)) and any(map(_may_deny, swaps)):
        return Comparison()
    reworded = in_common < NEAR_IDENTICAL
    if not only_old:
        return Comparison(same=not (reworded and only_new) or near >= Closeness.PARAPHRASE)
    least = Closeness.PARAPHRASE if reworded else Closeness.NEAR_IDENTICAL
    return Comparison(same=near >= least and len(only_old) <= MOST_TERMS_LOST)


def _swaps(old: list[str], new: list[str]) -> tuple[list[_Swap], float]:
    """Where the words differ, and the share of them that do not."""
    matcher = SequenceMatcher(None, [w.lower() for w in old], [w.lower() for w in new], False)
    swaps = [
        _Swap([word.lower() for word in old[max(0, i - 3) : i]], old[i:j], new[k:end], i)
        for action, i, j, k, end in matcher.get_opcodes()
        if action != "equal"
    ]
    return swaps, matcher.ratio()


def _may_deny(swap: _Swap) -> bool:
    """Whether a swap may turn a statement round, in a language whose negations are not known."""
    return bool(swap.old) or _is_short(swap)


def _is_short(swap: _Swap) -> bool:
    """Whether each side of a swap is short enough to be a name or a value."""
    return all(word_count(" ".join(words)) <= LONGEST_VALUE for words in (swap.old, swap.new))


def _swaps_a_name(swap: _Swap, older: str, newer: str) -> bool:
    """Whether a swap puts one short name in the place of another."""
    if not _is_short(swap) or _swaps_a_value(swap):
        return False
    only_old = _subject_matter([swap.old]) - set(terms(newer))
    return bool(only_old and _subject_matter([swap.new]) - set(terms(older)))


def _words(text: str) -> list[str]:
    """A text's words in order. Where it has no spaces, each letter is one."""
    return _WORD.findall(in_grams(_CONTRACTED.sub(" not", text), size=1))


def _conflict(swap: _Swap) -> str:
    """What the two sides of a swap disagree on, or ""."""
    if _denies(swap.old) != _denies(swap.new):
        # A long insertion is a remark of its own, and denies nothing that was said.
        if not _is_short(swap):
            return ""
        word = next(word for word in (*swap.old, *swap.new) if word.lower() in _NEGATIONS)
        return f'only the {"older" if _denies(swap.old) else "newer"} says "{word}"'
    if _swaps_a_value(swap):
        return f'"{" ".join(swap.old)}" became "{" ".join(swap.new)}"'
    old, new = _numbers(swap.old), _numbers(swap.new)
    if not (old and new):
        return ""
    lead = [*swap.lead, *swap.old[: swap.old.index(old[0])]]
    if lead and old[0] != new[0] and lead[-1].lower() not in _NUMBERED.split():
        return f'"{old[0]}" became "{new[0]}"'
    return ""


def _swaps_a_value(swap: _Swap) -> bool:
    """Whether a swap gives the same subject another value, or the opposite one."""
    if not (0 < len(swap.old) <= LONGEST_VALUE and 0 < len(swap.new) <= LONGEST_VALUE):
        return False
    old, new = (set(terms(" ".join(words))) for words in (swap.old, swap.new))
    is_value = _BEFORE_A_VALUE.search(" ".join(swap.lead))
    return bool(is_value and old - new and new - old) or _are_opposites(swap)


def _subject_matter(passages: Iterable[list[str]]) -> set[str]:
    """The passages' terms, without negations, numbers, and the units that follow numbers."""
    return {
        term
        for words in passages
        for before, word in pairwise(("", *words))
        if not (_denies([word]) or _numbers([before, word]))
        for term in terms(word)
    }


def _are_opposites(swap: _Swap) -> bool:
    old, new = ({_stem(word) for word in words} for words in (swap.old, swap.new))
    return any(frozenset((one, other)) in _OPPOSITE_STEMS for one in old for other in new)


def _stem(word: str) -> str:
    return " ".join(terms(word)) or word.lower()


def _denies(words: list[str]) -> bool:
    return any(word.lower() in _NEGATIONS for word in words)


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if word.removeprefix("v")[:1].isdecimal()]


def _particulars(words: list[str]) -> set[str]:
    """The numbers, paths and identifiers, which no rewording would change."""
    return {
        word.lower()
        for word in words
        if len(identifier_parts(word)) > 1 or any(c.isdecimal() or c in "./" for c in word)
    }


_OPPOSITE_STEMS = {frozenset(map(_stem, pair.split("/"))) for pair in _OPPOSITES.split()}
