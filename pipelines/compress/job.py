"""Give related L5 entries one summary, in their own sentences.

Summaries are published without the language model. It then goes through them as its time
allows, to write a headline.
"""

import logging
from collections.abc import Iterator

import numpy as np
from msgspec import Struct, structs

from helix.clock import HOUR
from helix.entry.entry import Entry
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.derived import ANCHORS, USAGE
from helix.index.embedding import thresholds
from helix.index.embedding.embedded import Embedded
from helix.index.view import View
from helix.search.spiral.levels import DEEPEST, levels_by_row
from helix.search.spiral.summaries import SUMMARIES, Summary, summaries
from helix.store.layout import LOG, VECTORS
from helix.text.comparison import overlap
from helix.text.formatting import printable
from pipelines.compress.extract import allowance, candidates, excerpt
from pipelines.compress.headline import is_supported, tidied
from pipelines.models.backend import about_notes
from pipelines.runtime.budget import Budget, shuffled
from pipelines.runtime.compute import Models, Step
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

LEAST_CONFIDENCE = 70
SHOWN_CANDIDATES = 9
SAME_FILE_BONUS = 0.05
LARGEST_GROUP = 10
NEIGHBOURS = 6
# Only entries within one block are compared, so that the cost grows with the topic's size alone.
BLOCK = 2_048
QUESTION = "Give the notes one title of under ten words. Reply with the title alone."

log = logging.getLogger(__name__)


class HeadlineRequest(Struct, frozen=True):
    """What the model is shown of a group of entries."""

    model: str  # the identity that the result must have
    originals: tuple[str, ...]
    candidates: list[str]


class Advice(Struct, frozen=True):
    """The headline that a model proposed, which may be empty."""

    model: str
    headline: str


class Summaries:
    """A store's summaries, by their originals, while a run works on them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.view = workspace.view
        self.current = {summary.originals: summary for summary in summaries(self.view)}

    def put(self, summary: Summary) -> None:
        content = self.view.content_hash(self.view.rows_of(summary.originals))
        self.current[summary.originals] = structs.replace(
            summary, text=printable(summary.text), content=content
        )

    def publish(self, grouped: dict[int, int]) -> None:
        """Write the table under the lock, so that text which a compaction erased cannot return."""
        view = self.view
        with self._workspace.writer.locked(view):
            for summary in [each for each in self.current.values() if not each.is_current(view)]:
                del self.current[summary.originals]
                grouped.pop(_topic_key(summary), None)
            SUMMARIES.publish(view.store, {ids[0]: s for ids, s in self.current.items()}, grouped)
        view.derived.refresh()


def compress(workspace: Workspace) -> int:
    view, now = workspace.view, workspace.reader.now()
    embedded = Embedded(view).refresh()
    topics = _by_topic(view, _compressible(view, now) & embedded.has_vector)
    wanted = {topic: view.content_hash(rows.tolist()) for topic, rows in topics.items()}
    published = view.derived.table(SUMMARIES)
    done = published.cursor or {}
    backlog = 0
    if done != wanted or not published.sound:
        table = Summaries(workspace)
        outdated = {key: rows for key, rows in topics.items() if wanted[key] != done.get(key)}
        emptied = {key: np.zeros(0, np.intp) for key in done.keys() - wanted.keys()}
        left = _regroup(workspace, table, embedded, emptied | outdated)
        backlog = sum(len(topics[topic]) for topic in left)
        done = {topic: 0 if topic in left else content for topic, content in wanted.items()}
        table.publish(done)
    budget = Budget(workspace, JOB.name)
    if budget.model and done and not backlog:
        _add_headlines(Summaries(workspace), budget, done, now)
    return backlog


def summarise(entries: list[Entry], advice: Advice | None = None) -> Summary | None:
    """The entries' summary, or None if no statement fits in a quarter of their length."""
    ranked = candidates(entries)
    room = allowance(entries)
    advice = advice or Advice("", "")
    headline = advice.headline
    is_copy = any(overlap(headline, candidate.text) == 1 for candidate in ranked)
    if is_copy or not is_supported(headline, "\n".join(entry.text for entry in entries)):
        headline = ""
    text = excerpt(ranked, room - len(headline))
    # A headline is not worth more than the statements that it would crowd out.
    if len(headline) > len(text):
        headline, text = "", excerpt(ranked, room)
    originals = tuple(entry.id for entry in entries)
    return Summary(originals, entries[0].topic, text, headline, advice.model) if text else None


def draft_for(model: str, entries: list[Entry]) -> HeadlineRequest:
    shown = [candidate.text for candidate in candidates(entries)[:SHOWN_CANDIDATES]]
    return HeadlineRequest(model, tuple(entry.id for entry in entries), shown)


def compute(models: Models, request: HeadlineRequest) -> Advice:
    """Ask the model for a headline. One that was cut off is dropped."""
    named = models.llm.complete(about_notes(request.candidates, QUESTION, most_tokens=20))
    whole = named.finished or "\n" in named.text.lstrip()
    return Advice(models.llm.name, tidied(named.text) if whole else "")


def fits(request: HeadlineRequest, advice: Advice) -> bool:
    """Whether the right model answered. `summarise` checks the headline itself."""
    return advice.model == request.model


def _add_headlines(table: Summaries, budget: Budget, grouped: dict[int, int], now: int) -> None:
    """Ask the model for as many headlines as the budget allows, and publish them."""
    advised = False
    for request, advice in budget.ask(STEP, _requests(table, budget.model, now)):
        entries = _entries(table.view, request.originals)
        if entries and (summary := summarise(entries, advice)):
            table.put(summary)
        advised = True
    if advised:
        table.publish(grouped)


def _requests(table: Summaries, model: str, now: int) -> Iterator[HeadlineRequest]:
    """A request for each summary that this model has not read."""
    unread = [found.originals for found in table.current.values() if found.read_by != model]
    for originals in shuffled(unread, now):
        if entries := _entries(table.view, originals):
            yield draft_for(model, entries)


def _regroup(
    workspace: Workspace, table: Summaries, embedded: Embedded, topics: dict[int, Rows]
) -> set[int]:
    """Group these topics again, and give those left for later.

    A group that comes out as before keeps its summary.
    """
    view = table.view
    left = set(topics)
    before: dict[int, list[tuple[str, ...]]] = {}
    for originals, summary in table.current.items():
        before.setdefault(_topic_key(summary), []).append(originals)
    for topic, rows in topics.items():
        wanted = {tuple(map(view.id_at, group)) for group in _related_groups(embedded, rows)}
        for originals in set(before.get(topic, ())) - wanted:
            del table.current[originals]
        for originals in sorted(wanted - table.current.keys()):
            if new := _first_summary(view, originals):
                table.put(new)
                if workspace.out_of_time():
                    return left
        left.remove(topic)
    return left


def _related_groups(embedded: Embedded, rows: Rows) -> Iterator[list[int]]:
    """Groups of two rows or more, each in the order given, joined by their mean cosine."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        _, closeness = embedded.pairwise(block, block, file=SAME_FILE_BONUS)
        for group in _clusters(closeness, thresholds.GROUPED):
            yield block[group].tolist()


def _clusters(closeness: Scores, least: float) -> list[list[int]]:
    """Join members into groups, the closest first, so that a new one disturbs only those near."""
    group_of = [[member] for member in range(len(closeness))]
    for one, other in _close_pairs(closeness, least):
        first, second = group_of[one], group_of[other]
        if first is second or len(first) + len(second) > LARGEST_GROUP:
            continue
        if closeness[np.ix_(first, second)].mean() >= least:
            joined = sorted(first + second)
            for member in joined:
                group_of[member] = joined
    distinct = [group for member, group in enumerate(group_of) if group[0] == member]
    return [group for group in distinct if len(group) > 1]


def _close_pairs(closeness: Scores, least: float) -> Iterator[tuple[int, int]]:
    count = min(NEIGHBOURS + 1, len(closeness))  # each is its own nearest
    others = np.argpartition(closeness, -count, axis=1)[:, -count:].ravel()
    ones = np.arange(len(closeness)).repeat(count)
    strengths = closeness[ones, others]
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= least)]
    return zip(ones[order].tolist(), others[order].tolist(), strict=True)


def _first_summary(view: View, originals: tuple[str, ...]) -> Summary | None:
    entries = _entries(view, originals)
    try:
        return summarise(entries) if entries else None
    except Exception:  # these are any texts at all, and one must not stop the others
        log.exception("cannot summarise %s", " ".join(originals))
        return None


def _compressible(view: View, now: int) -> Mask:
    """The L5 rows that are not doubted, stale or superseded: a summary cannot show such marks."""
    arrays = view.arrays
    rows: Mask = arrays.searchable & (levels_by_row(view, now) == DEEPEST)
    rows &= arrays["confidence"] >= LEAST_CONFIDENCE
    for row in np.flatnonzero(rows).tolist():
        entry_id = view.id_at(row)
        anchored = view.entry(row) if view.derived.table(ANCHORS).get(entry_id) else None
        stale = anchored is not None and view.derived.place(anchored).stale
        rows[row] = not (stale or view.is_superseded(entry_id))
    return rows


def _by_topic(view: View, chosen: Mask) -> dict[int, Rows]:
    """Each topic's rows, oldest first."""
    arrays, rows = view.arrays, np.flatnonzero(chosen)
    rows = rows[np.lexsort([arrays[column][rows] for column in ("order", "date", "topic")])]
    topics, starts = np.unique(arrays["topic"][rows], return_index=True)
    return dict(zip(topics.tolist(), np.split(rows, starts)[1:], strict=True))


def _entries(view: View, originals: tuple[str, ...]) -> list[Entry]:
    """Read a summary's originals: all of them, or none if one has been damaged."""
    entries = [entry for entry_id in originals if (entry := view.get(entry_id))]
    return entries if len(entries) == len(originals) else []


def _topic_key(summary: Summary) -> int:
    return keys.key_of(keys.TOPIC + summary.topic)


STEP = Step("compress", HeadlineRequest, Advice, compute, fits)
JOB = Job(
    "compress",
    compress,
    queue="model",
    yields_to=AFTER_EMBEDDING,
    reads=(LOG, VECTORS, USAGE.name, ANCHORS.name),
    writes=(SUMMARIES.name,),
    every=HOUR,
    min_interval=30.0,
)
