"""A record from another tool, or a file's front matter, read by field in any case of its keys."""

import re
import tomllib
from collections.abc import Mapping
from functools import cached_property, lru_cache

from helix.clock import Minutes
from helix.errors import HelixError
from helix.text.dates import read_timestamp
from helix.text.secrets import quoted

NESTED = "metadata"  # where tools put the fields that they gain later
LONGEST_NAME = 40
LONGEST_FRONT_MATTER = 16_000

_NOTHING: tuple[object, ...] = (None, "", [], {})
# Its first line that is no comment has a key. Two rules with prose between them are no YAML.
_YAML = re.compile(
    r"\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+[ \t]*[\w\"'][^:\n]*:(?=\s)(?s:.*?))"
    r"^(?:---|\.\.\.)[ \t]*$\n?",
    re.MULTILINE,
)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Claude Code and Cursor leave values unquoted where YAML forbids it: `Fix: use pnpm`, `*.ts`.
_UNQUOTED = re.compile(
    r"^([\w-]+:) ++(?=[@`%]|\*(?![\w-]+$)|(?![\"'\[{|>#])(?:(?! #).)*?:\s)", re.MULTILINE
)


class Fields:
    """A record's fields, which remember being read, so that those no format knows can be reported.

    Each getter takes a field's name and then its other names. A missing field is empty.
    """

    def __init__(self, record: object) -> None:
        if not isinstance(record, Mapping):
            raise HelixError(f"expected an object with named fields, and found {_shown(record)}")
        self._record = record
        self._values = {_folded(str(key)): value for key, value in record.items()}
        self._read: set[str] = set()

    @cached_property
    def nested(self) -> "Fields":
        """The fields under `metadata`."""
        inner = self._values.get(NESTED)
        return Fields(inner if isinstance(inner, Mapping) else {})

    def unread(self) -> list[str]:
        """The names of the fields that hold something and were not read, fit to be shown."""
        names: list[str] = []
        for key, value in self._record.items():
            folded = _folded(str(key))
            if folded == NESTED and isinstance(value, Mapping):
                names += (f"{NESTED}.{name}" for name in self.nested.unread())
                continue
            # Of two keys that differ only in their spelling, the later one was read.
            was_read = folded in self._read and self._values[folded] == value
            if value not in _NOTHING and not was_read:
                names.append(_shown_name(str(key)))
        return names

    def put_back(self, *names: str) -> None:
        """Count fields as unread again, when their values turn out not to be kept."""
        self._read.difference_update(map(_folded, names))

    def put_all_back(self) -> None:
        self._read.clear()

    def offered(self, names: tuple[str, ...]) -> list[tuple["Fields", str]]:
        """The names that have a value, here or under `metadata`, each with its holder."""
        holders = (self, self.nested) if NESTED in self._values else (self,)
        return [
            (holder, name)
            for holder in holders
            for name in _all_folded(names)
            if name in holder._values and holder._values[name] not in _NOTHING
        ]

    def has(self, *names: str) -> bool:
        """Whether the record has all of these fields. Asking counts as reading them."""
        self._read.update(_all_folded(names))
        return all(name in self._values for name in _all_folded(names))

    def value(self, *names: str) -> object:
        """The first value under any of the names, or None."""
        for name in _all_folded(names):
            if (value := self._values.get(name)) not in (None, ""):
                self._read.add(name)
                return value
        return None

    def text(self, *names: str) -> str:
        return _text(names[0], self.value(*names))

    def items(self, *names: str) -> list[object]:
        """A list. One value alone is a list of one."""
        value = self.value(*names)
        return value if isinstance(value, list) else [value]

    def texts(self, *names: str) -> tuple[str, ...]:
        texts = (_text(names[0], item) for item in self.items(*names))
        return tuple(text for text in texts if text.strip())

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


def read_document(text: str) -> tuple[Fields, str]:
    """The YAML or TOML fields, and the body, with blank lines for them to keep its line numbers."""
    if match := _YAML.match(text):
        fields = read_front_matter(match[1])
    elif match := _TOML.match(text):
        try:
            fields = Fields(tomllib.loads(match[1]))
        except (ValueError, RecursionError) as error:
            raise HelixError(f"the front matter is not TOML: {error}") from None
    else:
        return Fields({}), text
    return fields, "\n" * match[0].count("\n") + text[match.end() :]


def read_front_matter(source: str) -> Fields:
    """The fields of some YAML, each value as text: the tag `no` is not False, nor `1.10` 1.1."""
    import yaml  # slow to import, and most commands read no file

    if len(source) > LONGEST_FRONT_MATTER:
        raise HelixError(f"the front matter is longer than {LONGEST_FRONT_MATTER:,} characters")
    with_block_values = _UNQUOTED.sub(r"\1 >-\n  ", source)  # a block may hold any text
    try:
        return Fields(yaml.load(with_block_values, yaml.CBaseLoader) or {})
    except RecursionError:
        raise HelixError("the front matter is nested too deeply") from None
    except (yaml.YAMLError, UnicodeError) as error:
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise HelixError(f"the front matter is not YAML: {cause}") from None


@lru_cache(maxsize=1_024)
def _folded(key: str) -> str:
    """A key in lower case and without punctuation, so that `createdAt` is `created_at`."""
    return "".join(filter(str.isalnum, key)).lower()


@lru_cache(maxsize=1_024)
def _all_folded(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_folded, names))


@lru_cache(maxsize=1_024)
def _shown_name(key: str) -> str:
    return quoted(key, LONGEST_NAME)[1:-1]


def _text(name: str, value: object) -> str:
    if isinstance(value, Mapping | list | bool | bytes):
        raise HelixError(f'"{name}" is {_shown(value)}; give text')
    return "" if value is None else str(value)


def _shown(value: object) -> str:
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "an object"
    return quoted(str(value))
