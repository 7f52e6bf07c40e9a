"""Find what needs tidying. Only the pairs that `relate` found alike are read, and each once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

import numpy as np
from msgspec import Struct

from helix.home import LOG
from helix.index import keys
from helix.index.arrays import Mask
from helix.index.derived import ANCHORS, INSIGHTS, RELATIONS
from helix.index.view import View
from helix.log.entry import FROM_CHECKPOINT, Entry, id_number, is_id
from helix.memory import load
from helix.spiral.comparison import compare
from helix.spiral.database import open_database
from helix.spiral.findings import Finding, Kind, holds, publish_findings, texts_mark
from helix.spiral.neighbours import COMPARED_CHARACTERS
from helix.text.tokenizer import terms
from pipelines import relate
from pipelines.job import Job, Workspace

MOST_OF_A_KIND = 100  # the next ones appear as these are resolved
PAIRS_PER_COMMIT = 500
LINK_COSINE = 0.75
LINK_OVERLAP = 0.6
# Two topics are one if this much of the smaller has a close match in the larger.
MERGE_SHARE = 0.6
MERGE_ENTRIES = 3

_SCHEMA = """
CREATE TABLE IF NOT EXISTS judged (
    id TEXT, other TEXT, mark TEXT, verdict TEXT, PRIMARY KEY (id, other)
) WITHOUT ROWID;
"""
_PAIRS = f"""
SELECT id, other, kind, strength, mark, verdict FROM (
    SELECT min(id, other) AS id, max(id, other) AS other, min(kind) AS kind, strength
    FROM relations WHERE kind IN ({relate.SIMILAR}, {relate.WORDED}) GROUP BY 1, 2
) LEFT JOIN judged USING (id, other)
"""


class Pair(Struct, frozen=True, gc=False):
    rows: tuple[int, int]
    strength: float
    verdict: str  # a `Kind`, or "" for none


def insights(workspace: Workspace) -> int:
    view = workspace.view
    own = view.arrays.ordinary & ~view.arrays.flagged(keys.FED | keys.WEB)
    own &= ~view.arrays.with_any([keys.KIND + FROM_CHECKPOINT])
    with open_database(view.store) as database:
        database.executescript(relate.SCHEMA + _SCHEMA)
        pairs, backlog = _judged_pairs(workspace, database, own)
    # The newest first: those are still in someone's mind.
    pairs.sort(key=lambda pair: (-max(pair.rows), -pair.strength, -min(pair.rows)))
    found = [
        _between(view, pairs, kind) for kind in (Kind.CONTRADICTION, Kind.DUPLICATE, Kind.LINK)
    ]
    found += (_merges(view, own, pairs), _stale(view, own))
    publish_findings(view, [finding for each in found for finding in _first(view, each)])
    return backlog


def _judged_pairs(workspace: Workspace, database: Connection, own: Mask) -> tuple[list[Pair], int]:
    view = workspace.view
    numbers = view.arrays["id"][own].tolist()
    row_of = dict(zip(numbers, np.flatnonzero(own).tolist(), strict=True))
    pairs, verdicts, backlog = [], [], 0
    for one, other, kind, strength, judged_mark, verdict in database.execute(_PAIRS):
        rows = (row_of.get(id_number(one), -1), row_of.get(id_number(other), -1))
        if min(rows) < 0:
            continue
        by_meaning = kind == relate.SIMILAR
        mark = f"{texts_mark(view, rows):x} {strength} {kind}"
        if mark != judged_mark:
            if len(verdicts) >= PAIRS_PER_COMMIT and workspace.out_of_time():
                backlog += 1
                continue
            verdict = _verdict(_oldest_first(view, rows), strength, by_meaning)
            verdicts.append((one, other, mark, verdict))
        if verdict or _crosses_topics(view, rows):
            pairs.append(Pair(rows, strength, verdict))
    database.executemany("REPLACE INTO judged VALUES (?, ?, ?, ?)", verdicts)
    database.execute(
        "DELETE FROM judged WHERE NOT EXISTS (SELECT 1 FROM relations AS r WHERE"
        " (r.id = judged.id AND r.other = judged.other)"
        " OR (r.id = judged.other AND r.other = judged.id))"
    )
    return pairs, backlog


def _crosses_topics(view: View, rows: tuple[int, int]) -> bool:
    return view.cell("topic", rows[0]) != view.cell("topic", rows[1])


def _oldest_first(view: View, rows: Iterable[int]) -> list[Entry]:
    found = sorted(load(view, rows), key=lambda f: (f.entry.written, view.cell("order", f.row)))
    return [each.entry for each in found]


def _verdict(entries: list[Entry], strength: float, by_meaning: bool) -> str:
    # The call that resolves a pair repeats one of its texts, so documents are left alone.
    if len(entries) < 2 or max(len(entry.text) for entry in entries) > COMPARED_CHARACTERS:
        return ""
    older, newer = entries
    # The same words about two files are two facts.
    if not (older.file and newer.file and older.file != newer.file):
        verdict = compare(older.text, newer.text, strength if by_meaning else None)
        if verdict.conflict or verdict.same:
            return Kind.DUPLICATE if verdict.same else Kind.CONTRADICTION
    return Kind.LINK if strength >= (LINK_COSINE if by_meaning else LINK_OVERLAP) else ""


def _between(view: View, pairs: list[Pair], kind: Kind) -> Iterator[Finding]:
    if kind is Kind.LINK:  # within a topic, entries are found together anyway
        apart = (pair for pair in pairs if _crosses_topics(view, pair.rows))
        pairs = sorted(apart, key=lambda pair: -pair.strength)
    for pair in pairs:
        if pair.verdict == kind:
            ids = tuple(entry.id for entry in _oldest_first(view, pair.rows))
            yield Finding(kind, ids, texts_mark(view, pair.rows))


def _merges(view: View, own: Mask, pairs: list[Pair]) -> Iterator[Finding]:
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
    for pair in pairs:
        if _crosses_topics(view, pair.rows):
            row, other = sorted(pair.rows, key=lambda row: size(view.cell("topic", row)))
            matched[view.cell("topic", row), view.cell("topic", other)].add(row)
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
