"""Relate each entry to what it links to, supersedes, resembles, and shares a source with."""

from collections.abc import Iterator
from itertools import islice
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from helix.daemon.status import job_status
from helix.disk.lookup import publish_lookup
from helix.embedding.embedded import NO_SLOT, Embedded
from helix.home import LOG, VECTORS
from helix.index import keys
from helix.index.arrays import Rows
from helix.index.derived import RELATIONS
from helix.index.view import View
from helix.log.entry import id_text
from helix.memory import Found, Memory, load
from helix.spiral.database import open_database
from helix.writing.links import pinned
from pipelines.job import Job, Workspace
from pipelines.nearness.neighbours import ByMeaning, Neighbours, by_wording

MOST_RELATIONS = 6
SAME_SOURCE = 2  # the entries on a file form a chain, and not a clique
# One changed word moves a short text's vector far, so its wording is compared too.
SHORT_TEXT = 100
ROWS_PER_COMMIT = 500

LINK, SUPERSEDES, SIMILAR, WORDED, SOURCE = range(5)  # the strongest first
# What each kind is called from the entry that has it, and from the other end.
_NAMES = {
    LINK: ("link", "linked"),
    SUPERSEDES: ("supersedes", "superseded"),
    SIMILAR: ("similar", "similar"),  # its strength is the cosine
    WORDED: ("similar", "similar"),  # its strength is the share of words in common
    SOURCE: ("source", "source"),
}

SCHEMA = """
CREATE TABLE IF NOT EXISTS compared (id INTEGER PRIMARY KEY, mark INTEGER);
CREATE TABLE IF NOT EXISTS relations (
    id TEXT, other TEXT, kind INTEGER, strength REAL, PRIMARY KEY (id, other, kind)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS relations_by_other ON relations (other);
CREATE TABLE IF NOT EXISTS unpublished (id TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_MARK_UNPUBLISHED = """
INSERT OR IGNORE INTO unpublished SELECT :id
UNION ALL SELECT other FROM relations WHERE id = :id
UNION ALL SELECT id FROM relations WHERE other = :id
"""
_BOTH_WAYS = """
SELECT kind, -strength, 0, other FROM relations WHERE id = :id
UNION ALL SELECT kind, -strength, 1, id FROM relations WHERE other = :id ORDER BY 1, 2, 3, 4
"""

Relation = tuple[str, str, int, float]


def relate(workspace: Workspace) -> int:
    view = workspace.view
    embedded = Embedded(view).refresh()
    marks = _marks(view, embedded)
    with open_database(view.store) as database:
        database.executescript(SCHEMA)
        if not database.execute("SELECT 1 FROM compared LIMIT 1").fetchone():
            _withdraw(view)
        _drop_outdated(database, view, marks)
        waiting = _waiting(database, view, embedded)
        found = _neighbours(embedded, waiting)
        done = 0
        while batch := list(islice(found, ROWS_PER_COMMIT)):
            relations = [r for each in batch for r in _relations(workspace.memory, *each)]
            compared = [(view.cell("id", row), int(marks[row])) for row, _ in batch]
            database.executemany("REPLACE INTO relations VALUES (?, ?, ?, ?)", relations)
            database.executemany("REPLACE INTO compared VALUES (?, ?)", compared)
            database.executemany(_MARK_UNPUBLISHED, ({"id": id_text(n)} for n, _ in compared))
            database.commit()
            done += len(batch)
            if workspace.out_of_time():
                break
        _publish(database, view)
    return len(waiting) - done


def _marks(view: View, embedded: Embedded) -> NDArray[np.int64]:
    """For each row, a number that changes when the entry is edited or gets a new vector."""
    model = np.where(embedded.slots == NO_SLOT, np.uint64(0), np.uint64(embedded.file.model))
    marks: NDArray[np.uint64] = view.arrays["text"] ^ view.arrays["offset"] ^ model
    return marks.view(np.int64)


def _drop_outdated(database: Connection, view: View, marks: NDArray[np.int64]) -> None:
    compared = np.fromiter(database.execute("SELECT id, mark FROM compared"), "u8, i8")
    current = np.isin(compared["f1"], marks[view.arrays.ordinary])
    for number in compared["f0"][~current].tolist():
        database.execute(_MARK_UNPUBLISHED, {"id": id_text(number)})
        database.execute("DELETE FROM compared WHERE id = ?", (number,))
        database.execute(
            "DELETE FROM relations WHERE id = :id OR (other = :id AND kind IN (:near, :worded))",
            {"id": id_text(number), "near": SIMILAR, "worded": WORDED},
        )
    database.commit()


def _waiting(database: Connection, view: View, embedded: Embedded) -> Rows:
    """The rows to compare, the newest first."""
    compared = np.fromiter((n for (n,) in database.execute("SELECT id FROM compared")), np.uint64)
    waiting = view.arrays.ordinary & ~np.isin(view.arrays["id"], compared)
    embedding = job_status(view.store, "embed")
    if embedding.backlog and not embedding.failures:  # the vectors that come will wake this job
        waiting &= embedded.slots != NO_SLOT
    return np.flatnonzero(waiting)[::-1]


def _neighbours(embedded: Embedded, rows: Rows) -> Iterator[tuple[int, Neighbours | None]]:
    """Each row, with its neighbours by meaning, or None if it has no vector."""
    has_vector = embedded.slots[rows] != NO_SLOT
    if has_vector.any():
        nearest = ByMeaning(embedded).of(rows[has_vector])
        yield from zip(rows[has_vector].tolist(), nearest, strict=True)
    yield from ((row, None) for row in rows[~has_vector].tolist())


def _relations(memory: Memory, row: int, by_meaning: Neighbours | None) -> Iterator[Relation]:
    view = memory.view()
    for found in load(view, [row]):
        entry = found.entry
        links = pinned(memory, view, entry.links)
        others = [(link[1:], LINK, 1.0) for link in links if link[0] == "#"]
        others += ((old, SUPERSEDES, 1.0) for old in entry.supersedes)
        alike = {other: (SIMILAR, cosine) for other, cosine in by_meaning or ()}
        if by_meaning is None or (len(entry.text) <= SHORT_TEXT and not entry.origin):
            worded = by_wording(view, row, entry)
            alike = {other: (WORDED, share) for other, share in worded} | alike
        others += ((view.id_at(other), *likeness) for other, likeness in alike.items())
        others += ((view.id_at(other), SOURCE, 1.0) for other in _before_on_its_file(found))
        yield from ((entry.id, *other) for other in others if other[0] != entry.id)


def _before_on_its_file(found: Found) -> list[int]:
    if not found.entry.source:
        return []
    arrays = found.view.arrays
    rows = arrays.postings(keys.key_of(keys.FILE + found.entry.file))[0]
    before = rows[: np.searchsorted(rows, found.row)][-SAME_SOURCE:]
    return list(before[arrays.ordinary[before]].tolist())


def _withdraw(view: View) -> None:
    """Empty the published table: the database that it was made from has been lost."""
    publish_lookup(view.store.file(RELATIONS), {})
    view.derived.refresh()


def _publish(database: Connection, view: View) -> None:
    """Work out again only the entries whose relations changed, unless the table was lost."""
    published = view.derived.table(RELATIONS)
    every_id = "SELECT id FROM relations UNION SELECT other FROM relations"
    changed = database.execute("SELECT id FROM unpublished" if published.sound else every_id)
    ids = [entry_id for (entry_id,) in changed]
    if published.sound and not ids:
        return
    # An id that this store never had is not among these: it may be the global store's.
    numbers, live = view.arrays["id"], view.arrays.live
    deleted = set(map(id_text, np.setdiff1d(numbers[~live], numbers[live]).tolist()))
    table = dict(published.items())
    for entry_id in ids:
        kinds: dict[str, str] = {}
        for kind, _, end, other in database.execute(_BOTH_WAYS, {"id": entry_id}):
            if other not in kinds and other not in deleted and len(kinds) < MOST_RELATIONS:
                kinds[other] = f"{_NAMES[kind][end]}:{other}"
        table[entry_id] = " ".join(kinds.values())
        if not kinds or entry_id in deleted:
            del table[entry_id]
    publish_lookup(view.store.file(RELATIONS), table)
    database.execute("DELETE FROM unpublished")


JOB = Job("relate", relate, reads=(LOG, VECTORS), writes=(RELATIONS,), rest_seconds=20.0)
