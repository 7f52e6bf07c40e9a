"""The JSON export of mcp-memory-service: a list of `memories`, each with its `content`."""

from collections.abc import Iterator

from helix.entry.entry import Entry
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Reading, Source
from helix.transfer.metadata import details_of, tags_of


def recognises(source: Source) -> bool:
    return source.has_records_with("content")


def read(source: Source) -> Reading:
    def read_record(record: Fields, place: str, _group: str) -> Iterator[Incoming]:
        entry = Entry(
            topic=record.text("memory_type", "topic"),
            text=record.text("content"),
            date=source.date_of(record, "created_at", "created_at_iso", "date"),
            tags=tags_of(record),
        )
        yield Incoming(entry, place, details=details_of(record, entry.text))

    return source.read_records(read_record)
