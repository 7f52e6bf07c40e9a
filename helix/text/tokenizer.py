"""The one tokenizer: identifiers whole and split, stems, folded case and accents, n-grams."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import Stemmer

from helix.text.scripts import Script, grams, letters_of, script_of, spaced

GramsOf = Callable[[str, Script], list[str]]

LONGEST_WORD = 80
CACHED_STEMS = 4_096  # the parts of identifiers repeat, and stemming is slow
CACHED_RUNS = 16_384
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_ASCII_BREAKS = bytes(b if chr(b).isalnum() or b == ord("_") or b > 127 else 32 for b in range(256))
_RUN_BREAKS = bytes(b if b in b".-" else _ASCII_BREAKS[b] for b in range(256))
# A version, an address or a date, and a ticket's number: their parts mean nothing alone.
_NUMBER = re.compile(rb"\d+(?:[.-]\d+)+|(?<=[A-Za-z]-)\d+(?![\w.]?\d|\w)")
_JOINT = re.compile("[.-]")
_HOST = re.compile(rb"[a-z][\w-]*(?:\.[\w-]+){2,}")
_MAY_HOLD_A_WHOLE = re.compile(rb"[.-]\d|\.[^.]+\.[^.]")
# Names whose punctuation is all that tells them from a letter.
_SIGNED_NAMES = (("C++", "cplusplus"), ("C#", "csharp"), ("F#", "fsharp"))

_stemmer = Stemmer.Stemmer("english", 0)
# By the name of a script. Latin letters do not tell their language, and are stemmed as English.
_OTHER_STEMMERS = {
    "ARABIC": Stemmer.Stemmer("arabic", 0),
    "CYRILLIC": Stemmer.Stemmer("russian", 0),
    "DEVANAGARI": Stemmer.Stemmer("hindi", 0),
    "GREEK": Stemmer.Stemmer("greek", 0),
}

_WORDS = """
a about above after again against all almost already also although always am among an and another
any anyone anything are aren around as at be because been before being below between both but by
can cannot could couldn d did didn do does doesn doing don done down during each either else enough
etc even ever every few for from further had hadn has hasn have haven having he her here hers
herself him himself his how however i if in indeed into is isn it its itself just least less ll m
many may me might more most much must mustn my myself neither no nor not now of off often on once
only onto or other others otherwise our ours ourselves out over own per perhaps please quite rather
re really s same several shall she should shouldn since so some someone something sometimes still
such t than that the their theirs them themselves then there therefore these they this those though
through thus to too toward towards under until up upon us ve very via was wasn we well were weren
what whatever when whenever where whereas whether which while who whom whose why will with within
without won would wouldn yet you your yours yourself yourselves
"""

STOPWORDS = frozenset(_WORDS.split())


def split_words(text: str) -> list[bytes]:
    """Cut at ASCII punctuation and space. Bytes translate several times faster than text."""
    return _encoded(text).translate(_ASCII_BREAKS).split()


def split_runs(text: str) -> list[bytes]:
    """The same, but not at dots and hyphens."""
    return _encoded(text).translate(_RUN_BREAKS).split()


def words_in(run: bytes) -> list[bytes]:
    """The words of a run from `split_runs`."""
    return run.translate(_ASCII_BREAKS).split()


def spanning_terms(run: bytes) -> list[str]:
    """The terms that find a run beside those of its words. 3.12.1 is found by 3.12 too."""
    found: list[str] = []
    for whole in _wholes(run):
        found += [whole[: joint.start()] for joint in _JOINT.finditer(whole)][1:]
        found.append(whole)
    return found


def is_number(term: str) -> bool:
    """Whether it is a number, a version, an address or a ticket's number."""
    return term[0].isdigit() or ("-" in term and term[-1].isdigit())


def word_terms(word: bytes) -> list[str]:
    """The terms that the index holds for one word from `split_words`, stop words included."""
    return _word_terms(word, _every_gram)


def terms(text: str) -> list[str]:
    """The terms that carry meaning, in order and with repeats."""
    return _terms_of(split_runs(text))


def distinct_terms(text: str) -> frozenset[str]:
    """The same as a set. A word that the text repeats is looked up once."""
    return frozenset(_terms_of(set(split_runs(text))))


def query_terms(text: str) -> list[str]:
    """The distinct terms to look for. Stop words count only where there is nothing else."""
    said = (term for run in split_runs(text) for term in _said_terms(run, _asked_grams))
    found = list(dict.fromkeys(said))
    return [term for term in found if not is_stop(term)] or found


def whole_term(identifier: str) -> str:
    """The term that stands for an identifier as a whole, and not for one of its parts."""
    found = word_terms(identifier.encode("utf-8", "replace"))
    return found[0] if found else ""


def is_stop(term: str) -> bool:
    return term[0] == " "


def identifier_parts(word: str) -> list[str]:
    """`parseHTTPHeader_v2` is parse, HTTP, Header and v2."""
    if word.islower() or word.isupper():
        return [piece for piece in word.split("_") if piece]
    parts = []
    for piece in word.split("_"):
        start = 0
        has_inner_capital = piece[1:] != piece[1:].lower()
        if has_inner_capital and not piece.isupper():
            for i in range(1, len(piece)):
                follows = piece[i + 1 : i + 3]
                opens_word = follows[:1].islower() and follows != "s"  # but keep "URLs" whole
                if piece[i].isupper() and (not piece[i - 1].isupper() or opens_word):
                    parts.append(piece[start:i])
                    start = i
        if piece:
            parts.append(piece[start:])
    return parts


def _encoded(text: str) -> bytes:
    text = spaced(text)
    if "+" in text or "#" in text:
        for name, word in _SIGNED_NAMES:
            text = text.replace(name, f"{word} ").replace(name.lower(), f"{word} ")
    return text.encode("utf-8", "replace")


def _word_terms(word: bytes, grams_of: GramsOf) -> list[str]:
    if word.isalpha() and (word.islower() or word.istitle()) and len(word) <= LONGEST_WORD:
        return [_term(word.decode().lower())]  # most words, and three times as fast
    if word.isdigit():
        return [word[:LONGEST_WORD].decode()]
    if word.isascii():
        return _identifier_terms(word.decode())
    terms: list[str] = []
    for run in _script_runs(word.decode()):
        script = script_of(run[0])
        terms += grams_of(run, script) if script else _identifier_terms(run)
    return terms


def _said_terms(run: bytes, grams_of: GramsOf) -> list[str]:
    """The terms of a run, in which a number of several parts counts only whole."""
    if run.isalnum():
        return _word_terms(run, grams_of)
    words = _NUMBER.sub(b" ", run).translate(_ASCII_BREAKS).split()
    found = (term for word in words if word != b"v" for term in _word_terms(word, grams_of))
    return [*found, *_wholes(run)]


def _terms_of(runs: Iterable[bytes]) -> list[str]:
    found: list[str] = []
    for run in runs:
        found += _cached_meaning(run) if len(run) <= LONGEST_WORD else _meaning(run)
    return found


def _meaning(run: bytes) -> tuple[str, ...]:
    return tuple(term for term in _said_terms(run, _stem_grams) if not is_stop(term))


_cached_meaning = lru_cache(CACHED_RUNS)(_meaning)


def _wholes(run: bytes) -> list[str]:
    if not _MAY_HOLD_A_WHOLE.search(run):  # as with a word that ends a sentence
        return []
    run = run[:LONGEST_WORD].lower()
    wholes = _HOST.findall(run) if run.count(b".") > 1 and not _NUMBER.search(run) else []
    for number in _NUMBER.finditer(run):
        project = run[: number.start()].removesuffix(b"-").translate(_ASCII_BREAKS).split()[-1:]
        wholes.append(b"-".join((*project, number[0])) if number[0].isdigit() else number[0])
    return [whole.decode(errors="replace") for whole in wholes]


def _identifier_terms(word: str) -> list[str]:
    parts = list(
        map(str.lower if word.isascii() else _folded, identifier_parts(word[:LONGEST_WORD]))
    )
    found = [_term(part) for part in parts if part]
    if len(found) > 1:
        # Joined, so that rate_limit, RateLimit and ratelimit are one term.
        found.insert(0, _stemmer.stemWord("".join(parts)))
    elif len(parts) == 1 and (letters := parts[0].rstrip("0123456789")) != parts[0]:
        found += [_stemmer.stemWord(letters)] if len(letters) > 2 else []  # sqlite3 is also sqlite
    return found


@lru_cache(CACHED_STEMS)
def _term(word: str) -> str:
    """A stop word is marked by a leading space."""
    return f" {word}" if word in STOPWORDS else str(_stemmer.stemWord(word))


def _folded(word: str) -> str:
    """A word without case and accents, and without its ending if its script has a stemmer."""
    word = word.casefold()
    if stemmer := _OTHER_STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0]):
        word = stemmer.stemWord(word) or word
    letters = unicodedata.normalize("NFKD", word).translate(_PLAIN_LETTERS)
    return "".join(char for char in letters if not "\u0300" <= char <= "\u036f").strip()


def _script_runs(word: str) -> list[str]:
    """Cut at the punctuation beyond ASCII, and where an unspaced script begins or ends."""
    apart, before = [], None
    for char in unicodedata.normalize("NFKC", word):
        if (script := script_of(char)) is not before:
            apart.append(" ")
        apart.append(char if char == "_" or unicodedata.category(char)[0] in "LMN" else " ")
        before = script
    return "".join(apart).split()


def _every_gram(run: str, script: Script) -> list[str]:
    """What the index holds of an unspaced run, so that any stretch of it can be found."""
    letters = letters_of(run)
    sizes = range(min(script.gram, len(letters)), 0, -1)
    return [gram for size in sizes for gram in grams(letters, size)]


def _stem_grams(run: str, script: Script) -> list[str]:
    """The grams of an unspaced run that carry its meaning."""
    stems = map(letters_of, re.findall(script.stem, run))
    return [gram for letters in stems for gram in grams(letters, script.gram)]


def _asked_grams(run: str, script: Script) -> list[str]:
    """What a search looks for. What seems to be grammar may be a word, so it counts too."""
    return grams(letters_of(run), script.gram) + _stem_grams(run, script)
