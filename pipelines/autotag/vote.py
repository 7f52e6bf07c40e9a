"""Let the tagged entries that are most like an entry vote on its tags."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from helix.entry.kinds import Trait
from helix.entry.merge import CONFLICT_TAG
from helix.index import keys
from helix.index.arrays import Rows, Scores
from helix.index.embedding import thresholds
from helix.index.embedding.embedded import Embedded
from helix.text.categories import CATEGORY_TAGS, RETIRED_TAGS

MOST_EXAMPLES = 5_000  # the newest, so that an entry costs the same in a store of any size
ROWS_AT_ONCE = 512
VOTERS = 10
SAME_FILE_BONUS = 0.3
SAME_TOPIC_BONUS = 0.1
TEMPERATURE = 0.2  # of the softmax over closeness
WINNING_SHARE = 0.58
# A category is the kind of a statement, which a shared subject says less about.
CATEGORY_SHARE = 0.75
FEW_ENTRIES = 25  # in a small store the proportion says little
MOST_TAGS = 3
MOST_OPTIONS = 3
LEAST_OPTION_SHARE = 0.1


class Vote(Struct, frozen=True):
    """The share that each tag got among an entry's voters."""

    shares: dict[str, float] = {}  # the largest first
    reach: float = 0.0  # how alike a new example must be to change it

    @property
    def category(self) -> str:
        won = (tag for tag, share in self.shares.items() if share >= CATEGORY_SHARE)
        return next((tag for tag in won if tag in CATEGORY_TAGS), "")

    @property
    def tags(self) -> list[str]:
        return self._subjects(WINNING_SHARE)[:MOST_TAGS]

    @property
    def options(self) -> list[str]:
        """The tags that came closest, if none won. They are sorted, so as to give no hint."""
        return [] if self.tags else sorted(self._subjects(LEAST_OPTION_SHARE)[:MOST_OPTIONS])

    def _subjects(self, least: float) -> list[str]:
        return [t for t, share in self.shares.items() if share >= least and t not in CATEGORY_TAGS]


class Examples:
    """The entries whose tags the user gave. `tags` has those of each row."""

    def __init__(self, embedded: Embedded) -> None:
        self.least = thresholds.VOTER
        self._embedded = embedded
        self.no_vote = Vote({}, self.least)
        view, arrays = embedded.view, embedded.view.arrays
        usable = arrays.searchable & embedded.has_vector & ~arrays.having(Trait.QUOTED)
        rows = np.flatnonzero(usable & arrays.flagged(keys.TAGGED))
        newest = rows[np.lexsort((arrays["id"][rows], arrays["date"][rows]))][-MOST_EXAMPLES:]
        # An imported tag may be spelt in a way that Helix never would.
        self.tags = {
            row: list(filter(_is_subject, entry.tags))
            for row in newest.tolist()
            if (entry := view.entry(row))
        }
        self.rows: Rows = np.fromiter(self.tags, np.intp)
        per_example = (int(usable.sum()) - len(rows)) // (len(rows) + FEW_ENTRIES)
        doublings = max(0, per_example.bit_length() - 1) if len(rows) else 0
        # A tag also needs one close voter. The fewer entries have tags, the likelier it is that the
        # nearest examples are so by chance, so it must be closer with each doubling.
        self.backing = thresholds.MIN_SUPPORT[min(doublings, len(thresholds.MIN_SUPPORT) - 1)]

    def votes(self, rows: Rows) -> Iterator[tuple[int, Vote]]:
        """The vote on each row. An example has no say on itself, so that it can test the others."""
        if not self.tags:
            yield from ((row, self.no_vote) for row in rows.tolist())
            return
        count = min(VOTERS, len(self.rows))
        for chunk in _chunks(rows):
            cosines, closeness = self._compare(chunk, self.rows)
            closeness[chunk[:, None] == self.rows] = 0
            nearest = np.argpartition(closeness, -count, axis=1)[:, -count:]
            for place, (row, voters) in enumerate(zip(chunk.tolist(), nearest, strict=True)):
                columns = (self.rows[voters], closeness[place, voters], cosines[place, voters])
                yield row, self._vote(*(column.tolist() for column in columns))

    def closest(self, rows: Rows, examples: Rows) -> Scores:
        """Each row's closeness to the nearest of these examples."""
        parts = [self._compare(chunk, examples)[1].max(axis=1) for chunk in _chunks(rows)]
        return np.concatenate([np.zeros(0), *parts])

    def _compare(self, rows: Rows, examples: Rows) -> tuple[Scores, Scores]:
        return self._embedded.pairwise(rows, examples, file=SAME_FILE_BONUS, topic=SAME_TOPIC_BONUS)

    def _vote(self, voters: list[int], closeness: list[float], cosines: list[float]) -> Vote:
        shares: defaultdict[str, float] = defaultdict(float)
        backed: set[str] = set()
        by_closeness, by_meaning = _shares(closeness, self.least), _shares(cosines, self.least)
        for place, voter in enumerate(voters):
            if not by_closeness[place]:
                continue
            for tag in self.tags[voter]:
                is_category = tag in CATEGORY_TAGS
                shares[tag] += by_meaning[place] if is_category else by_closeness[place]
                support = cosines[place] if is_category else closeness[place]
                if support >= self.backing:
                    backed.add(tag)
        shares.update(dict.fromkeys(shares.keys() - backed, 0))
        reach = max(self.least, min(closeness) if len(voters) == VOTERS else 0)
        return Vote(dict(sorted(shares.items(), key=lambda item: (-item[1], item[0]))), reach)


def _shares(closeness: list[float], least: float) -> list[float]:
    """Each voter's share. One at `least` weighs as much as an abstention; below it, nothing."""
    margins = [each - least for each in closeness]
    weights = [math.exp(margin / TEMPERATURE) if margin >= 0 else 0 for margin in margins]
    total = 1 + sum(weights)
    return [weight / total for weight in weights]


def _chunks(rows: Rows) -> Iterator[Rows]:
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))


def _is_subject(tag: str) -> bool:
    """Whether a tag may spread to like entries. One that tells an entry's state must not."""
    return tag.isprintable() and " " not in tag and tag not in (*RETIRED_TAGS, CONFLICT_TAG)
