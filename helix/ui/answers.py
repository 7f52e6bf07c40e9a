"""The answers to the page's questions. Looking at an entry here does not count as a use."""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from helix import clock
from helix.agent.lock_turns import LOCK_TURN_SECONDS
from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import Reply, as_data, describe
from helix.agent.tools.targets import checked_id
from helix.code.anchor import fingerprint
from helix.code.locator import FILE_GONE, Trail, code_now, code_then
from helix.code.trails import stale_trails
from helix.entry.kinds import Episode, Trait
from helix.errors import HelixError
from helix.index import keys
from helix.index.elsewhere import OtherView
from helix.index.reader import Found, Reader, load
from helix.inject.costs import spending_since, writers_bill
from helix.inject.frame import tokens
from helix.inject.ledger import recent_decisions
from helix.inject.rules.rulebook import rulebook
from helix.proposals.offers import open_proposals
from helix.search import render
from helix.search.hits import Hit
from helix.search.spiral.insights import Flaw, Insight, open_insights
from helix.search.spiral.levels import LEVELS, levels_by_row
from helix.search.spiral.summaries import summaries, summary_of
from helix.store import layout
from helix.store.files import stamp_of
from helix.store.home import GLOBAL
from helix.store.journal import KEPT_DAYS, SHOWN, journals_of
from helix.store.project import Project
from helix.store.status import daemon_status, job_statuses
from helix.text.dates import parse_date
from helix.text.hashing import hash_text
from helix.transfer.team.status import ask_for_changes
from helix.ui.cards import LISTED, Json, card, cards, state_of
from helix.writer.writer import Writer

DRAWN_PER_LEVEL = 90
MOST_CONVERSATIONS = 100


class Question(Struct, frozen=True):
    project: str = ""
    query: str = ""
    scope: str = ""
    id: str = ""
    days: Annotated[int, Meta(ge=1, le=KEPT_DAYS)] = 7
    tool: str = ""
    arguments: Json = {}


def changes(reader: Reader, _: Question) -> Json:
    """A number that changes with all that the page shows. It is asked for every second."""
    paths = [*journals_of(reader.home, _project(reader))[:1]]
    paths += map(reader.home.file, (layout.CONFIG, layout.WRITER_STATE))
    for view in reader.views:
        paths += layout.files_in(view.store.path, lambda file: file.format == "table")
        paths += (view.store.log, view.store.file(layout.JOB_FILES))
        paths += map(view.store.file, (layout.SYNC_STATUS, layout.TEAM_STATUS))
    stamps = (list(map(stamp_of, paths)), stamp_of(reader.home.file(layout.PROJECTS)))
    return {"version": str(hash_text(f"{stamps} {reader.embedder.loader.ready} {reader.now()}"))}


def overview(reader: Reader, _: Question) -> Json:
    """Each level's count, with an even sample of its entries."""
    by_row = [(view, levels_by_row(view, reader.now())) for view in reader.views]
    levels = []
    for level in LEVELS:
        rows = [
            (v, np.flatnonzero(v.arrays.searchable & (found == level.number)))
            for v, found in by_row
        ]
        count = sum(len(found) for _, found in rows)
        step = -(-count // DRAWN_PER_LEVEL) or 1
        drawn = [each for view, found in rows for each in load(view, found[::-step].tolist())]
        entries = [card(reader, found) for found in drawn]
        levels.append(
            {"level": level.number, "name": level.name, "count": count, "entries": entries}
        )
    digests = [summary for view in reader.views for summary in summaries(view)]
    return {
        "levels": levels,
        "summaries": [
            {"text": each.render(), "originals": each.originals} for each in digests[:LISTED]
        ],
    }


def search(reader: Reader, question: Question) -> Json:
    # With no query, the latest entries: a date is the filter that lets every entry through.
    arguments = {"query": question.query} if question.query.strip() else {"after": "1910-01-01"}
    reply = _call(reader, "search", arguments | {"limit": 25, "scope": question.scope})
    hits = [_hit(reader, hit) for hit in reply.entries if isinstance(hit, Hit)]
    return {"hits": hits, "notices": reply.notices}


def entry(reader: Reader, question: Question) -> Json:
    """An entry with its history and relations. A deleted one is shown too, to be restored."""
    entry_id = checked_id(question.id)
    live = reader.find(entry_id)
    views = [live.view] if live else reader.views
    versions = next(filter(None, (load(view, view.versions(entry_id)) for view in views)), None)
    if not versions:
        raise HelixError(f"there is no entry #{entry_id}")
    found = live or versions[-1]
    kind = found.entry.kind
    usage = found.view.derived.usage(entry_id)
    summary = summary_of(found.view, entry_id)
    return describe(reader, found) | {
        "deleted": live is None,
        "age": clock.age(found.entry.date, reader.now()),
        "marks": render.marks(reader, found),
        "uses": usage.uses if usage else 0,
        "last_use": clock.age(usage.since, reader.now()) if usage else "",
        "seen": state_of(reader, entry_id),
        "kind": kind.policy.noun,
        "conclusion": render.point_of(kind) if isinstance(kind, Episode) else found.entry.text,
        "is_note": found.entry.has(Trait.SHARED),
        "history": [
            {
                "written": clock.iso(old.entry.written),
                "topic": old.entry.topic,
                "text": old.entry.text,
                "revision": old.entry.revision,
            }
            for old in versions[-2::-1]
            if old.entry.revision != found.entry.revision
        ],
        "relations": _relations(reader, found),
        "summary": summary
        and {"text": summary.render(), "originals": cards(reader, summary.originals)},
    }


def insights(reader: Reader, _: Question) -> Json:
    """What needs tidying. Stale notes are listed, and stale pieces of fed files only counted."""
    others = [insight for insight in open_insights(reader) if insight.kind is not Flaw.STALE]
    stale = _call(reader, "topics", {"action": "stale"}).entries
    notes = [each for each in stale if not each.entry.has(Trait.FED)]
    trails = stale_trails(reader.view())
    return {
        "total": len(others) + len(notes),
        "insights": [_insight(reader, insight) for insight in others[:LISTED]],
        "stale": [_stale(reader, each, trails.get(each.entry.id)) for each in notes[:LISTED]],
        "stale_fed": len(stale) - len(notes),
    }


def rules(reader: Reader, _: Question) -> Json:
    book = rulebook(reader)
    proposals = open_proposals(reader, [])[:LISTED]
    return {
        "rules": [card(reader, rule) for rule in book.rules + book.muted],
        "proposals": [each.as_data() for each in proposals],
    }


def conversations(reader: Reader, _: Question) -> Json:
    """The captured conversations, the latest first, each with its episodes in their order."""
    view = reader.view()
    rows = np.array(view.rows(keys.EPISODES), np.intp)
    by_id: dict[str, list[Found]] = {}
    for row in rows[np.argsort(view.arrays["date"][rows], kind="stable")[::-1]].tolist():
        for found in load(view, [row]):
            by_id.setdefault(found.entry.conversation, []).append(found)
        if len(by_id) > MOST_CONVERSATIONS:
            by_id.popitem()
            break
    listed = [
        {
            "id": name,
            "ended": clock.iso(clock.stamp(found[0].entry.date)),
            "branch": found[0].entry.branch,
            "episodes": [card(reader, each) for each in reversed(found)],
        }
        for name, found in by_id.items()
    ]
    return {"conversations": listed, "older": len(rows) - sum(map(len, by_id.values()))}


def shared(reader: Reader, _: Question) -> Json:
    ask_for_changes(reader)
    conflicts = [each for each in open_insights(reader) if each.kind is Flaw.CONFLICT]
    return {
        "entries": [card(reader, each) for each in reader.labelled(keys.IN_TEAM)],
        "conflicts": [_insight(reader, each) for each in conflicts[:LISTED]],
        "folder": reader.config.sync.path,
    }


def deleted(reader: Reader, _: Question) -> Json:
    """The deleted entries whose text the log still has, the latest first."""
    found: dict[str, Found] = {}
    for view in reader.views:
        markers = np.flatnonzero(view.arrays.having(Trait.MARKER))[::-1].tolist()
        gone = (name for name in map(view.id_at, markers) if view.versions(name))
        for entry_id in islice((name for name in gone if not reader.find(name)), 5 * LISTED):
            for last in load(view, view.versions(entry_id)[-1:]):
                found[entry_id] = last
    return {"entries": [card(reader, each) for each in found.values()]}


def activity(reader: Reader, question: Question) -> Json:
    """What the hooks have given and cost, and how the jobs are doing."""
    now = reader.now()
    project = _project(reader)
    days = [clock.day(now - back * clock.DAY) for back in reversed(range(question.days))]
    since = parse_date("days", days[0], now)
    spent = spending_since(reader.home, project, since)
    injections = recent_decisions(reader.home, project, SHOWN)
    noisiest = cards(reader, (name for name, _ in spent.by_entry.most_common(LISTED)))[:10]
    return {
        "tokens": tokens(spent.characters),
        "conversations": spent.conversations,
        "writer": writers_bill(reader, since, reader.view().store if project else None).line,
        "days": [{"day": day, "characters": spent.by_day.get(day, {})} for day in days],
        "noisiest": [
            each
            | {"times": spent.times_given[each["id"]], "tokens": tokens(spent.by_entry[each["id"]])}
            for each in noisiest
        ],
        "injections": [
            {
                "when": clock.age(each.at, now),
                "hook": each.hook,
                "why": each.reason,
                "tokens": each.tokens,
                "entry": next(iter(cards(reader, (each.entry_id,))), None),
            }
            for each in injections[:LISTED]
        ],
        "daemon": daemon_status(reader.home) is not None,
        "jobs": [
            {
                "job": name,
                "store": view.store.scope,
                "backlog": job.backlog,
                "last_run": "never" if job.last_run is None else clock.age(job.last_run, now),
                "error": job.last_error,
            }
            for view in reader.views
            for name, job in job_statuses(view.store).items()
        ],
    }


def tool(reader: Reader, question: Question) -> Json:
    """Call any tool, for a script. The page's own writes are in `actions`."""
    return as_data(reader, _call(reader, question.tool, question.arguments))


_ASKED = (changes, overview, search, entry, insights, rules, conversations, shared, deleted)
ANSWERS: dict[str, Callable[[Reader, Question], Json]] = {
    answer.__name__: answer for answer in (*_ASKED, activity, tool)
}


def _call(reader: Reader, tool: str, arguments: Json) -> Reply:
    return call_tool(Writer(reader, lock_timeout=LOCK_TURN_SECONDS), tool, arguments, is_use=False)


def _project(reader: Reader) -> Project | None:
    """The project whose journals count. None for the global store, which serves them all."""
    return None if reader.view().store.scope == GLOBAL else reader.project


def _insight(reader: Reader, insight: Insight) -> Json:
    texts = {f.entry.id: f.entry.text for f in map(reader.find, insight.ids) if f}
    entries = [each | {"text": texts[each["id"]]} for each in cards(reader, insight.ids)]
    return {"id": insight.id, "kind": insight.kind, "message": insight.message, "entries": entries}


def _stale(reader: Reader, found: Found, trail: Trail | None) -> Json:
    root, entry = found.view.store.root(), found.entry
    anchor = entry.anchor or (trail.adopted if trail else "")
    return card(reader, found) | {
        "text": entry.text,
        "source": found.place.source,
        "has_file": found.place.stale != FILE_GONE,
        "then": code_then(root, entry.source, anchor, entry.date),
        "code": fingerprint(reader.worktree.root, found.place.source, entry.text),
        "now": trail and code_now(root, trail),
    }


def _hit(reader: Reader, hit: Hit) -> Json:
    """A hit's card, with its score, and the project that it opens in if that is another."""
    parts = {"keywords": hit.keyword, "meaning": hit.cosine, "neighbours": hit.neighbours}
    return card(reader, hit) | {
        "project": hit.view.store.path if isinstance(hit.view, OtherView) else "",
        "score": hit.score,
        "parts": {k: v for k, v in parts.items() if v},
        "boosts": hit.boosts,
    }


def _relations(reader: Reader, found: Found) -> list[Json]:
    entry = found.entry
    kinds = {other: kind for kind, other in found.view.related(entry.id)}
    kinds |= {each.entry.id: "linked from" for each in reader.labelled(keys.LINKS_TO + entry.id)}
    kinds |= dict.fromkeys(entry.linked_ids, "links to")
    kinds |= dict.fromkeys(entry.supersedes, "supersedes")
    if successor := reader.successor(entry.id):
        kinds[successor.entry.id] = "superseded by"
    return [each | {"kind": kinds[each["id"]]} for each in cards(reader, kinds)]
