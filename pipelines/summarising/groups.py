"""Gather a topic's related entries into the groups that each get one summary."""

from collections.abc import Iterator

import numpy as np

from helix.index.arrays import Rows, Scores
from pipelines.nearness.kinship import Kinship

RELATED = 0.45  # the least mean likeness between two groups that become one
SAME_FILE_BONUS = 0.05
LARGEST_GROUP = 10
NEIGHBOURS = 6
# Only entries within one block are compared, so that the cost grows with the topic's size alone.
BLOCK = 2_048


def related_groups(kinship: Kinship, rows: Rows) -> Iterator[list[int]]:
    """Groups of two rows or more, each in the order given."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        likeness = kinship.cosines(block, block)
        likeness[kinship.same_file(block, block)] += SAME_FILE_BONUS
        for group in clusters(likeness):
            yield block[group].tolist()


def clusters(likeness: Scores) -> list[list[int]]:
    """The closest pairs are joined first, so that a new entry disturbs only its neighbours."""
    group_of = [[member] for member in range(len(likeness))]
    for one, other in _close_pairs(likeness):
        first, second = group_of[one], group_of[other]
        if first is second or len(first) + len(second) > LARGEST_GROUP:
            continue
        if likeness[np.ix_(first, second)].mean() >= RELATED:
            joined = sorted(first + second)
            for member in joined:
                group_of[member] = joined
    return [group for member, group in enumerate(group_of) if group[1:] and group[0] == member]


def _close_pairs(likeness: Scores) -> Iterator[tuple[int, int]]:
    count = min(NEIGHBOURS + 1, len(likeness))  # each is its own nearest
    others = np.argpartition(likeness, -count, axis=1)[:, -count:].ravel()
    ones = np.arange(len(likeness)).repeat(count)
    strengths = likeness[ones, others]
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= RELATED)]
    return zip(ones[order].tolist(), others[order].tolist(), strict=True)
