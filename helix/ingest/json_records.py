"""The records of a JSON or JSON Lines text, each with its line.

The `json` module reads each record. This only walks the list or object around them: a parser of
whole documents would know no lines, keep only the last of a repeated topic, and lose every record
to one mistake.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

_TEXT_FIELDS = ("text", "content")
_DECODER = json.JSONDecoder(strict=False)
_LINE = re.compile(r"^.*$", re.MULTILINE)
_OBJECT_LINE = re.compile(r"^\{.*\},?[ \t]*$", re.MULTILINE)
_SPACE = re.compile(r"[\s,]*")
_COLON = re.compile(r"\s*:\s*")
_RECORD_LIST = re.compile(r"\[\s*\{")
_DOCUMENT = re.compile(r"\s*(\[\s*[{\]]|\{\s*(\n|\}\s*\Z))")
_HOLDS_RECORDS = re.compile(r'(?<!\\)"\s*:\s*\[\s*\{')


class JsonRecord(Struct, frozen=True):
    line: int
    value: object = None
    group: str = ""  # the key of the list that holds it
    error: str = ""


def json_records(text: str) -> Iterator[JsonRecord]:
    """The lines of JSON Lines, or the objects in a document's list, or in its object of lists."""
    return _Document(text).records() if _is_document(text) else _lines(text)


def _is_document(text: str) -> bool:
    if _DOCUMENT.match(text):
        return True
    if len(list(islice(_OBJECT_LINE.finditer(text), 2))) == 2:
        return False
    return text.lstrip().startswith("{") and bool(_HOLDS_RECORDS.search(text))


def _lines(text: str) -> Iterator[JsonRecord]:
    for number, match in enumerate(_LINE.finditer(text), 1):
        if line := match[0].strip().removeprefix("\ufeff").removesuffix(","):
            try:
                yield JsonRecord(number, _DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                yield JsonRecord(number, error=_cause(error))


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._counted = (0, 1)  # an offset, and its line

    def records(self) -> Iterator[JsonRecord]:
        try:
            while self._next():
                yield from self._items("") if self._next() == "[" else self._members()
        except (ValueError, RecursionError) as error:
            line = error.lineno if isinstance(error, json.JSONDecodeError) else self._line()
            yield JsonRecord(line, error=f"{_cause(error)}; nothing after it could be read")

    def _members(self) -> Iterator[JsonRecord]:
        """The records in an object's lists. One with no such list, but a text, is a record."""
        line, held_records = self._line(), False
        others: dict[str, object] = {}
        if self._next() != "{":
            raise json.JSONDecodeError("Expecting an object", self._text, self._at)
        self._at += 1
        while self._next() != "}":
            key = str(self._value())
            if not (colon := _COLON.match(self._text, self._at)):
                raise json.JSONDecodeError("Expecting ':'", self._text, self._at)
            self._at = colon.end()
            is_note = any(isinstance(others.get(name), str) for name in _TEXT_FIELDS)
            if not is_note and _RECORD_LIST.match(self._text, self._at):
                held_records = True
                yield from self._items(key)
            else:
                others[key] = self._value()
        self._at += 1
        if not held_records and any(isinstance(value, str) for value in others.values()):
            yield JsonRecord(line, others)

    def _items(self, group: str) -> Iterator[JsonRecord]:
        self._at += 1
        while self._next() != "]":
            yield JsonRecord(self._line(), self._value(), group)
        self._at += 1

    def _next(self) -> str:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._text[self._at : self._at + 1]

    def _value(self) -> object:
        value, self._at = _DECODER.raw_decode(self._text, self._at)
        return value

    def _line(self) -> int:
        offset, line = self._counted
        self._counted = (self._at, line + self._text.count("\n", offset, self._at))
        return self._counted[1]


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"bad JSON at column {error.colno} ({error.msg.removesuffix(' at').lower()})"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return "bad JSON (a number is too long)"
