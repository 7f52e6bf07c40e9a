"""Tell a name that means one thing from a common word, and whether a text mentions it."""

import builtins
import re
from collections.abc import Iterator
from functools import lru_cache

from helix.index import keys
from helix.index.reader import Found
from helix.text.scripts import spaced
from helix.text.tokenizer import identifier_parts, split_words, whole_term

SHORTEST_NAME = 4
LONGEST_NAME = 80
# A shorter lower-case word counts as a symbol only where a note writes it as code.
SHORTEST_BARE_WORD = 8
SEARCHED_CHARACTERS = 20_000
MOST_MENTIONS = 30  # a term that more entries than this hold singles none of them out
MOST_SYMBOLS = 1_000
CACHED_NAMES = 50_000

_COMMON_WORDS = """
__call__ __init__ __main__ __repr__ action application args assets base body build call changelog
changes check class client close code command commands common component components config
configuration conftest connect connection const constants constructor content context core create
data debug default defaults delete description dispatch docs done empty entry equals error errors
event events example exception exceptions execute export false field file files filter find format
from func function functions getname getvalue global globals handle handler handlers hashcode header
help helper helpers hooks import index info init initialize input insert install interface internal
isempty item items json keys layout length license line list load lock logger logging main makefile
manager message method misc model models module name next node none null number object open options
output package page params parse path print process props public push query read readme remove
render request reset response result return route routes script self send server service setting
settings setup size source spec start state static status stop store string struct style styles
teardown temp test tests text time todo tools tostring true type types update user util utilities
utils validate value values version view views write
"""
_COMMON = frozenset(_COMMON_WORDS.split())
# These names look like a project's own identifiers, but every project has them.
_BUILT_IN_WORDS = """
NoneType ReferenceError RangeError EvalError URIError AggregateError DOMException NoMethodError
ArgumentError StandardError LoadError NullPointerException IllegalArgumentException IOException
IllegalStateException RuntimeException ClassCastException ClassNotFoundException OutOfMemoryError
IndexOutOfBoundsException ArrayIndexOutOfBoundsException UnsupportedOperationException
NumberFormatException StackOverflowError NullReferenceException InvalidOperationException
ArgumentException ArgumentNullException
"""
_BUILT_IN = frozenset(
    name for name in (*_BUILT_IN_WORDS.split(), *dir(builtins)) if len(identifier_parts(name)) > 1
)
_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_spaced_once = lru_cache(1)(spaced)  # one text is searched for many names
_CODE_BEFORE = ("`", ".", ":", "@", "$", "#")
_CODE_AFTER = ("`", "(", "!", "<", "[")


def is_distinctive(name: str) -> bool:
    lower = name.lower()
    common = lower in _COMMON or lower.replace("_", "") in _COMMON
    return SHORTEST_NAME <= len(name) <= LONGEST_NAME and not common and not name[0].isdigit()


def is_compound(name: str) -> bool:
    return len(identifier_parts(name.replace("-", "_"))) > 1


def identifiers(text: str) -> list[str]:
    """The distinct words of some code, in order."""
    return [word.decode("utf-8", "replace") for word in dict.fromkeys(split_words(text))]


def without_built_in_names(text: str) -> str:
    return _CAPITALISED.sub(lambda word: "" if word[0] in _BUILT_IN else word[0], spaced(text))


def rare_names(text: str) -> list[str]:
    """The identifiers in some prose that may single an entry out."""
    names = (name for name in identifiers(text) if "_" in name or not name[1:].islower())
    return [n for n in names if is_compound(n) and is_distinctive(n) and n not in _BUILT_IN]


def first_named(found: Found, names: list[str]) -> str:
    """The first of the names that an entry mentions and few others do, or ""."""
    for name in names:
        if mentions_symbol(found.entry.text, name):
            arrays = found.view.arrays
            if arrays.briefed[arrays.postings(term_key(name))[0]].sum() <= MOST_MENTIONS:
                return name
    return ""


def term_key(name: str) -> int:
    return keys.key_of(whole_term(name.replace("-", "_").replace(".", "_")))


def keyed(names: list[str]) -> dict[str, int]:
    """The distinctive names among these, each with its term's key."""
    return {name: key for name in names[:MOST_SYMBOLS] if (key := _distinctive_key(name))}


def mentions_symbol(text: str, name: str) -> bool:
    """Whether the text has this very name, and does not merely use the same English word."""
    needs_marks = name.islower() and len(name) < SHORTEST_BARE_WORD and not is_compound(name)
    return any(
        not needs_marks or before in _CODE_BEFORE or after in _CODE_AFTER
        for before, after in _surroundings(text, name)
    )


def mentions_stem(text: str, stem: str) -> bool:
    """Whether the text names a file's stem. `rate_limit` is also RateLimit and "rate limit"."""
    text, parts = text[:SEARCHED_CHARACTERS].lower(), identifier_parts(stem.replace("-", "_"))
    spellings = {joint.join(parts).lower() for joint in ("", " ", "_", "-")}
    return any(next(_surroundings(text, spelling), None) for spelling in spellings)


@lru_cache(CACHED_NAMES)  # an edit leaves most of a file's names as they were
def _distinctive_key(name: str) -> int:
    return term_key(name) if is_distinctive(name) else 0


def _surroundings(text: str, word: str) -> Iterator[tuple[str, str]]:
    """The characters on each side of a word, wherever it stands whole."""
    text, word = _spaced_once(text[:SEARCHED_CHARACTERS]), spaced(word).strip()
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        before = text[start - 1] if start else ""
        after = text[end : end + 1]
        if not any(char.isalnum() or char == "_" for char in before + after):
            yield before, after
        start = text.find(word, end)
