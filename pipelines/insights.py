"""Find what needs tidying. Only the pairs that `relate` found alike are read, and each once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from helix.home import LOG
from helix.index import keys
from helix.index.arrays import Mask
from helix.index.derived import ANCHORS, INSIGHTS, RELATIONS
from helix.index.view import View
from helix.log.entry import FROM_CHECKPOINT, Entry, is_id
from helix.memory import load
from helix.spiral.comparison import compare
from helix.spiral.database import open_database
from helix.spiral.findings import Finding, Kind, holds, publish_findings, rows_of, texts_mark
from helix.text.tokenizer import terms
from pipelines import relate
from pipelines.job import Job, Workspace
from pipelines.nearness.neighbours import COMPARED_CHARACTERS

MOST_OF_A_KIND = 100  # the next ones appear as these are resolved
PAIRS_PER_COMMIT = 500
LINK_COSINE = 0.75
LINK_OVERLAP = 0.6
# Two topics are one if this much of the smaller has a close match in the larger.
MERGE_SHARE = 0.6
MERGE_ENTRIES = 3

# Relate drops a pair when either entry changes, and its verdict goes with it.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS judged (
    id TEXT, other TEXT, verdict TEXT, texts INTEGER, apart INTEGER, priority REAL,
    PRIMARY KEY (id, other)
) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS unjudge AFTER DELETE ON relations BEGIN
    DELETE FROM judged WHERE id = min(old.id, old.other) AND other = max(old.id, old.other);
END;
"""
_UNJUDGED = f"""
FROM relations AS r WHERE kind IN ({relate.SIMILAR}, {relate.WORDED}) AND NOT EXISTS (
    SELECT 1 FROM judged WHERE id = min(r.id, r.other) AND other = max(r.id, r.other)
)
"""


class Judgement(NamedTuple):
    verdict: str = ""  # a `Kind`, or "" for none
    texts: int = 0  # see `texts_mark`
    apart: bool = False  # in two topics
    priority: float = 0.0


def insights(workspace: Workspace) -> int:
    view = workspace.view
    own = view.arrays.ordinary & ~view.arrays.flagged(keys.FED | keys.WEB)
    own &= ~view.arrays.with_any([keys.KIND + FROM_CHECKPOINT])
    with open_database(view.store) as database:
        database.executescript(relate.SCHEMA + _SCHEMA)
        backlog = _judge_new_pairs(workspace, database, own)
        kinds = (Kind.CONTRADICTION, Kind.DUPLICATE, Kind.LINK)
        found = [_between(database, view, kind) for kind in kinds]
        found += (_merges(database, view, own), _stale(view, own))
        findings = [finding for each in found for finding in _first(view, each)]
    publish_findings(view, findings)
    return backlog


def _judge_new_pairs(workspace: Workspace, database: Connection, own: Mask) -> int:
    """Gives the number that are left."""
    query = f"SELECT id, other, kind, strength {_UNJUDGED} AND (id, other) > (?, ?)"
    query += f" ORDER BY id, other LIMIT {PAIRS_PER_COMMIT}"
    start = ("", "")
    while pairs := database.execute(query, start).fetchall():
        judged = [
            (*sorted(ids), *_judge(workspace.view, own, ids, strength, kind == relate.SIMILAR))
            for *ids, kind, strength in pairs
            if all(map(workspace.view.history, ids))  # else it is newer than this view
        ]
        database.executemany("REPLACE INTO judged VALUES (?, ?, ?, ?, ?, ?)", judged)
        database.commit()
        start = pairs[-1][:2]
        if workspace.out_of_time():
            return int(database.execute(f"SELECT count(*) {_UNJUDGED}").fetchone()[0])
    return 0


def _judge(view: View, own: Mask, ids: list[str], strength: float, by_meaning: bool) -> Judgement:
    rows = rows_of(view, ids)
    entries = _oldest_first(view, rows) if rows and own[rows].all() else []
    if len(entries) < 2:
        return Judgement()
    older, newer = entries
    verdict = _verdict(older, newer, strength, by_meaning)
    # The newest are still in someone's mind. Of links, which are many, the surest come first.
    priority = strength if verdict == Kind.LINK else newer.date + strength
    return Judgement(verdict, texts_mark(view, rows), older.topic != newer.topic, priority)


def _oldest_first(view: View, rows: Iterable[int]) -> list[Entry]:
    found = sorted(load(view, rows), key=lambda f: (f.entry.written, view.cell("order", f.row)))
    return [each.entry for each in found]


def _verdict(older: Entry, newer: Entry, strength: float, by_meaning: bool) -> str:
    # The call that resolves a pair repeats one of its texts, so documents are left alone.
    if max(len(older.text), len(newer.text)) > COMPARED_CHARACTERS:
        return ""
    # The same words about two files are two facts.
    if not (older.file and newer.file and older.file != newer.file):
        verdict = compare(older.text, newer.text, strength if by_meaning else None)
        if verdict.conflict or verdict.same:
            return Kind.DUPLICATE if verdict.same else Kind.CONTRADICTION
    close = strength >= (LINK_COSINE if by_meaning else LINK_OVERLAP)
    # Within a topic, entries are found together with no link.
    return Kind.LINK if close and older.topic != newer.topic else ""


def _between(database: Connection, view: View, kind: Kind) -> Iterator[Finding]:
    query = "SELECT id, other, texts FROM judged WHERE verdict = ? ORDER BY priority DESC, 1, 2"
    for *ids, texts in database.execute(query, (kind,)):
        if len(entries := _oldest_first(view, rows_of(view, ids))) == len(ids):
            yield Finding(kind, tuple(entry.id for entry in entries), texts)


def _merges(database: Connection, view: View, own: Mask) -> Iterator[Finding]:
    """Topics whose names are spellings of each other, or whose entries are mostly alike."""
    rows = np.flatnonzero(own)
    topics, firsts, counts = np.unique(view.arrays["topic"][rows], True, return_counts=True)
    sizes = dict(zip(topics.tolist(), counts.tolist(), strict=True))
    examples = dict(zip(topics.tolist(), rows[firsts].tolist(), strict=True))
    names = {keys.key_of(keys.TOPIC + name): name for name in view.listed(keys.TOPIC)}

    def size(topic: int) -> tuple[int, int]:
        return sizes[topic], -examples[topic]

    spellings: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for topic in sizes:
        spellings[tuple(sorted(terms(names[topic]))) or (names[topic],)].append(topic)
    for same in spellings.values():
        *smaller, largest = sorted(same, key=size)
        yield from (_merge(view, (examples[topic], examples[largest])) for topic in smaller)

    matched: dict[tuple[int, int], set[int]] = defaultdict(set)
    for ids in database.execute("SELECT id, other FROM judged WHERE apart"):
        ends = {view.cell("topic", row): row for row in rows_of(view, ids) if own[row]}
        if len(ends) == len(ids):
            small, large = sorted(ends, key=size)
            matched[small, large].add(ends[small])
    for (small, large), alike in sorted(matched.items(), key=lambda item: -len(item[1])):
        short, long = sorted((names[small], names[large]), key=len)
        abbreviated = long.startswith(short) and long[len(short) :].isalpha()
        mostly_alike = len(alike) >= max(MERGE_ENTRIES, MERGE_SHARE * sizes[small])
        # A subtopic was set apart on purpose.
        if abbreviated or (mostly_alike and not long.startswith((f"{short}/", f"{short}-"))):
            yield _merge(view, (examples[small], examples[large]))


def _merge(view: View, rows: tuple[int, int]) -> Finding:
    return Finding(Kind.MERGE, tuple(map(view.id_at, rows)), texts_mark(view, rows))


def _stale(view: View, own: Mask) -> Iterator[Finding]:
    anchors = view.derived.table(ANCHORS).items()
    marked = (view.row_of(key) for key, value in anchors if is_id(key) and value[-1:] != "\n")
    for row in sorted((row for row in marked if row is not None and own[row]), reverse=True):
        if any(found.place.stale for found in load(view, [row])):
            yield Finding(Kind.STALE, (view.id_at(row),), texts_mark(view, [row]))


def _first(view: View, findings: Iterator[Finding]) -> Iterable[Finding]:
    """The leading findings that are still open, one for each entry."""
    kept: dict[str, Finding] = {}
    for finding in findings:
        if holds(view, finding):
            kept.setdefault(finding.ids[0], finding)
            if len(kept) == MOST_OF_A_KIND:
                break
    return kept.values()


JOB = Job(
    "insights", insights, reads=(LOG, RELATIONS, ANCHORS), writes=(INSIGHTS,), rest_seconds=30.0
)
