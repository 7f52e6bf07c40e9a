"""A piece of a file, and how a run of blocks is packed into pieces of a readable size."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

PIECE_CHARACTERS = 1_500
# A block is never cut, unless an entry could not hold it: a character may take four bytes.
LONGEST_BLOCK = 200_000


class Piece(Struct, frozen=True):
    line: int
    text: str
    name: str = ""  # its headings or its definition, by which it is known when its text changes


def packed(blocks: Iterable[Piece], size: int = PIECE_CHARACTERS) -> Iterator[Piece]:
    """Join neighbours up to `size`. What ends in a colon stays with what it announces."""
    run: list[Piece] = []
    length = 0
    for block in (part for whole in blocks for part in _storable(whole)):
        total = length + len(block.text)
        announced = bool(run) and run[-1].text.endswith(":") and length < 2 * size
        if run and total > size and not announced:
            yield _joined(run)
            run, length = [], 0
        run.append(block)
        length += len(block.text)
    if run:
        yield _joined(run)


def block_of(lines: list[str], start: int, end: int) -> Piece:
    return Piece(start + 1, "\n".join(map(str.rstrip, lines[start:end])).rstrip())


def _joined(run: list[Piece]) -> Piece:
    return Piece(run[0].line, "\n\n".join(block.text for block in run))


def _storable(block: Piece) -> Iterator[Piece]:
    line, start = block.line, 0
    while start < len(block.text):
        end = start + LONGEST_BLOCK
        if end < len(block.text):
            end = block.text.rfind("\n", start, end) + 1 or end
        if (text := block.text[start:end]).strip():
            yield Piece(line, text.rstrip())
        line, start = line + text.count("\n"), end
