"""Tell when two texts are versions of one statement."""

from helix.text.tokenizer import split_words

NEAR_IDENTICAL_OVERLAP = 0.75


def wording(text: str) -> frozenset[bytes]:
    return frozenset(split_words(text.lower()))


def overlap(first: frozenset[object], second: frozenset[object]) -> float:
    """The share of words that two wordings have in common, from 0 to 1."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)
