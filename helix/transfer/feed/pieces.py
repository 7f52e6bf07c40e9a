"""A piece of a file: how blocks are packed into pieces, and how code is split at definitions."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from helix.code.definitions import definitions
from helix.text.prose import COLONS

PIECE_CHARACTERS = 1_500
DEFINITION_CHARACTERS = 4_000  # more than for prose: half a function is seldom of use
# A block is never cut, unless an entry could not hold it: a character may take four bytes.
LONGEST_BLOCK = 200_000
_PREAMBLE = ("#", "//", "/*", "*", "@", "--", ";", "[", "template")


class Piece(Struct, frozen=True):
    """A part of a file, with the number of its first line."""

    line: int
    text: str
    name: str = ""  # its headings or its definition


def packed(blocks: Iterable[Piece], size: int = PIECE_CHARACTERS) -> Iterator[Piece]:
    """Join neighbours up to `size`. What ends in a colon stays with what it announces."""
    run: list[Piece] = []
    length = 0
    for block in (part for whole in blocks for part in _storable(whole)):
        total = length + len(block.text)
        announced = bool(run) and run[-1].text.endswith(COLONS) and length < 2 * size
        if run and total > size and not announced:
            yield _joined(run)
            run, length = [], 0
        run.append(block)
        length += len(block.text)
    if run:
        yield _joined(run)


def block_of(lines: list[str], start: int, end: int) -> Piece:
    return Piece(start + 1, "\n".join(map(str.rstrip, lines[start:end])).rstrip())


def split_code(path: str, text: str) -> Iterator[Piece]:
    """The pieces of a source file, each of which starts at a definition or continues one."""
    lines = text.split("\n")
    names = {0: ""}  # by the line at which each starts
    floor = 0
    for name, line in sorted(definitions(path, text), key=lambda found: found[1]):
        start = line - 1
        # Comments and decorators belong to the definition below them.
        while start > floor and lines[start - 1].lstrip().startswith(_PREAMBLE):
            start -= 1
        names[start] = name
        floor = line
    for start, end in pairwise((*sorted(names), len(lines))):
        for piece in packed(_paragraphs(lines, start, end), DEFINITION_CHARACTERS):
            yield Piece(piece.line, piece.text, names[start])


def _paragraphs(lines: list[str], start: int, end: int) -> Iterator[Piece]:
    for is_written, run in groupby(range(start, end), lambda n: bool(lines[n].strip())):
        if is_written:
            numbers = list(run)
            yield block_of(lines, numbers[0], numbers[-1] + 1)


def _joined(run: list[Piece]) -> Piece:
    return Piece(run[0].line, "\n\n".join(block.text for block in run))


def _storable(block: Piece) -> Iterator[Piece]:
    """A block in parts that an entry can hold, cut at line ends where there are any."""
    line, start = block.line, 0
    while start < len(block.text):
        end = start + LONGEST_BLOCK
        if end < len(block.text):
            end = block.text.rfind("\n", start, end) + 1 or end
        text = block.text[start:end]
        if text.strip():
            yield Piece(line, text.rstrip())
        line += text.count("\n")
        start = end
