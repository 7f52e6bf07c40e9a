"""Rank short texts by the terms that they share with a note, the rarer the better."""

import math
from collections import Counter
from collections.abc import Sequence, Set


def overlaps(wanted: Set[str], texts: Sequence[Set[str]]) -> list[float]:
    """A score for each text's terms. Zero means that it shares none."""
    shared = [wanted & terms for terms in texts]
    holders = Counter(term for terms in shared for term in terms)
    weights = {term: math.log(1 + len(texts) / count) for term, count in holders.items()}
    return [
        math.fsum(weights[term] for term in found) / (len(terms) + 1) ** 0.25
        for found, terms in zip(shared, texts, strict=True)
    ]
