"""The cues by which a sentence of a prompt looks like a lasting instruction or a correction."""

import math
import re
from functools import lru_cache

from msgspec import Struct

from helix.text.prose import without_code
from helix.text.tokenizer import terms

READ_CHARACTERS = 2_000
CACHED_GISTS = 2_000
FEWEST_WORDS, MOST_WORDS = 2, 70
_CUES = {
    "lasting": r"\b(always|never|ever|from now on|going forward|in (the )?future|next time"
    r"|every time|each time|whenever|by default|at all times|as a rule|everywhere|wherever"
    r"|any ?more)\b",
    "forbids": r"(^|[,:;] ?|\b(and|but|please|so|also|we|you|just|let'?s) )"
    r"(do not|don'?t|stop|avoid|no need|not)\b",
    "reminds": r"\b(make sure|ensure|remember|keep in mind|be sure|be careful|note that"
    r"|don'?t forget)\b",
    "modal": r"\b(should(n'?t| not)?|must|supposed to|ha(ve|s) to|needs? to|can be)\b",
    "we": r"\b(we|our|us)\b",
    "you": r"\byou\b",
    "wish": r"\b(i|we)('d| would)? (don'?t |do not )?(want|like|prefer)|\bprefer\b",
    "blame": r"\bwhy (did|are|do|would|is|didn'?t|aren'?t) ?(you|we)\b"
    r"|\byou (did ?n[o']?t|forgot|should ?n?'?t? have|keep|were|always|never|just)\b"
    r"|\bi (told|asked|said|did not say|didn'?t (say|ask))\b",
    "objects": r"^\W*(no|nope|wait|stop|wrong|actually|hey)\b",
    "means": r"\b(use|using|keep|follow|stick)\b",
    "contrast": r"\b(instead|rather|, not|not \w+,|over)\b",
    "order": r"\b(before|first|after|until|prior to|unless|without|when|only)\b",
    "shipping": r"\b(commit\w*|push\w*|branch\w*|prs?|merg\w+|main|master)\b",
    "style": r"\b(format|convention\w*|spelling|english|standard|style|naming|prefix|rules?"
    r"|guidance|consistent\w*|dupli\w+|pattern)\b",
    "tests": r"\btests?\b",
    "polite": r"\b(let'?s|please|also)\b",
    "asks": r"\?\s*$",
    "requests": r"^\W*(can|could|would|will) (you|we)\b",
    "wonders": r"^\W*(what|how|where|which|is|are|does|do we|do you|did)\b",
    "points": r"\b(this|that|these|it|here|now|there)\b",
    "hedges": r"\b(think|maybe|wonder\w*|guess|probably|seems?|might|could)\b",
    "past": r"\b(was|were|got|had|\w{3,}ed)\b",
    "policy": r"\b(convention|policy|rule|must|mandatory|forbidden|not allowed|permission)\b"
    r"|\bwe (use|only|never|always|don.?t|do not)\b",
    "reason": r"\b(because|since|so that|too \w+)\b",
    "code": r"(?-i:[`(){}=/\\]|\w[._]\w|\d|[a-z][A-Z])",
    "shouts": r"(?-i:\b(NOT|NEVER|ALWAYS|MUST|DO|WRITE|ONLY)\b)",
}
_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _CUES.values()]
FEATURES = (*_CUES, "short", "long", "prompt's length", "pasted", "bias")
NEGATION = r"\b(?:not|never|don'?t|instead of|rather than|avoid)\b"
_RULED_OUT = re.compile(rf"{NEGATION}([^,;]*)", re.IGNORECASE)
_FILLERS = frozenset(
    terms("also always don dont let make need never ok okay please sure use want yes")
)
_BREAK = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n+")
# Real prompts are too seldom this plain for the classifier to learn these words.
_OUTRIGHT = re.compile(
    r"(?:^|[,:;] |\b(?:please|and|but|we|you must) )(?:always|never(?! mind))\b(?!.*\?$)"
    r"|\b(?:from now on|going forward|don'?t ever|do not ever)\b",
    re.IGNORECASE,
)


class Gist(Struct, frozen=True):
    """What an instruction is about, whatever its wording."""

    terms: frozenset[str]
    ruled_out: frozenset[str]

    def reverses(self, other: "Gist") -> bool:
        """Whether two instructions are opposites, as "npm, never bun" and "bun, never npm" are."""
        disputed = (self.ruled_out ^ other.ruled_out) & self.terms & other.terms
        return bool(disputed) and self.ruled_out.isdisjoint(other.ruled_out)


def sayings_in(prompt: str) -> list[str]:
    """A prompt's sentences, as people type them: often with no capital, or no full stop."""
    text = without_code(prompt[:READ_CHARACTERS]).replace("’", "'")
    pieces = (piece.strip(" -*\t\r") for piece in _BREAK.split(text))
    return [piece for piece in pieces if FEWEST_WORDS <= len(piece.split()) <= MOST_WORDS]


def features(saying: str, prompt_length: int) -> list[float]:
    """The classifier's inputs for a sentence, in the order of `FEATURES`."""
    words, cues = len(saying.split()), _cues_of(saying[:600])
    return [*cues, words < 5, words > 30, math.log(prompt_length + 1) / 5, prompt_length > 600, 1]


@lru_cache(CACHED_GISTS)
def _cues_of(text: str) -> tuple[bool, ...]:
    return tuple(bool(pattern.search(text)) for pattern in _PATTERNS)


def is_outright(saying: str) -> bool:
    """Whether a sentence is an instruction beyond doubt, as with "always" or "from now on"."""
    return bool(_OUTRIGHT.search(saying))


@lru_cache(CACHED_GISTS)
def gist_of(text: str) -> Gist:
    ruled_out = " ".join(_RULED_OUT.findall(text))
    return Gist(frozenset(terms(text)) - _FILLERS, frozenset(terms(ruled_out)) - _FILLERS)
