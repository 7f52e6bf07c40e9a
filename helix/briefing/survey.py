"""Sort and rank a whole selection from the index alone, so that few entries need be read."""

import numpy as np
from msgspec import Struct

from helix.briefing.categories import ARCHITECTURE, CATEGORIES, CHORES, FAIR, NOTES, Category, Cue
from helix.briefing.coinage import coinage
from helix.briefing.subject import Selection
from helix.clock import DAY
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.log.entry import FROM_CHECKPOINT
from helix.search.query import tagged_rows

# Age counts from the subject's newest entry, so that a dormant topic is ranked like a live one.
HALF_WEIGHT_AGE = 10 * 365 * DAY
ORDINARY_TERMS = 60
CHORE_PENALTY = 0.3
# The words of a phrase that more entries than this hold are mostly there by chance.
TELLING_HOLDERS = 25
TELLING_SHARE = 0.02
COINAGE_EVIDENCE = 0.5
INTRODUCTION_TERMS = 160
TAG_EVIDENCE = 1.0


class Survey(Struct, frozen=True):
    """The arrays run parallel to the selection's rows."""

    selection: Selection
    category: Rows  # its place in CATEGORIES
    tagged: Mask  # a tag gave the category, and not the wording
    secondhand: Mask  # fed, fetched or left over, and not stored on purpose
    weight: Scores  # how much the entry matters, whatever it says
    founding: Scores  # evidence that it introduced something
    promise: Scores  # its weight, times the evidence that its words give

    def ranked(self, category: Category, secondhand: bool) -> Rows:
        """The places of a category's entries, the most promising first, then the latest."""
        inside = (self.category == CATEGORIES.index(category)) & (self.secondhand == secondhand)
        places = np.flatnonzero(inside)
        return places[np.argsort(self.promise[places], kind="stable")[::-1]]

    def count(self, category: Category) -> int:
        return int(np.count_nonzero(self.category == CATEGORIES.index(category)))


def survey(selection: Selection) -> Survey:
    rows, flags = selection.rows, selection.column("flags")
    # A long text holds more cues by chance.
    dilution = np.sqrt(np.maximum(1, selection.column("length") / ORDINARY_TERMS))
    evidence = np.stack([_evidence(selection, category.cues) for category in CATEGORIES])
    evidence[evidence < FAIR] = 0
    evidence /= dilution
    # It takes some words to introduce a thing. A short text coins one by accident.
    room = np.minimum(1, selection.column("length") / INTRODUCTION_TERMS)
    founding = COINAGE_EVIDENCE * coinage(selection) * room
    evidence[CATEGORIES.index(ARCHITECTURE)] += founding * (founding >= FAIR)
    evidence[CATEGORIES.index(NOTES)] = 0.01
    tags = np.stack([tagged_rows(selection.view, category.tag)[rows] for category in CATEGORIES])
    tags[CATEGORIES.index(NOTES)] = False
    tagged = np.logical_or.reduce(tags)
    evidence = np.where(tagged, (evidence + TAG_EVIDENCE) * tags, evidence)
    dates = selection.column("date").astype(np.int64)
    weight = selection.relevance * (100 + selection.column("confidence").astype(np.float32)) / 200
    weight = weight / (1 + (dates.max() - dates) / HALF_WEIGHT_AGE)
    chores = _evidence(selection, CHORES) / dilution**2
    chosen_tags = flags & keys.TAGGED != 0
    weight *= np.where(chosen_tags, 2, 1 / (1 + CHORE_PENALTY * chores))
    secondhand = flags & (keys.FED | keys.WEB) != 0
    secondhand |= selection.having(keys.key_of(keys.KIND + FROM_CHECKPOINT))
    promise = weight * evidence.max(axis=0)
    return Survey(selection, evidence.argmax(axis=0), tagged, secondhand, weight, founding, promise)


def _evidence(selection: Selection, cues: tuple[Cue, ...]) -> Scores:
    total = np.zeros(len(selection.rows), np.float32)
    for cue in cues:
        present = selection.having(cue.term_keys[0])
        for key in cue.term_keys[1:]:
            present = present & selection.having(key)
        holders = present.nonzero()[0]
        chance = max(1, len(holders) / max(TELLING_HOLDERS, TELLING_SHARE * len(total)))
        total[holders] += cue.weight / (chance if len(cue.term_keys) > 1 else 1)
    return total
