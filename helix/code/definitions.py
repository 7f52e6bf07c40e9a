"""Find the names that a source file defines.

`queries/` has each language's patterns. What they capture as `@name` always counts, a `@constant`
only in capitals, `@unindented` only at the margin, and a `@variable` in either case: nobody
writes a note about a local.
"""

import re
from functools import cache
from pathlib import Path

from tree_sitter import Query, QueryCursor

from helix.code.syntax import Grammar, grammar_for, language_of

LONGEST_LINE = 400  # longer ones are data or minified code

# What the grammars cannot read: a macro between `class` and its name, and a component's markup.
_EXPORT_MACRO = re.compile(
    r"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z0-9_]+(?= +(?!final\b)\w+(?: final)?\s*[:{])"
)
_MARKUP = re.compile(r"(?s)(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)")


def definitions(path: str, text: str) -> list[tuple[str, int]]:
    """Each defined name and its line, from 1. A file in an unknown language has none."""
    if (grammar := grammar_for(path, text)) is None:
        return []
    if path.endswith((".vue", ".svelte")) and "<script" in text:
        text = _MARKUP.sub(lambda markup: "\n" * markup[0].count("\n"), text)
    return definitions_in(grammar, text)


def definitions_in(grammar: Grammar, text: str) -> list[tuple[str, int]]:
    source = (_EXPORT_MACRO.sub("", text) if grammar.name == "cpp" else text).encode(
        errors="replace"
    )
    lines, found = source.split(b"\n"), {}
    for kind, nodes in QueryCursor(_query(grammar)).captures(grammar.parse(source)).items():
        for node in nodes:
            name, row = (
                source[node.start_byte : node.end_byte].decode(errors="replace"),
                node.start_point[0],
            )
            at_margin = not lines[row][:1].isspace()
            counts = {
                "name": True,
                "constant": name.isupper(),
                "unindented": at_margin,
                "variable": name.isupper() or at_margin,
            }
            if counts[kind] and name.strip("_") and len(lines[row]) <= LONGEST_LINE:
                found[node.start_byte] = (name, row + 1)
    return [found[start] for start in sorted(found)]


@cache
def _query(grammar: Grammar) -> Query:
    names = ("c", "cpp") if grammar.name == "cpp" else (grammar.name,)
    patterns = (Path(__file__).with_name("queries").joinpath(f"{n}.scm").read_text() for n in names)
    return Query(language_of(grammar), "".join(patterns))
