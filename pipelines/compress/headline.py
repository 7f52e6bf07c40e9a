"""Check the one line of a summary that a model wrote."""

import re

from helix.text.prose import prose_length
from helix.text.scripts import MARKS, spaced
from helix.text.tokenizer import terms

SHORTEST_HEADLINE = 8
LONGEST_HEADLINE = 100
LEAST_KNOWN_SHARE = 0.6  # of its terms

_PREFACE = re.compile(r"^\W*(?:(?:title|pattern|theme|headline|answer)\W*:)?[\s\"'*#]*", re.I)
_TAG = re.compile(r"<?/?(?:title|notes?)>", re.IGNORECASE)
_WORD = re.compile(r"[^\s,;()\[\]{}\"`“”、。「」]+")
_PLAIN_WORD = re.compile(rf"(?:[^\W\d_]|[{MARKS}])++(?:['’]s)?")
# Plain words that state a quantity, or turn a statement round.
_WEIGHTY_WORDS = """zero one two three four five six seven eight nine ten eleven twelve dozen twenty
thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half twice double
no not never without cannot always"""
_WEIGHTY = frozenset(_WEIGHTY_WORDS.split())


def tidied(answer: str) -> str:
    """The first line of an answer, without the label and the quotes that models like to add."""
    first = _TAG.sub("", answer).strip().partition("\n")[0]
    return " ".join(_PREFACE.sub("", first).rstrip("\"'*. ").split())


def is_supported(headline: str, originals: str) -> bool:
    """Whether a headline is about the originals, and adds no number, path, identifier or name."""
    if len(headline) > LONGEST_HEADLINE or prose_length(headline) < SHORTEST_HEADLINE:
        return False
    if not headline.isprintable():
        return False
    their_words = {word.lower() for word in _words(originals)}
    their_terms = set(terms(originals))
    words, own_terms = _words(headline), terms(headline)
    title_case = all(word[0].isupper() for word in words if len(word) > 4)
    for place, word in enumerate(words):
        if word.lower() in their_words:
            continue
        if not _is_plain(word) or f"`{word}" in headline or f"{word}(" in headline:
            return False
        is_name = place > 0 and word[0].isupper() and not title_case
        if is_name and not their_terms.issuperset(terms(word)):
            return False
    known = sum(term in their_terms for term in own_terms)
    return known >= max(2, LEAST_KNOWN_SHARE * len(own_terms))


def _words(text: str) -> list[str]:
    words = (word.rstrip(".:!?'").lstrip("'") for word in _WORD.findall(spaced(text)))
    return [word for word in words if word]


def _is_plain(word: str) -> bool:
    ordinary_case = word[1:] == word[1:].lower()
    return bool(_PLAIN_WORD.fullmatch(word)) and ordinary_case and word.lower() not in _WEIGHTY
