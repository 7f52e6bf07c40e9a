"""Find the notes that clearly bear on a prompt or an error. Usually there are none."""

import re

from helix.hooks import names
from helix.hooks.injection import CLOSING, OPENING, Offer, is_current
from helix.hooks.rows import is_rare
from helix.hooks.visit import Visit
from helix.search.hits import Hit
from helix.search.query import Query
from helix.search.ranking import search
from helix.text.tokenizer import terms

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
_OWN_TEXT = re.compile(
    rf"{OPENING}.*?(?:{CLOSING}|\Z)"  # what a hook injected
    r"|^#[0-9a-z]{8} \S[^\n]*(?:\n  [^\n]*)*",  # an entry as the tools print it
    re.DOTALL | re.MULTILINE,
)


def without_own_text(text: str) -> str:
    return _OWN_TEXT.sub("", text)


def bearing_on(visit: Visit, text: str, layer: str) -> list[Offer]:
    """One search, and then a gate on raw evidence: a rank says nothing of whether a hit is good."""
    memory = visit.memory
    if len(text) > LONGEST_QUERY:  # a question stands before or after what was pasted
        text = f"{text[: LONGEST_QUERY // 2]} {text[-LONGEST_QUERY // 2 :]}"
    asked = set(terms(text)) - _CHATTER
    symbols = [
        n for n in names.identifiers(text) if names.is_compound(n) and names.is_distinctive(n)
    ]
    if not any(view.size for view in memory.views) or not asked:
        return []
    edited, read = visit.conversation.at_hand(MOST_NOTES)
    query = Query(text, limit=CONSIDERED_HITS, at_hand=(*edited, *read), related=False)
    hits = search(memory, query).hits
    nearest = max((hit.cosine or 0.0 for hit in hits), default=0.0)
    offers: list[Offer] = []
    for hit in hits:
        if reason := _evidence(hit, asked, symbols, nearest):
            # The current version of a fact may be worded quite differently.
            found = hit if is_current(memory, hit) else memory.successor(hit.entry.id)
            if found and is_current(memory, found):
                offers.append(Offer(found, layer, reason))
    return offers[:MOST_NOTES]


def _evidence(hit: Hit, asked: set[str], symbols: list[str], nearest: float) -> str:
    """Why the hit is worth the agent's attention, or "" if it is not."""
    cosine, text = hit.cosine, hit.entry.text[: 4 * LONGEST_QUERY]
    for name in symbols:
        if names.mentions_symbol(text, name) and is_rare(hit.view, names.term_key(name)):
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
