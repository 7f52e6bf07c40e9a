"""Find the names that a source file defines.

`queries/` has each language's patterns. What they capture as `@name` always counts, a `@constant`
only in capitals, `@unindented` only at the margin, and a `@variable` in either case: nobody
writes a note about a local.
"""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct
from tree_sitter import Node, Query, QueryCursor

from helix.code import reparse
from helix.code.syntax import Grammar, grammar_for, language_of

LONGEST_LINE = 400  # longer ones are data or minified code

# What the grammars cannot read: a macro between `class` and its name, and a component's markup.
_EXPORT_MACRO = re.compile(
    r"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z0-9_]+(?= +(?!final\b)\w+(?: final)?\s*[:{])"
)
_MARKUP = re.compile(r"(?s)(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)")


class Outline(Struct, frozen=True):
    """The names that a text defines, and what is needed to read its next version quickly."""

    grammar: Grammar | None = None
    text: str = ""  # as the parser got it
    names: dict[int, str] = {}  # by their offsets in its UTF-8
    items: list[reparse.Item] = []

    def definitions(self) -> list[tuple[str, int]]:
        """Each defined name and its line, from 1."""
        source = _encoded(self.text)
        found, line, counted = [], 1, 0
        for offset in sorted(self.names):
            line += source.count(b"\n", counted, offset)
            counted = offset
            found.append((self.names[offset], line))
        return found


def definitions(path: str, text: str) -> list[tuple[str, int]]:
    """Each defined name and its line, from 1. A file in an unknown language has none."""
    return outline_of(path, text, Outline()).definitions()


def definitions_in(grammar: Grammar, text: str) -> list[tuple[str, int]]:
    return _outline_in(grammar, text, Outline()).definitions()


def outline_of(path: str, text: str, earlier: Outline) -> Outline:
    """A file's outline. `earlier`, that of another version, only makes it quicker to find."""
    if (grammar := grammar_for(path, text)) is None:
        return Outline()
    if path.endswith((".vue", ".svelte")) and "<script" in text:
        text = _MARKUP.sub(lambda markup: "\n" * markup[0].count("\n"), text)
    return _outline_in(grammar, text, earlier if earlier.grammar == grammar else Outline())


def _outline_in(grammar: Grammar, text: str, earlier: Outline) -> Outline:
    if grammar.name == "cpp":
        text = _EXPORT_MACRO.sub("", text)
    source = _encoded(text)
    parsed = reparse.parse(grammar, source, _encoded(earlier.text), earlier.items)
    names = _names(grammar, parsed.root, source)
    for old_offset, name in earlier.names.items():
        if (offset := parsed.moved(old_offset)) is not None:
            names[offset] = name
    return Outline(grammar, text, names, parsed.items)


def _names(grammar: Grammar, root: Node, source: bytes) -> dict[int, str]:
    lines, names = source.split(b"\n"), {}
    for kind, nodes in QueryCursor(_query(grammar)).captures(root).items():
        for node in nodes:
            name = source[node.start_byte : node.end_byte].decode(errors="replace")
            line = lines[node.start_point[0]]
            at_margin = not line[:1].isspace()
            counts = {
                "name": True,
                "constant": name.isupper(),
                "unindented": at_margin,
                "variable": name.isupper() or at_margin,
            }
            if counts[kind] and name.strip("_") and len(line) <= LONGEST_LINE:
                names[node.start_byte] = name
    return names


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@cache
def _query(grammar: Grammar) -> Query:
    names = ("c", "cpp") if grammar.name == "cpp" else (grammar.name,)
    patterns = (Path(__file__).with_name("queries").joinpath(f"{n}.scm").read_text() for n in names)
    return Query(language_of(grammar), "".join(patterns))
