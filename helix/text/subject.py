"""Cut a text's subject into parts that an entry may share, so that all scripts weigh alike.

In a script with no spaces, half of the n-grams span two words, and no entry can be expected to have
those. So the part there is a letter, and an entry shares it by any n-gram that covers it.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from helix.text.chatter import subject_terms
from helix.text.languages import without_unspaced_filler
from helix.text.scripts import HAN, KATAKANA, SCRIPTS, Script, grams, letters_of, script_of, spaced
from helix.text.stoplists import WEAK_LETTERS
from helix.text.tokenizer import distinct_terms, query_terms

PHRASE_WORDS = 2
_COMPOUND = f"[{HAN}]{{2,4}}[{KATAKANA}]{{2,12}}|[{KATAKANA}]{{2,12}}[{HAN}]{{2,4}}"


class Part(Struct, frozen=True):
    """A word, a letter or a phrase of a subject."""

    terms: tuple[str, ...]
    words: float = 1.0  # how much it counts
    needed: int = 1  # of its terms, for an entry to share it
    is_bonus: bool = False  # an entry gains by sharing it, and loses nothing otherwise


def subject_parts(text: str) -> list[Part]:
    """The parts of all that a text names. A text of small talk has none."""
    wanted = subject_terms(text)
    said = spaced(without_unspaced_filler(text))
    words = (term for term in query_terms(said) if term in wanted and not script_of(term[0]))
    parts = [Part((term,)) for term in words]
    if said.isascii():
        return parts
    for script in SCRIPTS:
        for stem in dict.fromkeys(re.findall(script.stem, said)):
            of_stem = _parts_of(letters_of(stem), script)
            parts += (part for part in of_stem if not wanted.isdisjoint(part.terms))
    return parts + list(_compounds_in(said))


def subject_words(text: str) -> float:
    """How many words a text's subject has. Its terms would count each n-gram as one."""
    if all(map(str.isascii, terms := subject_terms(text))):  # which is far quicker
        return len(terms)
    return sum(part.words for part in subject_parts(text) if not part.is_bonus)


def _compounds_in(text: str) -> Iterator[Part]:
    """A bonus for each phrase that changes its script midway, and so has no gram that spans it."""
    for compound in dict.fromkeys(re.findall(_COMPOUND, text)):
        both = tuple(sorted(distinct_terms(compound)))
        yield Part(both, needed=len(both), is_bonus=True)


def _parts_of(letters: list[str], script: Script) -> Iterator[Part]:
    """A part for each letter, and a bonus for each phrase, which is seldom shared by chance."""
    terms = grams(letters, script.gram)
    # The letters share a whole number of words between them. One alone is half a word.
    telling = sum(letter not in WEAK_LETTERS for letter in letters)
    words = max(1, telling // script.word) / max(2, telling)
    for place, letter in enumerate(letters):
        covering = terms[max(0, place - script.gram + 1) : place + 1]
        yield Part(tuple(covering), words, is_bonus=letter in WEAK_LETTERS)
    needed = PHRASE_WORDS * script.word - script.gram + 1
    for start in range(len(terms) - needed + 1):
        yield Part(tuple(terms[start : start + needed]), 2 * words, needed, is_bonus=True)
