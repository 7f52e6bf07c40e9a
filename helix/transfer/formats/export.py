"""The JSON export, ours and the original's: `{"topic": [{"ts": minutes, "body": "…"}]}`."""

import json
from collections import Counter
from collections.abc import Iterator

from helix import clock
from helix.clock import Minutes
from helix.entry import codec
from helix.entry.body import format_body, parse_body
from helix.entry.entry import Entry
from helix.entry.ids import is_id
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index import keys
from helix.index.links import pinned
from helix.index.reader import Found, Reader, load
from helix.search.spiral.levels import level_of
from helix.store.log.format1 import WALL_CLOCK_TIMES
from helix.text.secrets import quoted
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Reading, Source


def exported_topics(
    reader: Reader, scope: str | None, masking: Masking, only: str = ""
) -> dict[str, list[Found]]:
    """Each topic's entries in their order, with links as ids. `only` is a topic and those below."""
    topics: dict[str, list[Found]] = {}
    for view in reader.views_in(scope) if scope else [reader.view()]:
        for topic in view.listed(keys.TOPIC):
            if only and not f"{topic}/".startswith(f"{only}/"):
                continue
            for found in load(view, view.topic_rows(topic)):
                # The original's records were never masked, and an export gets passed around.
                entry = masking.entry(
                    found.entry.changed(links=pinned(reader, view, found.entry.links)),
                    f"#{found.entry.id}",
                )
                topics.setdefault(entry.topic, []).append(Found(view, found.row, entry))
    if only and not topics:
        raise HelixError(f"there is no topic {quoted(only)} to export")
    return dict(sorted(topics.items()))


def write(topics: dict[str, list[Found]], now: Minutes) -> str:
    """The export, with an entry on each line, so that two exports can be compared with diff."""
    lists = (
        f"\n  {_json(topic)}: [\n" + ",\n".join(f"    {_record(f, now)}" for f in found) + "\n  ]"
        for topic, found in topics.items()
    )
    return "{" + ",".join(lists) + "\n}"


def recognises(source: Source) -> bool:
    is_empty = bool(source.text.strip()) and not source.first_records
    return is_empty or source.has_records_with("ts", "body")


def read(source: Source) -> Reading:
    positions: Counter[str] = Counter()

    def read_record(record: Fields, place: str, topic: str) -> Iterator[Incoming]:
        position = f"{topic}:{positions[topic]}"
        positions[topic] += 1  # a bad record counts too, or later links would miss by one
        entry = parse_body(topic, record.text("body"), _date(record, source.now))
        if not entry.id and is_id(given := record.text("id").removeprefix("#")):
            entry = entry.changed(id=given)
        if isinstance(more := record.value("fields"), dict):
            entry = codec.from_fields(codec.to_fields(entry) | more)
        yield Incoming(entry, place, names=(position,))

    return source.read_records(read_record)


def _record(found: Found, now: Minutes) -> str:
    entry = found.entry
    body = format_body(entry)
    usage = found.view.derived.usage(entry.id)
    record = {
        "ts": entry.date + clock.EPOCH,
        "body": body,
        "id": entry.id,
        "level": level_of(found, now),
        "uses": usage.uses if usage else 0,
    }
    if more := _beyond_body(entry, body):
        record["fields"] = more
    return _json(record)


def _beyond_body(entry: Entry, body: str) -> codec.FlatFields:
    """The fields that the body has no place for, or would not give back exactly."""
    if (in_body := parse_body(entry.topic, body, entry.date)) == entry:
        return {}
    fields, read_back = codec.to_fields(entry), codec.to_fields(in_body)
    exact = {name: getattr(entry, name) for name in read_back} | fields
    return {name: value for name, value in exact.items() if value != read_back.get(name)}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _date(record: Fields, now: Minutes) -> Minutes:
    written = record.text("ts").strip().removesuffix(".0")
    if not written:
        raise HelixError('"ts" is missing; give the minutes since 1970')
    if not (written.removeprefix("-").isdecimal() and len(written) <= 9):
        return record.date("ts", default=now)
    minutes = int(written)
    if record.has("id"):
        return minutes - clock.EPOCH
    # The original exports a time as its log has it, and that log may have been written by us.
    return clock.from_wall_clock(minutes) if minutes >= WALL_CLOCK_TIMES else minutes
