"""Step one: shortlist rows by keywords and meaning, and blend the two into a relevance."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct, structs

from helix.clock import HOUR
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.elsewhere import EVERYWHERE
from helix.index.embedding import thresholds
from helix.index.embedding.model import Embedder, Vectors
from helix.index.embedding.query import MOST_WAITING, VectorQuery
from helix.index.reader import Reader
from helix.index.view import View
from helix.search.hits import Shortlist
from helix.search.keyword import Keywords
from helix.search.query import LONGEST_QUERY, Query
from helix.search.scorer import highest
from helix.text.tokenizer import query_terms

KEYWORD_SHORTLIST = 100
MEANING_SHORTLIST = 250
# Rare words are strong evidence. A few common ones say little, and meaning must decide.
LEAST_KEYWORD_WEIGHT = 0.15
MOST_KEYWORD_WEIGHT = 0.5
HALFWAY_SPECIFICITY = 3.0
# How far an entry is lifted towards a better one that stands one place away, or two.
NEIGHBOUR_LIFTS = (0.5, 0.3)
# More entries than this, in one topic and hour, are an import and do not continue each other.
LONGEST_RUN = 100


class Matching(Struct):
    """A query's shortlists, and what they were made with."""

    keywords: Keywords
    bm25: dict[View, Scores] = {}  # by row
    vectors: dict[View, VectorQuery] = {}  # none, if it goes by keywords alone
    keyword_weight: float = 1.0
    shortlists: list[Shortlist] = []
    best: float = 1.0  # the cosine, or else the BM25, that counts as a relevance of 1
    notice: str = ""  # what the reader should know about it, such as "keyword only"


def matching(
    reader: Reader, query: Query, groups: list[tuple[View, Mask]], vector: Vectors | None = None
) -> Matching:
    """Make a shortlist for each group of rows, so that no group crowds another out.

    `vector` is the query's, if the caller has it already. The rows must be episodes if the query
    asks for those alone, and else none.
    """
    views = list(dict.fromkeys(view for view, _ in groups))
    found = Matching(Keywords(views, query_terms(query.text[:LONGEST_QUERY]), bool(query.episodes)))
    keywords = found.keywords
    if query.mode == "and" and not keywords.require_all(dict(groups)) and keywords.specificity:
        found.notice = "no entry has every word; these have some"
    if query.mode in ("hybrid", "semantic"):
        found.vectors, found.notice = _vector_queries(reader, views, query.text, vector)
    if found.vectors:
        found.keyword_weight = _keyword_weight(keywords) if query.mode == "hybrid" else 0.0
    found.bm25 = {view: keywords.scores(view) for view in views}
    found.shortlists = [_shortlist(found, view, among, query) for view, among in groups]
    found.best = max(float(each.relevance.max(initial=0)) for each in found.shortlists) or 1.0
    for each in found.shortlists:
        each.relevance = each.parts["keyword"] = each.relevance / found.best
    if found.vectors:
        _blend_in_meaning(found)
        if query.scope == EVERYWHERE:
            _keep_best(found, max(KEYWORD_SHORTLIST + MEANING_SHORTLIST, 3 * query.limit))
        for each in found.shortlists if not query.episodes else ():
            each.parts["neighbours"] = _lift(each, found.vectors[each.view])
            each.relevance = each.relevance + each.parts["neighbours"]
    return found


def matching_with_episodes(
    reader: Reader, query: Query, groups: list[tuple[View, Mask]], vector: Vectors | None = None
) -> Matching:
    """Match episodes apart from the rest, and scale them by how the two best matches compare."""
    episodes = [
        (v, mask & v.arrays.of_kind(Episode)) for v, mask in groups if v.frequency(keys.EPISODES)
    ]
    if query.episodes is not None or not any(mask.any() for _, mask in episodes):
        return matching(reader, query, groups, vector)
    more = matching(reader, structs.replace(query, episodes=True), episodes, vector)
    rest = [(view, mask & ~view.arrays.of_kind(Episode)) for view, mask in groups]
    found = matching(reader, query, rest, vector)
    if query.mode == "and" and bool(found.notice) != bool(more.notice):
        return more if found.notice else found  # only those have every word
    for each in more.shortlists:
        each.relevance = each.relevance * (more.best / found.best)
        found.bm25[each.view] += more.bm25[each.view]
    found.shortlists += more.shortlists
    return found


def _vector_queries(
    reader: Reader, views: list[View], text: str, vector: Vectors | None
) -> tuple[dict[View, VectorQuery], str]:
    if (model := reader.embedder.model()) is None:
        return {}, f"keyword only: {reader.embedder.loader.problem}"
    vector = reader.embedder.embed_query(model, text) if vector is None else vector
    if not vector.any():
        return {}, "keyword only: the model reads only English"
    queries = dict(_against_each(reader, model, views, vector))
    if waiting := sum(each.unembedded for each in queries.values()):
        return queries, f"{waiting:,} entries are not embedded yet, and match by their words"
    return queries, ""


def _against_each(
    reader: Reader, model: Embedder, views: list[View], vector: Vectors
) -> Iterator[tuple[View, VectorQuery]]:
    """The other projects together get as many entries embedded on the spot as one store does."""
    room = MOST_WAITING
    for view in views:
        if (other := reader.elsewhere.projects.get(view)) is None:
            yield view, reader.embedder.against(model, view, vector)
            continue
        embedded = other.embedder.embedded(model, view)
        if 0 < (waiting := len(embedded.waiting)) <= room:
            room -= waiting
            yield view, other.embedder.against(other.embedder.model() or model, view, vector)
        else:
            yield view, VectorQuery(embedded, {}, vector)


def _keyword_weight(keywords: Keywords) -> float:
    share = keywords.specificity / (keywords.specificity + HALFWAY_SPECIFICITY)
    weight = LEAST_KEYWORD_WEIGHT + (MOST_KEYWORD_WEIGHT - LEAST_KEYWORD_WEIGHT) * share
    # To the model, 3.12.1 is as near to 1.12.3 as to itself.
    return weight + (1 - weight) * keywords.share_of_numbers


def _shortlist(found: Matching, view: View, among: Mask, query: Query) -> Shortlist:
    """The best rows by words and by meaning. Their relevance is still the raw BM25."""
    bm25 = found.bm25[view]
    least = 3 * query.limit
    # An episode has several passages to compare, and few episodes are wanted.
    by_words, by_meaning = (0, 0) if query.episodes else (KEYWORD_SHORTLIST, MEANING_SHORTLIST)
    rows = (bm25 > 0).nonzero()[0]
    rows = rows[among.take(rows)]
    rows = rows[highest(bm25.take(rows), max(by_words, least))]
    if (vectors := found.vectors.get(view)) is None:
        return Shortlist(view, rows, bm25[rows])
    rows = np.union1d(rows, vectors.nearest(among, max(by_meaning, least)))
    return Shortlist(view, rows, bm25[rows], {"cosine": vectors.cosines(rows)})


def _blend_in_meaning(found: Matching) -> None:
    """Turn each shortlist's relevance into a blend of its BM25 and its cosine."""
    weight = found.keyword_weight
    least = thresholds.LEAST_BEST
    floor = thresholds.floor(found.keywords.entries)
    cosines = [each.parts["cosine"] for each in found.shortlists]
    best = max(float(np.fmax.reduce(each, initial=least)) for each in cosines)
    found.best = best
    if best > least:  # beside a clear match, a faint one is noise
        floor = max(floor, best / 2)
    for each, cosine in zip(found.shortlists, cosines, strict=True):
        keyword = each.relevance
        mixed = weight * keyword + (1 - weight) * np.maximum(cosine, 0) / best
        is_match = (keyword * weight > 0) | (cosine >= floor)
        mixed *= is_match  # a product, so that a missing cosine stays NaN
        # An entry that waits for its vector must not lose by it: keywords count in full.
        each.relevance = np.where(np.isnan(mixed), keyword, mixed)


def _keep_best(found: Matching, count: int) -> None:
    """Cut the shortlists of many stores down to what one store would have put forward."""
    relevances = np.concatenate([each.relevance for each in found.shortlists])
    least = relevances[highest(relevances, count)].min(initial=np.inf)
    for each in found.shortlists:
        kept = np.flatnonzero(each.relevance >= least)
        each.rows, each.relevance = each.rows[kept], each.relevance[kept]
        each.parts = {name: values[kept] for name, values in each.parts.items()}


def _lift(shortlist: Shortlist, vectors: VectorQuery) -> Scores:
    """What each entry gains from better neighbours: those stored beside it, on its subject.

    A neighbour closes part of the gap, and so never passes the entry that lifted it.
    """
    view, rows, own = shortlist.view, shortlist.rows, shortlist.relevance
    total = np.zeros(len(own), np.float32)
    for distance, share in enumerate(NEIGHBOUR_LIFTS, start=1):
        places = np.minimum(np.searchsorted(rows, rows + distance), len(rows) - 1)
        first = np.flatnonzero(rows[places] == rows + distance)
        first = first[_in_one_run(view, rows[first], distance)] if len(first) else first
        if not len(first):
            continue
        ours, theirs = (vectors.vectors((rows[first] + step).tolist()) for step in (0, distance))
        cosines = vectors.calibration.of_entries((ours * theirs).sum(axis=1))
        first = first[cosines >= thresholds.CONTINUED]
        second = places[first]
        best = own.copy()
        best[first] = np.maximum(best[first], own[second])
        best[second] = np.maximum(best[second], own[first])
        total += share * (best - own)
    lift: Scores = total * (own > 0)
    return lift


def _in_one_run(view: View, rows: Rows, distance: int) -> Mask:
    """Whether each row and the one `distance` after it were stored together, and on purpose."""
    topic, date = view.arrays["topic"], view.arrays["date"]
    others = rows + np.array([[distance], [-LONGEST_RUN // 2], [LONGEST_RUN // 2]])
    alike = (others >= 0) & (others < len(date)) & (topic.take(others, mode="clip") == topic[rows])
    alike &= np.abs(date.take(others, mode="clip") - date[rows]) <= HOUR
    together: Mask = alike[0] & ~alike[1] & ~alike[2]
    return together
