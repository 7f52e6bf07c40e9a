"""The file that a tool is about to touch: its text and its symbols, read once per version."""

from __future__ import annotations

import os
import stat

from helix.code.symbols import definitions, has_symbols
from helix.disk.files import Stamp, open_private
from helix.hooks.names import is_distinctive, term_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from helix.home import Store

# A store's empty file, whose time tells the anchor job that the code is worth a look.
CODE_TOUCHED = "code.touched"
READ_BYTES = 512 * 1024
MOST_SYMBOLS = 1_000
CACHED_FILES = 32
CACHED_NAMES = 50_000

_cached: dict[str, Source] = {}


class _SymbolKeys(dict[str, int]):
    """Each name's term key, or 0 for a common name. An edit leaves most names as they were."""

    def __missing__(self, name: str) -> int:
        if len(self) >= CACHED_NAMES:
            self.clear()
        key = self[name] = term_key(name) if is_distinctive(name) else 0
        return key


_symbol_keys = _SymbolKeys()


class Source:
    __slots__ = ("definitions", "stamp", "text")

    def __init__(self, path: str = "", text: str = "", stamp: Stamp | None = None) -> None:
        self.stamp = stamp
        self.text = text
        self.definitions = definitions(path, text)

    def names(self) -> list[str]:
        return [name for name, _ in self.definitions]

    def around(self, fragment: str) -> tuple[range, list[str]]:
        """The lines and the names of the definitions that a piece of the text lies in."""
        if (start := self.text.find(fragment)) < 0:
            return range(0), []
        first = self.text.count("\n", 0, start) + 1
        return self.spanning(first, first + fragment.rstrip("\n").count("\n"))

    def spanning(self, first: int, last: int) -> tuple[range, list[str]]:
        """The same, for the lines from `first` to `last`."""
        begin = max((line for _, line in self.definitions if line <= first), default=first)
        after = (line for _, line in self.definitions if line > last)
        end = min(after, default=last + 1 if begin == first else self.text.count("\n") + 2)
        return range(begin, end), [name for name, line in self.definitions if begin <= line < end]

    def first_written(self, old: str, new: str) -> tuple[int, int] | None:
        """The number and the length of the first line that an edit would write anew."""
        if not old or (start := self.text.find(old)) < 0:
            return None
        head = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        tail = self.text[start + len(old) :].partition("\n")[0]
        before = {line.strip() for line in f"{head}{old}{tail}".split("\n")}
        first = self.text.count("\n", 0, start) + 1
        for number, line in enumerate(f"{head}{new}{tail}".split("\n"), first):
            if line.strip() and line.strip() not in before:
                return number, len(line)
        return None


_NOTHING = Source()


def keyed(names: list[str]) -> dict[str, int]:
    """The distinctive names among these, each with its term's key."""
    return {name: key for name in names[:MOST_SYMBOLS] if (key := _symbol_keys[name])}


def touch_code(store: Store) -> None:
    fd = open_private(store.file(CODE_TOUCHED), os.O_WRONLY | os.O_NONBLOCK)
    try:
        os.utime(fd)
    finally:
        os.close(fd)


def read_source(path: str, always: bool = False) -> Source:
    """A file that is missing, special or binary has no text, and a huge one only its start.

    Unless `always` is set, neither has a file in no known language.
    """
    if not (always or has_symbols(path)):
        return _NOTHING
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe would disturb its writer
            return _NOTHING
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
        if path not in _cached or _cached[path].stamp != stamp:
            with open(path, "rb", buffering=0) as file:
                data = file.read(min(READ_BYTES, status.st_size))
            if len(_cached) >= CACHED_FILES:
                del _cached[next(iter(_cached))]
            text = "" if b"\0" in data else data.decode("utf-8", "replace").removeprefix("\ufeff")
            _cached[path] = Source(path, text.replace("\r\n", "\n"), stamp)
    except (OSError, ValueError):  # the tool itself will report it
        return _NOTHING
    return _cached[path]
