"""The scripts in which spaces do not mark the words, and how their letters stand in for words."""

import re
import unicodedata

from msgspec import Struct

# Each of these is the inside of a character class.
HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HANGUL = "\uac00-\ud7af"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
UNSPACED = HAN + HIRAGANA + KATAKANA + SOUTHEAST_ASIAN
# Accents and vowel signs, which `\w` does not match. India's scripts stand here whole.
MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"

_WIDE_PUNCTUATION = "\u3000-\u3004\u3008-\u301f・，：；！？（）"
_FULL_WIDTH = "\uff01-\uff5e"
_WIDE = re.compile(f"[{UNSPACED}{HANGUL}{_WIDE_PUNCTUATION}{_FULL_WIDTH}]")
_SET_APART = re.compile(f"[{UNSPACED}{HANGUL}]+|[{_WIDE_PUNCTUATION}]")
# Thai and Lao write some vowels before their consonant, and some after it as letters.
_LETTER = re.compile(r"[เ-ไເ-ໄ]?\w(?:[^\w\s]|[ะาำະາ])*")


class Script(Struct, frozen=True):
    """A script whose words are found by n-grams of its letters."""

    run: re.Pattern[str]
    gram: int  # so many letters in a row are seldom shared by chance
    word: float  # the letters of a usual word


IDEOGRAPHIC = Script(re.compile(f"[{HAN}{HIRAGANA}]+"), gram=2, word=2)
# Korean has spaces, but it joins particles and endings to its words.
KOREAN = Script(re.compile(f"[{HANGUL}]+"), gram=2, word=2)
SCRIPTS = (
    IDEOGRAPHIC,
    KOREAN,
    Script(re.compile(f"[{KATAKANA}]+"), gram=3, word=5),
    Script(re.compile(f"[{SOUTHEAST_ASIAN}]+"), gram=3, word=3),
)


def script_of(run: str) -> Script | None:
    """The script of a run's first letter, or None if spaces mark its words."""
    if run < "\u0e00":
        return None
    return next((script for script in SCRIPTS if script.run.match(run)), None)


def spaced(text: str) -> str:
    """The text with spaces where these scripts meet another, and with no full-width form.

    A name, a path or a number then stands as it would in English: `修复 parse_config 的错误`.
    """
    if text.isascii() or not _WIDE.search(text):
        return text
    return unicodedata.normalize("NFKC", _SET_APART.sub(r" \g<0> ", text))


def letters_of(run: str) -> list[str]:
    """The letters of a run, each with its vowel signs and tone marks."""
    return _LETTER.findall(run)


def grams(letters: list[str], size: int) -> list[str]:
    """Each stretch of so many letters. Fewer letters are one gram."""
    starts = range(max(1, len(letters) - size + 1) if letters else 0)
    return ["".join(letters[start : start + size]) for start in starts]
