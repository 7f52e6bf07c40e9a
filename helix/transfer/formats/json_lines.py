"""JSON Lines: an object on each line, with `text` and any other argument of `store`."""

from collections.abc import Iterator

from helix.entry.entry import Entry
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Reading, Source
from helix.transfer.metadata import details_of, tags_of


def recognises(source: Source) -> bool:
    return source.has_records_with("text")


def read(source: Source) -> Reading:
    def read_record(record: Fields, place: str, _group: str) -> Iterator[Incoming]:
        entry = Entry(
            topic=record.text("topic"),
            text=record.text("text"),
            date=source.date_of(record, "date", "created_at", "created", "timestamp"),
            tags=tags_of(record),
            source=record.text("source"),
            confidence=record.confidence(),
            links=record.words("links"),
            supersedes=record.words("supersedes"),
        )
        # A script's own ids mean nothing outside its file, so they serve only as names for links.
        name = record.value("id")
        names = (str(name),) if isinstance(name, str | int) else ()
        yield Incoming(
            entry, place, names, links_into_store=True, details=details_of(record, entry.text)
        )

    return source.read_records(read_record)
