"""Find what needs tidying. Only the pairs that `relate` found alike are read, and each once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from types import NoneType

import numpy as np

from helix.entry.kinds import Trait
from helix.index.arrays import Mask
from helix.index.derived import ANCHORS, RELATIONS, Edge, TableRecord
from helix.index.embedding import thresholds
from helix.index.embedding.embedded import Embedded
from helix.index.reader import Found, load
from helix.index.table import Table
from helix.index.view import View
from helix.search.sameness import in_different_packages, verdict_on
from helix.search.spiral.insights import INSIGHTS, Finding, Flaw, holds
from helix.store import layout
from helix.text.comparison import SIMILAR
from helix.text.tokenizer import terms
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

MOST_OF_A_KIND = 100  # the next ones appear as these are resolved
PAIRS_PER_STEP = 500
LONGEST_TEXT = 4_000
# Two topics are one if this much of the smaller has a close match in the larger.
MERGE_SHARE = 0.6
MERGE_ENTRIES = 3


class Judgement(TableRecord, frozen=True):
    """What a pair of similar entries was found to be."""

    content: int
    ids: tuple[str, ...] = ()  # the older first
    kind: Flaw | None = None
    apart: bool = False  # in two topics
    priority: float = 0.0


JUDGEMENTS = Table(layout.JUDGEMENTS, Judgement, NoneType)


def insights(workspace: Workspace) -> int:
    view = workspace.view
    own = view.arrays.live & view.arrays.having(Trait.SHARED)
    judged, backlog = _judge_pairs(workspace, own)
    JUDGEMENTS.publish(view.store, judged)

    ranked = sorted(judged.values(), key=lambda each: (-each.priority, sorted(each.ids)))
    kinds = (Flaw.CONTRADICTION, Flaw.DUPLICATE, Flaw.LINK)
    found = [_between(view, ranked, kind) for kind in kinds]
    found += (_merges(view, ranked, own), _stale(view, own))
    INSIGHTS.publish(view.store, {f.key: f for each in found for f in _first(view, each)})
    return backlog


def _judge_pairs(workspace: Workspace, own: Mask) -> tuple[dict[str, Judgement], int]:
    """A judgement on each pair that there was time for, and the number of the others."""
    view = workspace.view
    current = set(Embedded(view).refresh().content_hashes()[own].tolist())
    related = {k: r for k, r in view.derived.table(RELATIONS).all().items() if r.content in current}
    pairs = {
        ":".join(sorted((key, edge.other))): (each.content ^ related[edge.other].content, key, edge)
        for key, each in related.items()
        for edge in each.edges
        if edge.is_similarity and edge.other in related
    }
    before = view.derived.table(JUDGEMENTS).all().items()
    judged = {pair: j for pair, j in before if pair in pairs and j.content == pairs[pair][0]}
    for done, pair in enumerate(sorted(pairs.keys() - judged.keys()), 1):
        judged[pair] = _judge(view, *pairs[pair])
        if done % PAIRS_PER_STEP == 0 and workspace.out_of_time():
            break
    return judged, len(pairs) - len(judged)


def _judge(view: View, content: int, key: str, edge: Edge) -> Judgement:
    found = load(view, view.rows_of((key, edge.other)))
    if len(found) < 2:
        return Judgement(content)
    found.sort(key=lambda each: (each.entry.date, view.cell("order", each.row)))
    older, newer = (each.entry for each in found)
    kind = _kind(found, edge)
    # The newest are still in someone's mind. Of links, which are many, the surest come first.
    priority = edge.strength + (0 if kind is Flaw.LINK else newer.date)
    return Judgement(content, (older.id, newer.id), kind, older.topic != newer.topic, priority)


def _kind(pair: list[Found], edge: Edge) -> Flaw | None:
    older, newer = (each.entry for each in pair)
    # The call that resolves a pair repeats one of its texts, so documents are left alone.
    if max(len(older.text), len(newer.text)) > LONGEST_TEXT:
        return None
    by_meaning = edge.kind == "similar"
    if in_different_packages(*pair):
        return None
    verdict = verdict_on(pair[0], pair[1], thresholds.closeness(edge.strength if by_meaning else 0))
    if verdict.conflict or verdict.same:
        return Flaw.DUPLICATE if verdict.same else Flaw.CONTRADICTION
    close = edge.strength >= (thresholds.LINKED if by_meaning else SIMILAR)
    # Within a topic, entries are found together with no link.
    return Flaw.LINK if close and older.topic != newer.topic else None


def _between(view: View, judged: list[Judgement], kind: Flaw) -> Iterator[Finding]:
    return (_finding(view, kind, view.rows_of(each.ids)) for each in judged if each.kind is kind)


def _merges(view: View, judged: list[Judgement], own: Mask) -> Iterator[Finding]:
    """Topics whose names are spellings of each other, or whose entries are mostly alike."""
    rows = np.flatnonzero(own)
    topics, firsts, counts = np.unique(view.arrays["topic"][rows], True, return_counts=True)
    sizes = dict(zip(topics.tolist(), counts.tolist(), strict=True))
    examples = dict(zip(topics.tolist(), rows[firsts].tolist(), strict=True))
    names = view.topic_names()

    def size(topic: int) -> tuple[int, int]:
        return sizes[topic], -examples[topic]

    spellings: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for topic in sizes:
        spellings[tuple(sorted(terms(names[topic]))) or (names[topic],)].append(topic)
    for same in spellings.values():
        *smaller, largest = sorted(same, key=size)
        yield from (
            _finding(view, Flaw.MERGE, (examples[topic], examples[largest])) for topic in smaller
        )

    matched: dict[tuple[int, int], set[int]] = defaultdict(set)
    for ids in (each.ids for each in judged if each.apart):
        ends = {view.cell("topic", row): row for row in view.rows_of(ids)}
        if len(ends) == len(ids):
            small, large = sorted(ends, key=size)
            matched[small, large].add(ends[small])
    for (small, large), alike in sorted(matched.items(), key=lambda item: -len(item[1])):
        short, long = sorted((names[small], names[large]), key=len)
        abbreviated = long.startswith(short) and long[len(short) :].isalpha()
        mostly_alike = len(alike) >= max(MERGE_ENTRIES, MERGE_SHARE * sizes[small])
        # A subtopic was set apart on purpose.
        if abbreviated or (mostly_alike and not long.startswith((f"{short}/", f"{short}-"))):
            yield _finding(view, Flaw.MERGE, (examples[small], examples[large]))


def _finding(view: View, kind: Flaw, rows: Sequence[int]) -> Finding:
    return Finding(kind, tuple(map(view.id_at, rows)), view.content_hash(rows))


def _stale(view: View, own: Mask) -> Iterator[Finding]:
    marked = (key for key, place in view.derived.table(ANCHORS).all().items() if place.stale)
    for row in sorted(view.rows_of(marked), reverse=True):
        if own[row] and any(found.place.stale for found in load(view, [row])):
            yield _finding(view, Flaw.STALE, [row])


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
    "insights",
    insights,
    yields_to=AFTER_EMBEDDING,
    reads=(layout.LOG, RELATIONS.name, ANCHORS.name),
    writes=(INSIGHTS.name, JUDGEMENTS.name),
    min_interval=30.0,
)
