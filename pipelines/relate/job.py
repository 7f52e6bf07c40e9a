"""Relate each entry to what it links to, supersedes, resembles, and shares a source with."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec import structs

from helix.index import keys
from helix.index.arrays import Mask, Rows
from helix.index.derived import RELATIONS, Edge, Relations
from helix.index.embedding.embedded import Embedded
from helix.index.stores import Found, Stores, load
from helix.index.view import View
from helix.store.layout import LOG, VECTORS
from helix.store.log.entry import id_text
from helix.store.status import job_status
from helix.writing.links import pinned
from pipelines.relate.neighbours import ByMeaning, Neighbours, by_wording
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

MOST_RELATIONS = 6
SAME_SOURCE = 2  # the entries on a file form a chain, and not a clique
# One changed word moves a short text's vector far, so its wording is compared too.
SHORT_TEXT = 100
ROWS_PER_STEP = 500

# The strongest first: what each kind is called from the entry that has it, and from the other end.
_NAMES = {
    "link": ("link", "linked"),
    "supersedes": ("supersedes", "superseded"),
    "similar": ("similar", "similar"),
    "worded": ("similar", "similar"),
    "source": ("source", "source"),
}
_RANKS = {kind: rank for rank, kind in enumerate(_NAMES)}


def relate(workspace: Workspace) -> int:
    view, table = workspace.view, workspace.view.derived.table(RELATIONS)
    embedded, records = Embedded(view).refresh(), table.all()
    hashes = embedded.content_hashes()
    current = {0, *hashes[view.arrays.ordinary].tolist()}
    changed = {key for key, each in records.items() if each.content not in current}
    touched = _drop(records, changed)

    compared = np.fromiter((each.content for each in records.values()), np.uint64)
    waiting, done = _waiting(embedded, ~np.isin(hashes, compared)), 0
    for row, neighbours in _neighbours(embedded, waiting, workspace.thresholds.neighbour):
        for found in load(view, [row]):
            edges = tuple(_edges(workspace.memory, found, neighbours))
            records[found.entry.id] = Relations(int(hashes[row]), edges)
            changed.add(found.entry.id)
        done += 1
        if done % ROWS_PER_STEP == 0 and workspace.out_of_time():
            break

    if changed or not table.sound:
        _rank_ties(view, records, touched | _with_their_ties(records, changed))
        RELATIONS.publish(view.store, records)
    return len(waiting) - done


def _drop(records: dict[str, Relations], outdated: set[str]) -> set[str]:
    """Remove these entries' edges, and others' similarity to them. Gives the ids affected."""
    touched = _with_their_ties(records, outdated)
    for key in touched & records.keys():
        edges = (e for e in records[key].edges if not (e.is_similarity and e.other in outdated))
        kept = structs.replace(records[key], edges=tuple(edges))
        records[key] = Relations() if key in outdated else kept
    return touched


def _with_their_ties(records: dict[str, Relations], ids: set[str]) -> set[str]:
    """These ids, and those at the other end of an edge that starts or ends at one of them."""
    edges = ((key, edge.other) for key, each in records.items() for edge in each.edges)
    return ids and ids.union(*(ends for ends in edges if not ids.isdisjoint(ends)))


def _rank_ties(view: View, records: dict[str, Relations], ids: set[str]) -> None:
    """Work out the strongest relations of these entries again."""
    ties: dict[str, list[tuple[int, float, int, str, str]]] = defaultdict(list)
    for key, each in records.items():
        for edge in each.edges:
            for end, (this, other) in enumerate(((key, edge.other), (edge.other, key))):
                if this in ids:
                    name = _NAMES[edge.kind][end]
                    ties[this].append((_RANKS[edge.kind], -edge.strength, end, other, name))
    # An id that this store never had is not among these: it may be the global store's.
    numbers, live = view.arrays["id"], view.arrays.live
    deleted = set(map(id_text, np.setdiff1d(numbers[~live], numbers[live]).tolist()))
    for key in ids:
        names: dict[str, str] = {}
        for *_, other, name in sorted(ties[key]) if key not in deleted else ():
            if other not in deleted and len(names) < MOST_RELATIONS:
                names.setdefault(other, name)
        strongest = tuple((name, other) for other, name in names.items())
        records[key] = structs.replace(records.get(key, Relations()), strongest=strongest)
        if records[key] == Relations():
            del records[key]


def _waiting(embedded: Embedded, uncompared: Mask) -> Rows:
    """The rows to compare, the newest first."""
    waiting = embedded.view.arrays.ordinary & uncompared
    embedding = job_status(embedded.view.store, "embed")
    if embedding.backlog and not embedding.failures:  # the vectors that come will wake this job
        waiting &= embedded.has_vector
    return np.flatnonzero(waiting)[::-1]


def _neighbours(
    embedded: Embedded, rows: Rows, least_cosine: float
) -> Iterator[tuple[int, Neighbours | None]]:
    """Each row, with its neighbours by meaning, or None if it has no vector."""
    has_vector = embedded.has_vector[rows]
    if has_vector.any():
        nearest = ByMeaning(embedded, least_cosine).of(rows[has_vector])
        yield from zip(rows[has_vector].tolist(), nearest, strict=True)
    yield from ((row, None) for row in rows[~has_vector].tolist())


def _edges(stores: Stores, found: Found, by_meaning: Neighbours | None) -> Iterator[Edge]:
    view, entry = found.view, found.entry
    linked = entry.changed(links=pinned(stores, view, entry.links)).linked_ids
    edges = [Edge(other, "link") for other in linked]
    edges += (Edge(old, "supersedes") for old in entry.supersedes)
    alike = {row: Edge(view.id_at(row), "similar", cosine) for row, cosine in by_meaning or ()}
    if by_meaning is None or (len(entry.text) <= SHORT_TEXT and not entry.origin):
        for row, share in by_wording(view, found.row, entry):
            alike.setdefault(row, Edge(view.id_at(row), "worded", share))
    edges += alike.values()
    edges += (Edge(view.id_at(row), "source") for row in _before_on_its_file(found))
    return (edge for edge in edges if edge.other != entry.id)


def _before_on_its_file(found: Found) -> list[int]:
    if not found.entry.source:
        return []
    arrays = found.view.arrays
    rows = arrays.postings(keys.key_of(keys.FILE + found.entry.file))[0]
    before = rows[: np.searchsorted(rows, found.row)][-SAME_SOURCE:]
    return list(before[arrays.ordinary[before]].tolist())


JOB = Job(
    "relate",
    relate,
    after=AFTER_EMBEDDING,
    reads=(LOG, VECTORS),
    writes=(RELATIONS.name,),
    rest_seconds=20.0,
)
