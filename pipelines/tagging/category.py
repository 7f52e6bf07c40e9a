"""An entry's category: the one it announces, that of similar entries, or by clear wording."""

import re

from helix.writing.names import CUES, cue_tags

CATEGORY_TAGS = frozenset(CUES.values())
OPENING_CHARACTERS = 240  # further on, a phrase is an aside and not the point

# Far stricter than a briefing's cues: those only rank entries, while a tag is a claim about one.
_PHRASES = {
    "architecture": r"(?:the|our) architecture (?:is|has)|is responsible for"
    r"|is (?:split|divided) into"
    r"|(?:system|service|module|app|application|package|layer) consists of",
    "data-flow": r"(?:data|requests?|events?|messages?) (?:flows?|go|goes) (?:from|through)",
    "invariant": r"must (?:never|always|not|only)|(?:should|may) never|invariant is|^never",
    "gotcha": r"beware|watch out|be careful|pitfall|silently (?:fails|ignores|drops|truncates)"
    r"|fails silently|surprisingly",
    "decision": r"we (?:have )?(?:decided|chose|chosen|opted|settled on|went with)|decided to",
    "how-to": r"^how (?:to|do)|^to \w+[^.\n]{0,80}[,:] (?:run|use|set|call|pass)",
    "performance": r"(?:\d ?[x×%]|times) (?:faster|slower)|speeds? up|speedup|bottleneck"
    r"|(?:improves?|better) (?:the )?performance|performance (?:improvements?|regression)",
    "gap": r"^todo|^fixme|(?:is|are) not (?:yet )?implemented"
    r"|not yet supported|not supported yet|known limitation|still needs? to be",
}
_PATTERNS = {tag: re.compile(rf"\b(?:{phrases})\b") for tag, phrases in _PHRASES.items()}


def category_of(text: str, voted: str) -> str:
    """A category's tag, or "". An opening such as "gotcha:" outranks the vote."""
    return next(iter(cue_tags(text)), voted) or _worded_category(text)


def _worded_category(text: str) -> str:
    opening = text[:OPENING_CHARACTERS].lstrip().lower()
    found = [tag for tag, pattern in _PATTERNS.items() if pattern.search(opening)]
    return found[0] if len(found) == 1 else ""
