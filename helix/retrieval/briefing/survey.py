"""Categorise and score a subject's rows from the index alone, so that few need be read."""

from functools import reduce
from operator import and_

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.retrieval import selection
from helix.retrieval.briefing.novelty import novelty
from helix.retrieval.briefing.subject import Part
from helix.retrieval.hits import Ranking, Shortlist
from helix.retrieval.query import tagged_rows
from helix.retrieval.scoring import BRIEFING, score
from helix.store.log.entry import FROM_CHECKPOINT
from helix.text.categories import ARCHITECTURE, CATEGORIES, CHORES, FAIR, NOTES, Category, Cue

ORDINARY_TERMS = 60
CHORE_PENALTY = 0.3
# The words of a phrase that more entries than this hold are mostly there by chance.
TELLING_HOLDERS = 25
TELLING_SHARE = 0.02
NOVELTY_EVIDENCE = 0.5
INTRODUCTION_TERMS = 160
TAG_EVIDENCE = 1.0


class Survey(Struct, frozen=True):
    """What the index says of a part of a subject. The arrays run parallel to its rows."""

    part: Part
    category: Rows  # its place in CATEGORIES
    tagged: Mask  # a tag gave the category, and not the wording
    secondhand: Mask  # fed, fetched or left over, and not stored on purpose
    ranking: Ranking  # how much each entry matters, whatever it says
    founding: Scores  # evidence that it introduced something
    promise: Scores  # its score, times the evidence that its words give

    def ranked(self, category: Category, secondhand: bool) -> Rows:
        """The places of a category's entries, the most promising first, then the latest."""
        inside = (self.category == CATEGORIES.index(category)) & (self.secondhand == secondhand)
        return selection.best(self.promise, among=inside)

    def count(self, category: Category) -> int:
        return int(np.count_nonzero(self.category == CATEGORIES.index(category)))


def survey(part: Part, now: Minutes) -> Survey:
    rows, flags = part.rows, part.column("flags")
    # A long text holds more cues by chance.
    dilution = np.sqrt(np.maximum(1, part.column("length") / ORDINARY_TERMS))
    evidence = np.stack([_evidence(part, category.cues) for category in CATEGORIES])
    evidence[evidence < FAIR] = 0
    evidence /= dilution
    # It takes some words to introduce a thing. A short text coins one by accident.
    room = np.minimum(1, part.column("length") / INTRODUCTION_TERMS)
    founding = NOVELTY_EVIDENCE * novelty(part) * room
    evidence[CATEGORIES.index(ARCHITECTURE)] += founding * (founding >= FAIR)
    evidence[CATEGORIES.index(NOTES)] = 0.01
    tags = np.stack([tagged_rows(part.view, category.tag)[rows] for category in CATEGORIES])
    tags[CATEGORIES.index(NOTES)] = False
    tagged = np.logical_or.reduce(tags)
    evidence = np.where(tagged, (evidence + TAG_EVIDENCE) * tags, evidence)
    chores = _evidence(part, CHORES) / dilution**2 * (flags & keys.TAGGED == 0)
    relevance = part.relevance / (1 + CHORE_PENALTY * chores)
    ranking = score(Shortlist(part.view, rows, relevance), BRIEFING, now)
    secondhand = flags & keys.IMPORTED != 0
    secondhand |= part.having(keys.KIND + FROM_CHECKPOINT)
    promise = ranking.scores * evidence.max(axis=0)
    return Survey(part, evidence.argmax(axis=0), tagged, secondhand, ranking, founding, promise)


def _evidence(part: Part, cues: tuple[Cue, ...]) -> Scores:
    total = np.zeros(len(part.rows), np.float32)
    for cue in cues:
        present = reduce(and_, map(part.having, cue.terms))
        holders = present.nonzero()[0]
        chance = max(1, len(holders) / max(TELLING_HOLDERS, TELLING_SHARE * len(total)))
        total[holders] += cue.weight / (chance if len(cue.terms) > 1 else 1)
    return total
