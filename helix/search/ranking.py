"""From a query to its hits: filter, score, boost, and put the current fact first."""

import math

import numpy as np

from helix.clock import Minutes
from helix.embedding.model import Vectors
from helix.index.arrays import Mask
from helix.index.view import View
from helix.memory import Found, Memory
from helix.search import boosts, candidates
from helix.search.candidates import Candidates
from helix.search.currency import newer_first, successors_first
from helix.search.hits import Hit, Results
from helix.search.keyword import Keywords
from helix.search.meaning import Probe
from helix.search.query import LONGEST_QUERY, Query, allowed_rows
from helix.text.tokenizer import query_terms

# The boosts that come last are small, so only entries near the cut can cross it.
SPARE_HITS = 4
LEAST_POOL = 14
LEADING_HITS = 3
MOST_RELATED = 2


def search(
    memory: Memory, query: Query, *, vector: Vectors | None = None, counted: bool = False
) -> Results:
    """Rank the entries. `vector` is the query's, if the caller has it already."""
    views = [view for view in memory.views_in(query.scope) if view.size]
    allowed = {view: allowed_rows(view, query) for view in views}
    if not (views and query.text.strip()):
        return _newest(allowed, query.limit)
    results = Results([])
    keywords = Keywords(views, query_terms(query.text[:LONGEST_QUERY]))
    if query.mode == "and" and not keywords.require_all(allowed) and keywords.specificity:
        results.notice = "no entry has every word; these have some"
    probes = _probes(memory, views, query, vector, results)
    if probes:
        results.keyword_weight = candidates.keyword_weight(keywords) * (query.mode == "hybrid")
    scores = {view: keywords.scores(view) for view in views}
    lists = [
        candidates.shortlist(view, allowed[view], scores[view], probes.get(view), query.limit)
        for view in views
    ]
    floor = candidates.cosine_floor(sum(view.arrays.count for view in views))
    candidates.blend(lists, results.keyword_weight, floor)
    if counted:
        for found in lists:
            matches = allowed[found.view] & (scores[found.view] * results.keyword_weight > 0)
            matches[found.rows[found.relevance > 0]] = True
            results.matches.append((found.view, matches))
    pool = _best(lists, max(LEAST_POOL, query.limit + SPARE_HITS), memory.now())
    results.hits = _ranked(memory, query, pool, allowed)
    newer_first(results.hits, keywords, probes)
    del results.hits[query.limit :]
    if query.related:
        _bring_related(memory, results.hits, allowed, query.limit)
    return results


def _newest(allowed: dict[View, Mask], limit: int) -> Results:
    """A query of filters alone lists what they allow."""
    hits: list[Hit] = []
    for view, mask in allowed.items():
        rows = np.flatnonzero(mask)
        rows = rows[np.argsort(view.arrays["date"][rows], kind="stable")[::-1][:limit]]
        hits += (Hit(view, row, entry) for row in rows.tolist() if (entry := view.entry(row)))
    hits.sort(key=lambda hit: -hit.entry.date)
    return Results(hits[:limit], list(allowed.items()))


def _probes(
    memory: Memory, views: list[View], query: Query, vector: Vectors | None, results: Results
) -> dict[View, Probe]:
    if query.mode not in ("hybrid", "semantic"):
        return {}
    model = memory.meaning.model()
    if model is None:
        results.notice = f"keyword only: {memory.loader.problem}"
        return {}
    vector = model.embed_query(query.text) if vector is None else vector
    probes = {view: memory.meaning.probe(model, view, vector) for view in views}
    if unembedded := sum(probe.unembedded for probe in probes.values()):
        results.notice = f"{unembedded:,} entries are not embedded yet, and match by their words"
    return probes


def _best(lists: list[Candidates], count: int, now: Minutes) -> list[Hit]:
    """Read from the log only the candidates that can end among the hits."""
    hits: dict[str, Hit] = {}
    for found in lists:
        factors = boosts.column_boosts(found.view, found.rows, now)
        scores = math.prod(factors.values(), start=found.relevance)
        places = candidates.highest(scores, count)
        columns = (
            found.rows,
            scores,
            found.keyword,
            found.cosine,
            found.neighbours,
            *factors.values(),
        )
        for row, score, keyword, cosine, lift, *values in np.array(columns).T[places].tolist():
            if score > 0 and (entry := found.view.entry(int(row))):
                hit = Hit(found.view, int(row), entry, score)
                hit.keyword, hit.neighbours = keyword, lift
                hit.cosine = None if math.isnan(cosine) else cosine
                hit.boosts = {n: v for n, v in zip(factors, values, strict=True) if v != 1}
                hits.setdefault(entry.id, hit)  # an import can put one entry in both stores
    return list(hits.values())


def _ranked(memory: Memory, query: Query, hits: list[Hit], allowed: dict[View, Mask]) -> list[Hit]:
    now = memory.now()
    for hit in hits:
        boosts.apply_derived_boosts(hit, query.at_hand, now)
    successors_first(memory, hits, lambda found: _allows(allowed, found))
    boosts.spread_topics(hits)
    return hits


def _bring_related(memory: Memory, hits: list[Hit], allowed: dict[View, Mask], limit: int) -> None:
    """What a leading hit links to takes the last places. Derived relations fill spare ones."""
    shown = {hit.entry.id for hit in hits}
    related: list[Hit] = []
    for hit in hits[:LEADING_HITS]:
        others = [link[1:] for link in hit.entry.links if link[0] == "#"]
        if len(hits) + len(related) < limit:
            others += (other for _, other in hit.view.derived.related(hit.entry.id))
        for other in others:
            if other not in shown and (found := memory.find(other)) and _allows(allowed, found):
                shown.add(other)
                related.append(Hit(found.view, found.row, found.entry))
                related[-1].beside = hit.entry.id
    del related[min(MOST_RELATED, limit - len(hits[:LEADING_HITS])) :]
    hits[limit - len(related) :] = related


def _allows(allowed: dict[View, Mask], found: Found) -> bool:
    return found.view in allowed and bool(allowed[found.view][found.row])
