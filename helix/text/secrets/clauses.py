"""Cut a text into clauses of words, in scripts with and without spaces."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from helix.text.secrets.cues import Cue, Named
from helix.text.secrets.detectors import MASK
from helix.text.secrets.vocabulary import GRAMMAR, Part, part_of, parts

# Ranges for a character class.
HAN_AND_KANA = "\u0e00-\u0e7f\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"  # and Thai
HANGUL = "\uac00-\ud7af"
WIDE_PUNCTUATION = "、。，；：（）！？「」『』【】《》＝・"
OUTSIDE_A_WORD = rf"\s{HAN_AND_KANA}{HANGUL}{WIDE_PUNCTUATION}\"`“”„«»‘"

# A run of anything but spaces is one string, since a password may hold any punctuation.
STRING = rf"[^{OUTSIDE_A_WORD}]++"
_QUOTATION = r"""
      " [^"\n]{1,120}+ " | (?<! ` ) ` [^`\n]{1,120}+ ` | [“„] [^“”\n]{1,120}+ [”“]
    | « [^«»\n]{1,120}+ » | [「『] [^「『」』\n]{1,120}+ [」』]
    | (?<! \w ) ['‘] [^'‘’\n]{1,120}+ ['’] (?! [a-z] )
"""
_PIECE = rf"""
      (?P<unspaced> [{HAN_AND_KANA}]++ ) | (?P<spaced> [{HANGUL}]++ | [:=：＝] (?! > ) )
    | (?P<stop> [\n、。，；（）！？] | \| (?! \S ) ) | ```\w*+ | (?P<string> {STRING} )
"""
_HIRAGANA = "[\u3040-\u309f]+"
LONGEST_WORD = 40
_OPENING = "([{<*_'¿¡|>#"
_CLOSING = ".,;:!?)]}>*_'’…|"
_ENDS_A_CLAUSE = ".,;!?)…"
_SENTENCE_ENDS = frozenset(".!?。！？\n")


class Word(Struct, frozen=True):
    """A word of a clause. A quotation is one word, without its marks."""

    text: str
    start: int
    end: int
    part: Part
    is_quoted: bool = False
    named: Named | None = None  # if it is a cue


class Clause(Struct):
    """The words between two stops."""

    words: list[Word]
    stop: str = ""  # the punctuation and line ends that follow

    @property
    def ends_sentence(self) -> bool:
        return not _SENTENCE_ENDS.isdisjoint(self.stop)

    @property
    def is_question(self) -> bool:
        return "?" in self.stop or "？" in self.stop


def clauses_of(text: str, cues: list[Cue]) -> list[Clause]:
    """The clauses of a text that has these cues. None is empty."""
    clauses = [Clause([])]
    for piece in _pieces(text, cues):
        if isinstance(piece, str):
            clauses[-1].stop += piece if len(clauses[-1].stop) < 4 else ""
        elif clauses[-1].stop:
            clauses.append(Clause([piece]))
        else:
            clauses[-1].words.append(piece)
    return [clause for clause in clauses if clause.words]


def without_grammar(words: list[Word]) -> list[Word]:
    """The words from the first to the last that is more than grammar."""
    telling = [place for place, word in enumerate(words) if word.part not in GRAMMAR]
    return words[telling[0] : telling[-1] + 1] if telling else []


@cache
def unicode_pattern(pattern: str) -> re.Pattern[str]:
    """A verbose pattern for which every script has letters, compiled on first use."""
    return re.compile(pattern, re.VERBOSE)


def _pieces(text: str, cues: list[Cue]) -> Iterator[Word | str]:
    """The words and the stops of a text, with each cue and each quotation as one word."""
    cues = [cue for cue in cues if not _is_in_a_string(text, cue)]
    whole = [Word(text[c.start : c.end], c.start, c.end, Part.CUE, named=c.named) for c in cues]
    starts = [cue.start for cue in cues]
    for quotation in unicode_pattern(_QUOTATION).finditer(text):
        start, end = quotation.start() + 1, quotation.end() - 1
        has_cue = bisect_left(starts, start) < bisect_left(starts, end)
        is_command = quotation[0].startswith("`") and " " in quotation[0]
        if (is_command or not has_cue) and (inner := text[start:end].strip()):
            start = text.index(inner, start)
            whole.append(Word(inner, start, start + len(inner), Part.CONTENT, is_quoted=True))
    end = 0
    for word in sorted(whole, key=lambda word: (word.start, -word.end)):
        if word.start >= end:
            yield from _pieces_between(text, end, word.start)
            yield word
            end = word.end
    yield from _pieces_between(text, end, len(text))


def _is_in_a_string(text: str, cue: Cue) -> bool:
    """Whether a cue is only the start or middle of a string, as in `my-secret-garden`."""
    return bool(unicode_pattern(r"[-@!\#$%&+] [a-zA-Z\d]").match(text, cue.end))


def _pieces_between(text: str, start: int, end: int) -> Iterator[Word | str]:
    for piece in unicode_pattern(_PIECE).finditer(text, start, end):
        if piece["stop"]:
            yield piece[0]
        elif piece["unspaced"]:
            yield from _unspaced(text, *piece.span())
        elif piece["spaced"]:
            yield Word(piece[0], *piece.span(), part_of(piece[0]))
        elif piece["string"]:
            yield from _string(piece[0], piece.start())


def _unspaced(text: str, start: int, end: int) -> list[Word]:
    """The words of a run without spaces. Between unlisted kana, a particle is just a syllable."""
    words: list[Word] = []
    for found in unicode_pattern(_unspaced_word()).finditer(text, start, end):
        word = Word(found[0], *found.span(), part_of(found[0]))
        if len(words) > 1 and word.part is words[-2].part is Part.CONTENT:
            is_syllable = len(words[-1].text) == 1 and words[-1].part is not Part.LINK
            is_short = word.end - words[-2].start <= LONGEST_WORD
            if (
                is_syllable
                and is_short
                and unicode_pattern(_HIRAGANA).fullmatch(text, words[-2].end - 1, word.start + 1)
            ):
                begins = words[-2].start
                del words[-2:]
                word = Word(text[begins : word.end], begins, word.end, Part.CONTENT)
        words.append(word)
    return words


def _string(string: str, start: int) -> Iterator[Word | str]:
    """The word in a string, and the punctuation around it."""
    if part_of(string) is Part.LINK:
        yield Word(string, start, start + len(string), Part.LINK)
        return
    if string.startswith("("):
        yield "("
    begins = len(string) - len(string.lstrip(_OPENING))
    text = string[begins:].rstrip(_CLOSING)
    closing = string[begins + len(text) :]
    if MASK in string:
        yield Word(MASK, start, start + len(string), Part.CONTENT)
    elif any(map(str.isalnum, text)):
        yield Word(text, start + begins, start + begins + len(text), part_of(text))
    if ":" in closing:
        yield Word(":", start + len(string) - 1, start + len(string), Part.LINK)
    yield from (mark for mark in closing[:4] if mark in _ENDS_A_CLAUSE)


@cache
def _unspaced_word() -> str:
    """The pattern for a listed word of a script without spaces, or for all up to the next."""
    listed = [word for word in parts() if re.match(f"[{HAN_AND_KANA}]", word)]
    known = "|".join(sorted(listed, key=len, reverse=True))
    return rf"{known} | (?: (?! {known} ) . )++"
