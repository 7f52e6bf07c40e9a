"""A tool's parameters: their JSON schema, and reading values that may arrive as strings."""

import difflib
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Struct, inspect

from helix.errors import HelixError
from helix.limits import BATCH_ENTRIES
from helix.text.formatting import BOOLEANS
from helix.text.globs import split_list
from helix.text.secrets import quoted, well_formed

Arguments = TypeVar("Arguments", bound=Struct)
Kind = Literal["string", "integer", "number", "boolean", "words", "objects"]

_KINDS: dict[type, Kind] = {
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}
_STEP_LISTS = ("done", "next", "hypotheses")  # strings, since a step may hold a comma


class Parameter(Struct, frozen=True):
    """One argument of a tool, as its field declares it."""

    name: str
    kind: Kind
    description: str
    required: bool
    default: Any
    annotation: Any
    choices: tuple[str, ...] = ()
    bounds: str = ""
    item: type[Struct] | None = None

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": self.kind, "description": self.description}
        if self.kind == "words":
            schema |= {"type": "array", "items": {"type": "string"}}
        elif self.kind == "objects":
            schema |= {"type": "array", "items": {"type": "object"}}
        elif self.choices:
            schema["enum"] = list(self.choices)
        return schema

    def expected(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        return {
            "string": "a string",
            "integer": f"a whole number {self.bounds}",
            "number": f"a number {self.bounds}",
            "boolean": "true or false",
            "words": "a list of strings",
            "objects": "a list of objects",
        }[self.kind]


@cache
def parameters(arguments: type[Struct]) -> dict[str, Parameter]:
    return {field.name: _parameter(field) for field in msgspec.structs.fields(arguments)}


def input_schema(arguments: type[Struct]) -> dict[str, Any]:
    found = parameters(arguments).values()
    schema = {"type": "object", "properties": {each.name: each.schema() for each in found}}
    required = [each.name for each in found if each.required]
    return schema | {"required": required} if required else schema


def read_arguments(arguments: type[Arguments], given: Mapping[str, Any]) -> Arguments:
    """Check what a caller gave. Null and the empty string stand for an argument left out."""
    known = parameters(arguments)
    values = {}
    for name, value in given.items():
        if name not in known:
            nearest = difflib.get_close_matches(name[:40], known, n=1, cutoff=0)[0]
            raise HelixError(f'there is no argument {quoted(name)}; the nearest is "{nearest}"')
        if value is not None and value != "":
            values[name] = _read(known[name], value)
    for each in known.values():
        if each.required and each.name not in values:
            raise HelixError(f'"{each.name}" is missing or empty; give {each.expected()}')
    return arguments(**values)


def _parameter(field: msgspec.structs.FieldInfo) -> Parameter:
    info = inspect.type_info(field.type)
    assert isinstance(info, inspect.Metadata) and info.extra_json_schema
    inner = info.type.types[0] if isinstance(info.type, inspect.UnionType) else info.type
    kind = _KINDS.get(type(inner), "string")
    bounds = ""
    item = None
    choices = _choices(field.type) if isinstance(inner, inspect.LiteralType) else ()
    if isinstance(inner, inspect.VarTupleType):
        item = inner.item_type.cls if isinstance(inner.item_type, inspect.StructType) else None
        kind = "objects" if item else "words"
    elif isinstance(inner, inspect.IntType | inspect.FloatType):
        start = "above 0, up" if inner.ge is None else f"from {inner.ge:g}"
        bounds = f"{start} to {inner.le:,.0f}"
    description = info.extra_json_schema["description"]
    default = None if field.required else field.default
    return Parameter(
        field.name, kind, description, field.required, default, field.type, choices, bounds, item
    )


def _choices(annotation: Any) -> tuple[str, ...]:
    """A literal's values in the order of their declaration, which msgspec does not keep."""
    while get_origin(annotation) is not Literal:
        annotation = get_args(annotation)[0]
    return get_args(annotation)


def _read(parameter: Parameter, given: Any) -> Any:
    try:
        value = _natural(parameter, given)
        if parameter.item and isinstance(value, list):
            return _read_objects(parameter.item, value)
        return msgspec.convert(value, parameter.annotation)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        shown = _shown(given)
        raise HelixError(f'"{parameter.name}" is {shown}; give {parameter.expected()}') from None


def _natural(parameter: Parameter, value: Any) -> Any:
    """Undo a caller's spelling of a value as a string, or of a string as something else."""
    if isinstance(value, str):
        return _from_string(parameter, well_formed(value))
    if isinstance(value, list) and parameter.kind != "objects":
        words = [well_formed(word) for word in msgspec.convert(value, list[str])]
        return "; ".join(words) if parameter.name in _STEP_LISTS else words
    if isinstance(value, dict) and parameter.name == "json":
        return msgspec.json.encode(value).decode()
    if isinstance(value, float) and parameter.kind == "integer" and value.is_integer():
        return int(value)
    return value


def _from_string(parameter: Parameter, value: str) -> Any:
    kind, text = parameter.kind, value.strip()
    if parameter.choices:
        return text.lower()
    if kind == "boolean":
        return BOOLEANS.get(text.lower(), value)
    if kind in ("integer", "number"):
        return int(text) if kind == "integer" else float(text)
    if kind == "objects" or (kind == "words" and text.startswith("[")):
        return msgspec.json.decode(text)
    if kind == "words":
        return split_list(text)
    return value


def _read_objects(item: type[Struct], values: list[Any]) -> tuple[Struct, ...]:
    if len(values) > BATCH_ENTRIES:
        raise HelixError(
            f"there are {len(values):,} entries, and a batch holds {BATCH_ENTRIES:,}; "
            "split it, or use `helix import`"
        )
    objects = []
    for number, value in enumerate(values):
        if not isinstance(value, dict):
            raise HelixError(f"entries[{number}] is {_shown(value)}; give an object")
        try:
            objects.append(read_arguments(item, value))
        except HelixError as error:
            raise HelixError(f"entries[{number}]: {error}") from None
    return tuple(objects)


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return quoted(value) if isinstance(value, str) else str(value).lower()[:40]
