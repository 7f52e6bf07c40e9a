"""Find where a text repeats a secret or a private passage, in whole or in part."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

from helix.text.secrets.clauses import HAN_AND_KANA, HANGUL, clauses_of, unicode_pattern
from helix.text.secrets.cues import cues_in
from helix.text.secrets.detectors import MASK, Secret
from helix.text.secrets.strings import strings_in
from helix.text.secrets.vocabulary import GRAMMAR, Part, part_of
from helix.text.tokenizer import STOPWORDS

KIND = "repetition"
SHORTEST_WORD = 3
SHORTEST_STEM = 4
MOST_LOOSE_WORDS = 6  # a secret with more, and with grammar, was more likely a sentence

_CHOSEN = ("credential", "password")  # the kinds that a person may have made of words
_UNSPACED = f"{HAN_AND_KANA}{HANGUL}"
_RUN = rf"(?: [^\W_{_UNSPACED}] [\u0300-\u036f]*+ )++"
# A word, or one of those in an identifier.
_LETTERS = rf"""
      [A-Z]? [a-z]++ (?! [^\W\d_A-Z{_UNSPACED}] ) | [A-Z]{{1,20}} (?= [A-Z][a-z] )
    | [^\W\d_{_UNSPACED}]++
"""
_FIGURE = r"""
    (?P<digits> \d{1,3} (?: [ \u00a0\u202f'’_] \d{3} (?! \d ) )++ | \d++ (?: [.,，] \d++ )*+ )
    (?: [ ]? (?P<scale> (?i: k | m | thousand | million | mio | тыс | млн ) (?! [a-zA-Z] )
                      | [千万萬만] ) )?
"""
_SPACED_DIGITS = r"(?<! \d ) \d++ (?: [ -] \d++ )++"
_SCALES = {"k": 3, "thousand": 3, "тыс": 3, "千": 3, "万": 4, "萬": 4, "만": 4}  # the rest: 6
_NEVER_NAMES = STOPWORDS - {"will", "may", "don", "won", "per", "can"}
_UNITS = frozenset("%％$€£¥")


class Echoes:
    """The telling parts of what must not be repeated."""

    def __init__(self) -> None:
        self._strings: set[str] = set()  # whole, with their punctuation
        self._runs: set[str] = set()  # of letters and digits
        self._pairs: set[tuple[str, str]] = set()  # of runs
        self._stems: set[str] = set()  # found with another ending, or inside an identifier
        self._names: set[str] = set()  # that are common words too, so found only with a capital
        self._figures: set[str] = set()
        self._grams: set[str] = set()  # of scripts without spaces

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def add_secrets(self, text: str, secrets: Iterable[Secret], usual: Container[str] = ()) -> None:
        """Learn the secrets that were found in a text. Of a key, only the whole tells anything.

        A word that is `usual`, in lower case, tells nothing by itself.
        """
        for found in secrets:
            secret = text[found.start : found.end]
            if found.kind in _CHOSEN:
                self._add_words(secret, usual)
            elif secret.isalnum():
                self._runs.add(_folded(secret))
            else:
                self._strings.add(secret)

    def _add_words(self, secret: str, usual: Container[str] = ()) -> None:
        """Learn all of a secret, each word of it that is not common, and each pair of words."""
        runs = unicode_pattern(_RUN).findall(secret)
        telling = [run for run in runs if _is_telling(run) and (len(run) > 3 or run.isalpha())]
        is_sentence = len(telling) > MOST_LOOSE_WORDS and any(part_of(r) in GRAMMAR for r in runs)
        if not is_sentence:
            self._runs.update(_folded(run) for run in telling if run.lower() not in usual)
        if len(runs) > 1:
            self._runs.add(_folded("".join(runs)))
            self._strings.update(s for _, s in strings_in(secret) if len(s) > 5 and not s.isalnum())
        self._pairs.update(
            (_folded(left), _folded(right))
            for left, right in pairwise(runs)
            if part_of(left) not in GRAMMAR and part_of(right) not in GRAMMAR
        )
        if "".join(runs).isdigit() and len("".join(runs)) > 3:
            self._figures.add(_folded("".join(runs)))
        self._add_grams(secret)

    def add_passage(self, passage: str) -> None:
        """Learn a private passage: its names, its figures, and each word that is not common."""
        passage = unicodedata.normalize("NFKC", passage)
        self._add_words(passage)
        for word in unicode_pattern(_LETTERS).findall(passage):
            if _is_telling(word):
                stem = _folded(word)
                self._stems.update((stem, stem[:-1] if len(stem) > SHORTEST_STEM else stem))
            elif word[0].isupper() and len(word) > 1 and word.lower() not in _NEVER_NAMES:
                self._names.add(word.lower())
        for figure in unicode_pattern(_FIGURE).finditer(passage):
            self._figures.update(_spellings(figure))
        for digits in unicode_pattern(_SPACED_DIGITS).findall(passage):
            self._figures.add(re.sub(r"\D", "", digits))

    def find(self, text: str) -> Iterator[Secret]:
        """The places where a text repeats something that was learnt."""
        if not self:
            return
        masks = {at for mask in re.finditer(re.escape(MASK), text) for at in range(*mask.span())}
        for start, end in self._spans(text):
            if start not in masks:
                yield Secret(start, end, KIND)

    def is_in_name(self, name: str) -> bool:
        """Whether the name of a file, branch or function repeats something, even run together."""
        folded = _folded(name)
        has_stem = any(len(stem) >= SHORTEST_STEM and stem in folded for stem in self._stems)
        has_name = not self._names.isdisjoint(re.findall("[a-z]+", folded))
        return has_stem or has_name or any(self.find(name))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for start, string in strings_in(text) if self._strings else ():
            if string in self._strings:
                yield start, start + len(string)
        runs = [(_folded(run[0]), run) for run in unicode_pattern(_RUN).finditer(text)]
        yield from (run.span() for folded, run in runs if folded in self._runs)
        for (left, first), (right, second) in pairwise(runs):
            if (left, right) in self._pairs and second.start() - first.end() <= 2:
                yield first.start(), second.end()
        for word in unicode_pattern(_LETTERS).finditer(text) if self._stems or self._names else ():
            if self._is_private(word[0]):
                yield word.span()
        yield from self._figure_spans(text)
        for run in unicode_pattern(f"[{_UNSPACED}]++").finditer(text) if self._grams else ():
            for at in range(*run.span()):
                sizes = [size for size in (2, 3) if text[at : at + size] in self._grams]
                yield from ((at, min(at + size, len(text))) for size in sizes)

    def _is_private(self, word: str) -> bool:
        if word[0].isupper() and word.lower() in self._names:
            return True
        folded = _folded(word)
        cut = (folded[:-ending] for ending in (1, 2, 3) if len(folded) - ending >= SHORTEST_STEM)
        return folded in self._stems or (not self._stems.isdisjoint(cut) and _is_telling(word))

    def _figure_spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not self._figures:
            return
        for figure in unicode_pattern(_FIGURE).finditer(text):
            if not (self._figures.isdisjoint(_spellings(figure)) or _is_in_a_hash(figure)):
                yield figure.span()
        for digits in unicode_pattern(_SPACED_DIGITS).finditer(text):
            if re.sub(r"\D", "", digits[0]) in self._figures:
                yield digits.span()

    def _add_grams(self, text: str) -> None:
        """Learn each two characters in a row, or three where they spell sounds and not meanings."""
        if text.isascii():
            return
        common = (*GRAMMAR, Part.TOPIC, Part.REQUEST, Part.CUE)
        words = (word for clause in clauses_of(text, cues_in(text)) for word in clause.words)
        telling = " ".join(word.text for word in words if word.part not in common)
        for run in unicode_pattern(f"[{_UNSPACED}]++").findall(telling):
            pairs = (run[at : at + 2] for at in range(len(run) - 1))
            self._grams.update(
                p for p in pairs if not re.fullmatch("[\u0e00-\u30ff]+|니다|습니", p)
            )
        for run in unicode_pattern(f"[{_UNSPACED}]++").findall(text):
            triples = (run[at : at + 3] for at in range(len(run) - 2))
            self._grams.update(t for t in triples if any(c in telling for c in t) and t != "습니다")


def _is_telling(word: str) -> bool:
    return len(word) >= SHORTEST_WORD and part_of(word) is Part.CONTENT and not _is_cue(word)


def _is_cue(word: str) -> bool:
    return word.lower() in ("password", "pass", "secret", "token", "key", "login", "masked")


def _folded(word: str) -> str:
    """A word without its case and accents, and with `ue` as `ü` is."""
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word)
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return word.casefold().replace("ue", "u").replace("oe", "o").replace("ae", "a")


def _spellings(figure: re.Match[str]) -> set[str]:
    """The digits that a figure may stand for: 4,200 and 4200.00 and 4.2k all give 4200."""
    *groups, last = re.split(r"\D", unicodedata.normalize("NFKC", figure["digits"]))
    decimals = last if groups and len(last) != 3 else ""
    whole = "".join(groups) if decimals else "".join((*groups, last))
    spellings = {whole + decimals, whole}
    if figure["scale"]:
        spellings.add(whole + decimals.ljust(_SCALES.get(figure["scale"].lower(), 6), "0"))
    around = figure.string[max(0, figure.start() - 1) : figure.end() + 2]
    # One digit tells something only as an amount.
    return {digits for digits in spellings if len(digits) > 1 or not _UNITS.isdisjoint(around)}


def _is_in_a_hash(figure: re.Match[str]) -> bool:
    around = figure.string[max(0, figure.start() - 2) : figure.end() + 2]
    return bool(re.search(r"\d[a-f]\d|[a-f]\d+[a-f]", around))
