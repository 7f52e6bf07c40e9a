"""The MCP reference memory server: entities with observations, and relations between them."""

from msgspec import structs

from helix.clock import Minutes
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.text.names import topic_name
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Problem, Reading, Source
from helix.transfer.metadata import CREATED, conditions_of, date_of, tags_of

# The server keeps an observation as a string. Its forks keep an object, with names of their own.
TEXT_NAMES = ("text", "content", "observation", "value", "fact")
TIME_NAMES = ("timestamp", *CREATED, "time", "ts", "added_at", "observed_at", "recorded_at")
SUPERSEDING = ("supersedes", "replaces")


def recognises(source: Source) -> bool:
    has_entities = source.has_records_with("name", "observations")
    return has_entities or source.has_records_with("from", "to", "relationType")


def read(source: Source) -> Reading:
    """Give an entry in the topic `type/name` for each observation, and for each relation."""
    entities: dict[str, list[Incoming]] = {}
    relations: list[tuple[str, str, str, str, Minutes]] = []

    def collect(record: Fields, place: str, _group: str) -> list[Problem]:
        record.value("type")  # "entity" or "relation", which the other fields tell as well
        if record.has("relationType"):
            start, kind, end = map(record.text, ("from", "relationType", "to"))
            if not (start and kind and end):
                raise HelixError('a relation needs "from", "to" and "relationType"')
            relations.append((start, kind, end, place, source.date_of(record)))
            return []
        observed, problems = _observations(record, place, source)
        entities.setdefault(record.text("name"), []).extend(observed)
        return problems

    yield from source.read_records(collect)
    stated = []
    for start, kind, end, place, date in relations:
        observed = entities.get(start, [])
        if kind.lower() in SUPERSEDING and observed and end in entities:
            first = observed[0]
            older = (*first.entry.supersedes, *(each.names[-1] for each in entities[end]))
            entry = first.entry.changed(supersedes=older)
            observed[0] = structs.replace(first, entry=entry, mentions=(*first.mentions, end))
        else:
            text = f"{start} {kind.replace('_', ' ')} {end}"
            entry = Entry(observed[0].entry.topic if observed else "", text, date)
            stated.append(Incoming(entry, place, mentions=(start, end)))
    for observed in (*entities.values(), stated):
        yield from observed


def _observations(
    entity: Fields, place: str, source: Source
) -> tuple[list[Incoming], list[Problem]]:
    """An entity's entries. A bad observation is a problem, and spoils none of the others."""
    name, kind = entity.text("name"), entity.text("entityType")
    if not name:
        raise HelixError('an entity needs a "name"')
    topic = topic_name(f"{kind[:20]}/{name[:40]}")
    date = source.date_of(entity)
    tags = tags_of(entity)
    details = conditions_of(entity)
    given = [item for item in entity.items("observations") if item and str(item).strip()]
    observed, problems = [], []
    for number, item in enumerate(given or [f"{name} ({kind})"], 1):
        fields = Fields(item if isinstance(item, dict) else {"text": item})
        try:
            if not (text := fields.text(*TEXT_NAMES)).strip():
                raise HelixError('it has no "text" or "content"')
            its_date = date_of(fields, *TIME_NAMES, default=date, now=source.now)
        except HelixError as error:
            problems.append(Problem(place, f"observation {number}: {error}"))
            continue
        entry = Entry(topic, text, its_date, tags=(*tags, *tags_of(fields)))
        its_details = tuple(conditions_of(fields) or details)
        observed.append(
            Incoming(entry, place, names=(name, f"{place}/{number}"), details=its_details)
        )
        source.fields_not_kept.update(fields.unread())
    return observed, problems
