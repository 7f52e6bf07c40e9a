"""What the page asks for. Each answer is made from the tools' own operations."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct

from helix import clock
from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import as_data, describe
from helix.agent.tools.targets import checked_id
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Found, load
from helix.retrieval import render
from helix.retrieval.hits import Hit
from helix.retrieval.spiral.insights import open_insights
from helix.retrieval.spiral.levels import LEVELS, level_of, levels_by_row
from helix.retrieval.spiral.summaries import summaries, summary_of
from helix.store.conversations import recent_injections
from helix.store.inbox import capture_health
from helix.store.status import daemon_status, job_statuses
from helix.text.formatting import printable

Json = dict[str, Any]

DRAWN_PER_LEVEL = 90
LISTED = 60


class Question(Struct, frozen=True):
    project: str = ""
    query: str = ""
    id: str = ""
    tool: str = ""
    arguments: Json = {}


def overview(memory: Memory, _: Question) -> Json:
    """Each level's count, with an even sample of its entries."""
    by_row = [(view, levels_by_row(view, memory.now())) for view in memory.views]
    levels = []
    for level in LEVELS:
        rows = [
            (v, np.flatnonzero(v.arrays.searchable & (found == level.number)))
            for v, found in by_row
        ]
        count = sum(len(found) for _, found in rows)
        step = -(-count // DRAWN_PER_LEVEL) or 1
        drawn = [each for view, found in rows for each in load(view, found[::-step].tolist())]
        entries = [_card(memory, found) for found in drawn]
        levels.append(
            {"level": level.number, "name": level.name, "count": count, "entries": entries}
        )
    digests = [summary for view in memory.views for summary in summaries(view)]
    return {
        "levels": levels,
        "summaries": [
            {"text": each.render(), "originals": each.originals} for each in digests[:LISTED]
        ],
    }


def search(memory: Memory, question: Question) -> Json:
    # With no query, the latest entries: a date is the filter that lets every entry through.
    arguments = {"query": question.query} if question.query.strip() else {"after": "1910-01-01"}
    reply = call_tool(memory, "search", arguments | {"limit": 25}, is_use=False)
    hits = [_card(memory, hit) | _score(hit) for hit in reply.entries if isinstance(hit, Hit)]
    return {"hits": hits, "notices": reply.notices}


def entry(memory: Memory, question: Question) -> Json:
    """An entry with its history and relations. A deleted one is shown too, to be restored."""
    entry_id = checked_id(question.id)
    live = memory.find(entry_id)
    views = [live.view] if live else memory.views
    versions = next(filter(None, (load(view, view.versions(entry_id)) for view in views)), None)
    if not versions:
        raise HelixError(f"there is no entry #{entry_id}")
    found = live or versions[-1]
    usage = found.view.derived.usage(entry_id)
    summary = summary_of(found.view, entry_id)
    return describe(memory, found) | {
        "deleted": live is None,
        "age": clock.age(found.entry.date, memory.now()),
        "marks": render.marks(memory, found),
        "uses": usage.uses if usage else 0,
        "last_use": clock.age(usage.since, memory.now()) if usage else "",
        "history": [
            {"written": old.entry.written, "topic": old.entry.topic, "text": old.entry.text}
            for old in versions[-2::-1]
        ],
        "relations": _relations(memory, found),
        "summary": summary
        and {"text": summary.render(), "originals": _cards(memory, summary.originals)},
    }


def insights(memory: Memory, _: Question) -> Json:
    found = open_insights(memory)
    stale = call_tool(memory, "topics", {"action": "stale"}, is_use=False).entries
    others = [insight for insight in found if insight.kind != "stale"]
    return {
        "total": len(others) + len(stale),
        "insights": [
            {
                "kind": insight.kind,
                "message": insight.message,
                "entries": _cards(memory, insight.ids),
                "tool": insight.tool,
                "arguments": insight.arguments,
            }
            for insight in others[:LISTED]
        ],
        "stale": [_card(memory, each) | {"text": each.entry.text} for each in stale[:LISTED]],
    }


def activity(memory: Memory, _: Question) -> Json:
    now, injections = memory.now(), recent_injections(memory.home, memory.project)
    return {
        "tokens": sum(each.tokens for each in injections),
        "injected": len(injections),
        "injections": [
            {
                "when": clock.age(each.at, now),
                "hook": each.hook,
                "why": each.reason,
                "tokens": each.tokens,
                "entry": next(iter(_cards(memory, (each.entry_id,))), None),
            }
            for each in injections[:LISTED]
        ],
        "daemon": daemon_status(memory.home) is not None,
        "jobs": [
            {
                "job": name,
                "store": view.store.scope,
                "backlog": job.backlog,
                "last_run": "never" if job.last_run is None else clock.age(job.last_run, now),
                "error": job.last_error
                or (capture_health(view.store).problem if name == "capture" else ""),
            }
            for view in memory.views
            for name, job in job_statuses(view.store).items()
        ],
    }


def tool(memory: Memory, question: Question) -> Json:
    return as_data(memory, call_tool(memory, question.tool, question.arguments, is_use=False))


ANSWERS: dict[str, Callable[[Memory, Question], Json]] = {
    answer.__name__: answer for answer in (overview, search, entry, insights, activity, tool)
}


def _card(memory: Memory, found: Found) -> Json:
    """The little that a list or the picture shows of an entry."""
    return {
        "id": found.entry.id,
        "topic": found.entry.topic,
        "gist": printable(render.gist(found.entry, 180)),
        "age": clock.age(found.entry.date, memory.now()),
        "level": level_of(found, memory.now()),
        "marks": render.marks(memory, found),
    }


def _cards(memory: Memory, ids: tuple[str, ...]) -> list[Json]:
    return [_card(memory, found) for found in map(memory.find, ids[:LISTED]) if found]


def _score(hit: Hit) -> Json:
    parts = {"keywords": hit.keyword, "meaning": hit.cosine, "neighbours": hit.neighbours}
    return {
        "score": hit.score,
        "parts": {k: v for k, v in parts.items() if v},
        "boosts": hit.boosts,
    }


def _relations(memory: Memory, found: Found) -> list[Json]:
    entry = found.entry
    kinds = {other: kind for kind, other in found.view.related(entry.id)}
    kinds |= {each.entry.id: "linked from" for each in memory.labelled(keys.LINKS_TO + entry.id)}
    kinds |= dict.fromkeys(entry.linked_ids, "links to")
    kinds |= dict.fromkeys(entry.supersedes, "supersedes")
    if successor := memory.successor(entry.id):
        kinds[successor.entry.id] = "superseded by"
    return [card | {"kind": kinds[card["id"]]} for card in _cards(memory, tuple(kinds))]
