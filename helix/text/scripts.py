"""The scripts in which spaces do not mark the words, and how their letters stand in for words."""

import re
import unicodedata
from functools import lru_cache, partial

from msgspec import Struct

# Each of these is the inside of a character class.
HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HANGUL = "\uac00-\ud7af"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
UNSPACED = HAN + HIRAGANA + KATAKANA + SOUTHEAST_ASIAN
# Accents and vowel signs, which `\w` does not match. The scripts of Asia stand here whole.
MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0dff" + SOUTHEAST_ASIAN

WIDE_PUNCTUATION = "\u3000-\u3004\u3008-\u301f・，：；！？（）"
_FULL_WIDTH = "\uff01-\uff5e"

FIRST_UNSPACED = "\u0e00"
CACHED_LETTERS = 8_192

# A class of so many letters takes a millisecond to compile, so that is left to its first use.
_WIDE = f"[{UNSPACED}{HANGUL}{WIDE_PUNCTUATION}{_FULL_WIDTH}]"
_SET_APART = f"[{UNSPACED}{HANGUL}]+|[{WIDE_PUNCTUATION}]"
# Thai and Lao write some vowels before their consonant, and some after it as letters.
_LETTER = re.compile(r"[เ-ไເ-ໄ]?\w(?:[^\w\s]|[ะาำະາ])*")


class Script(Struct, frozen=True):
    """A script whose words are found by n-grams of its letters."""

    run: str  # a pattern
    stem: str  # and one for the stretches of a run that are not grammar
    gram: int  # so many letters in a row are seldom shared by chance
    word: int  # the letters of a usual word


# Korean has spaces, but it joins particles and endings to its words.
KOREAN = Script(f"[{HANGUL}]+", f"(?<![{HANGUL}])[{HANGUL}]{{1,2}}", gram=2, word=2)
SCRIPTS = (
    Script(f"[{HAN}{HIRAGANA}]+", f"[{HAN}]+", gram=2, word=2),
    Script(f"[{KATAKANA}]+", f"[{KATAKANA}]+", gram=3, word=4),
    Script(f"[{SOUTHEAST_ASIAN}]+", f"[{SOUTHEAST_ASIAN}]+", gram=3, word=4),
    KOREAN,
)


@lru_cache(CACHED_LETTERS)
def script_of(letter: str) -> Script | None:
    """A letter's script, or None if spaces mark its words."""
    if letter < FIRST_UNSPACED:
        return None
    return next((script for script in SCRIPTS if re.match(script.run, letter)), None)


def spaced(text: str) -> str:
    """The text with spaces where these scripts meet another, and with no full-width form.

    A name, a path or a number then stands as it would in English: `修复 parse_config 的错误`.
    """
    if text.isascii() or not re.search(_WIDE, text):
        return text
    return unicodedata.normalize("NFKC", re.sub(_SET_APART, r" \g<0> ", text))


def in_grams(text: str, size: int | None = None) -> str:
    """The text with each run of these scripts cut into n-grams, which then stand as its words."""
    text = spaced(text)
    for script in () if text.isascii() else SCRIPTS:
        text = re.sub(script.run, partial(_cut, size or script.gram), text)
    return text


def letters_of(run: str) -> list[str]:
    """The letters of a run, each with its vowel signs and tone marks."""
    return _LETTER.findall(run)


def grams(letters: list[str], size: int) -> list[str]:
    """Each stretch of so many letters. Fewer letters are one gram."""
    starts = range(max(1, len(letters) - size + 1) if letters else 0)
    return ["".join(letters[start : start + size]) for start in starts]


def _cut(size: int, run: re.Match[str]) -> str:
    return f" {' '.join(grams(letters_of(run[0]), size))} "
