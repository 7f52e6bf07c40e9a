"""Whether some words are the value of a credential, or only say something about it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from helix.text.secrets.clauses import Clause, Word, without_grammar
from helix.text.secrets.cues import FIRST_UNSPACED
from helix.text.secrets.detectors import MASK, Secret, compiled
from helix.text.secrets.stand_ins import is_literal
from helix.text.secrets.strings import is_id, is_odd
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part

KIND = "credential"
MOST_WORDS = 30  # of a value: a wallet's phrase has up to 24

_DEFAULTS = ("admin", "root", "postgres", "test")  # listed words that are passwords too
_DIGITS = r"(?! \d{4} - \d\d - \d\d $ ) (?u: \d++ (?: - \d++ )*+ ) [\#*]?"
_CODE = r"""
      [\w.]++ [(\[] | [A-Za-z_]++ (?: \. [a-z_]++ )++ $ | [A-Z]++ (?: _ [A-Z\d]++ )*+ _? $
    | -- | [/.] | @ [a-z] | [a-z]++ :// | [\w.+-]++ @ [\w-]++ \. [a-z] | [\w.-]++ / [\w./-]*+ $
"""

Phrase = list[Word]


def value_in(words: list[Word]) -> Phrase:
    """The value that some words begin with, unless they say something about it instead."""
    words = words[:MOST_WORDS]
    telling = without_grammar(words)
    is_verb = telling[1:] and telling[0].part in (Part.REQUEST, Part.TOPIC)
    if is_verb and telling[1].text in ("to", "as"):  # "is set to …"
        words = telling[2:]
        telling = without_grammar(words)
    if not telling or not may_be_value(first := telling[0]):
        return []
    is_placed = any(word.part is Part.PREPOSITION for word in words[: words.index(first)])
    if first.is_quoted:
        return [] if is_placed else [first]
    if len(words) == 1 and first.text in _DEFAULTS:
        return words
    telling = without_grammar(telling[: _length(telling)])
    if not _is_value(telling, is_placed and first.text.isascii()):
        return []
    return with_particles(words, with_grammar(words, telling))


def _length(words: list[Word]) -> int:
    """How many words a value can have before the sentence goes on to something else."""
    for place, (previous, word) in enumerate(pairwise(words), 1):
        if word.text in SIGNS and place > 1:  # the name of the next pair
            return place - 1
        may_end = previous.part is Part.CONJUNCTION or is_plain_value(previous)
        if (may_end and word.part is not Part.CONTENT) or not may_be_value(word):
            return place
    return len(words)


def _is_value(words: list[Word], is_placed: bool) -> bool:
    """Whether words are more likely a value than a remark. `is_placed` is for "in the vault"."""
    count = Counter(word.part for word in words)
    content, said_about = count[Part.CONTENT], count[Part.TOPIC] + count[Part.REQUEST]
    if is_placed:
        return content >= 3 and not said_about
    has_grammar = any(count[part] for part in GRAMMAR)
    least = said_about + 2 if has_grammar else said_about + 1
    return content >= (1 if words[0].part in (Part.CONTENT, Part.CUE) else least)


def with_grammar(words: list[Word], value: Phrase) -> Phrase:
    """A value of words with the small words around it, which a passphrase may have too."""
    if any(map(is_plain_value, value)):
        return value
    first, last = words.index(value[0]), words.index(value[-1])
    while first and words[first - 1].part in (Part.FILLER, Part.PREPOSITION):
        first -= 1
    is_end = all(word.part in GRAMMAR and word.text not in SIGNS for word in words[last + 1 :])
    return words[first:] if is_end else words[first : last + 1]


def with_particles(words: list[Word], value: Phrase) -> Phrase:
    """A value with the words that touch it. Without spaces, they may be its own."""
    if not value or value[0].text.isascii() or value[0].is_quoted:
        return value
    first, last = words.index(value[0]), words.index(value[-1])
    while first and words[first - 1].end == words[first].start:
        if words[first - 1].part is Part.CUE or (first == 1 and words[0].part is Part.LINK):
            break
        first -= 1
    while last + 1 < len(words) and words[last].end == words[last + 1].start:
        last += 1
    return words[first : last + 1]


def may_be_value(word: Word) -> bool:
    """Whether a word is neither masked already, nor code, a path, a placeholder or an id."""
    if word.part is not Part.CONTENT:
        return True
    if compiled(_DIGITS).fullmatch(word.text):
        return True
    is_code = compiled(_CODE).match(word.text) and not compiled(r"[A-Z]{6,} $").match(word.text)
    return is_literal(word.text) and not is_code and not (is_id(word.text) and "#" in word.text)


def is_plain_value(word: Word) -> bool:
    """Whether a word is plainly no prose, so that the words around it need not be the value."""
    return is_odd(word.text) or bool(len(word.text) >= 4 and compiled(_DIGITS).fullmatch(word.text))


def is_quoted_value(word: Word) -> bool:
    """Whether a word is a quotation that may be a value."""
    return word.is_quoted and len(word.text) >= 4 and may_be_value(word)


def is_all_content(words: list[Word]) -> bool:
    """Whether there are words, and each is unlisted and may be a value."""
    return bool(words) and all(w.part is Part.CONTENT and may_be_value(w) for w in words)


def as_secrets(values: Iterable[Phrase]) -> Iterator[Secret]:
    """Where the values are, without those that are empty, masked already or too short."""
    for value in values:
        is_trivial = len(value) == 1 and len(value[0].text) < 3 and value[0].text.isascii()
        if value and not is_trivial and all(word.text != MASK for word in value):
            yield Secret(value[0].start, value[-1].end, KIND)


def bare_value(clause: Clause) -> Phrase:
    """A clause's words, if it has nothing but what may be a value, and grammar before that."""
    words = without_grammar(clause.words[:MOST_WORDS])
    # Without spaces, a syllable of a word may read as grammar, so each character counts.
    count = Counter(w.part for w in words for _ in (w.text if w.text >= FIRST_UNSPACED else "1"))
    grammar = sum(count[part] for part in GRAMMAR)
    is_bare = count[Part.CONTENT] > max(
        grammar, 2 * (count.total() - grammar - count[Part.CONTENT])
    )
    if not (is_bare and all(map(may_be_value, words))) or clause.is_question:
        return []
    if words[1:] and any(is_id(word.text) and not word.text.isdigit() for word in words):
        return []
    if clause.words[0].part is Part.CONJUNCTION and clause.words[1] is not words[0]:
        return []
    return with_particles(clause.words, with_grammar(clause.words, words) if words[1:] else words)
