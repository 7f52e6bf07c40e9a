"""A file being imported, and what a format makes of it: notes, and problems."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.ingest import metadata
from helix.ingest.decoding import read_head, read_text
from helix.ingest.fields import Fields
from helix.ingest.front_matter import read_front_matter, split_front_matter
from helix.ingest.json_records import json_records
from helix.store.log.entry import Entry
from helix.writing.masking import Masking

SNIFFED_RECORDS = 50
MARKDOWN_SUFFIXES = (".md", ".markdown")


class Note(Struct, frozen=True):
    """An entry as its file gives it. Its links may still be `names` of other notes."""

    entry: Entry
    place: str  # file:line
    names: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()  # names that become links if such a note comes along
    links_into_store: bool = False  # its `topic:index` means this store, and not its old one
    details: tuple[str, ...] = ()  # lines for the end of its text, such as its status


class Problem(Struct, frozen=True):
    """A record that cannot be imported."""

    place: str
    cause: str


Reading = Iterator[Note | Problem]


class Source:
    """A file to import. It is read when first wanted, and once."""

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
        source = cls(name, now)
        source.head, source.text = b"", text.removeprefix("\ufeff")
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
    def front_matter(self) -> Fields:
        return read_front_matter(split_front_matter(self.text)[0])

    @cached_property
    def body(self) -> str:
        return split_front_matter(self.text)[1]

    @cached_property
    def first_records(self) -> list[Fields]:
        records = islice(json_records(self.text), SNIFFED_RECORDS)
        return [Fields(record.value) for record in records if isinstance(record.value, dict)]

    def date_of(self, record: Fields, *own: str) -> Minutes:
        """A record's date, under its format's `own` names or any usual one, or else now."""
        return metadata.date_of(record, *own, default=self.now, now=self.now)

    def has_records_with(self, *names: str) -> bool:
        return any(record.has(*names) for record in self.first_records)

    def read_records(self, read: Callable[[Fields, str, str], Iterable[Note]]) -> Reading:
        """Give each JSON record to `read`, with its place and its list's key."""
        for record in json_records(self.text):
            place = f"{self.path}:{record.line}"
            if record.error:
                yield Problem(place, record.error)
                continue
            try:
                fields = Fields(record.value)
                yield from read(fields, place, record.group)
                self.fields_not_kept.update(fields.unread())
            except HelixError as error:
                yield Problem(place, str(error))
