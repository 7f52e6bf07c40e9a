"""Find the notes that clearly bear on a prompt or an error. Usually there are none."""

import builtins
import re

from helix.index.embedding.thresholds import Thresholds
from helix.index.memory import Memory
from helix.retrieval import mentions
from helix.retrieval.hits import Hit, Offer
from helix.retrieval.query import Query
from helix.retrieval.search import search
from helix.text.chatter import subject_terms
from helix.text.tokenizer import terms

ERROR = "error"  # the layer

MOST_NOTES = 3
CONSIDERED_HITS = 6
LONGEST_QUERY = 1_000

LIKELY_SHARE = 0.5  # of the prompt's words, for a note whose cosine is only likely
# A note with no vector, or any note while there is no model, has only its words to go by.
KEYWORD_SHARE = 0.6
LEAST_SHARED_TERMS = 2
# Documents and commits touch on every subject of their project, so being near proves less.
LEAST_FED_TERMS = 3

# They look like a project's own identifiers, but every project has them.
_BUILT_IN_WORDS = """
NoneType ReferenceError RangeError EvalError URIError AggregateError DOMException NoMethodError
ArgumentError StandardError LoadError NullPointerException IllegalArgumentException IOException
IllegalStateException RuntimeException ClassCastException ClassNotFoundException OutOfMemoryError
IndexOutOfBoundsException ArrayIndexOutOfBoundsException UnsupportedOperationException
NumberFormatException StackOverflowError NullReferenceException InvalidOperationException
ArgumentException ArgumentNullException
"""
_BUILT_IN = frozenset((*_BUILT_IN_WORDS.split(), *dir(builtins)))
_ERROR_NAME = re.compile(r"^.*?(?:Error|Exception|error|panic|fatal)\S*: (?:\[[^]]*\] )?")
_WORD = re.compile(r"[^\W\d]\w*")


def relevant_to(
    memory: Memory, text: str, layer: str, active_files: tuple[str, ...]
) -> list[Offer]:
    """One search, and then a gate on raw evidence: a rank says nothing of whether a hit is good."""
    text = as_query(text)
    asked = subject_terms(text)
    symbols = [
        n
        for n in mentions.identifiers(text)
        if mentions.is_compound(n) and mentions.is_distinctive(n) and n not in _BUILT_IN
    ]
    if not any(view.size for view in memory.views) or not asked:
        return []
    query = Query(
        text, limit=CONSIDERED_HITS, active_files=active_files, episodes=False, related=False
    )
    hits, cosines = search(memory, query).hits, memory.thresholds
    nearest = max((hit.cosine or 0.0 for hit in hits if not hit.is_fed), default=0.0)
    offers: list[Offer] = []
    for hit in hits:
        if not hit.is_fed:
            reason = _evidence(hit, asked, symbols, nearest, cosines)
        else:
            reason = (
                _quoting(hit, text)
                if layer == ERROR
                else _fed_evidence(hit, asked, symbols, cosines)
            )
        if reason:
            # The current version of a fact may be worded quite differently.
            found = memory.successor(hit.entry.id) or hit
            if found and not memory.is_superseded(found.entry.id):
                offers.append(Offer(found, layer, reason))
    fed = [offer for offer in offers if offer.found.is_fed]
    return [*(offer for offer in offers if offer not in fed), *fed[:1]][:MOST_NOTES]


def as_query(text: str) -> str:
    """A question stands before or after what was pasted."""
    half = LONGEST_QUERY // 2
    return text if len(text) <= LONGEST_QUERY else f"{text[:half]} {text[-half:]}"


def _evidence(
    hit: Hit, asked: set[str], symbols: list[str], nearest: float, cosines: Thresholds
) -> str:
    """Why the hit is worth the agent's attention, or "" if it is not."""
    cosine, text = hit.cosine, hit.entry.text[: 4 * LONGEST_QUERY]
    if name := _rare_symbol(hit, symbols):
        return f"mentions {name}"
    if cosine is not None and cosine < max(cosines.likely, nearest - cosines.supporting_gap):
        return ""
    if cosine is not None and cosine >= cosines.clear:
        return f"similarity {cosine:.2f}"
    shared = len(asked.intersection(terms(text)))
    least = KEYWORD_SHARE if cosine is None else LIKELY_SHARE
    if shared < max(LEAST_SHARED_TERMS, least * len(asked)):
        return ""
    return f"shares {shared} of {len(asked)} words"


def _fed_evidence(hit: Hit, asked: set[str], symbols: list[str], cosines: Thresholds) -> str:
    """A fed entry needs two kinds of evidence at once, or every word of the prompt."""
    if hit.cosine is not None and hit.cosine < cosines.likely:
        return ""
    is_clear = (hit.cosine or 0.0) >= cosines.clear
    if is_clear and (name := _rare_symbol(hit, symbols)):
        return f"mentions {name}"
    shared = len(asked.intersection(terms(hit.entry.text[: 4 * LONGEST_QUERY])))
    least = max(LEAST_FED_TERMS, (KEYWORD_SHARE if is_clear else 1) * len(asked))
    if (hit.cosine or 0.0) >= cosines.sure:
        least = max(LEAST_SHARED_TERMS, LIKELY_SHARE * len(asked))
    return f"shares {shared} of {len(asked)} words" if shared >= least else ""


def _quoting(hit: Hit, error: str) -> str:
    """Errors all look alike to a model, so a fed entry must have this one's very message."""
    written = " ".join(_WORD.findall(hit.entry.text.lower()))
    for line in error.splitlines():
        words = _WORD.findall(_ERROR_NAME.sub("", line).partition(". ")[0].lower())
        if len(words) >= LEAST_FED_TERMS and f" {' '.join(words)} " in f" {written} ":
            return "quotes this error"
    return ""


def _rare_symbol(hit: Hit, symbols: list[str]) -> str:
    text = hit.entry.text[: 4 * LONGEST_QUERY]
    for name in symbols:
        if mentions.mentions_symbol(text, name):
            holders = hit.view.arrays.postings(mentions.term_key(name))[0]
            if 0 < hit.view.arrays.knowledge[holders].sum() <= mentions.MOST_MENTIONS:
                return name
    return ""
