"""All that is stored: by search, by level, and what was deleted."""

from functools import partial

import numpy as np
from msgspec import structs

from helix.agent.tools.search import answer_query
from helix.entry.entry import Entry
from helix.entry.kinds import Trait
from helix.index.elsewhere import EVERYWHERE, OtherView
from helix.index.reader import Reader, load
from helix.search import render
from helix.search.hits import Hit
from helix.search.query import Query, with_inline_filters
from helix.search.spiral import summaries as published
from helix.search.spiral.levels import LEVELS, levels_by_row
from helix.ui.cards import card
from helix.ui.questions import PAGE_SIZE, Json, Question, paged
from helix.ui.views.entry import relations_of

MOST_RANKED = 1_000
DRAWN_PER_LEVEL = 90


def search(reader: Reader, question: Question) -> Json:
    """The hits of a query. With no words, every entry that its filters allow, the latest first."""
    reader.opened.reach_known()
    reader = reader.refresh()
    if is_wide := question.scope == EVERYWHERE:
        reader = reader.everywhere()
    asked = Query(question.query, scope=EVERYWHERE if is_wide else None)
    query = with_inline_filters(asked, reader.project)
    # A ranking depends on its length, so each page is cut from one of the same length.
    limit = MOST_RANKED if query.text else question.page * PAGE_SIZE
    found = answer_query(reader, structs.replace(query, limit=limit), counted=False)
    notices, total = [*filter(None, [found.notice]), *reader.elsewhere.notices], 0
    if len(found.hits) == limit and query.text:
        notices.append(f"these are the best {limit:,}; more words or a filter narrow the search")
    elif len(found.hits) == limit:
        total = sum(int(allowed.sum()) for _, allowed in found.matches)
    return paged(found.hits, question, partial(_hit, reader), total) | {
        "notices": notices,
        "is_new_project": not reader.view().arrays.live.any(),
    }


def spiral(reader: Reader, question: Question) -> Json:
    """Each level's count, with an even sample of its entries, the open one and its relations."""
    roles: dict[str, str] = {}
    if chosen := reader.find(question.id):
        roles = dict.fromkeys(relations_of(reader, chosen), "related") | {question.id: "chosen"}
    by_row = {view: levels_by_row(view, reader.now()) for view in reader.views}
    levels = []
    for level in LEVELS:
        rows = {
            view: np.flatnonzero(view.arrays.searchable & (numbers == level.number))
            for view, numbers in by_row.items()
        }
        count = sum(map(len, rows.values()))
        step = -(-count // DRAWN_PER_LEVEL) or 1
        drawn: list[Entry] = []
        for view, among in rows.items():
            wanted = among[np.isin(among, view.rows_of(roles))]
            drawn += view.entries(np.union1d(among[::-step], wanted).tolist())
        dots = [_dot(entry, roles.get(entry.id, "")) for entry in drawn]
        levels.append({"level": level.number, "name": level.name, "count": count, "entries": dots})
    return {"levels": levels}


def summaries(reader: Reader, question: Question) -> Json:
    every = [summary for view in reader.views for summary in published.summaries(view)]
    return paged(every, question, lambda each: {"id": each.originals[0], "text": each.render()})


def deleted(reader: Reader, question: Question) -> Json:
    """The deleted entries whose text the log still has, the latest first."""
    gone = {
        entry_id: (view, versions[-1:])
        for view in reader.views
        for entry_id in map(view.id_at, np.flatnonzero(view.arrays.having(Trait.MARKER))[::-1])
        if (versions := view.versions(entry_id)) and not reader.find(entry_id)
    }
    entries = [found for view, rows in gone.values() for found in load(view, rows)]
    return paged(entries, question, partial(card, reader))


def _dot(entry: Entry, role: str) -> Json:
    return {"id": entry.id, "topic": entry.topic, "gist": render.gist(entry), "role": role}


def _hit(reader: Reader, hit: Hit) -> Json:
    """A hit's card, with its score, and the project that it opens in if that is another."""
    parts = {"keywords": hit.keyword, "meaning": hit.cosine, "neighbours": hit.neighbours}
    return card(reader, hit) | {
        "key": f"{hit.view.store.name} {hit.entry.id}",  # two projects may have one id
        "project": hit.view.store.path if isinstance(hit.view, OtherView) else "",
        "score": {
            "total": hit.score,
            "parts": {name: value for name, value in parts.items() if value},
            "boosts": hit.boosts,
        },
    }
