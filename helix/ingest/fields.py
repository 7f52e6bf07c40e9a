"""A record from another tool, read by field, whatever the case of its keys."""

from collections.abc import Mapping
from functools import lru_cache

from helix.clock import Minutes
from helix.errors import HelixError
from helix.ingest.timestamps import read_timestamp
from helix.text.secrets import quoted


class Fields:
    """Each getter takes a field's name and then its other names. A missing field is empty."""

    def __init__(self, record: object) -> None:
        if not isinstance(record, Mapping):
            raise HelixError(f"expected an object with named fields, and found {_shown(record)}")
        self._values = {_folded(str(key)): value for key, value in record.items()}

    def has(self, *names: str) -> bool:
        return all(_folded(name) in self._values for name in names)

    def value(self, *names: str) -> object:
        for name in names:
            if (value := self._values.get(_folded(name))) not in (None, ""):
                return value
        return None

    def text(self, *names: str) -> str:
        return _text(names[0], self.value(*names))

    def texts(self, *names: str) -> tuple[str, ...]:
        """A list of texts. One text alone is a list of one."""
        value = self.value(*names)
        items = (_text(names[0], item) for item in (value if isinstance(value, list) else [value]))
        return tuple(item for item in items if item.strip())

    def words(self, *names: str) -> tuple[str, ...]:
        """A list, or one text with commas or semicolons between the items."""
        parts = (part for text in self.texts(*names) for part in text.replace(";", ",").split(","))
        return tuple(filter(None, map(str.strip, parts)))

    def date(self, *names: str, default: Minutes) -> Minutes:
        text = self.text(*names)
        return read_timestamp(names[0], text) if text.strip() else default

    def confidence(self) -> float:
        text = self.text("confidence") or "1"
        try:
            if 0 <= (number := float(text.replace(",", "."))) <= 1:
                return number
        except ValueError:
            pass
        raise HelixError(f'"confidence" is {quoted(text)}; give a number from 0 to 1')


@lru_cache(maxsize=1_024)
def _folded(key: str) -> str:
    return "".join(filter(str.isalnum, key)).lower()


def _text(name: str, value: object) -> str:
    if isinstance(value, Mapping | list | bool | bytes):
        raise HelixError(f'"{name}" is {_shown(value)}; give text')
    return "" if value is None else str(value)


def _shown(value: object) -> str:
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "an object"
    return quoted(str(value))
