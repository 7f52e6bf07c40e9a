"""A file's code without its layout and comments, and the extent of the block at a line.

Fingerprints in users' logs depend on every rule here. A change needs a new fingerprint version.
"""

import os
import re
import stat
from bisect import bisect_left
from functools import cached_property, lru_cache
from zlib import crc32

from helix.limits import MIB
from helix.store.files import Stamp

LARGEST_FILE = 4 * MIB
LONGEST_BLOCK = 80  # lines of code; of a longer block only the start is watched
FARTHEST_PARENT = 400

_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_PREPROCESSED = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm", ".cs", ".swift")
_COMMENTS = (b"//", b"/*", b"* ", b"*/", b"-- ", b"<!--")
_NOT_COMMENTS = (b"#[", b"#!")
_DECORATORS = (b"@", b"#[")
_CLOSERS = (b")", b"]", b"}", b"</")
_CLOSING_WORDS = frozenset((b"end", b"fi", b"done", b"esac"))
_QUOTES = bytes.maketrans(b"'", b'"')
_STEM = re.compile(rb"^.{1,3}[^(={\[:\n]{0,57}", re.MULTILINE)
_TRAILING_COMMA = re.compile(rb",(?=[)\]}]|$)")
_LABEL = re.compile(rb"\w+:")
_HEADING = re.compile(rb"#{1,6}(?= )")


class Listing:
    """A file's lines of code, without blank lines and comments. A place is an index into `code`."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.lines = data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
        self.is_prose = path.lower().endswith(_PROSE)
        self._is_preprocessed = path.lower().endswith(_PREPROCESSED)
        stripped = enumerate(map(bytes.strip, self.lines), 1)
        kept = [(number, line) for number, line in stripped if line and not self._is_comment(line)]
        self.numbers = [number for number, _ in kept]
        joined = b"\n".join(line for _, line in kept)
        self.code = joined.translate(_QUOTES, b" \t").split(b"\n") if kept else []

    def place_of(self, line: int) -> int:
        """The first code at or after a line: a comment describes what follows it."""
        return bisect_left(self.numbers, line)

    def prefix(self, place: int) -> int:
        """A hash of a line's start, such as `def total`, which outlasts a change to the rest."""
        return self._stems[place] if 0 <= place < len(self.code) else 0

    def with_prefix(self, prefix: int) -> list[int]:
        return self._places.get(prefix, [])

    def digest(self, start: int, end: int) -> int:
        """A hash that wrapping, indentation, quote style and trailing commas do not affect."""
        return crc32(_TRAILING_COMMA.sub(b"", b"".join(self.code[start:end])))

    def parent(self, place: int) -> int:
        """The line that opens the block around this one, or -1."""
        if depth := self._depth(place):
            for other in range(place - 1, max(-1, place - FARTHEST_PARENT), -1):
                if self._depth(other) < depth and not self.code[other].startswith((b"{", b")")):
                    return other
        return -1

    def block_end(self, start: int) -> int:
        """Where the statement, definition, paragraph or section that starts here ends."""
        limit = min(len(self.code), start + LONGEST_BLOCK)
        goes_on = self._prose_goes_on if self.is_prose else self._code_goes_on
        return next((end for end in range(start + 1, limit) if not goes_on(start, end)), limit)

    @cached_property
    def _stems(self) -> list[int]:
        return list(map(crc32, _STEM.findall(b"\n".join(self.code))))

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        places: dict[int, list[int]] = {}
        for place, prefix in enumerate(self._stems):
            places.setdefault(prefix, []).append(place)
        return places

    def _code_goes_on(self, start: int, place: int) -> bool:
        depth, own = self._depth(start), self._depth(place)
        if own != depth:
            return own > depth
        line, last = self.code[place], self.code[place - 1]
        if self.code[start].startswith(_DECORATORS) and last.startswith((*_DECORATORS, b")")):
            return not last.endswith((b":", b"{"))
        if self._depth(place - 1) > depth:
            return line.startswith(_CLOSERS) or line in _CLOSING_WORDS or line == b"{"
        return line == b"{" and not last.endswith((b",", b";", b"}"))

    def _prose_goes_on(self, start: int, place: int) -> bool:
        opening, heading = (_HEADING.match(self._raw(each)) for each in (start, place))
        if opening or heading:
            return not heading
        return self.numbers[place] == self.numbers[place - 1] + 1

    def _depth(self, place: int) -> int:
        line = self._raw(place)
        # Directives and labels stand at the margin, even in the middle of a function.
        last = min(len(self.code) - 1, place + LONGEST_BLOCK) if self._is_preprocessed else place
        while place < last and (line.startswith(b"#") or _LABEL.fullmatch(line.rstrip())):
            place += 1
            line = self._raw(place)
        return len(line) - len(line.lstrip())

    def _raw(self, place: int) -> bytes:
        return self.lines[self.numbers[place] - 1]

    def _is_comment(self, line: bytes) -> bool:
        if line[0] not in b"#/*-<" or self.is_prose:
            return False
        if line.startswith(b"#"):
            is_name = line[1:2].isalpha()  # a selector in CSS, a private field in JavaScript
            return not (self._is_preprocessed or is_name or line.startswith(_NOT_COMMENTS))
        return line.startswith(_COMMENTS) or line == b"*"


def path_inside(root: str, path: str) -> str:
    """The real path of a source, or "" if it leads out of the project."""
    if not root or "\0" in path:
        return ""
    real = os.path.realpath(os.path.join(root, path))
    return real if real.startswith(os.path.join(os.path.realpath(root), "")) else ""


def read_listing(root: str, path: str) -> Listing | None:
    """A file's listing, or None unless it is a text file of the project, and not too large."""
    try:
        status = os.stat(real := path_inside(root, path))
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            return None
        return _read(real, (status.st_ino, status.st_size, status.st_ctime_ns))
    except OSError:
        return None


@lru_cache(maxsize=16)
def _read(path: str, _: Stamp) -> Listing | None:
    # Not blocking, in case a pipe has just taken the file's place.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        data = file.read(LARGEST_FILE)
    return Listing(path, data) if data is not None and b"\0" not in data else None
