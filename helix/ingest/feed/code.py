"""Split a source file at its definitions."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from helix.code.definitions import definitions
from helix.ingest.feed.pieces import Piece, block_of, packed

# Longer than a piece of prose: half a function is seldom of use.
DEFINITION_CHARACTERS = 4_000
_PREAMBLE = ("#", "//", "/*", "*", "@", "--", ";", "[", "template")


def split_code(path: str, text: str) -> Iterator[Piece]:
    lines = text.split("\n")
    names, floor = {0: ""}, 0
    for name, line in sorted(definitions(path, text), key=lambda found: found[1]):
        start = line - 1
        # Comments and decorators belong to the definition below them.
        while start > floor and lines[start - 1].lstrip().startswith(_PREAMBLE):
            start -= 1
        names[start], floor = name, line
    for start, end in pairwise((*sorted(names), len(lines))):
        for piece in packed(_paragraphs(lines, start, end), DEFINITION_CHARACTERS):
            yield Piece(piece.line, piece.text, names[start])


def _paragraphs(lines: list[str], start: int, end: int) -> Iterator[Piece]:
    for is_written, run in groupby(range(start, end), lambda n: bool(lines[n].strip())):
        if is_written:
            numbers = list(run)
            yield block_of(lines, numbers[0], numbers[-1] + 1)
