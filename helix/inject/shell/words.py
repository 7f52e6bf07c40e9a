"""A word of a shell command as the program gets it: without quotes, and with known values."""

import re
from collections.abc import Mapping

from tree_sitter import Node

LONGEST_VALUE = 2_000  # of a variable, which could otherwise double with each assignment

_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution")
_ESCAPED = re.compile(r"\\\n|\\(.)")
_ESCAPED_IN_QUOTES = re.compile(r'\\\n|\\([$`"\\])')
_TEMPORARY = re.compile(r"mktemp\b")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def name_of(expansion: Node) -> str:
    """A variable's name, or the command in a substitution."""
    return text_of(expansion).strip("$`{}() ")


def words_of(node: Node, values: Mapping[str, str]) -> list[str]:
    """The words that a node becomes. An unquoted variable may hold several."""
    inner = node.children[0] if node.type == "command_name" else node
    word = word_of(inner, values)
    is_split = inner.type in _EXPANSIONS and word != text_of(inner)
    return word.split() if is_split else [word]


def word_of(node: Node, values: Mapping[str, str]) -> str:
    """One word. An expansion whose value is not known stays as it was written.

    `values` has variables by their names, and commands by their text.
    """
    kind, text = node.type, text_of(node)
    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
    if kind in _EXPANSIONS:
        name = name_of(node)
        return values.get("TMPDIR" if _TEMPORARY.match(name) else name, text)[:LONGEST_VALUE]
    if kind == "string":
        return _in_quotes(node, values)[1:-1]
    if node.child_count:
        return "".join(word_of(child, values) for child in node.children)
    return _ESCAPED.sub(r"\1", text) if "\\" in text else text


def _in_quotes(node: Node, values: Mapping[str, str]) -> str:
    """A string with its expansions replaced. Its line breaks belong to none of its children."""
    source, start = node.text or b"", 0
    pieces: list[str] = []

    def unescaped(literal: bytes) -> str:
        return _ESCAPED_IN_QUOTES.sub(r"\1", literal.decode(errors="replace"))

    for child in node.children:
        if child.type in _EXPANSIONS:
            # The parser gives an expansion the space before it.
            begins = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
            pieces += unescaped(source[start:begins]), word_of(child, values)
            start = child.end_byte - node.start_byte
    return "".join((*pieces, unescaped(source[start:])))
