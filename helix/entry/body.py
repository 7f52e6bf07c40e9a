"""An entry's flat fields as `[key: value]` lines above its text.

This is the body of a record in log format 1, and of an entry in the JSON export. The layout is
fixed, since other programs read it, and so has no place for a field that is added later.
"""

from helix.clock import Minutes
from helix.entry import codec
from helix.entry.entry import Entry
from helix.entry.ids import is_id
from helix.errors import HelixError

_LINE_KEYS = ("tags", "source", "confidence", "links", "modified", "origin", "supersedes", "anchor")
# These follow on the anchor's line, as in `[anchor: …] [branch: main]`, and so do unknown keys.
_LATER_KEYS = ("branch", "revision", "successor", "from", "when", "hold", "muted", "shared", "own")
_SAME_LINE = "] ["
_FIELD_NAMES = {"revision": "revisions", "from": "moved_from"}
_COMMA_LISTS = ("tags", "when")
# Bytes 0 to 2 could pose as the start of a record, so byte 3 escapes them, and itself.
_ESCAPES = tuple((chr(byte), f"\3{byte}") for byte in (3, 2, 1, 0))


def format_body(entry: Entry) -> str:
    """Write the metadata first, closed by the id, so that no text can be taken for metadata."""
    fields = codec.to_fields(entry)
    values = {key: _plain(key, fields.get(_FIELD_NAMES.get(key, key))) for key in _LATER_KEYS}
    later = [f"{key}: {value}" for key, value in values.items() if value]
    lines = {key: _plain(key, fields.get(key)) for key in (*_LINE_KEYS, "id")}
    lines["anchor"] = _SAME_LINE.join((entry.anchor, *later, *entry.unknown))
    text = entry.text
    for raw, escaped in _ESCAPES:
        text = text.replace(raw, escaped)
    head = (f"[{key}: {_one_line(value)}]" for key, value in lines.items() if value)
    return "\n".join((*head, text))


def parse_body(topic: str, body: str, date: Minutes) -> Entry:
    """Read a body of Helix's, or one of the original's, which has no id."""
    metadata: dict[str, str] = {}
    head, closed, text = body.partition("]\n")
    while closed and head.startswith("[") and "\n" not in head:
        key, colon, value = head[1:].partition(":")
        if key == "id" and is_id(entry_id := value.strip()):
            return _entry(Entry(topic, _unescaped(text), date, entry_id), metadata)
        if not (colon and key in _LINE_KEYS):
            break
        metadata[key] = value.strip()
        head, closed, text = text.partition("]\n")
    return _parse_without_id(topic, body, date)


def _parse_without_id(topic: str, body: str, date: Minutes) -> Entry:
    """Read one of the original's, whose metadata may stand on any line."""
    metadata: dict[str, str] = {}
    lines = []
    for line in body.split("\n"):
        key, value = _metadata_line(line.strip())
        if key in ("tags", "links") and key in metadata:
            metadata[key] += f", {value}"
        elif key == "modified" or (key in _LINE_KEYS and key not in metadata):
            metadata[key] = value
        else:
            lines.append(line)
    return _entry(Entry(topic, "\n".join(lines).strip("\n"), date), metadata)


def _entry(bare: Entry, metadata: dict[str, str]) -> Entry:
    if metadata.keys() <= {"source"}:  # as in most records, which need no conversion
        return bare.changed(**metadata)
    metadata["anchor"], *later = metadata.get("anchor", "").split(_SAME_LINE)
    unknown = []
    for pair in later:
        key, _, value = pair.partition(": ")
        if key in _LATER_KEYS:
            metadata[_FIELD_NAMES.get(key, key)] = value
        else:
            unknown.append(pair)
    fields = codec.to_fields(bare) | {"unknown": unknown}
    for name, value in metadata.items():
        try:
            fields[name] = codec.read_field(name, value)
        except HelixError:  # the original takes any words, such as `[confidence: high]`
            continue
    entry = codec.from_fields(fields)
    return entry.changed(supersedes=tuple(filter(is_id, entry.supersedes)))


def _plain(key: str, value: object) -> str:
    if isinstance(value, tuple):
        return (", " if key in _COMMA_LISTS else " ").join(value)
    if isinstance(value, float):
        return f"{value:g}"
    return "true" if value is True else str(value or "")


def _metadata_line(line: str) -> tuple[str, str]:
    if not (line.startswith("[") and line.endswith("]")):
        return "", ""
    key, colon, value = line[1:-1].partition(":")
    return (key, value.strip()) if colon else ("", "")


def _one_line(value: str) -> str:
    return value if value.isprintable() else "".join(max(char, " ") for char in value)


def _unescaped(text: str) -> str:
    if "\3" in text:
        for raw, escaped in reversed(_ESCAPES):
            text = text.replace(escaped, raw)
    return text
