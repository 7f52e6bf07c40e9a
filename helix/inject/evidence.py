"""Find the notes that clearly bear on a prompt or an error. Usually there are none."""

import builtins
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from helix.entry.kinds import Trait
from helix.index.embedding.thresholds import Thresholds
from helix.index.reader import Reader
from helix.inject import mentions
from helix.search.hits import Hit, Offer
from helix.search.keyword import Keywords
from helix.search.query import Query
from helix.search.search import search
from helix.text.chatter import is_routine, subject_terms
from helix.text.tokenizer import terms

ERROR = "error"  # the layer

MOST_NOTES = 3
CONSIDERED_HITS = 10
LONGEST_QUERY = 1_000
READ_CHARACTERS = 4_000  # of a hit

# A note's strength is its cosine, and what these add to it.
ALL_THE_WORDS = 0.4  # for having every word of the prompt, each weighed by its rarity
TELLING_WORDS = 2.0  # in full only if they tell as much as so many that no other entry has
RARE_SYMBOL = 0.1
PER_DECADE = -0.04  # the best of many is nearer by chance
SMALL_STORE, USUAL_STORE = 10, 100

LIKELY_SHARE = 0.5  # of the prompt's words
# A note with no vector, or any note while there is no model, has only its words to go by.
KEYWORD_SHARE = 0.6
LEAST_SHARED_TERMS = 2
# Documents and commits touch on every subject of their project, so being near proves less.
LEAST_FED_TERMS = 3

# These names look like a project's own identifiers, but every project has them.
_BUILT_IN_WORDS = """
NoneType ReferenceError RangeError EvalError URIError AggregateError DOMException NoMethodError
ArgumentError StandardError LoadError NullPointerException IllegalArgumentException IOException
IllegalStateException RuntimeException ClassCastException ClassNotFoundException OutOfMemoryError
IndexOutOfBoundsException ArrayIndexOutOfBoundsException UnsupportedOperationException
NumberFormatException StackOverflowError NullReferenceException InvalidOperationException
ArgumentException ArgumentNullException
"""
_BUILT_IN = frozenset(filter(mentions.is_compound, (*_BUILT_IN_WORDS.split(), *dir(builtins))))
_ERROR_NAME = re.compile(r"^.*?(?:Error|Exception|error|panic|fatal)\S*: (?:\[[^]]*\] )?")
_WORD = re.compile(r"[^\W\d]\w*")


def relevant_to(
    reader: Reader, text: str, layer: str, active_files: tuple[str, ...]
) -> list[Offer]:
    """The few notes that clearly bear on a text.

    A search finds candidates, and each must then pass a gate on raw evidence, since a rank says
    nothing of whether a hit is good.
    """
    text = as_query(text)
    asked = subject_terms(_WORD.sub(lambda word: "" if word[0] in _BUILT_IN else word[0], text))
    symbols = [
        n
        for n in mentions.identifiers(text)
        if mentions.is_compound(n) and mentions.is_distinctive(n) and n not in _BUILT_IN
    ]
    if not asked or reader.is_empty:
        return []
    if layer != ERROR and not symbols and is_routine(text):
        return []
    query = Query(
        text, limit=CONSIDERED_HITS, active_files=active_files, episodes=False, related=False
    )
    results = search(reader, query)
    cosines = reader.thresholds
    hits = [hit for hit in results.hits if not (hit.entry.muted or hit.entry.has(Trait.CAPTURED))]
    own = [hit for hit in hits if not hit.entry.has(Trait.FED)]
    chosen = _strongest(own, results.keywords, asked, symbols, cosines) if results.keywords else []
    chosen += [(hit, _worded(hit, asked, symbols)) for hit in own if hit.cosine is None]
    fed = [hit for hit in hits if hit.entry.has(Trait.FED)]
    if layer == ERROR:
        quoted = ((hit, _quoting(hit, text)) for hit in fed)
    else:
        quoted = ((hit, _fed_evidence(hit, asked, symbols, cosines)) for hit in fed)
    offers = [*_offers(reader, chosen, layer), *islice(_offers(reader, quoted, layer), 1)]
    return offers[:MOST_NOTES]


def as_query(text: str) -> str:
    """The two ends of a long text, since a question stands before or after what was pasted."""
    half = LONGEST_QUERY // 2
    return text if len(text) <= LONGEST_QUERY else f"{text[:half]} {text[-half:]}"


def _offers(reader: Reader, reasons: Iterable[tuple[Hit, str]], layer: str) -> Iterator[Offer]:
    """An offer for each hit that has a reason, or for the entry that has superseded it."""
    for hit, reason in reasons:
        if reason:
            found = reader.successor(hit.entry.id) or hit
            if not reader.is_superseded(found.entry.id):
                yield Offer(found, layer, reason)


def _strongest(
    hits: list[Hit],
    keywords: Keywords,
    asked: frozenset[str],
    symbols: list[str],
    cosines: Thresholds,
) -> list[tuple[Hit, str]]:
    """The notes whose meaning and words together leave little doubt, each with its reason."""
    chance = PER_DECADE * math.log10(max(SMALL_STORE, keywords.entries) / USUAL_STORE)
    weighed = []
    for view in dict.fromkeys(hit.view for hit in hits):
        embedded = [hit for hit in hits if hit.view is view and hit.cosine is not None]
        found, whole = keywords.evidence(view, np.array([hit.row for hit in embedded]), asked)
        words = ALL_THE_WORDS * np.minimum(1, found / (whole or 1))
        words *= np.minimum(1, found / TELLING_WORDS)
        for hit, worded in zip(embedded, words.tolist(), strict=True):
            cosine = hit.cosine or 0.0
            name = _rare_symbol(hit, symbols)
            reason = f"mentions {name}" if name else f"similarity {cosine:.2f}"
            weighed.append((cosine + worded + (RARE_SYMBOL if name else 0) + chance, hit, reason))
    weighed.sort(key=lambda each: -each[0])
    if not weighed or weighed[0][0] < cosines.evident:
        return []
    least = max(cosines.supporting, weighed[0][0] - cosines.supporting_gap)
    # Once there is cause to speak, the search's own first hit is as likely right as any.
    weighed.sort(key=lambda each: each[1] is not hits[0])
    return [(hit, why) for strength, hit, why in weighed if strength >= least or hit is hits[0]]


def _worded(hit: Hit, asked: frozenset[str], symbols: list[str]) -> str:
    """Why a note with no cosine is worth the agent's attention, or "" if it is not."""
    if name := _rare_symbol(hit, symbols):
        return f"mentions {name}"
    return _sharing(hit, asked, max(LEAST_SHARED_TERMS, KEYWORD_SHARE * len(asked)))


def _fed_evidence(hit: Hit, asked: frozenset[str], symbols: list[str], cosines: Thresholds) -> str:
    """Why to give a fed entry, or "". It needs two kinds of evidence, or every word."""
    if hit.cosine is not None and hit.cosine < cosines.likely:
        return ""
    is_clear = (hit.cosine or 0.0) >= cosines.clear
    if is_clear and (name := _rare_symbol(hit, symbols)):
        return f"mentions {name}"
    least = max(LEAST_FED_TERMS, (KEYWORD_SHARE if is_clear else 1) * len(asked))
    if (hit.cosine or 0.0) >= cosines.sure:
        least = max(LEAST_SHARED_TERMS, LIKELY_SHARE * len(asked))
    return _sharing(hit, asked, least)


def _sharing(hit: Hit, asked: frozenset[str], least: float) -> str:
    """The reason to give an entry that has at least so many of the words, or else ""."""
    shared = len(asked.intersection(terms(hit.entry.text[:READ_CHARACTERS])))
    return f"shares {shared} of {len(asked)} words" if shared >= least else ""


def _quoting(hit: Hit, error: str) -> str:
    """Why to give a fed entry with an error, or "".

    Errors all look alike to a model, so the entry must have this one's very message.
    """
    written = " ".join(_WORD.findall(hit.entry.text.lower()))
    for line in error.splitlines():
        words = _WORD.findall(_ERROR_NAME.sub("", line).partition(". ")[0].lower())
        if len(words) >= LEAST_FED_TERMS and f" {' '.join(words)} " in f" {written} ":
            return "quotes this error"
    return ""


def _rare_symbol(hit: Hit, symbols: list[str]) -> str:
    """The first of the symbols that the hit names and few other entries do, or ""."""
    text = hit.entry.text[:READ_CHARACTERS]
    for name in symbols:
        if mentions.mentions_symbol(text, name):
            holders = hit.view.arrays.postings(mentions.term_key(name))[0]
            if 0 < hit.view.arrays.briefed[holders].sum() <= mentions.MOST_MENTIONS:
                return name
    return ""
