"""Split Markdown, reStructuredText and plain text at headings, and never inside a code block."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from markdown_it import MarkdownIt
from msgspec import Struct

from helix.ingest.feed.pieces import PIECE_CHARACTERS, Piece, block_of, packed
from helix.ingest.feed.prose import plain_markdown, plain_restructured
from helix.text.formatting import clip

TITLE_CHARACTERS = 85
TRAIL = " › "
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1{2,}\s*")
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\](?:\([^()]{0,500}\)|\[[^\[\]]{0,200}\])")
# Badges, logos and comments, which tell a reader of text nothing.
_ORNAMENT = re.compile(
    r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<[^<>]*>|\]\([^()]*\)|\]\[[^\[\]]*\]"
)
_SPHINX_PLUMBING = re.compile(
    r"\.\. (?:[_|]|(?:toctree|image|contents|include|raw|index|highlight|module|currentmodule"
    r"|rst-class|meta)::|(?:auto\w+|literalinclude)::.*(?:\n +:.*)*\Z)|:\w+:\Z"
)


class Heading(Struct, frozen=True):
    line: int
    depth: int
    title: str


def split_markdown(text: str, title: str = "") -> Iterator[Piece]:
    """The `title` stands above the text, until a heading of the first level replaces it."""
    above = [Heading(1, 1, title)] if title else []
    return _sections(chain(above, _markdown_blocks(text)))


def split_restructured(text: str) -> Iterator[Piece]:
    return _sections(_restructured_blocks(text.split("\n")))


def _sections(blocks: Iterable[Heading | Piece]) -> Iterator[Piece]:
    trail: list[Heading] = []
    body: list[Piece] = []
    for block in blocks:
        if isinstance(block, Heading):
            yield from _section(trail, body)
            trail, body = [*(above for above in trail if above.depth < block.depth), block], []
        else:
            body.append(block)
    yield from _section(trail, body)


def _section(trail: list[Heading], body: list[Piece]) -> Iterator[Piece]:
    """Each piece opens with the headings above it, so that it can be understood alone."""
    titles = [clip(above.title, TITLE_CHARACTERS) for above in trail if above.title]
    while len(name := TRAIL.join(titles)) > TITLE_CHARACTERS:
        del titles[len(titles) > 2]  # the document's title and the nearest heading say most
    for number, piece in enumerate(packed(body)):
        line = trail[-1].line if trail and not number else piece.line
        opening = f"{name.removesuffix(':')}{'' if name[-1] in '?!.' else ':'}\n" if name else ""
        yield Piece(line, opening + piece.text, name)


def _markdown_blocks(text: str) -> Iterator[Heading | Piece]:
    lines = text.split("\n")
    tokens = _MARKDOWN.parse(text)
    long_list = False
    for number, token in enumerate(tokens):
        is_item = long_list and token.type == "list_item_open" and token.level == 1
        if token.map is None or (token.level and not is_item):
            continue
        block = block_of(lines, *token.map)
        if not token.level:
            long_list = token.type.endswith("list_open") and len(block.text) > PIECE_CHARACTERS
            if long_list:
                continue  # its items follow, each a block
        if token.type == "heading_open":
            title = _LINK.sub(r"\1", _LINK.sub(r"\1", tokens[number + 1].content))
            yield Heading(block.line, int(token.tag[1]), " ".join(title.split()))
        elif token.type in ("fence", "code_block"):
            yield block
        elif any(map(str.isalnum, _ORNAMENT.sub("", block.text))):
            is_html = token.type == "html_block"
            yield block if is_html else Piece(block.line, plain_markdown(block.text))


def _restructured_blocks(lines: list[str]) -> Iterator[Heading | Piece]:
    styles: list[str] = []  # a title's depth is the order in which its style first appears
    # Code is always indented, so a block that starts at the margin cannot start inside any.
    starts = [n for n, line in enumerate(lines) if line.strip() and _opens_block(lines, n)]
    for start, end in pairwise((*starts, len(lines))):
        overlined = bool(_RULE.fullmatch(lines[start])) and end - start > 2
        title, rule = start + overlined, start + overlined + 1
        if rule < end and lines[title].strip() and _RULE.fullmatch(lines[rule]):
            if (style := lines[rule][0] * (1 + overlined)) not in styles:
                styles.append(style)
            yield Heading(title + 1, styles.index(style), plain_restructured(lines[title].strip()))
            start = next((n for n in range(rule + 1, end) if lines[n].strip()), end)
        block = block_of(lines, start, end)
        if any(map(str.isalnum, block.text)) and not _SPHINX_PLUMBING.match(block.text):
            yield Piece(block.line, plain_restructured(block.text))


def _opens_block(lines: list[str], number: int) -> bool:
    if not number:
        return True
    line, above = lines[number], lines[number - 1]
    return not line[0].isspace() and (not above.strip() or line.startswith(".. "))
