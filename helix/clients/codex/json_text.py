"""Edit a JSON text in place, so that all the rest keeps its bytes."""

import json
import re

from msgspec import Struct

Path = tuple[str | int, ...]  # the keys and indexes that lead to a value

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s\ufeff,:]*")


class Member(Struct, frozen=True):
    """Where an item of an array, or a key with its value, stands in the text."""

    name: str | int
    start: int
    value: int
    end: int


def appended(text: str, path: Path, value: object, key: str | None = None) -> str:
    """The text with one more member at the end of an array or an object. `removed` undoes it.

    In an empty one, the member stands right against the bracket: see `was_filled_later`.
    """
    start = located(text, path).value
    members = _members(text, start)
    member = _spelt(text, value, len(path) + 1)
    if key is not None:
        member = f"{json.dumps(key)}: {member}"
    if not members:
        return text[: start + 1] + member + text[start + 1 :]
    end = members[-1].end
    return f"{text[:end]},\n{_indent(text) * (len(path) + 1)}{member}{text[end:]}"


def was_filled_later(text: str, path: Path) -> bool:
    """Whether an array or an object may have been there, empty, before `appended` filled it.

    One that was written here whole has a line break after its bracket.
    """
    return not text[located(text, path).value + 1].isspace()


def replaced(text: str, path: Path, value: object) -> str:
    member = located(text, path)
    return text[: member.value] + _spelt(text, value, len(path)) + text[member.end :]


def removed(text: str, path: Path) -> str:
    """The text without a member, and without one comma beside it."""
    start, member = located(text, path[:-1]).value, located(text, path)
    members = _members(text, start)
    if place := members.index(member):
        return text[: members[place - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: start + 1] + text[member.end :]


def located(text: str, path: Path) -> Member:
    start = _next_value(text, 0)
    member = Member("", start, start, _DECODER.raw_decode(text, start)[1])
    for name in path:
        # Of two keys with one name, the last counts.
        member = [each for each in _members(text, member.value) if each.name == name][-1]
    return member


def _members(text: str, bracket: int) -> list[Member]:
    members: list[Member] = []
    start = _next_value(text, bracket + 1)
    while text[start] not in "]}":
        name, value = len(members), start
        if text[bracket] == "{":
            name, end = _DECODER.raw_decode(text, start)
            value = _next_value(text, end)
        members.append(Member(name, start, value, _DECODER.raw_decode(text, value)[1]))
        start = _next_value(text, members[-1].end)
    return members


def _next_value(text: str, start: int) -> int:
    skipped = _BETWEEN_VALUES.match(text, start)
    assert skipped  # the pattern matches any text
    return skipped.end()


def _spelt(text: str, value: object, depth: int) -> str:
    indent = _indent(text)
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)


def _indent(text: str) -> str:
    found = re.search(r"\n([ \t]+)", text)
    return found[1] if found else "  "
