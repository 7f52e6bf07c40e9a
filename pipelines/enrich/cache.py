"""What the servers answered, and how long each wants to be left alone. All stores share it."""

import zlib
from typing import TypeVar

import msgspec
from msgspec import Struct

from helix.clock import DAY, Minutes
from helix.store import files
from helix.store.home import Home
from helix.store.layout import WEB_CACHE, matching
from helix.text.hashing import hash_text

# Longer than an entry lasts, so that its page can then be asked for conditionally.
KEPT = 45 * DAY


class Answer(Struct, frozen=True):
    """What a server last answered for one address."""

    fetched: Minutes
    status: int = 0
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    etag: str = ""
    last_modified: str = ""
    problem: str = ""  # why it is no page


class Host(Struct, frozen=True):
    """How a host has behaved, and how often it was asked."""

    paused_until: Minutes = 0
    failures: int = 0  # in a row
    day: int = 0
    requests: int = 0  # on that day


Record = TypeVar("Record", Answer, Host)


class Cache:
    """A file for each record, named by a hash. One that is damaged is as good as missing."""

    def __init__(self, home: Home) -> None:
        self._folder = home.file(WEB_CACHE)

    def get(self, kind: type[Record], key: str) -> Record | None:
        try:
            data = zlib.decompress(files.read_or_empty(self._path(kind, key)))
            return msgspec.msgpack.decode(data, type=kind)
        except (zlib.error, msgspec.DecodeError):
            return None

    def put(self, key: str, record: Record) -> None:
        data = zlib.compress(msgspec.msgpack.encode(record), 1)
        files.replace(self._path(type(record), key), [data])

    def prune(self) -> None:
        files.remove_older_than(KEPT * 60, matching(self._folder, "*"))

    def _path(self, kind: type[Record], key: str) -> str:
        return f"{self._folder}/{hash_text(key):016x}.{kind.__name__.lower()}"
