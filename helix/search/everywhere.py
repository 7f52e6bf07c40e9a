"""What a search of every project adds: one cut across the stores, and each hit's project."""

from collections.abc import Iterable

import numpy as np
from msgspec import structs

from helix.index.elsewhere import EVERYWHERE
from helix.index.reader import Reader
from helix.index.view import View
from helix.search import scorer
from helix.search.hits import Hit, Shortlist
from helix.search.query import Query
from helix.store.paths import is_within


def as_asked_of(reader: Reader, view: View, query: Query) -> Query:
    """The query for one store. A full path into a project is spelt as its sources are."""
    project = reader.elsewhere.names.get(view)
    if not (project and project.folder and is_within(query.source, project.folder)):
        return query
    return structs.replace(query, source=query.source.removeprefix(project.folder).lstrip("/"))


def leading_hits(reader: Reader, shortlists: list[Shortlist], count: int) -> list[Hit]:
    """The best `count` entries of all these stores together, with their copies.

    The stores are scored from the most relevant down, until none is left that could make the cut.
    """
    scored: list[Shortlist] = []
    best_scores: dict[int, float] = {}  # by id, so that copies take one place
    cut = 0.0
    tops = [float(each.relevance.max(initial=0)) for each in shortlists]
    for place in np.argsort(tops)[::-1].tolist():
        if tops[place] * scorer.LARGEST_SEARCH_BOOST <= cut:
            break
        scored.append(each := scorer.score(shortlists[place], scorer.SEARCH, reader.now()))
        places = scorer.best(each.scores, count, among=each.scores > cut)
        ids = each.view.arrays["id"][each.rows[places]]
        for number, score in zip(ids.tolist(), each.scores[places].tolist(), strict=True):
            best_scores[number] = max(score, best_scores.get(number, 0))
        if len(best_scores) >= count:
            cut = sorted(best_scores.values())[-count]
    hits: list[Hit] = []
    for each in scored:
        places = scorer.best(each.scores, count, among=(each.scores >= cut) & (each.scores > 0))
        hits += scorer.read(each, places)
    return hits


def with_id(reader: Reader, entry_id: str) -> list[Hit]:
    """The entry with this id, in each project that has it."""
    return [
        Hit(view, row, entry, 1.0)
        for view in reader.searched(EVERYWHERE)
        if (row := view.row_of(entry_id)) is not None and (entry := view.entry(row))
    ]


def named(reader: Reader, hits: Iterable[Hit], limit: int) -> list[Hit]:
    """The first hits, each with its project. What several projects have alike is shown once.

    Of such copies this project's stands, since it is the one that can be edited here.
    """
    copies: dict[object, list[Hit]] = {}
    for hit in hits:
        entry = hit.entry
        content = entry.id, entry.text, reader.around(hit.view).is_superseded(entry.id)
        if content not in copies and len(copies) == limit:
            break
        copies.setdefault(content, []).append(hit)
    return [_one_for_all(reader, group) for group in copies.values()]


def _one_for_all(reader: Reader, copies: list[Hit]) -> Hit:
    shown = next((hit for hit in copies if hit.view in reader.views), copies[0])
    views = dict.fromkeys(hit.view for hit in (shown, *copies))
    shown.score = copies[0].score
    shown.projects = shown.projects or tuple(reader.elsewhere.names[view] for view in views)
    return shown
