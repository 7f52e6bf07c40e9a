"""What the auto-tag job remembers in `spiral.db`, so that it redoes only what a change affects."""

import contextlib
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from helix.home import Store
from helix.spiral.database import open_database

Record = TypeVar("Record", bound=Struct)


class Verdict(Struct, frozen=True, array_like=True, gc=False):
    """On an untagged entry."""

    seal: int  # changes with all that the verdict rests on, other entries aside
    tags: tuple[str, ...]
    reach: float
    voted: tuple[str, ...]  # every tag that had a share
    options: tuple[str, ...]  # for the language model, until it has been asked


class Example(Struct, frozen=True, array_like=True, gc=False):
    seal: int
    tags: tuple[str, ...]


class Trial(Struct, frozen=True, array_like=True, gc=False):
    """The language model's try at an entry whose tags are known. None is an abstention."""

    model: str
    right: bool | None


class Page(dict[str, Record], Generic[Record]):
    """One table, by entry id. Change it like any dict."""

    def __init__(self, table: str, record: type[Record]) -> None:
        self.table = table
        self.decode = msgspec.msgpack.Decoder(record).decode
        self.saved: dict[str, Record] = {}


class Ledger:
    """The database is open only to load and to save: other jobs write to it too."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.verdicts = Page("tag_verdicts", Verdict)
        self.examples = Page("tag_examples", Example)
        self.trials = Page("tag_trials", Trial)
        self._pages: list[Page[Any]] = [self.verdicts, self.examples, self.trials]
        with open_database(store) as database:
            for page in self._pages:
                columns = "(id TEXT PRIMARY KEY, record BLOB) WITHOUT ROWID"
                database.execute(f"CREATE TABLE IF NOT EXISTS {page.table} {columns}")
                for entry_id, record in database.execute(f"SELECT id, record FROM {page.table}"):
                    with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, TypeError):
                        page[entry_id] = page.decode(record)  # a damaged one is worked out again
                page.saved = dict(page)

    def save(self) -> None:
        with open_database(self._store) as database:
            for page in self._pages:
                gone = [(entry_id,) for entry_id in page.saved.keys() - page.keys()]
                changed = [
                    (entry_id, msgspec.msgpack.encode(record))
                    for entry_id, record in page.items()
                    if page.saved.get(entry_id) != record
                ]
                database.executemany(f"DELETE FROM {page.table} WHERE id = ?", gone)
                database.executemany(f"REPLACE INTO {page.table} VALUES (?, ?)", changed)
                page.saved = dict(page)
