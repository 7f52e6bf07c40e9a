"""Pick the sentences of an instruction file that may be orders, in whatever language."""

import re
from collections.abc import Iterator

from msgspec import Struct

from helix.text.instructions import NEGATION
from helix.text.prose import (
    COLONS,
    depends_on_previous,
    split_sentences,
    without_code,
    without_code_spans,
)
from helix.text.scripts import spaced
from helix.text.tokenizer import STOPWORDS

LONGEST_SENTENCE = 300
LEAST_ENGLISH = 0.1  # of a text's words: even terse English has so many of the commonest

_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)
_BOLD_MARK = re.compile(r"(?<![/*])\*\*(?![/*])")  # but not the stars of a glob
_HEADING = re.compile(r"^(#+ +.*|[^\n:：]{1,40}[:：][* ]*)$", re.MULTILINE)
_BLOCK_START = re.compile(r"\n\s*\n|^ *(?:(?:[-*+]|\d+[.)])[ \xa0]+|・)", re.MULTILINE)
_FORBIDS = re.compile(rf"{NEGATION}|don.?ts|forbidden|prohibited|anti-?pattern", re.IGNORECASE)
_ORDERS = re.compile(
    r"\b(?:always|never|must|do not|don't|avoid|instead of|make sure)\b"
    r"|^(?:use|run|keep|prefer|only|before)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<![\w./@-])[^\W\d_]+(?![\w/-]|\.\w)")
# Shorter words, such as "a", "in" and "no", belong to many languages.
_ENGLISH = {word for word in STOPWORDS if len(word) > 2} - {"also", "her", "over", "per", "was"}
_ENGLISH |= {"is", "it", "of", "or", "to", "use", "run", "keep", "avoid"}
# A line of a glossary: a name and what it is.
_LABELLED = re.compile(r"`[^`]+` *[-–—:：]|[^:：`]{1,30}[:：] *(?:`[^`]+`|[!-~]+)$")


class Sentence(Struct, frozen=True):
    text: str
    is_english: bool
    heading: str = ""  # one in another language, which may or may not turn its sense


def orders_in(markdown: str) -> Iterator[Sentence]:
    """The sentences that stand alone and may be orders.

    English ones must be worded as an order. Helix cannot tell that of others, so it takes them all.
    A heading such as "Never" goes before each sentence under it.
    """
    prose = _TABLE_ROW.sub("", without_code(markdown))
    is_english_file = _is_english(prose)
    parts = ["", *_HEADING.split(prose)]
    for heading, section in zip(parts[::2], parts[1::2], strict=True):
        title = heading.strip("#*:： ")
        lead = f"{title}: " if _FORBIDS.search(title) else ""
        unread = f"{title}: " if _letters(title) and not (lead or _is_english(title)) else ""
        blocks = _BLOCK_START.split(_BOLD_MARK.sub("", section))
        for text in (text for block in blocks for text in split_sentences(block)):
            is_english = _is_english(text) or (is_english_file and _letters(text).isascii())
            if _may_be_order(lead + text, is_english):
                yield Sentence(lead + text, is_english, "" if is_english else unread)


def _may_be_order(text: str, is_english: bool) -> bool:
    if len(text) > LONGEST_SENTENCE or text.endswith(COLONS):
        return False
    if is_english:
        return bool(_ORDERS.search(text)) and not depends_on_previous(text)
    return bool(_letters(text)) and not _LABELLED.match(text)


def _words(text: str) -> list[str]:
    """The words that are no code, path or name."""
    return _WORD.findall(spaced(without_code_spans(text)).lower())


def _letters(text: str) -> str:
    return "".join(_words(text))


def _is_english(text: str) -> bool:
    words = _words(text)
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(not word.isascii() for word in words)
    return english > foreign and english >= LEAST_ENGLISH * len(words)
