"""Make prose read well a line at a time, as search hits, briefings and hooks show it."""

import re
from itertools import pairwise

from helix.text.fences import has_code

WRAPPED_CHARACTERS = 50  # a shorter line was ended on purpose
_OWN_LINE = re.compile(r"\s*([*+-] |\d+[.)] |[>|#$]|:[^:`]+:\s|\.\. |([=~-])\2\2|$)")
_BULLET = re.compile(r"\s*([*+-]|\d+[.)]) +|\s*")
_ROLE = re.compile(r"(?<![\w`])(?::[\w-]{1,20}){1,2}:`[~!.]*([^`<]{1,200}?)(?:\s<[^`>]*>)?`")
_REFERENCE = re.compile(r"(?<![\w`])`([^`<]{1,200}?)(?:\s<[^`>]*>)?`__?(?!\w)")
_BOLD = re.compile(r"(?<![^\s(])\*\*(\w[^*`\n]{0,200})(?<!\s)\*\*(?!\w)")
_LABELLED_LINK = re.compile(r"(?<!\S)\[([^\W\d][^\[\]`]{2,200})\]\[[^\[\]]{0,200}\]")
_ADMONITION = re.compile(
    r"\s*\.\. +(note|warning|caution|danger|important|tip|hint|attention|admonition):: *"
)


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


def plain_markdown(block: str) -> str:
    """A paragraph or a list. A list may hold indented code, but only after a blank line."""
    first, gap, rest = block.partition("\n\n")
    if not has_code(first):
        first = _LABELLED_LINK.sub(r"\1", _BOLD.sub(r"\1", unwrapped(first)))
    return first + gap + rest


def plain_restructured(block: str) -> str:
    """A block of reStructuredText, with plain prose up to where its code begins."""
    paragraphs = block.split("\n\n")
    for number, paragraph in enumerate(paragraphs):
        if admonition := _ADMONITION.match(paragraph):
            label = admonition[1].replace("admonition", "note").capitalize()
            paragraph = f"{label}: {paragraph[admonition.end() :]}".rstrip()
        elif paragraph.lstrip().startswith((".. ", ">>>")):
            break
        plain = _BOLD.sub(r"\1", unwrapped(paragraph, shortest=0))
        plain = _REFERENCE.sub(r"\1", _ROLE.sub(r"`\1`", plain))
        paragraphs[number] = plain.replace("``", "`")
        if plain.endswith("::"):
            paragraphs[number] = paragraphs[number][:-1] if plain.strip(": ") else ""
            break
    return "\n\n".join(filter(None, paragraphs))


def _runs_on(above: str, line: str) -> bool:
    if above.endswith((".", ":", ";", "|", "\\", "==", "--", "-+")):
        return False
    opening = _BULLET.match(above)
    margin = len(line) - len(line.lstrip())
    return not _OWN_LINE.match(line) and opening is not None and margin <= opening.end()
