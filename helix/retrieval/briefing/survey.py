"""Categorise and score a subject's rows from the index, and then the best few by their text."""

from collections.abc import Iterable
from functools import reduce
from itertools import islice
from operator import and_

import numpy as np
from msgspec import Struct

from helix.clock import Minutes
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.retrieval import selection
from helix.retrieval.briefing.excerpts import excerpt
from helix.retrieval.briefing.novelty import novelty
from helix.retrieval.briefing.subject import Part, Subject
from helix.retrieval.hits import Hit, Shortlist
from helix.retrieval.query import tagged_rows
from helix.retrieval.scoring import BRIEFING, rescore, score
from helix.store.log.entry import FROM_CHECKPOINT
from helix.text.categories import ARCHITECTURE, CATEGORIES, CHORES, FAIR, NOTES, Category, Cue

ORDINARY_TERMS = 60
CHORE_PENALTY = 0.3
# The words of a phrase that more entries than this hold are mostly there by chance.
TELLING_FREQUENCY = 25
TELLING_SHARE = 0.02
NOVELTY_EVIDENCE = 0.5
INTRODUCTION_TERMS = 160
TAG_EVIDENCE = 1.0
READ_PER_LINE = 10  # at most, when nearly all are copies
OPENING_CHARACTERS = 100
LEAST_EVIDENCE = 0.2
INTRODUCTION = 5  # a project's README says what it is
UNSORTED_EVIDENCE = 0.8
BUSY_FILE = 0.8


class Survey(Struct, frozen=True):
    """What the index says of a part of a subject. The arrays run parallel to its rows."""

    category: Rows  # its place in CATEGORIES
    tagged: Mask  # a tag gave the category, and not the wording
    imported: Mask  # fed, fetched or left over, and not stored on purpose
    scored: Shortlist  # how much each entry matters, whatever it says
    introduces: Scores  # evidence that it introduced something
    estimate: Scores  # its score, times the evidence that its words give

    def read(self, category: Category, imported: bool, count: int) -> Iterable[Hit]:
        """A category's most promising entries. Those that open alike count once."""
        inside = (self.category == CATEGORIES.index(category)) & (self.imported == imported)
        hits = selection.read(
            self.scored, selection.best(self.estimate, among=inside), distinct=True
        )
        openings: dict[str, Hit] = {}
        for hit in islice(hits, count * READ_PER_LINE):
            openings.setdefault(hit.entry.text[:OPENING_CHARACTERS], hit)
            if len(openings) == count:
                break
        return openings.values()

    def weigh(self, hit: Hit, category: Category, subject: Subject) -> Category:
        """Rescore a hit by what it really says. Gives NOTES if that is not of its category."""
        said, tagged = excerpt(hit.entry.text, category), bool(self.tagged[hit.slot])
        evidence = said.evidence + TAG_EVIDENCE * tagged
        if category is ARCHITECTURE:
            evidence += float(self.introduces[hit.slot]) * said.substance
            is_readme = hit.entry.file.lower().partition(".")[0] == "readme"
            evidence *= INTRODUCTION if tagged and is_readme else 1
        if evidence < LEAST_EVIDENCE:  # the cue's words were there, but not the cue
            category, evidence = NOTES, UNSORTED_EVIDENCE
        rescore(hit, BRIEFING).boost("evidence", said.substance * evidence)
        hit.boost("busy file", 1 + BUSY_FILE * subject.share_of(hit.entry.file))
        return category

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
    introduces = NOVELTY_EVIDENCE * novelty(part) * room
    evidence[CATEGORIES.index(ARCHITECTURE)] += introduces * (introduces >= FAIR)
    evidence[CATEGORIES.index(NOTES)] = 0.01
    tags = np.stack([tagged_rows(part.view, category.tag)[rows] for category in CATEGORIES])
    tags[CATEGORIES.index(NOTES)] = False
    tagged = np.logical_or.reduce(tags)
    evidence = np.where(tagged, (evidence + TAG_EVIDENCE) * tags, evidence)
    chores = _evidence(part, CHORES) / dilution**2 * (flags & keys.TAGGED == 0)
    relevance = part.relevance / (1 + CHORE_PENALTY * chores)
    scored = score(Shortlist(part.view, rows, relevance), BRIEFING, now)
    imported = flags & keys.IMPORTED != 0
    imported |= part.having(keys.KIND + FROM_CHECKPOINT)
    estimate = scored.scores * evidence.max(axis=0)
    return Survey(evidence.argmax(axis=0), tagged, imported, scored, introduces, estimate)


def _evidence(part: Part, cues: tuple[Cue, ...]) -> Scores:
    total = np.zeros(len(part.rows), np.float32)
    for cue in cues:
        present = reduce(and_, map(part.having, cue.terms))
        holders = present.nonzero()[0]
        chance = max(1, len(holders) / max(TELLING_FREQUENCY, TELLING_SHARE * len(total)))
        total[holders] += cue.weight / (chance if len(cue.terms) > 1 else 1)
    return total
