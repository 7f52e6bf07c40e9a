"""Read prose in any script: its code fences, its sentences, and how much it says."""

import math
import re
from collections.abc import Iterator

from msgspec import Struct

from helix.text.scripts import (
    HAN,
    HANGUL,
    HIRAGANA,
    KATAKANA,
    KOREAN,
    SCRIPTS,
    letters_of,
    spaced,
)

_UNAMBIGUOUS_STOPS = "。！？｡।॥؟۔։።။។"  # they end a sentence, whatever follows
FULL_STOPS = tuple(".!。！｡।॥۔։።။។")
QUESTION_MARKS = tuple("?？؟")
COLONS = tuple(":：")
STOPS = FULL_STOPS + QUESTION_MARKS

# The letters of English that one character stands for. They are on the high side, so that a
# least length which keeps an English text also keeps its translation.
_DENSE_SCRIPTS = (
    (f"[{HAN}]", 4.0),
    (f"[{HANGUL}]", 2.5),
    (f"[{HIRAGANA}{KATAKANA}、。，]", 1.9),
)
_OPENING = re.compile(
    r"""
      ^[ \t>]* (?P<tildes>~{3,}) (?P<label>.*) \n?
    | (?: ^[ \t>]* | (?<!`) (?=`++ (?:\w|[ \t\r]*$)) )  # people also open one after some words
      (?P<backticks>`{3,}+) (?P<info>[^`\n]*+) $\n?
    | (?<!`) (?P<span>`{3,}+) .*? ```+
    """,
    re.MULTILINE | re.VERBOSE,
)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_LANGUAGE = re.compile(r"[\w+#]+")

# A stop that is no abbreviation, ellipsis or list number, and is not followed by a plain
# lower-case word. The stop comes first in the pattern, which makes the search several times faster.
_SENTENCE_END = re.compile(
    rf"([.!?{_UNAMBIGUOUS_STOPS}])(?:(?<![.!?])(?![{_UNAMBIGUOUS_STOPS}」』）”])"
    rf"|(?<=[^ -~][.!?])(?=[{HAN}{HIRAGANA}{KATAKANA}])"
    r"|(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\.\.)(?<!\s\d\.)"
    r" (?:[-*] |(?![a-zß-öø-ÿа-я]+\b(?![_(]))))"
)
_DEPENDENT = re.compile(
    r"(?:\w+,? )?(?:this|that|these|those|it|its|they|them|such)\b"
    r"|(?:but|however|also|so|thus|then|therefore|hence|instead|otherwise|and|or|for example)\b",
    re.IGNORECASE,
)


class Stretch(Struct, frozen=True):
    """A stretch of prose, or the code between two fences."""

    text: str
    is_code: bool = False
    language: str = ""


def split_at_fences(text: str) -> Iterator[Stretch]:
    """The prose and the code of a text, in order. A fence that is never closed runs to the end."""
    prose_start = position = 0
    may_have_fences = "```" in text or "~~~" in text  # far quicker than the pattern
    while may_have_fences and (opening := _OPENING.search(text, position)):
        position = opening.end()
        if opening["span"]:  # closed on its own line, so it belongs to its sentence
            continue
        closing = _closing(opening["tildes"] or opening["backticks"]).search(text, position)
        code_end, fence_end = closing.span() if closing else (len(text), len(text))
        language = _LANGUAGE.search(opening["label"] or opening["info"] or "")
        yield Stretch(text[prose_start : opening.start()])
        yield Stretch(text[position:code_end], True, language[0] if language else "")
        prose_start = position = fence_end
    yield Stretch(text[prose_start:])


def without_code(text: str) -> str:
    """The text with a line break in place of each fenced block."""
    return "\n".join(part.text for part in split_at_fences(text) if not part.is_code)


def without_code_spans(text: str) -> str:
    """The text with a space in place of each `span` of code."""
    return _CODE_SPAN.sub(" ", text)


def has_code(text: str) -> bool:
    return any(part.is_code for part in split_at_fences(text))


def split_sentences(paragraph: str) -> list[str]:
    parts = _SENTENCE_END.split(" ".join(paragraph.split()))
    stops = (*parts[1::2], "")
    sentences = (words + stop for words, stop in zip(parts[::2], stops, strict=True))
    return [each.strip() for each in sentences if any(map(str.isalpha, each))]


def word_count(text: str) -> int:
    """The number of words. In a script with no spaces it is estimated from the letters."""
    words = 0.0
    rest = spaced(text)
    for script in SCRIPTS:
        if script is not KOREAN and not rest.isascii():
            words += len(letters_of(" ".join(re.findall(script.run, rest)))) / script.word
            rest = re.sub(script.run, " ", rest)
    return math.ceil(words) + sum(any(map(str.isalnum, word)) for word in rest.split())


def prose_length(text: str) -> int:
    """About the number of characters that the text would have in English."""
    if text.isascii():
        return len(text)
    more = sum((letters - 1) * len(re.findall(script, text)) for script, letters in _DENSE_SCRIPTS)
    return len(text) + round(more)


def depends_on_previous(sentence: str) -> bool:
    """Whether a sentence means something else once the one before it is left out."""
    return bool(_DEPENDENT.match(sentence))


def _closing(fence: str) -> re.Pattern[str]:
    """A fence at least as long, which starts or ends a line."""
    mark = fence[0]
    run = f"{mark}{{{len(fence)},}}+"
    return re.compile(rf"^[ \t>]*{run}(?!\S)|(?<!{mark}){run}[ \t\r]*$", re.MULTILINE)
