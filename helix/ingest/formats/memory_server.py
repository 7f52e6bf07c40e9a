"""The MCP reference memory server: entities with observations, and relations between them."""

from collections.abc import Iterator

from msgspec import structs

from helix.clock import Minutes
from helix.errors import HelixError
from helix.ingest.fields import Fields
from helix.ingest.metadata import conditions_of, tags_of
from helix.ingest.source import Note, Reading, Source
from helix.store.log.entry import Entry
from helix.text.names import topic_name

SUPERSEDING = ("supersedes", "replaces")


def recognises(source: Source) -> bool:
    return source.has_records_with("name", "observations") or source.has_records_with(
        "from", "to", "relationType"
    )


def read(source: Source) -> Reading:
    """An observation is an entry in the topic `type/name`, and so is a relation, with links."""
    entities: dict[str, list[Note]] = {}
    relations: list[tuple[str, str, str, str, Minutes]] = []

    def collect(record: Fields, place: str, _group: str) -> tuple[()]:
        record.value("type")  # "entity" or "relation", which the other fields tell as well
        if record.has("relationType"):
            start, kind, end = map(record.text, ("from", "relationType", "to"))
            if not (start and kind and end):
                raise HelixError('a relation needs "from", "to" and "relationType"')
            relations.append((start, kind, end, place, source.date_of(record)))
        else:
            notes = list(_observations(record, place, source))
            entities.setdefault(record.text("name"), []).extend(notes)
        return ()

    yield from source.read_records(collect)
    stated = []
    for start, kind, end, place, date in relations:
        notes = entities.get(start, [])
        if kind.lower() in SUPERSEDING and notes and end in entities:
            older = (*notes[0].entry.supersedes, *(note.names[-1] for note in entities[end]))
            entry = notes[0].entry.changed(supersedes=older)
            notes[0] = structs.replace(notes[0], entry=entry, mentions=(*notes[0].mentions, end))
        else:
            text = f"{start} {kind.replace('_', ' ')} {end}"
            entry = Entry(notes[0].entry.topic if notes else "", text, date)
            stated.append(Note(entry, place, mentions=(start, end)))
    for notes in (*entities.values(), stated):
        yield from notes


def _observations(entity: Fields, place: str, source: Source) -> Iterator[Note]:
    name, kind = entity.text("name"), entity.text("entityType")
    if not name:
        raise HelixError('an entity needs a "name"')
    topic = topic_name(f"{kind[:20]}/{name[:40]}")
    date, tags, details = source.date_of(entity), tags_of(entity), tuple(conditions_of(entity))
    for number, text in enumerate(entity.texts("observations") or [f"{name} ({kind})"]):
        entry = Entry(topic, text, date, tags=tags)
        yield Note(entry, place, names=(name, f"{place}/{number}"), details=details)
