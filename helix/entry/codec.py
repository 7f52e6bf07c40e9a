"""The one codec for entries. It takes their fields from the struct, and lists none by hand.

The log holds the struct as JSON. Every other format lays out its flat fields, in which the kind is
spelt as `origin`, `when` and `hold`. A field or a kind of a later Helix waits in `unknown`, and
goes back to its place when a release that knows it reads the entry.
"""

import contextlib
import json
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import msgspec

from helix.entry.entry import TEAM, Entry
from helix.entry.kinds import KINDS, AnyKind, Foreign, Kind, Note, Trait
from helix.errors import HelixError
from helix.text.globs import split_list
from helix.text.secrets import quoted

FlatFields = dict[str, Any]

_STRUCT_TYPES = {field.name: field.type for field in msgspec.structs.fields(Entry)}
FIELD_TYPES = _STRUCT_TYPES | {"origin": str, "when": tuple[str, ...], "hold": bool}
_REQUIRED = ("topic", "text", "date")
_FLAT_NAMES = [name for name in FIELD_TYPES if name not in ("kind", "team_file")]  # see `origin`
_flat_values = attrgetter(*_FLAT_NAMES)
_DEFAULTS = [None if name in _REQUIRED else getattr(Entry("", "", 0), name) for name in _FLAT_NAMES]
_LISTS_OF_IDS = ("links", "supersedes", "revisions", "ended")  # spaces part their items too
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}
_EXPECTED = {bool: "true or false", float: "a number", int: "a whole number", str: "text"}
_JSON = "json:"  # before a value that plain words cannot hold

_KINDS_BY_ORIGIN = {policy.origin: kind for kind, policy in KINDS.items() if policy.origin}
_ORIGINS = tuple(f"{origin}:" for origin in _KINDS_BY_ORIGIN)
_encoder, _decoder = msgspec.json.Encoder(), msgspec.json.Decoder(Entry)


def to_bytes(entry: Entry) -> bytes:
    """The entry as JSON, which holds no control byte, so that no text can pass for a record."""
    return _encoder.encode(entry)


def from_bytes(data: bytes) -> Entry:
    """Read what `to_bytes` wrote, in this release or a later one. Else it raises ValueError."""
    try:
        entry = _decoder.decode(data)
    except msgspec.ValidationError:
        entry = _of_later_release(msgspec.json.decode(data, type=dict[str, Any]))
    if isinstance(kind := entry.provenance, Foreign) and kind.origin.startswith(_ORIGINS):
        # An earlier release has kept the entry, and did not know its origin.
        known = entry.changed(kind=_kind_of(kind.origin, entry.text))
        entry = known.with_moments(entry.when, entry.hold)
    return from_fields(to_fields(entry)) if entry.unknown else entry


def to_fields(entry: Entry) -> FlatFields:
    """The entry's flat fields, without those that have their default."""
    values = zip(_FLAT_NAMES, _flat_values(entry), _DEFAULTS, strict=True)
    fields: FlatFields = {name: value for name, value, default in values if value != default}
    if entry.kind != Note():
        # No word of the text is repeated, since a release that only passes `kind` on would keep it.
        kind = entry.kind.wordless()
        implied = Entry("", "", 0, kind=_kind_of(entry.origin, entry.text))
        if implied.with_moments(entry.when, entry.hold).kind.wordless() != kind:
            fields["kind"] = msgspec.to_builtins(kind)
    return fields


def from_fields(given: Mapping[str, Any]) -> Entry:
    """The entry with these flat fields. A list, a flag or a number may be given as words."""
    fields = {name: read_field(name, given[name]) for name in given if name in FIELD_TYPES}
    waiting = [*fields.pop("unknown", ())]
    waiting += (f"{name}: {spelt(name, given[name])}" for name in given if name not in FIELD_TYPES)
    unknown = tuple(pair for pair in waiting if not _put_in_place(pair, fields))

    origin, when, hold = fields.pop("origin", ""), fields.pop("when", ()), fields.pop("hold", False)
    word, _, detail = origin.partition(":")
    if word == TEAM and detail:
        fields["team_file"], origin = detail, ""
    # Helix 0.2 passes `kind` on without reading it, and may have changed the origin since.
    kind = fields.pop("kind", None)
    if kind is None or origin not in ("", Entry("", "", 0, kind=kind).origin):
        kind = _kind_of(origin, fields["text"])
    entry = Entry(**fields, kind=kind.reworded(fields["text"]), unknown=unknown)
    return entry.changed(text="") if entry.is_marker else entry.with_moments(when, hold)


def spelt(name: str, value: Any) -> str:
    """A field's value on one line: in plain words if those give it back, and else as JSON."""
    exact = _JSON + json.dumps(value, separators=(",", ":")).replace("] [", "]\\u0020[")
    if isinstance(value, dict) or name not in FIELD_TYPES:
        return exact
    plain = ", ".join(value) if isinstance(value, tuple) else str(value)
    is_one_line = plain.isprintable() and plain == plain.strip() and not plain.startswith(_JSON)
    return plain if is_one_line and read_field(name, plain) == value else exact


def read_field(name: str, value: Any) -> Any:
    """A field's value in its own type. One that cannot be had in that is refused by name."""
    wanted = FIELD_TYPES[name]
    try:
        natural = _unspelt(name, value) if isinstance(value, str) and wanted is not str else value
        result: Any = msgspec.convert(natural, wanted, strict=False)
    except (msgspec.MsgspecError, RecursionError):
        expected = _EXPECTED.get(wanted, "a list of texts")
        raise HelixError(f'its "{name}" is {quoted(str(value))}; give {expected}') from None
    if name == "confidence" and not 0 <= result <= 1:
        raise HelixError(f'its "confidence" is {result:g}; give a number from 0 to 1')
    return result


def read_spelt(name: str, words: str) -> Any:
    """The value that `spelt` gave these words for."""
    if words.startswith(_JSON):
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(words.removeprefix(_JSON))
    return read_field(name, words)


def _unspelt(name: str, words: str) -> Any:
    wanted = FIELD_TYPES[name]
    if wanted is bool:
        return _FLAGS.get(words.strip().lower(), words)
    if wanted in (int, float):
        return words.strip().replace(",", ".")
    return words.replace(",", " ").split() if name in _LISTS_OF_IDS else split_list(words)


def _kind_of(origin: str, text: str) -> Kind:
    word, _, detail = origin.partition(":")
    if not origin or (word == TEAM and detail):
        return Note()
    kind = _KINDS_BY_ORIGIN.get(word)
    # A marker has no text, although Helix 0.1 wrote one word in that of a move.
    if kind is None or (Trait.MARKER in KINDS[kind].traits and text not in ("", "moved")):
        return Foreign(origin)
    return kind.from_origin(detail, text)


def _put_in_place(pair: str, fields: FlatFields) -> bool:
    """Take a "key: value" among the fields, if this release knows it and nothing is there yet."""
    name, _, words = pair.partition(": ")
    if name not in FIELD_TYPES or name in fields or name == "unknown":
        return False
    try:
        fields[name] = read_field(name, read_spelt(name, words))
    except HelixError:
        return False
    return True


def _of_later_release(fields: dict[str, Any]) -> Entry:
    unknown = [name for name in fields if name not in _STRUCT_TYPES]
    try:
        msgspec.convert(fields.get("kind"), AnyKind | None)
    except msgspec.ValidationError:
        unknown.append("kind")  # so the entry counts as a note here
    waiting = [f"{name}: {spelt(name, fields.pop(name))}" for name in unknown]
    entry = msgspec.convert(fields, Entry)
    return entry.changed(unknown=(*entry.unknown, *waiting))
