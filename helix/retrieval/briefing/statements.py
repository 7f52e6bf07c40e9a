"""Read the most promising entries of a category, and score each by what it really says."""

import math
from itertools import islice

from msgspec import Struct

from helix.index import keys
from helix.index.stores import Found
from helix.retrieval import selection
from helix.retrieval.briefing.excerpts import excerpt
from helix.retrieval.briefing.subject import Subject
from helix.retrieval.briefing.survey import TAG_EVIDENCE, Survey
from helix.retrieval.hits import Hit
from helix.retrieval.scoring import BRIEFING, rescore
from helix.store.log.entry import Entry
from helix.text.categories import ARCHITECTURE, NOTES, Category

READ_PER_LINE = 10  # at most, when nearly all are copies
OPENING_CHARACTERS = 100
LEAST_EVIDENCE = 0.2
INTRODUCTION = 5  # a project's README says what it is
UNSORTED_EVIDENCE = 0.8
BUSY_FILE = 0.8


class Statement(Struct, frozen=True):
    """An entry that was read, with the category that its text bears out."""

    found: Found
    category: Category
    score: float


class Reader:
    def __init__(self, subject: Subject, surveys: list[Survey]) -> None:
        self._subject = subject
        self._surveys = surveys
        self.files: dict[str, int] = {}  # the subject's number of entries on each file met

    def statements(self, category: Category, secondhand: bool, count: int) -> list[Statement]:
        """About `count` from each store. Some may prove to be mere NOTES."""
        return [
            self._statement(survey, rescore(hit, BRIEFING), category)
            for survey in self._surveys
            for hit in _distinct(survey, category, secondhand, count)
        ]

    def _statement(self, survey: Survey, hit: Hit, category: Category) -> Statement:
        said, tagged = excerpt(hit.entry.text, category), bool(survey.tagged[hit.slot])
        evidence = said.evidence + TAG_EVIDENCE * tagged
        if category is ARCHITECTURE:
            evidence += float(survey.founding[hit.slot]) * said.substance
            evidence *= INTRODUCTION if tagged and _is_readme(hit.entry) else 1
        if evidence < LEAST_EVIDENCE:  # the cue's words were there, but not the cue
            category, evidence = NOTES, UNSORTED_EVIDENCE
        centrality = 1 + BUSY_FILE * self._share_of(hit.entry.file)
        return Statement(hit, category, hit.score * said.substance * evidence * centrality)

    def _share_of(self, file: str) -> float:
        """How much of the subject is about this file, on a logarithmic scale from 0 to 1."""
        if file and file not in self.files:
            self.files[file] = self._subject.count(keys.FILE + file)
        return math.log(self.files.get(file, 1)) / math.log(1 + self._subject.size)


def _distinct(survey: Survey, category: Category, secondhand: bool, count: int) -> list[Hit]:
    """Entries that open alike count once, so that copies cannot fill the shortlist."""
    hits = selection.read(survey.ranking, survey.ranked(category, secondhand), distinct=True)
    openings: dict[str, Hit] = {}
    for hit in islice(hits, count * READ_PER_LINE):
        openings.setdefault(hit.entry.text[:OPENING_CHARACTERS], hit)
        if len(openings) == count:
            break
    return list(openings.values())


def _is_readme(entry: Entry) -> bool:
    return entry.file.lower().partition(".")[0] == "readme"
