"""Find the files that an old commit is about, in the project as it is today."""

import contextlib
import os
import re

from msgspec import Struct

from helix.errors import HelixError
from helix.ingest.decoding import read_text
from helix.ingest.feed import kinds

SWEEPING_FILES = 30  # a commit that touches more is about none of them
_WORD = re.compile(r"\w+")
_IDENTIFIER = re.compile(
    r"_*[A-Za-z][A-Za-z\d]*(_[A-Za-z\d]+)+_*|[A-Za-z][a-z\d]+([A-Z][a-z\d]{2,})+"
)
_ADDRESS_OR_FILE = re.compile(r"\S*://\S*|[\w/-]{1,200}\.[a-z]{1,3}\b(?![(.])")
# Written like identifiers, and yet no code is expected to name them.
_BRANDS = frozenset(("GitHub", "GitLab", "JavaScript", "TypeScript", "FreeBSD"))


class Subjects(Struct, frozen=True):
    paths: tuple[str, ...] = ()  # by their names today, the main one first
    left_out: str = ""  # why there is none


class Checkout:
    def __init__(self, root: str, renames: dict[str, list[str]]) -> None:
        self._root = root
        self._renames = renames
        self._texts: dict[str, str] = {}

    def subjects(self, changed: dict[str, int], message: str) -> Subjects:
        # What a commit says about a document, the document says better.
        paths = [p for p in changed if not (kinds.is_document(p) or kinds.is_bookkeeping(p))]
        if not paths:
            return Subjects(left_out="documents only" if changed else "no change")
        if len(changed) > SWEEPING_FILES:
            return Subjects(left_out="too many files")
        words = set(_WORD.findall(message.lower()))
        largest = max(changed[path] for path in paths)

        def importance(path: str) -> tuple[bool, bool, int]:
            is_named = os.path.splitext(os.path.basename(path))[0].lower() in words
            is_product = kinds.is_product(path)
            return is_product, is_named and 3 * changed[path] >= largest, changed[path]

        named = _identifiers(message)
        today = [self._today(path, named) for path in sorted(paths, key=importance, reverse=True)]
        if not today[0]:
            return Subjects(left_out="file gone")
        today = list(dict.fromkeys(filter(None, today)))
        # One missing name may be a caller's or an error's. If all are missing, the code has left.
        is_obsolete = named and not any(self._count(named, path) for path in today)
        return Subjects(left_out="code gone") if is_obsolete else Subjects(tuple(today))

    def _today(self, path: str, named: set[str]) -> str:
        """A file's name today. Of the heirs of one that was split, that with the named code."""
        heirs = [
            heir
            for heir in (path, *self._renames.get(path, ()))
            if os.path.isfile(os.path.join(self._root, heir))
        ]
        return max(heirs, key=lambda heir: self._count(named, heir), default="")

    def _count(self, named: set[str], path: str) -> int:
        if named and path not in self._texts:
            self._texts[path] = ""
            with contextlib.suppress(HelixError):
                self._texts[path] = read_text(os.path.join(self._root, path), "utf-8")
        return sum(name in self._texts[path] for name in named)


def _identifiers(message: str) -> set[str]:
    words = _WORD.findall(_ADDRESS_OR_FILE.sub(" ", message))
    return {word for word in words if len(word) < 80 and _IDENTIFIER.fullmatch(word)} - _BRANDS
