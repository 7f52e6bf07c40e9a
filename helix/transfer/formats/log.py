"""A `data.log`: the original's, another Helix's, or a snapshot."""

from helix.index import keys
from helix.index.backups import deletions_in
from helix.index.view import read_log
from helix.store.log.records import HEADER, MAGIC
from helix.transfer.imports.source import Incoming, Problem, Reading, Source


def recognises(source: Source) -> bool:
    return source.head.startswith(MAGIC)


def read(source: Source) -> Reading:
    view = read_log(source.path)
    source.deletions = deletions_in(view)
    positions = {
        view.id_at(row): f"{topic}:{position}"
        for topic in view.listed(keys.TOPIC)
        for position, row in enumerate(view.topic_rows(topic))
    }
    for entry in view.entries():
        yield Incoming(entry, f"{source.path}: #{entry.id}", names=(positions[entry.id],))
    torn = [view.tail.end] if view.log.size > max(view.tail.end, len(HEADER)) else []
    for offset in (*view.damage(), *torn):
        yield Problem(f"{source.path}: byte {offset:,}", "the record is damaged")
