"""Gather a topic's related entries into the groups that each get one summary."""

from collections.abc import Iterator

import numpy as np

from helix.index.arrays import Rows, Scores
from helix.index.embedding.embedded import Embedded

SAME_FILE_BONUS = 0.05
LARGEST_GROUP = 10
NEIGHBOURS = 6
# Only entries within one block are compared, so that the cost grows with the topic's size alone.
BLOCK = 2_048


def related_groups(embedded: Embedded, rows: Rows, least: float) -> Iterator[list[int]]:
    """Groups of two rows or more, each in the order given, joined at a mean cosine of `least`."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        _, closeness = embedded.pairwise(block, block, file=SAME_FILE_BONUS)
        for group in clusters(closeness, least):
            yield block[group].tolist()


def clusters(closeness: Scores, least: float) -> list[list[int]]:
    """Join members into groups, the closest first, so that a new one disturbs only those near."""
    group_of = [[member] for member in range(len(closeness))]
    for one, other in _close_pairs(closeness, least):
        first, second = group_of[one], group_of[other]
        if first is second or len(first) + len(second) > LARGEST_GROUP:
            continue
        if closeness[np.ix_(first, second)].mean() >= least:
            joined = sorted(first + second)
            for member in joined:
                group_of[member] = joined
    distinct = [group for member, group in enumerate(group_of) if group[0] == member]
    return [group for group in distinct if len(group) > 1]


def _close_pairs(closeness: Scores, least: float) -> Iterator[tuple[int, int]]:
    count = min(NEIGHBOURS + 1, len(closeness))  # each is its own nearest
    others = np.argpartition(closeness, -count, axis=1)[:, -count:].ravel()
    ones = np.arange(len(closeness)).repeat(count)
    strengths = closeness[ones, others]
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= least)]
    return zip(ones[order].tolist(), others[order].tolist(), strict=True)
