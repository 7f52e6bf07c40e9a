"""Answer "what did we do last Tuesday?": the entries of a period, and not those with its words."""

import re

from msgspec import structs

from helix.clock import Minutes
from helix.retrieval.query import Query
from helix.text.chatter import subject_terms
from helix.text.periods import PERIOD, period_of

LONGEST_QUESTION = 200
# Only about our own past: "it runs on Tuesday" and "what did she do last week?" are searches.
_ASKS = re.compile(
    r"\b(?:(?:what|which|where|why|how)\b[^.?!]{0,40}?\b(?:did|were|was|have|had) (?:we|i|you)"
    r"|what (?:we|i|you) (?:did|were|was|worked|changed|fixed|decided)"
    r"|what (?:happened|(?:was|got|has been) done)|recap|remind me what)\b",
    re.IGNORECASE,
)
_EMPTY_WORDS = subject_terms(
    "accomplish change complete decide discuss done end finish happen leave left off recap remind "
    "summary summarise summarize together project repo"
)


def looking_back(query: Query, now: Minutes) -> Query | None:
    """The query as a period and whatever subject it names, or None if it asks for no such thing."""
    text = query.text
    if len(text) > LONGEST_QUESTION or not (words := PERIOD.search(text)):
        return None
    rest = f"{text[: words.start()]} {text[words.end() :]}"
    if not (_ASKS.search(text) or not rest.strip(" ?.")):
        return None
    period = period_of(words, now)
    subject = rest if subject_terms(rest) - _EMPTY_WORDS else ""
    return structs.replace(query, text=subject, after=period.start, before=period.end)
