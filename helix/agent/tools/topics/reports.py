"""The `topics` actions that report on a store: stats, spiral, insights and stale."""

import os
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import structs

from helix import clock
from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import BODY_CHARACTERS, Reply, headed, listing
from helix.code.locator import CODE_CHANGED, MOST_LINES, Trail, code_now
from helix.code.trails import doubts, has_code, stale_trails, track
from helix.entry.entry import split_source
from helix.entry.kinds import Trait
from helix.git import Git, GitTimeoutError
from helix.index import keys
from helix.index.embedding.vectors import VectorFile
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.limits import MIB
from helix.search import render
from helix.search.query import Query, allowed_rows, matching_topics
from helix.search.spiral.census import Census, take_census
from helix.search.spiral.insights import Flaw, Insight, open_insights
from helix.search.spiral.levels import LEVELS
from helix.store.layout import INDEX, VECTORS
from helix.store.status import job_status
from helix.text.formatting import clip, fitting, plural

SHOWN_OF_A_KIND = 5
GIT_TIMEOUT_SECONDS = 3.0

WEB_IS_OFF = "web enrichment is off; `helix config web.enabled true` turns it on"
_STALE_ADVICE = "revise one that still holds, and supersede or delete one that does not"
_BOTH_HOLD = "If both entries of a pair hold, make its call with links in place of supersedes."
_NOUNS = {
    Flaw.CONFLICT: "sync conflict",
    Flaw.CONTRADICTION: "likely contradiction",
    Flaw.STALE: "stale entry",
    Flaw.DUPLICATE: "near-duplicate",
    Flaw.MERGE: "topic merge",
    Flaw.LINK: "missing link",
}


def stats(reader: Reader, arguments: TopicsArguments) -> Reply:
    views = reader.views_in(arguments.scope)
    return {"default": _totals, "tags": _tags, "index": _indexes}[arguments.detail](views)


def spiral(reader: Reader, arguments: TopicsArguments) -> Reply:
    census = take_census(reader, arguments.scope)
    lines = [totals(census), *(f"{each.title}: {census.levels[each.label]:,}" for each in LEVELS)]
    enabled = reader.config.web.enabled
    if not enabled:
        lines.append(WEB_IS_OFF)
    return Reply("\n".join(lines), data=structs.asdict(census) | {"web_enabled": enabled})


def insights(reader: Reader, arguments: TopicsArguments) -> Reply:
    found = open_insights(reader, arguments.scope)
    if arguments.topic:
        topics = {name for view in reader.views for name in matching_topics(view, arguments.topic)}
        found = [
            each for each in found if any(f.entry.topic in topics for f in _entries(reader, each))
        ]
    data = {"insights": msgspec.to_builtins(found)}
    if not found:
        return Reply(_nothing(reader, arguments.scope), data=data)
    counts = Counter(each.kind for each in found)
    leading: list[Insight] = []
    for kind in counts:
        leading += [each for each in found if each.kind is kind][:SHOWN_OF_A_KIND]
    blocks = fitting((_block(reader, each) for each in leading), BODY_CHARACTERS)
    shown = leading[: len(blocks)]
    lines = [", ".join(plural(count, _NOUNS[kind]) for kind, count in counts.items()), *blocks]
    if any("supersedes" in each.arguments for each in shown):
        lines.append(_BOTH_HOLD)
    if len(shown) < len(found):
        lines.append(f"({len(found) - len(shown):,} more left out; resolve these, or give a topic)")
    entries = {f.entry.id: f for each in shown for f in _entries(reader, each)}
    return Reply("\n".join(lines), list(entries.values()), data)


def stale(reader: Reader, arguments: TopicsArguments) -> Reply:
    view = reader.view(arguments.scope)
    root = view.store.root()
    notices = []
    if has_code(view, root):
        # The agent asks just after its edits, and the worker may not have looked yet.
        try:
            track(view, Git(root, GIT_TIMEOUT_SECONDS))
        except (OSError, GitTimeoutError) as error:
            notices.append(f"this is as the workers last saw it: {error}")
    if in_doubt := doubts(view.store):
        path, cause = min(in_doubt.items())
        notices.append(f"notes on missing code, as in {path}, could not be checked: {cause}")
    trails = stale_trails(view)
    allowed = allowed_rows(view, Query(topic=arguments.topic))
    rows = [row for row in view.rows_of(trails) if allowed[row]]
    entries = [
        found
        for found in load(view, rows)
        if found.place.stale and not reader.is_superseded(found.entry.id)
    ]
    if not entries:
        return Reply("no stale entries", notices=notices)
    entries.sort(
        key=lambda found: (not found.entry.has(Trait.SHARED), split_source(found.place.source))
    )
    blocks = (
        _with_code(reader, found, root, trails[found.entry.id])
        if arguments.refresh
        else render.line(reader, found, found.place.source)
        for found in entries
    )
    heading = f"{plural(len(entries), 'stale entry')}; {_STALE_ADVICE}"
    shown = listing(blocks, len(entries), "give a topic")
    return Reply(f"{heading}\n{shown}", entries, notices=notices)


def totals(census: Census) -> str:
    used, summaries = f"{census.used:,} used", plural(census.summaries, "summary")
    return f"{plural(census.entries, 'entry')}, {used}, {summaries}"


def size_text(size: int) -> str:
    if size < 10_000:
        return f"{size:,} bytes"
    return f"{size / 1024:,.0f} KiB" if size < MIB else f"{size / MIB:,.1f} MiB"


def _totals(views: Sequence[View]) -> Reply:
    topics = np.unique(np.concatenate([v.arrays["topic"][v.arrays.live] for v in views]))
    dates = np.concatenate([v.arrays["date"][v.arrays.live] for v in views])
    lines = [f"{plural(len(topics), 'topic')}, {plural(len(dates), 'entry')}"]
    data: dict[str, object] = {"topics": len(topics), "count": len(dates)}
    if len(dates):
        oldest, newest = clock.day(int(dates.min())), clock.day(int(dates.max()))
        lines.append(f"from {oldest} to {newest}")
        data |= {"oldest": oldest, "newest": newest}
    stores = []
    for view in views:
        scope, count, size = view.store.scope, view.arrays.count, view.log.size
        dead = view.arrays.dead_bytes
        erasable = f", of which {size_text(dead)} is deleted or edited text" if dead else ""
        lines.append(f"{scope}: {plural(count, 'entry')} in {size_text(size)}{erasable}")
        stores.append({"scope": scope, "path": view.store.path, "entries": count, "bytes": size})
    return Reply("\n".join(lines), data=data | {"stores": stores})


def _tags(views: Sequence[View]) -> Reply:
    counts = sum((Counter(view.counts(keys.TAG)) for view in views), Counter[str]())
    untagged = sum(int((v.arrays.live & ~v.arrays.flagged(keys.TAGGED)).sum()) for v in views)
    lines = (f"{tag}: {count:,}" for tag, count in counts.most_common())
    heading = f"{plural(len(counts), 'tag')}; {plural(untagged, 'entry')} with none"
    text = headed(heading, lines, len(counts), "these are the most used")
    return Reply(text, data={"tags": dict(counts.most_common()), "untagged": untagged})


def _indexes(views: Sequence[View]) -> Reply:
    lines, stores = [], []
    for view in views:
        arrays, path = view.arrays, view.store.file(INDEX)
        size = os.path.getsize(path) if os.path.exists(path) else 0
        indexed = int((arrays.live & (arrays["offset"] < max(view.published, 0))).sum())
        vectors = VectorFile(view.store.file(VECTORS)).refresh()
        embedded = int(np.isin(arrays["text"][arrays.live], vectors.keys).sum())
        lines.append(
            f"{view.store.scope}: {plural(arrays.count, 'entry')}, {indexed:,} in the index "
            f"({size_text(size)}), {embedded:,} embedded"
        )
        counts = {"entries": arrays.count, "indexed": indexed, "embedded": embedded}
        stores.append({"scope": view.store.scope, **counts, "bytes": size})
    return Reply("\n".join(lines), data={"stores": stores})


def _entries(reader: Reader, insight: Insight) -> list[Found]:
    return [found for entry_id in insight.ids if (found := reader.find(entry_id))]


def _block(reader: Reader, insight: Insight) -> str:
    # An entry whose text is in the call need not be shown twice.
    others = [f for f in _entries(reader, insight) if f.entry.text != insight.arguments.get("text")]
    lines = [f"{insight.kind}: {insight.message}", *(render.line(reader, f) for f in others)]
    lines.append(f"to resolve: {insight.tool} {msgspec.json.encode(insight.arguments).decode()}")
    lines.append(f"to leave as it is: edit action=dismiss id={insight.id}")
    return "\n  ".join(lines)


def _nothing(reader: Reader, scope: str | None) -> str:
    stores = [view.store for view in reader.views_in(scope) if view.arrays.count]
    if any(job_status(store, "insights").last_run is None for store in stores):
        return "no insights yet: the workers have not looked; `helix spiral compact` runs them now"
    return "no insights: nothing needs tidying"


def _with_code(reader: Reader, found: Found, root: str, trail: Trail) -> str:
    block = f"{render.header(reader, found)}\n{render.body(found.entry, MOST_LINES)}"
    if (code := code_now(root, trail)) is None:
        return block
    lines = enumerate(code.lines, code.first)
    title = "the code now" if trail.stale == CODE_CHANGED else "in its place"
    numbered = (f"  {number:>5} | {clip(line.rstrip())}" for number, line in lines)
    return "\n".join((block, f"  {title}:", *numbered))
