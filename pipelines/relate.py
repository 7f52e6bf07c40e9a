"""Relate each entry to what it links to, supersedes, resembles, and shares a source with."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from helix.entry.entry import Entry
from helix.index import keys
from helix.index.arrays import Mask, Rows
from helix.index.derived import RELATIONS, Edge, Relations
from helix.index.embedding import thresholds
from helix.index.embedding.embedded import Embedded
from helix.index.links import pinned
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.store.layout import LOG, VECTORS
from helix.store.status import job_status
from helix.text.comparison import COMPARED_CHARACTERS, RELATED, overlap
from helix.text.tokenizer import terms
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

SAME_SOURCE = 2  # the entries on a file form a chain, and not a clique
# One changed word moves a short text's vector far, so its wording is compared too.
SHORT_TEXT = 100
ROWS_PER_STEP = 500

MOST_NEIGHBOURS = 3
SHORTLIST = 6
RAREST_TERMS = 8
LATEST_POSTINGS = 100

Neighbours = list[tuple[int, float]]  # a row and its similarity, the nearest first


def relate(workspace: Workspace) -> int:
    """Bring a store's relations up to date, and give the number of entries left to compare."""
    view = workspace.view
    table = view.derived.table(RELATIONS)
    embedded = Embedded(view).refresh()
    records = table.all()
    hashes = embedded.content_hashes()
    current = set(hashes[view.arrays.searchable].tolist())
    outdated = {key for key, each in records.items() if each.content not in current}
    for key in {holder for gone in outdated for holder in table.labelled(gone)}:
        edges = (e for e in records[key].edges if not (e.is_similarity and e.other in outdated))
        records[key] = Relations(records[key].content, tuple(edges))
    records = {key: each for key, each in records.items() if key not in outdated}

    compared = np.fromiter((each.content for each in records.values()), np.uint64)
    waiting = _waiting(embedded, ~np.isin(hashes, compared))
    done = 0
    for done, row in enumerate(waiting.tolist(), 1):
        for found in load(view, [row]):
            own = _edges(workspace.reader, found, by_meaning(embedded, row))
            records[found.entry.id] = Relations(int(hashes[row]), tuple(own))
        if done % ROWS_PER_STEP == 0 and workspace.out_of_time():
            break
    if outdated or done or not table.sound:
        RELATIONS.publish(view.store, records)
    return len(waiting) - done


def by_meaning(embedded: Embedded, row: int) -> Neighbours | None:
    """An entry's neighbours as a search with its vector finds them, or None if it has none."""
    if not embedded.are_read(np.array([row]))[0]:
        return None
    [vector] = embedded.first_vectors(np.array([row]))
    near = embedded.nearest(vector, embedded.view.arrays.searchable, SHORTLIST)
    near = near[near != row]
    cosines = embedded.between(near, np.array([row]))[:, 0]
    return _nearest(dict(zip(near.tolist(), cosines.tolist(), strict=True)), thresholds.NEIGHBOUR)


def _waiting(embedded: Embedded, uncompared: Mask) -> Rows:
    """The rows to compare, the newest first."""
    waiting = embedded.view.arrays.searchable & uncompared
    embedding = job_status(embedded.view.store, "embed")
    if embedding.backlog and not embedding.failures:  # the vectors that come will wake this job
        waiting[embedded.waiting] = False
    return np.flatnonzero(waiting)[::-1]


def _edges(reader: Reader, found: Found, nearest: Neighbours | None) -> Iterator[Edge]:
    view, entry = found.view, found.entry
    linked = entry.changed(links=pinned(reader, view, entry.links)).linked_ids
    edges = [Edge(other, "link") for other in linked]
    edges += (Edge(old, "supersedes") for old in entry.supersedes)
    alike = {row: Edge(view.id_at(row), "similar", cosine) for row, cosine in nearest or ()}
    if nearest is None or (len(entry.text) <= SHORT_TEXT and not entry.origin):
        for row, share in _by_wording(view, found.row, entry):
            alike.setdefault(row, Edge(view.id_at(row), "worded", share))
    edges += alike.values()
    edges += (Edge(view.id_at(row), "source") for row in _before_on_its_file(found))
    return (edge for edge in edges if edge.other != entry.id)


def _before_on_its_file(found: Found) -> list[int]:
    """The rows of the entries just before this one that have the same source file."""
    if not found.entry.source:
        return []
    arrays = found.view.arrays
    rows = arrays.postings(keys.key_of(keys.FILE + found.entry.file))[0]
    before = rows[: np.searchsorted(rows, found.row)][-SAME_SOURCE:]
    return list(before[arrays.searchable[before]].tolist())


def _by_wording(view: View, row: int, entry: Entry) -> Neighbours:
    """The entries that are worded most like one, among those that share its rarest terms."""
    own = sorted(set(terms(entry.text[:COMPARED_CHARACTERS])))
    holders = [view.arrays.postings(keys.key_of(term))[0] for term in own]
    rarest = sorted((rows for rows in holders if len(rows) > 1), key=len)[:RAREST_TERMS]
    shared = Counter(other for rows in rarest for other in rows[::-1][:LATEST_POSTINGS].tolist())
    del shared[row]
    similarity = {
        other: overlap(entry.text, found.text)
        for other, _ in shared.most_common(SHORTLIST)
        if view.arrays.searchable[other] and (found := view.entry(other))
    }
    return _nearest(similarity, RELATED)


def _nearest(similarity: dict[int, float], least: float) -> Neighbours:
    alike = [(row, round(value, 3)) for row, value in similarity.items() if value >= least]
    return sorted(alike, key=lambda pair: (-pair[1], -pair[0]))[:MOST_NEIGHBOURS]


JOB = Job(
    "relate",
    relate,
    yields_to=AFTER_EMBEDDING,
    reads=(LOG, VECTORS),
    writes=(RELATIONS.name,),
    min_interval=20.0,
)
