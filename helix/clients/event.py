"""A client's event, and the answer that decides on a tool call."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from helix.errors import HelixError


class Event(Struct, frozen=True):
    """An event or an object in it. Through the server, every field arrives as a string."""

    fields: Mapping[str, Any]

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int:
        value = self.fields.get(name)
        if isinstance(value, str) and value.isdecimal():
            return int(value[:18])
        return value if isinstance(value, int) else 0

    def flag(self, name: str) -> bool:
        return self.fields.get(name) in (True, "true")

    def changed(self, **fields: object) -> "Event":
        return Event({**self.fields, **fields})

    def part(self, name: str) -> "Event":
        value = self.fields.get(name) or {}
        if isinstance(value, str):
            return parse_event(value, name)
        if not isinstance(value, dict):
            raise HelixError(f"{name} is not a JSON object")
        return Event(value)


class Permission(Struct, frozen=True):
    """The answer that decides on a tool call. Only a rule that holds denies one."""

    decision: Literal["allow", "ask", "deny"]
    reason: str


def parse_event(text: str, name: str = "the event") -> Event:
    try:
        # Unlike msgspec, json takes the half characters that a client leaves when it cuts a text.
        value = json.loads(text.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        raise HelixError(f"{name} is {'not JSON' if text.strip() else 'empty'}") from None
    if not isinstance(value, dict):
        raise HelixError(f"{name} is not a JSON object")
    return Event(value)
