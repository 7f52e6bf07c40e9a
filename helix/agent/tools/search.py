"""The `search` tool."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from msgspec import structs

from helix.agent.tools.arguments import SearchArguments
from helix.agent.tools.reply import MOST_LISTED, Reply, listing
from helix.clock import DAY, HOUR, Minutes
from helix.errors import HelixError
from helix.index.elsewhere import EVERYWHERE, OtherView, ProjectName
from helix.index.reader import Found, Reader
from helix.search import render
from helix.search.hits import Hit
from helix.search.query import Query, with_inline_filters
from helix.search.search import Results, looking_back
from helix.search.search import search as find_hits
from helix.text.dates import parse_date, parse_end
from helix.text.formatting import plural
from helix.text.periods import read_period
from helix.text.secrets import quoted

MOST_QUERIES = 20
USED_HITS = 3
MOST_FOLDERS = 10


def search(reader: Reader, arguments: SearchArguments) -> Reply:
    counted = arguments.detail in ("count", "topics")
    queries = _queries(reader, arguments)
    if arguments.scope == EVERYWHERE:
        reader = reader.everywhere()
    answers = [answer_query(reader, query, counted) for query in queries]
    notices = list(dict.fromkeys(answer.notice for answer in answers if answer.notice))
    notices += reader.elsewhere.notices
    if counted:
        return _counts(reader, answers, arguments.detail == "topics", notices)
    blocks: list[str] = []
    hits: dict[object, Hit] = {}
    for query, answer in zip(queries, answers, strict=True):
        new = [hit for hit in answer.hits if hits.setdefault(hit.identity, hit) is hit]
        shown = list(_blocks(reader, new, arguments))
        if len(queries) > 1:
            shown = shown or ["no further matches" if answer.hits else "no matches"]
            shown[0] = f"{quoted(query.text, 80)}:\n{shown[0]}"
        blocks += shown
    if not hits:
        return Reply("no matches", notices=notices)
    return Reply(
        listing(blocks, len(blocks), "narrow the query, or ask for detail=brief"),
        entries=list(hits.values()),
        data={"scores": [round(hit.score, 4) for hit in hits.values()]},
        used=[hit for answer in answers for hit in answer.hits[:USED_HITS] if hit.score],
        notices=notices,
        hint=_whereabouts(hits.values()),
    )


def earliest(now: Minutes, days: float, hours: float | None) -> Minutes:
    """The start of the last so many hours, or else days."""
    return now - int(hours * HOUR if hours else days * DAY)


def pointers(found: Found) -> list[str]:
    """The remarks that point from a hit to its newer twin, and to the hit that brought it along."""
    if not isinstance(found, Hit):
        return []
    others = (("newer:", found.newer), ("related to", found.beside))
    return [f"{relation} #{other}" for relation, other in others if other]


def answer_query(reader: Reader, query: Query, counted: bool) -> Results:
    """Search. A query that looks back is tried in its period first, and then as words."""
    is_unbounded = query.after is None and query.before is None
    if is_unbounded and (dated := looking_back(query, reader.now())):
        found = find_hits(reader, dated, counted=counted)
        if found.hits or not (dated.text or read_period(query.text, reader.now())):
            return found
    return find_hits(reader, query, counted=counted)


def _queries(reader: Reader, arguments: SearchArguments) -> list[Query]:
    now = reader.now()
    starts = [parse_date("after", arguments.after, now)] if arguments.after else []
    if arguments.days or arguments.hours:
        starts.append(earliest(now, arguments.days or 0, arguments.hours))
    filters = Query(
        mode=arguments.mode,
        limit=min(arguments.limit, MOST_LISTED),
        scope=arguments.scope,
        tags=arguments.tag,
        topic=arguments.topic,
        after=max(starts, default=None),
        before=parse_end("before", arguments.before, now) if arguments.before else None,
    )
    texts = [text for text in (arguments.query, *arguments.queries) if text.strip()]
    if len(texts) > MOST_QUERIES:
        raise HelixError(f"there are {len(texts):,} queries; give {MOST_QUERIES} at most")
    bounded = filters.after is not None or filters.before is not None
    if not (texts or filters.tags or filters.topic or bounded or arguments.detail == "count"):
        raise HelixError('"query" is missing; give words, or a filter such as tag or topic')
    return [
        with_inline_filters(structs.replace(filters, text=text), reader.project)
        for text in texts or [""]
    ]


def _whereabouts(hits: Iterable[Hit]) -> str:
    """A line on where the other projects among the hits are, and how to follow their ids."""
    projects = dict.fromkeys(hit.projects[0] for hit in hits if isinstance(hit.view, OtherView))
    places = [_place_of(each) for each in islice(projects, MOST_FOLDERS)]
    way = "read their entries by id with scope everywhere, and edit them in their own folders"
    return f"other projects: {', '.join(places)}; {way}" if places else ""


def _place_of(project: ProjectName) -> str:
    if not os.path.isdir(project.folder):
        return f"{project.name} has lost its folder"
    return project.name if project.folder in project.name else f"{project.name} is {project.folder}"


def _heading(topic: str, project: ProjectName | None) -> str:
    return f"{topic} in {project.name}" if project else topic


def _blocks(reader: Reader, hits: list[Hit], arguments: SearchArguments) -> Iterator[str]:
    whole = arguments.expand or arguments.detail == "full"
    headings = {
        hit: _heading(hit.entry.topic, reader.elsewhere.names.get(hit.view)) for hit in hits
    }
    if arguments.detail == "grouped":
        order = list(dict.fromkeys(headings.values()))
        hits = sorted(hits, key=lambda hit: order.index(headings[hit]))
    for number, hit in enumerate(hits):
        if whole or (arguments.detail == "medium" and arguments.lines):
            text = render.body(hit.entry, None if whole else arguments.lines)
            block = f"{render.header(reader, hit, *pointers(hit))}\n{text}"
        else:
            block = render.line(reader, hit, *pointers(hit))
        opens_group = number == 0 or headings[hits[number - 1]] != headings[hit]
        if arguments.detail == "grouped" and opens_group:
            block = f"{headings[hit]}:\n{block}"
        yield block


def _counts(reader: Reader, answers: list[Results], by_topic: bool, notices: list[str]) -> Reply:
    counts: Counter[str] = Counter()
    by_project: Counter[str] = Counter()
    for view in dict.fromkeys(view for answer in answers for view, _ in answer.matches):
        masks = [mask for answer in answers for other, mask in answer.matches if other is view]
        matched = view.arrays["topic"][np.logical_or.reduce(masks)]
        names, project = view.topic_names(), reader.elsewhere.names.get(view)
        if project and len(matched):
            by_project[project.name] = len(matched)
        for key, count in zip(*np.unique(matched, return_counts=True), strict=True):
            counts[_heading(names[int(key)], project)] += int(count)
    total = counts.total()
    text = plural(total, "match") if total else "no matches"
    listed, noun = (counts, "topic") if by_topic else (by_project, "project")
    if listed:
        lines = (f"{name}: {count:,}" for name, count in listed.most_common())
        text = f"{text} in {plural(len(listed), noun)}\n"
        text += listing(lines, len(listed), "narrow the query")
    data = {"count": total, "topics": dict(counts)}
    if reader.elsewhere.names:
        data["projects"] = dict(by_project)
    return Reply(text, data=data, notices=notices)
