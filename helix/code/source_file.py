"""A file that a tool touches: its text and its symbols, read once per version."""

import os
from functools import lru_cache

from msgspec import Struct

from helix.code.definitions import definitions
from helix.code.syntax import grammar_for
from helix.store.files import Stamp, stamp_of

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


def read_source(path: str, always: bool = False) -> SourceFile:
    """A file that is missing, special or binary has no text, and a huge one only its start.

    Unless `always` is set, neither has a file in no known language.
    """
    may_be_script = "." not in os.path.basename(path)
    if not (always or may_be_script or grammar_for(path)):
        return SourceFile()
    try:
        if not os.path.isfile(path):  # opening a named pipe would disturb its writer
            return SourceFile()
        return _read(path, stamp_of(path))
    except OSError:  # the tool itself will report it
        return SourceFile()


@lru_cache(CACHED_FILES)
def _read(path: str, _: Stamp) -> SourceFile:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read(READ_CHARACTERS)
    return SourceFile() if "\0" in text else SourceFile(text, definitions(path, text))
