"""Read text that is not English: drop its filler, and tell where English cues cannot judge it."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse

from helix.text import stoplists
from helix.text.memo import remembered
from helix.text.prose import without_code, without_code_spans, word_count
from helix.text.scripts import HIRAGANA, MARKS, UNSPACED, spaced
from helix.text.stoplists import WEAK_LETTERS
from helix.text.tokenizer import STOPWORDS, distinct_terms

READ_CHARACTERS = 1_000  # which tell a text's language
# "die" and "son" are English too, so one ASCII word of a list does not show its language.
LEAST_SIGNS = 2

_WORD = re.compile(rf"[\w{MARKS}]+")
_WORDS_IN_HIRAGANA = re.compile(f"[{HIRAGANA}]{{5,}}")  # too many in a row to be only grammar
_distinct_terms = remembered(distinct_terms)  # a text is read with its chores, and without


def without_unspaced_filler(text: str, chores: bool = False) -> str:
    """The text with a space for each word of filler in a script with no spaces, or each chore."""
    if text.isascii():
        return text
    return re.sub(f"[{UNSPACED}]+", lambda run: _unspaced_filler(chores).sub(" ", run[0]), text)


def terms_without_filler(text: str, chores: bool = False) -> frozenset[str]:
    """A text's terms without the filler of other languages, and if asked without their chores."""
    said = without_unspaced_filler(text, chores)
    terms = _distinct_terms(said)
    if not (terms or said.isascii()):
        return frozenset(_WORDS_IN_HIRAGANA.findall(said))
    if all(map(str.isascii, terms)) and not is_foreign(text):
        return terms
    filler = {term for term in terms if WEAK_LETTERS.issuperset(term)}
    for stoplist in _spaced_filler(chores):
        shared = terms & stoplist
        if len(shared) >= min(LEAST_SIGNS, len(terms)) or not all(map(str.isascii, shared)):
            filler |= shared
    return terms - filler


@remembered
def is_foreign(text: str) -> bool:
    """Whether prose has as many words that are plainly not English as English function words."""
    prose = without_code_spans(without_code(text[:READ_CHARACTERS]))
    words = _WORD.findall(spaced(prose).lower())
    foreign = word_count(" ".join(filterfalse(str.isascii, words)))
    used = set(words)
    listed = max(len(each & used) for each in _function_words())
    english = sum(word in STOPWORDS for word in words)
    if foreign or listed >= LEAST_SIGNS or not english:
        foreign += listed
    return foreign > 0 and foreign >= english


def opens_with_refusal(text: str) -> bool:
    """Whether a text opens with another language's "no"."""
    return bool(_refusal().match(text))


def has_refusal(text: str) -> bool:
    """Whether another language's "no" or "don't" stands anywhere, as some put it last."""
    return bool(_refusal().search(text))


@cache
def _unspaced_filler(chores: bool) -> re.Pattern[str]:
    words = _any_of(_listed(each, chores) for each in stoplists.UNSPACED)
    # A Thai consonant belongs with the vowels before and after it.
    return re.compile(f"(?<![เ-ไ])(?:{words})(?![ะ-ฺ็-๎])")


@cache
def _spaced_filler(chores: bool) -> list[frozenset[str]]:
    return [distinct_terms(_listed(each, chores)) for each in stoplists.SPACED]


@cache
def _function_words() -> list[frozenset[str]]:
    """Each language's ASCII words, without single letters, which are names or answers too."""
    lists = (set(each.filler.split()) - STOPWORDS for each in stoplists.SPACED)
    return [frozenset(word for word in each if word.isascii() and len(word) > 1) for each in lists]


@cache
def _refusal() -> re.Pattern[str]:
    unspaced = _any_of(each.refusals for each in stoplists.UNSPACED)
    whole = _any_of(each.refusals for each in stoplists.SPACED)
    return re.compile(rf"{unspaced}|(?<!\S)(?:{whole})(?![^\s,.!।])", re.IGNORECASE)


def _listed(stoplist: stoplists.Stoplist, chores: bool) -> str:
    return f"{stoplist.filler} {stoplist.chores}" if chores else stoplist.filler


def _any_of(lists: Iterable[str]) -> str:
    """A pattern for the words of some lists, in which the longest wins."""
    return "|".join(sorted(" ".join(lists).split(), key=len, reverse=True))
