"""Quote code by its signatures, each with the first sentence of its docstring or comment."""

import re

from helix.code.definitions import definitions_in
from helix.code.syntax import Grammar, grammar_named
from helix.text.sentences import split_sentences

SIGNATURE_LINES = 8

_COMMENT = re.compile(r'\s*(?:/[/*][/*!]?|\*/?|#(?![a-z\[!])|--|r?"""|\'\'\')\s*(.*)')
_COMMENT_END = re.compile(r"\*/|\"\"\"|'''")
_LIKELY = ("python", "typescript", "rust", "go", "c")


def signatures_in(grammar: Grammar | None, code: str) -> list[str]:
    """Quote each definition. If `grammar` finds none, the likely one that finds most is used."""
    found = definitions_in(grammar, code) if grammar else None
    if not found:
        likely = filter(None, map(grammar_named, _LIKELY))
        found = max((definitions_in(each, code) for each in likely), key=len)
    lines, signatures = code.split("\n"), []
    for start in sorted({line - 1 for _, line in found}):
        end = start + 1
        while end - start < SIGNATURE_LINES and _is_open("".join(lines[start:end])):
            end += 1
        signature = " ".join(" ".join(lines[start:end]).split()).rstrip(" {:;")
        signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        purpose = _docstring(lines[end:]) or _comment_above(lines[:start])
        signatures.append(f"`{signature}`: {purpose}" if purpose else f"`{signature}`")
    return signatures


def _is_open(signature: str) -> bool:
    return signature.count("(") > signature.count(")")


def _docstring(after: list[str]) -> str:
    if not (after and after[0].lstrip().startswith(('"""', "'''", 'r"""'))):
        return ""
    return _first_sentence([_uncommented(after[0]), *after[1:SIGNATURE_LINES]])


def _comment_above(before: list[str]) -> str:
    comment: list[str] = []
    for line in reversed(before):
        if _COMMENT.match(line) and '"""' not in line:
            comment.insert(0, _uncommented(line))
        elif comment or not line.lstrip().startswith(("@", "#[")):
            break
    return _first_sentence(comment)


def _uncommented(line: str) -> str:
    comment = _COMMENT.match(line)
    return comment[1] if comment else line


def _first_sentence(lines: list[str]) -> str:
    text = _COMMENT_END.split("\n".join(map(str.strip, lines)))[0]
    return next(iter(split_sentences(text.strip().partition("\n\n")[0])), "")
