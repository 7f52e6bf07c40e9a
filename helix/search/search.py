"""Search: the pipeline for a query, or else the entries of the days that it asks about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from msgspec import Struct, structs

from helix.clock import Minutes
from helix.entry.kinds import Trait
from helix.index.arrays import Mask
from helix.index.elsewhere import EVERYWHERE
from helix.index.embedding import thresholds
from helix.index.embedding.model import Vectors
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.search import everywhere, scorer
from helix.search.candidates import Matching, matching_with_episodes
from helix.search.freshness import newer_first, successors_first
from helix.search.hits import Hit, Shortlist
from helix.search.keyword import Keywords
from helix.search.query import Query, allowed_rows
from helix.search.sameness import may_correct
from helix.search.scorer import SEARCH, rescore, score
from helix.text.chatter import subject_terms
from helix.text.periods import PERIOD, period_of

# The boosts that come last are small, so only entries near the cut can cross it.
SPARE_HITS = 4
LEAST_POOL = 14
CROWDED_AFTER = 3
CROWDED = 0.99
LEADING_HITS = 3
MOST_RELATED = 2
MOST_SIMILAR = 3

LONGEST_QUESTION = 200
# Only about our own past: "it runs on Tuesday" and "what did she do last week?" are searches.
_ASKS = re.compile(
    r"\b(?:(?:what|which|where|why|how)\b[^.?!]{0,40}?\b(?:did|were|was|have|had) (?:we|i|you)"
    r"|what (?:we|i|you) (?:did|were|was|worked|changed|fixed|decided)"
    r"|what (?:happened|(?:was|got|has been) done)|recap|remind me what)\b",
    re.IGNORECASE,
)
_EMPTY_WORDS = subject_terms(
    "accomplish change complete decide discuss done end finish happen leave left off recap remind "
    "summary summarise summarize together project repo"
)


class Results(Struct):
    """A search's hits, the best first, and what they were found with."""

    hits: list[Hit]
    matches: list[tuple[View, Mask]] = []  # every matching row; filled in if they are counted
    keyword_weight: float = 1.0
    notice: str = ""
    keywords: Keywords | None = None


def search(
    reader: Reader, query: Query, *, vector: Vectors | None = None, counted: bool = False
) -> Results:
    """Rank the entries. `vector` is the query's, if the caller has it already."""
    views = [view for view in reader.searched(query.scope) if view.size]
    allowed = {
        view: allowed_rows(view, everywhere.as_asked_of(reader, view, query)) for view in views
    }
    if not (views and query.text.strip()):
        return Results(_shown(reader, query, _newest(allowed, query.limit)), list(allowed.items()))
    if hits := [hit for hit in _with_id(reader, query) if _allows(allowed, hit)]:
        only = [(hit.view, np.arange(hit.view.size) == hit.row) for hit in hits]
        return Results(_shown(reader, query, hits), only)
    matched = matching_with_episodes(reader, query, list(allowed.items()), vector)

    pool: dict[object, Hit] = {}  # an import can put one entry in both stores
    choose = everywhere.leading_hits if query.scope == EVERYWHERE else _leading_in_each
    for hit in choose(reader, matched.shortlists, max(LEAST_POOL, query.limit + SPARE_HITS)):
        pool.setdefault(hit.identity, rescore(hit, SEARCH, query.active_files))

    hits = list(pool.values())
    successors_first(reader, hits, lambda found: _allows(allowed, found))
    _spread_topics(hits)
    newer_first(hits, matched)
    hits = _shown(reader, query, hits)
    if query.related:
        _bring_related(reader, hits, allowed, query.limit)
        hits = _shown(reader, query, hits)
    matches = _matches(matched, allowed) if counted else []
    return Results(hits, matches, matched.keyword_weight, matched.notice, matched.keywords)


def similar_entries(reader: Reader, new: Found) -> list[Hit]:
    """The entries that a new one may be correcting. A store never waits for the model."""
    entry = new.entry
    model = reader.embedder.model(wait=False)
    vector = reader.embedder.entry_as_query(model, entry.text) if model else None
    query = Query(
        entry.text, "hybrid" if model else "or", MOST_SIMILAR + 2, episodes=False, related=False
    )
    return [
        hit
        for hit in search(reader, query, vector=vector).hits
        if hit.entry.id != entry.id
        and hit.entry.has(Trait.SHARED)  # a fed or fetched text is not the agent's to correct
        and not hit.is_superseded
        and may_correct(new, hit, (hit.cosine or 0) >= thresholds.SIMILAR)
    ][:MOST_SIMILAR]


def looking_back(query: Query, now: Minutes) -> Query | None:
    """The query as a period and whatever subject it names, or None if it asks for no such thing."""
    text = query.text
    if len(text) > LONGEST_QUESTION or not (words := PERIOD.search(text)):
        return None
    rest = f"{text[: words.start()]} {text[words.end() :]}"
    if not (_ASKS.search(text) or not rest.strip(" ?.")):
        return None
    period = period_of(words, now)
    subject = rest if subject_terms(rest) - _EMPTY_WORDS else ""
    return structs.replace(query, text=subject, after=period.start, before=period.end)


def _with_id(reader: Reader, query: Query) -> list[Hit]:
    """What the query names, if it is an id."""
    name = query.text.strip().removeprefix("#")
    if query.scope == EVERYWHERE:
        return everywhere.with_id(reader, name)
    return [Hit(found.view, found.row, found.entry, 1.0)] if (found := reader.find(name)) else []


def _leading_in_each(reader: Reader, shortlists: list[Shortlist], count: int) -> list[Hit]:
    hits: list[Hit] = []
    for shortlist in shortlists:
        scored = score(shortlist, SEARCH, reader.now())
        hits += scorer.read(scored, scorer.best(scored.scores, count, among=scored.scores > 0))
    return hits


def _shown(reader: Reader, query: Query, hits: Iterable[Hit]) -> list[Hit]:
    """The first hits, as many as the query asks for."""
    if query.scope == EVERYWHERE:
        return everywhere.named(reader, hits, query.limit)
    return list(islice(hits, query.limit))


def _matches(matched: Matching, allowed: dict[View, Mask]) -> list[tuple[View, Mask]]:
    """The rows that match by their words, or that a shortlist found relevant."""
    masks: dict[View, Mask] = {}
    for each in matched.shortlists:
        worded = allowed[each.view] & (matched.bm25[each.view] * matched.keyword_weight > 0)
        mask = masks.setdefault(each.view, worded)
        mask[each.rows[each.relevance > 0]] = True
    return list(masks.items())


def _spread_topics(hits: list[Hit]) -> None:
    """Sort the hits, with a topic's fourth and later ones slightly demoted."""
    seen: Counter[str] = Counter()
    for hit in sorted(hits, key=_best_first):
        seen[hit.entry.topic] += 1
        if seen[hit.entry.topic] > CROWDED_AFTER:
            hit.boost("crowded topic", CROWDED)
    hits.sort(key=_best_first)


def _best_first(hit: Hit) -> tuple[float, int]:
    return -hit.score, -hit.row


def _newest(allowed: dict[View, Mask], limit: int) -> Iterator[Hit]:
    """The latest entries that the filters allow, for a query with no words, read as needed."""
    latest: list[tuple[View, int]] = []
    for view, mask in allowed.items():
        rows = np.flatnonzero(mask)
        rows = rows[np.argsort(view.arrays["date"][rows], kind="stable")[::-1][:limit]]
        latest += ((view, row) for row in rows.tolist())
    latest.sort(key=lambda place: -place[0].cell("date", place[1]))
    return (Hit(view, row, entry) for view, row in latest if (entry := view.entry(row)))


def _bring_related(reader: Reader, hits: list[Hit], allowed: dict[View, Mask], limit: int) -> None:
    """Put what the leading hits link to in the last places, and related entries in spare ones."""
    shown = {hit.entry.id for hit in hits}
    related: list[Hit] = []
    for hit in hits[:LEADING_HITS]:
        others = hit.entry.linked_ids
        if len(hits) + len(related) < limit:
            others += (other for _, other in hit.view.related(hit.entry.id))
        around = reader.around(hit.view)
        for other in others:
            if other not in shown and (found := around.find(other)) and _allows(allowed, found):
                shown.add(other)
                related.append(Hit(found.view, found.row, found.entry, beside=hit.entry.id))
    del related[min(MOST_RELATED, limit - len(hits[:LEADING_HITS])) :]
    hits[limit - len(related) :] = related


def _allows(allowed: dict[View, Mask], found: Found) -> bool:
    return found.view in allowed and bool(allowed[found.view][found.row])
