"""The `topics` actions that tidy: compact and reindex."""

import shlex
from collections.abc import Iterator

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply, listing
from helix.agent.tools.targets import named_topic
from helix.agent.tools.topics.reports import size_text
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.search import render
from helix.search.query import Query, allowed_rows
from helix.store.home import GLOBAL
from helix.text.formatting import plural
from helix.writer.compaction import Compacted, compact_log
from helix.writer.duplicates import find_copies, merge_copies
from helix.writer.erasure import erase_moved_away
from helix.writer.writer import Writer

NAMED_COPIES = 5
NAMED_SECRETS = 20


def compact(writer: Writer, arguments: TopicsArguments) -> Reply:
    if arguments.mask and not arguments.log:
        raise HelixError('"mask" rewrites the log; give "log" too')
    if arguments.apply:
        reply = _merge(writer, arguments)
    elif arguments.log:
        reply = Reply("")
    else:
        reply = _report(writer.reader, _copies(writer.reader, arguments))
    if arguments.log:
        _compact_logs(writer, arguments, reply)
    return reply


def reindex(reader: Reader, arguments: TopicsArguments) -> Reply:
    views = [view for view in reader.views_in(arguments.scope) if view.log.size]
    for view in views:
        view.rescan()
        view.publish()
    count = sum(view.arrays.count for view in views)
    return Reply(f"indexed {plural(count, 'entry')}", data={"count": count})


def _copies(reader: Reader, arguments: TopicsArguments) -> list[list[Found]]:
    views = reader.views_in(arguments.scope)
    among = {view: allowed_rows(view, Query(topic=arguments.topic)) for view in views}
    if arguments.topic and not any(rows.any() for rows in among.values()):
        named_topic(reader, arguments.topic, arguments.scope)  # refuses, with the nearest names
    return [group for view, rows in among.items() for group in find_copies(reader, view, rows)]


def _report(reader: Reader, groups: list[list[Found]]) -> Reply:
    def line(group: list[Found]) -> str:
        ids = " ".join(f"#{copy.entry.id}" for copy in group[1:][:NAMED_COPIES])
        return render.line(reader, group[0], f"{len(group):,} times; also {ids}")

    count = sum(len(group) - 1 for group in groups)
    heading = f"{plural(count, 'exact duplicate')}{'; apply merges them' if count else ''}"
    body = listing(map(line, groups), len(groups), "give a topic")
    text = "\n".join(filter(None, (heading, body, "insights lists entries that are only alike")))
    return Reply(text, data={"copies": [[each.entry.id for each in group] for group in groups]})


def _merge(writer: Writer, arguments: TopicsArguments) -> Reply:
    reader = writer.reader
    _copies(reader, arguments)  # a wrong topic is refused before anything is written
    views = [view for view in reader.views if view.size]
    with writer.changing_all(views) as changes:
        for change in changes:
            change.pin_links()
    with writer.changing_all(views) as changes:
        groups = _copies(reader, arguments)
        merge_copies(changes, groups)
    count = sum(len(group) - 1 for group in groups)
    notices = [notice for change in changes for notice in change.notices()]
    return Reply(
        f"merged {plural(count, 'exact duplicate')}", data={"merged": count}, notices=notices
    )


def _compact_logs(writer: Writer, arguments: TopicsArguments, reply: Reply) -> None:
    lines = [reply.text]
    reply.data["compacted"] = []
    views = [view for view in writer.reader.views_in(arguments.scope) if view.log.size]
    with writer.changing_all(views):
        pass  # a busy store is refused now, and not after the other has been rewritten
    for view in views:
        done = compact_log(writer, view, arguments.mask)
        reply.data["compacted"].append(done)
        lines.append(
            f"compacted the {done.scope} log: {plural(done.entries, 'entry')}, "
            f"{size_text(done.bytes_before)} → {size_text(done.bytes_after)}"
        )
        reply.notices += _remarks(done, arguments.mask)
    if any(view.store.scope == GLOBAL for view in views):  # every move goes through that store
        erase_moved_away(writer)
    reply.text = "\n".join(filter(None, lines)) or "there is no log to compact yet"


def _remarks(done: Compacted, mask: bool) -> Iterator[str]:
    if done.damaged:
        yield (
            f"warning: the log had {plural(done.damaged, 'damaged record')}; "
            "`helix doctor` names the files with what no snapshot held"
        )
    for copy in done.kept:
        yield (
            f"warning: {copy} was not erased whole, since it has notes that the log lacks; "
            f"run `helix import {shlex.quote(copy)}`, and compact again"
        )
    if done.secrets:
        ids = " ".join(f"#{entry_id}" for entry_id in done.secrets[:NAMED_SECRETS])
        where = f"{plural(len(done.secrets), 'entry')} ({ids})"
        if mask:
            yield f"masked secrets in {where}"
        else:
            advice = "compact again with mask=true (--mask) to mask them for good"
            yield f"left what look like secrets in {where}; {advice}"
