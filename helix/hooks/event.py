"""Read Claude Code's events, and write the answers that it takes.

The C half of `json` is used alone: the module itself imports `re`, which doubles a hook's time.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

from helix.errors import HelixError
from helix.hooks.table import DECISION, PLAIN, Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class _Decoding:
    strict = False
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


_scan = make_scanner(_Decoding)  # type: ignore[arg-type]


class Event:
    """An event or an object in it. Through the server, every field arrives as a string."""

    __slots__ = ("fields",)

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int:
        value = self.fields.get(name)
        return value if isinstance(value, int) else 0

    def flag(self, name: str) -> bool:
        return self.fields.get(name) in (True, "true")

    def part(self, name: str) -> Event:
        value = self.fields.get(name) or {}
        if isinstance(value, str):
            return parse_event(value, name)
        if not isinstance(value, dict):
            raise HelixError(f"{name} is not a JSON object")
        return Event(value)


def parse_event(text: str, name: str = "the event") -> Event:
    try:
        value = _scan(text.lstrip("\ufeff \t\r\n"), 0)[0]
    # With `json` not imported, the scanner of Python 3.11 has only a SystemError to raise.
    except (StopIteration, ValueError, SystemError, RecursionError):
        raise HelixError(f"{name} is {'not JSON' if text.strip() else 'empty'}") from None
    if not isinstance(value, dict):
        raise HelixError(f"{name} is not a JSON object")
    return Event(value)


def format_answer(hook: Hook, said: str) -> str:
    if not said or hook.answer == PLAIN:
        return said
    quoted = encode_basestring_ascii(said)
    if hook.answer == DECISION:
        field = f'"decision":{{"behavior":{quoted}}}'
    else:
        field = f'"additionalContext":{quoted}'
    return f'{{"hookSpecificOutput":{{"hookEventName":"{hook.event}",{field}}}}}'
