"""`topics action=insights`: what needs tidying, and the call that would do it."""

from collections import Counter

import msgspec

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import BODY_CHARACTERS, Reply
from helix.index.reader import Found, Reader
from helix.retrieval import render
from helix.retrieval.query import matching_topics
from helix.retrieval.spiral.findings import Kind
from helix.retrieval.spiral.insights import Insight, open_insights
from helix.store.status import job_status
from helix.text.formatting import fitting, plural

SHOWN_OF_A_KIND = 5
_NOUNS = {
    Kind.CONFLICT: "sync conflict",
    Kind.CONTRADICTION: "likely contradiction",
    Kind.STALE: "stale entry",
    Kind.DUPLICATE: "near-duplicate",
    Kind.MERGE: "topic merge",
    Kind.LINK: "missing link",
}
_BOTH_HOLD = "If both entries of a pair hold, make its call with links in place of supersedes."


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
    leading = [i for kind in counts for i in [e for e in found if e.kind is kind][:SHOWN_OF_A_KIND]]
    blocks = fitting((_block(reader, each) for each in leading), BODY_CHARACTERS)
    shown = leading[: len(blocks)]
    lines = [
        ", ".join(plural(count, _NOUNS[kind]) for kind, count in counts.items()),
        *blocks,
    ]
    if any("supersedes" in each.arguments for each in shown):
        lines.append(_BOTH_HOLD)
    if len(shown) < len(found):
        lines.append(f"({len(found) - len(shown):,} more left out; resolve these, or give a topic)")
    entries = {f.entry.id: f for each in shown for f in _entries(reader, each)}
    return Reply("\n".join(lines), list(entries.values()), data)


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
