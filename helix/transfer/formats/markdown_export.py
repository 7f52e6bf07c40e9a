"""The Markdown export: a file for each topic, which people can read and edit, and import again."""

import json
import os
import re

from helix import clock
from helix.entry import codec
from helix.entry.entry import Entry
from helix.entry.history import (
    PARTS,
    TEXT,
    History,
    LastChange,
    as_stored,
    edit_of,
    history_of,
    is_as_in,
    is_intact,
)
from helix.entry.ids import id_for
from helix.errors import HelixError
from helix.index.reader import Found
from helix.store import files
from helix.text.names import topic_name
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Problem, Reading, Source

MARK = "helix-topic"
DIGESTS = "digests"  # of the parts as they were exported, which show what was edited since
LONGEST_NAME_BYTES = 200
_IN_HEADING = ("topic", "text", "date", "id")
_LISTED = [name for name in codec.FIELD_TYPES if name not in _IN_HEADING]
_HEADING = re.compile(r"^## +#([0-9a-z]{8})\b[ \t·]*(.*)\n?", re.MULTILINE)
_FIELD = re.compile(rf"[-*] +({'|'.join(_LISTED)}|{DIGESTS}): *(.*)\n?", re.IGNORECASE)
# What would pose as an entry's heading or not survive as text is written as a character reference.
_UNSAFE = re.compile(r"^#(?=# +#[0-9a-z]{8})|&(?=#\d\d?;)|[\0-\x08\x0b-\x1f]", re.MULTILINE)
_DIGEST = re.compile(r"(\w+)=(\w+)")
_REFERENCE = re.compile(r"&#(\d\d?);")


def write(topics: dict[str, list[Found]], folder: str, now: clock.Minutes) -> None:
    pages = {os.path.join(folder, _file_name(topic)): topic for topic in topics}
    for path in pages:
        if os.path.exists(path) and not recognises(Source(path, now)):
            raise HelixError(f"{path} is in the way and is not an export; choose an empty folder")
    files.make_folder(folder)
    for path, topic in pages.items():
        head = f"---\n{MARK}: {json.dumps(topic, ensure_ascii=False)}\n---\n\n# {topic}\n"
        sections = (_section(found.entry) for found in topics[topic])
        files.replace(path, ["\n".join((head, *sections)).encode()])


def recognises(source: Source) -> bool:
    return source.is_markdown and source.front_matter.has(MARK)


def read(source: Source) -> Reading:
    topic, body = source.front_matter.text(MARK), source.body
    preface, *parts = _HEADING.split(body)
    if text := re.sub(r"\A\s*# .*", "", preface).strip():
        yield Incoming(Entry(topic, text, source.saved), f"{source.path}:1")
    line = preface.count("\n") + 1
    for entry_id, date, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        place = f"{source.path}:{line}"
        line += section.count("\n") + 1
        try:
            yield Incoming(_entry(topic, entry_id, date, section, source), place)
        except HelixError as error:
            yield Problem(place, str(error))


def _file_name(topic: str) -> str:
    name = topic_name(topic)
    if name != topic or len(name.encode()) > LONGEST_NAME_BYTES:
        name = f"{name[:40].rstrip('/')}-{id_for(topic)}"
    return os.fsdecode(f"{name}.md".encode())  # as UTF-8, for the locale may lack its letters


def _section(entry: Entry) -> str:
    heading = f"## #{entry.id} · {clock.stamp(entry.date)}"
    text = _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", entry.text)
    if _FIELD.match(text):
        text = f"&#{ord(text[0])};{text[1:]}"
    return "\n\n".join(filter(None, (heading, "\n".join(_field_lines(entry)), text))) + "\n"


def _field_lines(entry: Entry) -> list[str]:
    fields = codec.to_fields(entry.changed(revisions=entry.lineage))
    lines = [f"- {name}: {codec.spelt(name, fields[name])}" for name in _LISTED if name in fields]
    changes = history_of(entry.changed(text=entry.text.strip("\n").rstrip())).changes
    digests = (f"{part}={changes[part].digest}" for part in PARTS if part in changes)
    return [*lines, f"- {DIGESTS}: {' '.join(digests)}"]


def _entry(topic: str, entry_id: str, date: str, section: str, source: Source) -> Entry:
    listed = {}
    while match := _FIELD.match(section := section.lstrip("\n")):
        listed[match[1].lower()], section = match[2].strip(), section[match.end() :]
    digests = dict(_DIGEST.findall(listed.pop(DIGESTS, "")))
    fields = {name: codec.read_spelt(name, words) for name, words in listed.items()}
    text = _REFERENCE.sub(lambda reference: chr(int(reference[1])), section.rstrip())
    written = Fields({"date": date}).date("date", default=source.saved)
    entry = codec.from_fields(
        fields | {"topic": topic, "text": text, "date": written, "id": entry_id}
    )
    return _with_edits(entry, digests) if digests else as_stored(entry)


def _with_edits(entry: Entry, digests: dict[str, str]) -> Entry:
    """The exported version or, if somebody has edited the file, the one that follows it."""
    changes = {
        part: LastChange(entry.changes.get(part, entry.revision), digest)
        for part, digest in digests.items()
    }
    exported = History(entry.revision, entry.lineage[1:], changes, entry.ended)
    if is_intact(entry.changed(text=entry.text.strip("\n").rstrip()), exported):
        return as_stored(entry)
    if not is_as_in(exported, entry, TEXT):
        entry = entry.changed(modified=entry.written)
    return edit_of(exported, entry)
