"""The `topics` actions that list: topics, all or quiet; entries, by age, topic or session."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct

from helix import clock
from helix.agent.tools import targets
from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.read import read_whole
from helix.agent.tools.reply import MOST_LISTED, Reply, headed
from helix.agent.tools.search import earliest
from helix.clock import Minutes
from helix.index.links import find_topic
from helix.index.reader import Found, Reader, load
from helix.search import render
from helix.search.query import Query, matching_topics
from helix.search.search import search
from helix.store.home import GLOBAL
from helix.text.dates import parse_date, parse_end
from helix.text.formatting import plural
from helix.text.periods import local_day, read_period
from helix.writer.validation import EARLIEST_DATE

RECENT_DAYS = 7
QUIET_DAYS = 30


class TopicSize(Struct, frozen=True):
    topic: str
    scope: str
    entries: int
    latest: Minutes

    def line(self, reader: Reader) -> str:
        shared = ", global" if self.scope == GLOBAL and len(reader.views) > 1 else ""
        age = clock.age(self.latest, reader.now())
        return f"{self.topic}: {plural(self.entries, 'entry')}, latest {age}{shared}"


def topic_sizes(reader: Reader, scope: str | None, pattern: str = "") -> list[TopicSize]:
    """Each topic's size, from the index's columns alone."""
    sizes: list[TopicSize] = []
    for view in reader.views_in(scope):
        arrays, names = view.arrays, view.topic_names()
        wanted = set(matching_topics(view, pattern) if pattern else names.values())
        topics, groups, counts = np.unique(
            arrays["topic"][arrays.live], return_inverse=True, return_counts=True
        )
        latest = np.full(len(topics), np.iinfo(np.int32).min, np.int32)
        np.maximum.at(latest, groups, arrays["date"][arrays.live])
        sizes += (
            TopicSize(names[key], view.store.scope, count, date)
            for key, count, date in zip(
                topics.tolist(), counts.tolist(), latest.tolist(), strict=True
            )
            if names[key] in wanted
        )
    return sorted(sizes, key=lambda size: size.topic)


def list_topics(reader: Reader, arguments: TopicsArguments) -> Reply:
    sizes = topic_sizes(reader, arguments.scope, arguments.topic)
    if not sizes:
        nothing = "no topic matches" if arguments.topic else "no topics: nothing is stored yet"
        return _sizes_reply(reader, nothing, sizes)
    total = plural(sum(size.entries for size in sizes), "entry")
    return _sizes_reply(reader, f"{plural(len(sizes), 'topic')}, {total}", sizes)


def prune(reader: Reader, arguments: TopicsArguments) -> Reply:
    """List the quiet topics. What to delete is the user's choice."""
    start, span = _span_of(reader, arguments, QUIET_DAYS)
    sizes = topic_sizes(reader, arguments.scope, arguments.topic)
    quiet = sorted((size for size in sizes if size.latest < start), key=lambda size: size.latest)
    advice = "; edit can merge or delete them" if quiet else ""
    heading = f"{plural(len(quiet), 'topic')} quiet for {span}{advice}"
    return _sizes_reply(reader, heading, quiet)


def recent(reader: Reader, arguments: TopicsArguments) -> Reply:
    """What was done, by day. A period in words may stand in the topic's place."""
    now, topic, day = reader.now(), arguments.topic, arguments.after
    if read_period(topic, now) and not find_topic(reader.views, topic):
        topic, day = "", topic
    after, span = _span_of(reader, arguments, RECENT_DAYS)
    before = parse_end("before", arguments.before, now) if arguments.before else None
    when = f"in the last {span}"
    if day or before:
        after = parse_date("after", day, now) if day else EARLIEST_DATE
        before = before or (parse_end("topic", day, now) if day != arguments.after else now + 1)
        last = local_day(before - 1)
        when = f"from {local_day(after)} to {last}" if day else f"up to {last}"
    query = Query(limit=MOST_LISTED, scope=arguments.scope, topic=topic, after=after, before=before)
    results = search(reader, query)
    total = sum(int(np.count_nonzero(mask)) for _, mask in results.matches)
    heading = f"{plural(total, 'entry')} {when}"
    text = headed(heading, _by_day(reader, results.hits), total, "give fewer days, or a topic")
    return Reply(text, results.hits, {"count": total})


def entries(reader: Reader, arguments: TopicsArguments) -> Reply:
    view, topic = targets.named_topic(reader, arguments.topic, arguments.scope)
    if arguments.index is not None:
        return read_whole(reader, [targets.entry_at(view, topic, arguments.index)])
    rows = view.topic_rows(topic)
    positions = {row: position for position, row in enumerate(rows)}
    if arguments.match_str:
        rows = [found.row for found in targets.containing(view, rows, arguments.match_str)]
    shown = load(view, rows[:MOST_LISTED])
    lines = (render.line(reader, found, position=positions[found.row]) for found in shown)
    heading = f"{topic}: {plural(len(rows), 'match' if arguments.match_str else 'entry')}"
    text = headed(heading, lines, len(rows), "give match_str, or search in the topic")
    return Reply(text, shown, {"count": len(rows)})


def session(reader: Reader, arguments: TopicsArguments, ids: Sequence[str]) -> Reply:
    stored = [
        found
        for entry_id in dict.fromkeys(ids)
        if (found := reader.find(entry_id, arguments.scope))
    ]
    lines = (render.line(reader, found) for found in stored)
    heading = f"{plural(len(stored), 'entry')} stored in this session"
    text = headed(heading, lines, len(stored), "recent lists the latest")
    return Reply(text, stored, {"count": len(stored)})


def _sizes_reply(reader: Reader, heading: str, sizes: list[TopicSize]) -> Reply:
    lines = (size.line(reader) for size in sizes)
    rows = [
        {"topic": s.topic, "scope": s.scope, "entries": s.entries, "latest": clock.day(s.latest)}
        for s in sizes
    ]
    return Reply(
        headed(heading, lines, len(sizes), "name a topic or a glob"), data={"topics": rows}
    )


def _span_of(reader: Reader, arguments: TopicsArguments, usual_days: int) -> tuple[Minutes, str]:
    """When the last so many hours or days began, and their name."""
    days, hours = arguments.days or usual_days, arguments.hours
    return earliest(reader.now(), days, hours), f"{hours:g} h" if hours else f"{days:g} d"


def _by_day(reader: Reader, hits: Sequence[Found]) -> Iterator[str]:
    for day, entries in groupby(hits, lambda hit: local_day(hit.entry.date)):
        for number, hit in enumerate(entries):
            line = render.line(reader, hit, clock.age(hit.entry.date, reader.now()))
            yield line if number else f"{day:%A %Y-%m-%d}:\n{line}"
