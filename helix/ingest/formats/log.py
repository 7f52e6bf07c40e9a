"""A `data.log`: the original's, another Helix's, or a snapshot."""

from helix.index import keys
from helix.index.view import View
from helix.ingest.source import Note, Problem, Reading, Source
from helix.store.home import PROJECT, Store
from helix.store.layout import LOG
from helix.store.log.records import HEADER, MAGIC


class _LoneLog(Store, frozen=True):
    """A store that is one file, under any name. Nothing beside it is read or written."""

    def file(self, name: str) -> str:
        return self.path if name == LOG else super().file(name)


def recognises(source: Source) -> bool:
    return source.head.startswith(MAGIC)


def read(source: Source) -> Reading:
    view = View(_LoneLog(source.path, PROJECT))
    view.refresh()
    positions = {
        view.id_at(row): f"{topic}:{position}"
        for topic in view.listed(keys.TOPIC)
        for position, row in enumerate(view.topic_rows(topic))
    }
    for entry in view.entries():
        yield Note(entry, f"{source.path}: #{entry.id}", names=(positions[entry.id],))
    torn = [view.tail.end] if view.log.size > max(view.tail.end, len(HEADER)) else []
    for offset in (*view.damage(), *torn):
        yield Problem(f"{source.path}: byte {offset:,}", "the record is damaged")
