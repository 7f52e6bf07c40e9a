"""Read the most promising entries of a category, and score each by what it really says."""

import math

from msgspec import Struct

from helix.briefing.categories import ARCHITECTURE, NOTES, Category
from helix.briefing.sentences import excerpt
from helix.briefing.subject import Subject
from helix.briefing.survey import TAG_EVIDENCE, Survey
from helix.index import keys
from helix.log.entry import Entry
from helix.memory import Found

READ_PER_LINE = 10  # at most, when nearly all are copies
OPENING_CHARACTERS = 100
LEAST_EVIDENCE = 0.2
INTRODUCTION = 5  # a project's README says what it is
UNSORTED_EVIDENCE = 0.8
BUSY_FILE = 0.8
PER_USE = 0.15
PER_LINK = 0.2
STALE = 0.5


class Candidate(Struct, frozen=True):
    found: Found
    category: Category
    score: float


class Reader:
    def __init__(self, subject: Subject, surveys: list[Survey]) -> None:
        self._subject = subject
        self._surveys = surveys
        self.files: dict[str, int] = {}  # the subject's number of entries on each file met

    def candidates(self, category: Category, secondhand: bool, count: int) -> list[Candidate]:
        """About `count` from each store. Some may prove to be mere NOTES."""
        return [
            self._candidate(survey, place, each, category)
            for survey in self._surveys
            for place, each in _distinct(survey, category, secondhand, count)
        ]

    def _candidate(self, survey: Survey, place: int, found: Found, category: Category) -> Candidate:
        said = excerpt(found.entry.text, category)
        evidence = said.evidence + TAG_EVIDENCE * bool(survey.tagged[place])
        if category is ARCHITECTURE:
            evidence += float(survey.founding[place]) * said.substance
            evidence *= INTRODUCTION if survey.tagged[place] and _is_readme(found.entry) else 1
        if evidence < LEAST_EVIDENCE:  # the cue's words were there, but not the cue
            category, evidence = NOTES, UNSORTED_EVIDENCE
        score = float(survey.weight[place]) * said.substance * evidence * self._standing(found)
        return Candidate(found, category, score)

    def _standing(self, found: Found) -> float:
        """What others make of the entry: its file's share of the subject, its uses and links."""
        entry, view = found.entry, found.view
        factor = STALE if found.place.stale else 1.0
        if file := entry.file:
            if file not in self.files:
                self.files[file] = self._subject.count(keys.FILE + file)
            factor *= 1 + BUSY_FILE * math.log(self.files[file]) / math.log(1 + self._subject.size)
        if standing := view.derived.standing(entry.id):
            factor *= 1 + PER_USE * math.log1p(standing[2])
        return factor * (1 + PER_LINK * math.log1p(len(view.labelled(keys.LINKS_TO + entry.id))))


def _distinct(
    survey: Survey, category: Category, secondhand: bool, count: int
) -> list[tuple[int, Found]]:
    """Entries that open alike are read once, so that copies cannot fill the shortlist."""
    view, rows = survey.selection.view, survey.selection.rows
    places = survey.ranked(category, secondhand)
    texts: set[int] = set()
    openings: dict[str, tuple[int, Found]] = {}
    for place, row in zip(places.tolist(), rows[places].tolist(), strict=True):
        if len(openings) == count or len(texts) == count * READ_PER_LINE:
            break
        if (text := view.cell("text", row)) not in texts and (entry := view.entry(row)):
            texts.add(text)
            openings.setdefault(entry.text[:OPENING_CHARACTERS], (place, Found(view, row, entry)))
    return list(openings.values())


def _is_readme(entry: Entry) -> bool:
    return entry.file.lower().partition(".")[0] == "readme"
