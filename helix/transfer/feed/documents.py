"""Split Markdown, reStructuredText and plain text at headings, and never inside a code block."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from markdown_it import MarkdownIt
from msgspec import Struct

from helix.text.formatting import clip
from helix.text.prose import COLONS, has_code
from helix.transfer.feed.pieces import PIECE_CHARACTERS, Piece, block_of, packed

TITLE_CHARACTERS = 85
TRAIL = " › "
WRAPPED_CHARACTERS = 50  # a shorter line was ended on purpose
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\](?:\([^()]{0,500}\)|\[[^\[\]]{0,200}\])")
# Badges, logos and comments, which tell a reader of text nothing.
_ORNAMENT = re.compile(
    r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<[^<>]*>|\]\([^()]*\)|\]\[[^\[\]]*\]"
)
_BOLD = re.compile(r"(?<![^\s(])\*\*(\w[^*`\n]{0,200})(?<!\s)\*\*(?!\w)")
_LABELLED_LINK = re.compile(r"(?<!\S)\[([^\W\d][^\[\]`]{2,200})\]\[[^\[\]]{0,200}\]")
_OWN_LINE = re.compile(r"\s*([*+-] |\d+[.)] |[>|#$]|:[^:`]+:\s|\.\. |([=~-])\2\2|$)")
_BULLET = re.compile(r"\s*([*+-]|\d+[.)]) +|\s*")
# Code in reStructuredText is indented, so a block that starts at the margin is never inside any.
_RST_BLOCK = re.compile(r"(?:\.\. .*|\S.*(?:\n(?!\.\. ).*\S.*)*+)(?:\n\s*?^[ \t]+\S.*)*+", re.M)
_RST_TITLE = re.compile(r"(?P<over>\W{3,}\n)?(?P<title>.+)\n(?P<mark>[^\s\w]|_)\3{2,}(\n|\Z)")
_RST_PLUMBING = re.compile(  # targets, and what only steers Sphinx
    r"\.\. ([_|]|(toctree|contents|image|raw|rst-class|\w*module)::)"
    r"|\.\. (auto\w+|\w*include)::.*(\n +:.*)*\Z|:\w+:\Z"
)
_RST_ROLE = re.compile(r"(?<![\w`])(?::[\w-]{1,20}){1,2}:`[~!.]*([^`<]{1,200}?)(?:\s<[^`>]*>)?`")
_RST_NOTE = re.compile(r"^\.\. (note|warning|caution|danger|important|tip)::")


class Heading(Struct, frozen=True):
    line: int
    depth: int
    title: str


def split_markdown(text: str, title: str = "") -> Iterator[Piece]:
    """The pieces of Markdown, under the `title` until a heading of the first level replaces it."""
    above = [Heading(1, 1, title)] if title else []
    return _sections(chain(above, _markdown_blocks(text)))


def split_restructured(text: str) -> Iterator[Piece]:
    return _sections(_restructured_blocks(text))


def heading_of(text: str) -> str:
    """The nearest heading in a piece's name, or in the line that the piece opens with."""
    return text.partition("\n")[0].rpartition(TRAIL)[2].removesuffix(":")


def unwrapped(paragraph: str, shortest: int = WRAPPED_CHARACTERS) -> str:
    """Join the lines that were broken only to fit a width. Lists, tables and code keep theirs."""
    if has_code(paragraph) or ">>>" in paragraph:
        return paragraph
    lines = paragraph.split("\n")
    joined = [lines[0]]
    for above, line in pairwise(lines):
        if len(above) >= shortest and _runs_on(above, line):
            joined[-1] = f"{joined[-1].rstrip()} {line.lstrip()}"
        else:
            joined.append(line)
    return "\n".join(joined)


def _sections(blocks: Iterable[Heading | Piece]) -> Iterator[Piece]:
    trail: list[Heading] = []
    body: list[Piece] = []
    for block in blocks:
        if isinstance(block, Heading):
            yield from _section(trail, body)
            trail = [*(above for above in trail if above.depth < block.depth), block]
            body = []
        else:
            body.append(block)
    yield from _section(trail, body)


def _section(trail: list[Heading], body: list[Piece]) -> Iterator[Piece]:
    """A section's pieces, each of which opens with its headings, so as to be understood alone."""
    titles = [clip(above.title, TITLE_CHARACTERS) for above in trail if above.title]
    while len(TRAIL.join(titles)) > TITLE_CHARACTERS:
        del titles[1 if len(titles) > 2 else 0]  # the document's title and the last one say most
    name = TRAIL.join(titles)
    opening = ""
    if name:
        opening = f"{name}\n" if name.endswith((":", "?", "!", ".")) else f"{name}:\n"
    for number, piece in enumerate(packed(body)):
        line = trail[-1].line if trail and not number else piece.line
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
            yield block if is_html else Piece(block.line, _plain_markdown(block.text))


def _plain_markdown(block: str) -> str:
    """A paragraph or a list without its markup. Code may follow in a list, after a blank line."""
    first, gap, rest = block.partition("\n\n")
    if not has_code(first):
        first = _LABELLED_LINK.sub(r"\1", _BOLD.sub(r"\1", unwrapped(first)))
    return first + gap + rest


def _restructured_blocks(text: str) -> Iterator[Heading | Piece]:
    styles: list[tuple[bool, str]] = []  # a title's depth is the order in which its style appears
    text = "\n".join(map(str.rstrip, text.split("\n")))
    line, counted = 1, 0
    for found in _RST_BLOCK.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        block, first_line = found[0], line
        if title := _RST_TITLE.match(block):
            style = (bool(title["over"]), title["mark"])
            if style not in styles:
                styles.append(style)
            title_line = line + 1 if title["over"] else line
            yield Heading(title_line, styles.index(style), _plain_rst(title["title"].strip()))
            block = block[title.end() :].lstrip("\n")
            first_line += title[0].count("\n")
        if any(map(str.isalnum, block)) and not _RST_PLUMBING.match(block):
            yield Piece(first_line, _plain_rst(block))


def _plain_rst(block: str) -> str:
    """A block with less markup in its first paragraph. What follows that may be code."""
    first, gap, rest = block.partition("\n\n")
    first = _RST_NOTE.sub(lambda note: f"{note[1].capitalize()}:", unwrapped(first, shortest=0))
    first = _RST_ROLE.sub(r"`\1`", first).replace("``", "`")
    return first + gap + rest


def _runs_on(above: str, line: str) -> bool:
    if above.endswith((".", "。", "।", *COLONS, ";", "|", "\\", "==", "--", "-+")):
        return False
    opening = _BULLET.match(above)
    margin = len(line) - len(line.lstrip())
    return not _OWN_LINE.match(line) and opening is not None and margin <= opening.end()
