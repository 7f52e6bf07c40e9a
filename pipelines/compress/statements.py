"""Cut an entry into what a summary may quote: whole sentences, and the signatures of its code."""

import re
from collections.abc import Iterator

from helix.code.definitions import definitions_in
from helix.code.syntax import Grammar, grammar_for, grammar_named
from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Document
from helix.text.prose import split_at_fences, split_sentences, without_code

READ_CHARACTERS = 20_000
SIGNATURE_LINES = 8
WRAPPED_WIDTHS = range(50, 101)  # of a line that an editor may have broken

_CODE_LINE = re.compile(r"^(?:\t| {2,})[^\s*+-]|[;{}]\s*$|^\w.*\):\s*$|^(?:import|#include) ")
_REMARK = re.compile(r"(?:[A-Z]|[\w-]+: )[^=]* [^=]*")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|#{1,6})\s+")

_COMMENT = re.compile(r'\s*(?:/[/*][/*!]?|\*/?|#(?![a-z\[!])|--|r?"""|\'\'\')\s*(.*)')
_COMMENT_END = re.compile(r"\*/|\"\"\"|'''")
_LIKELY = ("python", "typescript", "rust", "go", "c")


def statements(entry: Entry) -> tuple[list[str], list[str]]:
    """An entry's sentences, and the signatures of its code, each with any stated purpose."""
    text = entry.text
    if len(text) > READ_CHARACTERS:
        whole_lines = text[:READ_CHARACTERS].rpartition("\n")[0]
        text = whole_lines or " ".join(split_sentences(text[:2_000])[:-1])
    grammar = grammar_for(entry.file)
    if isinstance(entry.kind, Document) and grammar:
        return [], _signatures_in(grammar, text)
    signatures = []
    for part in split_at_fences(text):
        if part.is_code:
            its_grammar = grammar_named(part.language) if part.language else grammar
            signatures += _signatures_in(its_grammar, part.text)
    prose = without_code(text)
    if _is_code(prose) and (unfenced := _signatures_in(grammar, prose)):
        first = prose.lstrip().partition("\n")[0]
        is_remark = bool(_REMARK.fullmatch(first)) and not _CODE_LINE.search(first)
        prose = first if is_remark else ""
        signatures += unfenced
    paragraphs = _paragraphs(prose, has_subject=isinstance(entry.kind, Commit))
    return [found for paragraph in paragraphs for found in split_sentences(paragraph)], signatures


def _paragraphs(text: str, has_subject: bool) -> Iterator[str]:
    """The paragraphs, with wrapped lines joined again: half a sentence may say the opposite."""
    paragraph = before = ""
    for number, raw in enumerate(text.splitlines()):
        line = raw.strip()
        bullet = _BULLET.match(line)
        wrapped = len(before) in WRAPPED_WIDTHS and len(line) < WRAPPED_WIDTHS.stop
        runs_on = wrapped or line[:1].islower()
        if number == 1:  # the first line may well be a title
            runs_on = wrapped and line[:1].islower() and not has_subject
        if line and before and runs_on and not bullet and not before.startswith("#"):
            paragraph += f" {line}"
        else:
            yield paragraph
            paragraph = line[bullet.end() :] if bullet else line
        before = line
    yield paragraph


def _is_code(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    return len(lines) > 1 and 2 * sum(bool(_CODE_LINE.search(line)) for line in lines) >= len(lines)


def _signatures_in(grammar: Grammar | None, code: str) -> list[str]:
    """Quote each definition. If `grammar` finds none, the likely one that finds most is used."""
    found = definitions_in(grammar, code) if grammar else None
    if not found:
        likely = filter(None, map(grammar_named, _LIKELY))
        found = max((definitions_in(each, code) for each in likely), key=len)
    lines = code.split("\n")
    signatures = []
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
