"""Find the notes that clearly bear on a prompt or an error. Usually there are none."""

import builtins
import re

from helix.hooks import names
from helix.hooks.injection import Offer, is_current
from helix.hooks.rows import is_fed, is_rare
from helix.hooks.visit import Visit
from helix.search.hits import Hit
from helix.search.query import Query
from helix.search.ranking import search
from helix.text.tokenizer import terms

ERROR = "error"  # the layer

MOST_NOTES = 3
CONSIDERED_HITS = 6
LONGEST_QUERY = 1_000

# `ops/benchmarks/silence.py` measures these.
CLEAR_COSINE = 0.55
LIKELY_COSINE = 0.45  # enough when the note has many of the words too
LIKELY_SHARE = 0.5
SUPPORTING_GAP = 0.12  # how far below the best a second note may be
# A note with no vector, or any note while there is no model, has only its words to go by.
KEYWORD_SHARE = 0.6
LEAST_SHARED_TERMS = 2
# Documents and commits touch on every subject of their project, so being near proves less.
LEAST_FED_TERMS = 3
SURE_COSINE = 0.65  # then a fed entry needs only as many words as a likely note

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

# What people say to an agent, whatever the subject. A prompt of these alone asks for no note.
_CHATTER_WORDS = """
actually afternoon agree ahead alright amazing anyway appreciate approve awesome back bad bye
carry cheers commit continue cool correct day evening exactly excellent explain fantastic feel fine
finish first fix get glad go going good goodbye got great guess happy hear hello help hey hi hmm
hold idea job keep know later let lgtm like look lot love make mean mind minute moment morning need
never next nice night nope oh ok okay one oops option perfect plan problem proceed push ready retry
right run say second see seem sense ship sorry sound start step stop sure talk tell thank thanks
thing think thx time today tomorrow try understand undo wait want way welcome wonderful work wow
wrong yeah yep yes
"""
_CHATTER = frozenset(terms(_CHATTER_WORDS))


def bearing_on(visit: Visit, text: str, layer: str) -> list[Offer]:
    """One search, and then a gate on raw evidence: a rank says nothing of whether a hit is good."""
    memory = visit.memory
    if len(text) > LONGEST_QUERY:  # a question stands before or after what was pasted
        text = f"{text[: LONGEST_QUERY // 2]} {text[-LONGEST_QUERY // 2 :]}"
    asked = set(terms(text)) - _CHATTER
    symbols = [
        n
        for n in names.identifiers(text)
        if names.is_compound(n) and names.is_distinctive(n) and n not in _BUILT_IN
    ]
    if not any(view.size for view in memory.views) or not asked:
        return []
    edited, read = visit.conversation.at_hand(MOST_NOTES)
    query = Query(text, limit=CONSIDERED_HITS, at_hand=(*edited, *read), related=False)
    hits = search(memory, query).hits
    nearest = max((hit.cosine or 0.0 for hit in hits if not is_fed(hit)), default=0.0)
    offers: list[Offer] = []
    for hit in hits:
        if not is_fed(hit):
            reason = _evidence(hit, asked, symbols, nearest)
        else:
            reason = _quoting(hit, text) if layer == ERROR else _fed_evidence(hit, asked, symbols)
        if reason:
            # The current version of a fact may be worded quite differently.
            found = hit if is_current(memory, hit) else memory.successor(hit.entry.id)
            if found and is_current(memory, found):
                offers.append(Offer(found, layer, reason))
    fed = [offer for offer in offers if is_fed(offer.found)]
    return [*(offer for offer in offers if offer not in fed), *fed[:1]][:MOST_NOTES]


def _evidence(hit: Hit, asked: set[str], symbols: list[str], nearest: float) -> str:
    """Why the hit is worth the agent's attention, or "" if it is not."""
    cosine, text = hit.cosine, hit.entry.text[: 4 * LONGEST_QUERY]
    if name := _rare_symbol(hit, symbols):
        return f"mentions {name}"
    if cosine is not None and cosine < max(LIKELY_COSINE, nearest - SUPPORTING_GAP):
        return ""
    if cosine is not None and cosine >= CLEAR_COSINE:
        return f"similarity {cosine:.2f}"
    shared = len(asked.intersection(terms(text)))
    least = KEYWORD_SHARE if cosine is None else LIKELY_SHARE
    if shared < max(LEAST_SHARED_TERMS, least * len(asked)):
        return ""
    return f"shares {shared} of {len(asked)} words"


def _fed_evidence(hit: Hit, asked: set[str], symbols: list[str]) -> str:
    """A fed entry needs two kinds of evidence at once, or every word of the prompt."""
    if hit.cosine is not None and hit.cosine < LIKELY_COSINE:
        return ""
    is_clear = (hit.cosine or 0.0) >= CLEAR_COSINE
    if is_clear and (name := _rare_symbol(hit, symbols)):
        return f"mentions {name}"
    shared = len(asked.intersection(terms(hit.entry.text[: 4 * LONGEST_QUERY])))
    least = max(LEAST_FED_TERMS, (KEYWORD_SHARE if is_clear else 1) * len(asked))
    if (hit.cosine or 0.0) >= SURE_COSINE:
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
        if names.mentions_symbol(text, name) and is_rare(hit.view, names.term_key(name)):
            return name
    return ""
