"""A file that a tool touches: its text and its symbols, read once per version."""

import os
from functools import lru_cache

from msgspec import Struct

from helix.code.definitions import Outline, outline_of
from helix.code.syntax import grammar_for
from helix.store.files import MISSING, stamp_of

READ_CHARACTERS = 512 * 1024
CACHED_FILES = 32


class SourceFile(Struct, frozen=True):
    """A file's text, and the names that it defines with their lines."""

    text: str = ""
    definitions: list[tuple[str, int]] = []

    def names(self) -> list[str]:
        return [name for name, _ in self.definitions]

    def around(self, fragment: str) -> tuple[range, list[str]]:
        """The lines and the names of the definitions that a piece of the text lies in."""
        if (start := self.text.find(fragment)) < 0:
            return range(0), []
        first = self.text.count("\n", 0, start) + 1
        return self.spanning(first, first + fragment.rstrip("\n").count("\n"))

    def spanning(self, first: int, last: int) -> tuple[range, list[str]]:
        """The lines and the names of the definitions that the lines `first` to `last` lie in."""
        begin = max((line for _, line in self.definitions if line <= first), default=first)
        after = (line for _, line in self.definitions if line > last)
        end = min(after, default=last + 1 if begin == first else self.text.count("\n") + 2)
        return range(begin, end), [name for name, line in self.definitions if begin <= line < end]


def read_source(path: str, always: bool = False) -> SourceFile:
    """Read a file, or the start of a huge one. One that is missing, special or binary is empty.

    So is a file in no known language, unless `always` is set.
    """
    if not grammar_for(path) and os.path.islink(path):
        path = os.path.realpath(path)  # its name may tell the language
    may_be_script = "." not in os.path.basename(path)
    if not (always or may_be_script or grammar_for(path)):
        return SourceFile()
    try:
        if not os.path.isfile(path):  # opening a named pipe would disturb its writer
            return SourceFile()
        return _reader_of(path).read()
    except OSError:  # the tool itself will report it
        return SourceFile()


class _Reader:
    """The reader of one path. Its last version spares most of the parsing of the next."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._last = MISSING, SourceFile(), Outline()

    def read(self) -> SourceFile:
        last_stamp, source, outline = self._last
        if (stamp := stamp_of(self._path)) != last_stamp:
            with open(self._path, encoding="utf-8-sig", errors="replace") as file:
                text = file.read(READ_CHARACTERS)
            text = "" if "\0" in text else text
            outline = outline_of(self._path, text, outline)
            source = SourceFile(text, outline.definitions())
            self._last = stamp, source, outline
        return source


_reader_of = lru_cache(CACHED_FILES)(_Reader)
