"""A file being imported, and what a format makes of it: incoming entries, and problems."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.entry.entry import Entry
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.text.secrets import quoted
from helix.transfer import metadata
from helix.transfer.decoder import read_head, read_text
from helix.transfer.fields import Fields, read_document

SNIFFED_RECORDS = 50
MARKDOWN_SUFFIXES = (".md", ".markdown")
# The start of JSON whose first line does not hold a whole value, and so is no JSON Lines.
_SPREAD_OUT = re.compile(r"\s*+.*(?:[\[{,:][ \t]*\n|\n\s*[\]},])")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_BETWEEN_DOCUMENTS = re.compile(r"(?<=\})\n(?=\s*\{)")  # as `jq` prints several


class Incoming(Struct, frozen=True):
    """An entry as its file gives it, whose links may still be `names` of other entries."""

    entry: Entry
    place: str  # file:line
    names: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()  # names that become links if such an entry comes along
    links_into_store: bool = False  # its `topic:index` means this store, and not its old one
    details: tuple[str, ...] = ()  # lines for the end of its text, such as its status


class Problem(Struct, frozen=True):
    """A record that cannot be imported."""

    place: str
    cause: str


class JsonRecord(Struct, frozen=True):
    """A value in a JSON file."""

    place: str
    value: object
    group: str = ""  # the key of the list that holds it


Reading = Iterator[Incoming | Problem]


class Source:
    """A file to import, which is read once, when first wanted."""

    def __init__(
        self, path: str, now: Minutes, root: str = "", project: str = "", encoding: str = ""
    ) -> None:
        self.path = path
        self.now = now
        self.root = root or os.path.dirname(path)  # the folder that is being imported
        self.project = project  # the name of the project that gets the notes, if one does
        self.encoding = encoding
        self.is_project_chosen = False  # the user named it, as the file calls it
        self.masking = Masking()  # a format that takes a text apart masks it first
        self.notices: list[str] = []
        self.deletions: list[Entry] = []  # the markers in it, if it is a log
        self.reason_to_leave = ""  # of a file that was met in a folder, and is not to be read
        self.left_out: Counter[str] = Counter()  # records, by reason
        self.fields_not_kept: Counter[str] = Counter()

    @classmethod
    def of_text(cls, name: str, text: str, now: Minutes) -> "Source":
        """A source that has no file, for a text that a tool call gave."""
        source = cls(name, now)
        source.head = b""
        source.text = text.removeprefix("\ufeff")
        return source

    @cached_property
    def head(self) -> bytes:
        return read_head(self.path)

    @cached_property
    def text(self) -> str:
        return read_text(self.path, self.encoding, self.notices)

    @property
    def saved(self) -> Minutes:
        return min(clock.from_unix(os.stat(self.path).st_mtime), self.now)

    @cached_property
    def written(self) -> Minutes:
        """A Markdown file's date: that of its front matter, or else when it was saved."""
        own = ("date", "created", "created_at", "modified")
        return metadata.date_of(self.front_matter, *own, default=self.saved, now=self.now)

    @property
    def stem(self) -> str:
        return os.path.splitext(os.path.basename(self.path))[0]

    @property
    def is_markdown(self) -> bool:
        return self.path.lower().endswith(MARKDOWN_SUFFIXES)

    @cached_property
    def _document(self) -> tuple[Fields, str]:
        return read_document(self.text)

    @property
    def front_matter(self) -> Fields:
        return self._document[0]

    @property
    def body(self) -> str:
        return self._document[1]

    @cached_property
    def first_records(self) -> list[JsonRecord | Problem]:
        return list(islice(self._records(), SNIFFED_RECORDS))

    def date_of(self, record: Fields, *own: str) -> Minutes:
        """A record's date, under its format's `own` names or any usual one, or else now."""
        return metadata.date_of(record, *own, default=self.now, now=self.now)

    def has_records_with(self, *names: str) -> bool:
        values = (record.value for record in self.first_records if isinstance(record, JsonRecord))
        return any(isinstance(value, dict) and Fields(value).has(*names) for value in values)

    def read_records(
        self, read: Callable[[Fields, str, str], Iterable[Incoming | Problem]]
    ) -> Reading:
        """Give each JSON record to `read`, with its place and its list's key."""
        for record in self._records():
            if isinstance(record, Problem):
                yield record
                continue
            try:
                fields = Fields(record.value)
                yield from read(fields, record.place, record.group)
                self.fields_not_kept.update(fields.unread())
            except HelixError as error:
                yield Problem(record.place, str(error))

    def _records(self) -> Iterator[JsonRecord | Problem]:
        """Each line of JSON Lines, or the records in a JSON document."""
        is_json_lines = "\n" in self.text.strip() and not _SPREAD_OUT.match(self.text)
        lines = (match[0] for match in _LINE.finditer(self.text))
        line = 1
        for text in lines if is_json_lines else _BETWEEN_DOCUMENTS.split(self.text):
            try:
                if text.strip():
                    value = _JSON.decode(text.removeprefix("\ufeff").rstrip())
                    place = f"{self.path}:{line}"
                    if is_json_lines:
                        yield JsonRecord(place, value)
                    else:
                        yield from _records_in(value, place)
            except json.JSONDecodeError as error:
                fault = error.msg.removesuffix(" at").lower()
                cause = f"bad JSON at column {error.colno} ({fault})"
                yield Problem(f"{self.path}:{line + error.lineno - 1}", cause)
            except (ValueError, RecursionError):
                cause = "the JSON is nested too deeply, or a number in it is too long"
                yield Problem(f"{self.path}:{line}", cause)
            line += text.count("\n") + 1


def _records_in(value: object, place: str) -> Iterator[JsonRecord]:
    """The items of a list, or of an object's lists of objects. Any other value is one record."""
    lists = {"": value} if isinstance(value, list) else _lists_of_records(value)
    is_empty_export = isinstance(value, dict) and all(items == [] for items in value.values())
    if not (lists or is_empty_export):
        yield JsonRecord(place, value)
    for group, items in lists.items():
        of_group = f" of {quoted(group)}" if group else ""
        for number, item in enumerate(items, 1):
            yield JsonRecord(f"{place}, record {number}{of_group}", item, group)


def _lists_of_records(value: object) -> dict[str, list[object]]:
    """An object's lists of objects, unless the object is itself a note or an entity."""
    if not isinstance(value, dict):
        return {}
    lists = {
        key: items
        for key, items in value.items()
        if isinstance(items, list) and any(isinstance(item, dict) for item in items)
    }
    if not lists:
        return {}
    fields = Fields(value)
    is_note = isinstance(fields.value("text", "content"), str)
    is_entity = isinstance(fields.value("name"), str) and fields.has("observations")
    return {} if is_note or is_entity else lists


def _with_lists_joined(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """An object in which a repeated key keeps all its lists: the original repeats a topic."""
    joined: dict[str, object] = {}
    for key, value in pairs:
        earlier = joined.get(key)
        if isinstance(earlier, list) and isinstance(value, list):
            earlier.extend(value)
        else:
            joined[key] = value
    return joined


_JSON = json.JSONDecoder(object_pairs_hook=_with_lists_joined, strict=False)
