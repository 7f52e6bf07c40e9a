"""The pipeline for the context: each level's entries, by tier and by score."""

from enum import Enum

import numpy as np
from msgspec import Struct

from helix.entry.kinds import Learned, Lesson, Rule, Trait
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.reader import Reader, load
from helix.index.view import View
from helix.search import scorer
from helix.search.candidates import matching
from helix.search.hits import Shortlist
from helix.search.keyword import Keywords
from helix.search.query import Query
from helix.search.scorer import CONTEXT, score
from helix.search.spiral.levels import LEVELS, usage_of
from helix.store.home import GLOBAL
from helix.store.project import TRUNKS
from helix.text.subject import subject_parts

# Parts of an entry's relevance to the work. The best match for the query has about 1.
ACTIVE_FILE = 0.8
RELATED = 0.5  # of the relevance of the entry that it is related to
LEADERS = 5  # the entries whose relations are followed
LEAST_RELEVANCE = 0.5
THIS_BRANCH = 0.8
# What comes unasked. Evidence is counted in words that a single entry has.
LEAST_EVIDENCE = 0.7
MOST_RECENT = 8  # notes that are only recent, and bear on nothing at hand
RECENT_LEVEL = 2


class Tier(Enum):
    OWN = "stored on purpose"
    RELEVANT = "fed or fetched, and relevant to the work"
    FILLER = "fed or fetched, and shown only where nothing else wants the room"


class Contender(Struct, frozen=True):
    """A row that may get a place. It is read only when its turn comes."""

    view: View
    row: int
    level: int
    tier: Tier
    score: float


def candidates(
    reader: Reader, query: Query, depth: int, unasked: bool
) -> tuple[list[Contender], dict[int, int]]:
    """The best `depth` of each store, level and tier, best first; and the size of each level.

    What comes `unasked` must bear on the work, or last, or be among the few latest notes.
    """
    now = reader.now()
    views = [view for view in reader.views if view.size]
    usage = {view: usage_of(view, np.arange(view.size), now) for view in views}
    wanted = {view: may_come_unasked(view) if unasked else view.arrays.briefed for view in views}
    members = {
        (view, level.number): mask
        for view in views
        for level in LEVELS
        if (mask := wanted[view] & (usage[view].level == level.number)).any()
    }
    groups = [(view, mask) for (view, _), mask in members.items()]
    relevance = _relevance(reader, query, groups, unasked)
    scores = {
        view: score(Shortlist(view, np.arange(view.size), each), CONTEXT, now).scores
        for view, each in relevance.items()
    }

    if unasked:
        wanted = {
            view: _deserving(view, mask, relevance[view], scores[view], usage[view].level)
            for view, mask in wanted.items()
            if view in relevance
        }

    found = []
    totals = {level.number: 0 for level in LEVELS}
    for (view, level), mask in members.items():
        totals[level] += int(np.count_nonzero(mask))
        mask &= wanted[view]
        imported = mask & view.arrays.having(Trait.BULK)
        relevant = (relevance[view] >= LEAST_RELEVANCE) | (usage[view].uses > 0)
        masks = (mask & ~imported, imported & relevant, imported & ~relevant)
        for tier, among in zip(Tier, masks, strict=True):
            rows = scorer.best(scores[view], depth, among)
            pairs = zip(rows.tolist(), scores[view][rows].tolist(), strict=True)
            found += [Contender(view, row, level, tier, value) for row, value in pairs]
    return sorted(found, key=lambda each: (-each.score, -each.row)), totals


def may_come_unasked(view: View) -> Mask:
    """The rows that may come at a start. Rules and lessons come by ways of their own."""
    arrays = view.arrays
    apart = (
        arrays.of_kind(Rule)
        | arrays.of_kind(Lesson)
        | arrays.of_kind(Learned)
        | arrays.having(Trait.BULK)
    )
    return arrays.briefed & ~apart & ~arrays.flagged(keys.ASKED_ONLY)


def _deserving(view: View, among: Mask, relevance: Scores, scores: Scores, levels: Rows) -> Mask:
    """The rows that earn a place unasked: the relevant, the lasting, and a few recent ones."""
    deserving = among & (relevance >= LEAST_RELEVANCE)
    lasting = view.arrays.flagged(keys.LASTING)
    if view.store.scope == GLOBAL:  # with no file, nothing else would bring it
        lasting = lasting | (view.arrays["file"] == 0)
    deserving |= among & lasting
    recent = among & ~deserving & (levels <= RECENT_LEVEL)
    deserving[scorer.best(scores, MOST_RECENT, recent)] = True
    return deserving


def _relevance(
    reader: Reader, query: Query, groups: list[tuple[View, Mask]], unasked: bool
) -> dict[View, Scores]:
    """Each row's relevance to the query, to the files at hand, and to what those found."""
    relevance: dict[View, Scores] = {view: np.zeros(view.size, np.float32) for view, _ in groups}
    if groups and query.text:
        matched = matching(reader, query, groups)
        for each in matched.shortlists:
            kept = _is_evident(each, matched.keywords, query.text) if unasked else slice(None)
            relevance[each.view][each.rows[kept]] = each.relevance[kept]
    branch = reader.worktree.branch
    for view, values in relevance.items():
        on_files = np.array([r for path in query.active_files for r in view.rows_on(path)], np.intp)
        values[on_files] += ACTIVE_FILE
        if branch not in TRUNKS:
            values[view.labelled(keys.WRITTEN_ON + branch)] += THIS_BRANCH
    _follow_relations(relevance, unasked)
    return relevance


def _is_evident(shortlist: Shortlist, keywords: Keywords, text: str) -> Mask:
    """The rows with enough of the text's words. Relevance is only a share of the best match's."""
    found = keywords.evidence(shortlist.view, shortlist.rows, subject_parts(text))[0]
    evident: Mask = found >= LEAST_EVIDENCE
    return evident


def _follow_relations(relevance: dict[View, Scores], unasked: bool) -> None:
    """Pass part of the leading entries' relevance to what they link or are related to."""
    leaders = [
        (found, float(scores[found.row]))
        for view, scores in relevance.items()
        for found in load(view, scorer.best(scores, LEADERS, scores > 0).tolist())
    ]
    for found, strength in leaders:
        entry = found.entry
        others = entry.linked_ids
        if not unasked:
            others += (other for kind, other in found.view.related(entry.id) if kind != "source")
        for view, scores in relevance.items():
            rows = view.rows_of(others) + view.labelled(keys.LINKS_TO + entry.id)
            scores[rows] = np.maximum(scores[rows], RELATED * strength)
            # A successor need not repeat the words that found what it replaced.
            rows = view.labelled(keys.SUPERSEDES + entry.id)
            scores[rows] = np.maximum(scores[rows], strength)
