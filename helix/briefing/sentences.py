"""Cut an entry down to one line: its heading, and the sentence that earns it its category."""

import re

from msgspec import Struct

from helix import render
from helix.briefing.categories import ANECDOTES, Category, Cue

READ_CHARACTERS = 1_500
LONGEST_HEADING = 90
SHORTEST_SENTENCE = 30
LONGEST_SENTENCE = 220
MOST_EVIDENCE = 1.6
ANECDOTE_PENALTY = 0.8

_BOUNDARY = re.compile(r"\n|\. (?<!e\.g\. )(?<!i\.e\. )(?<!vs\. )(?<!\d\. )| [-*] (?=[A-Za-z`])")
_LEANING = re.compile(
    r"(?:this|that|these|those|it|they|also|but|however|so|and|otherwise|instead|such)\b", re.I
)
_WORDS_ONLY = bytes(b if chr(b).isalnum() or b == ord("_") else 32 for b in range(256)).lower()


class Excerpt(Struct, frozen=True):
    heading: str
    sentence: str
    evidence: float  # how clearly it is a statement of its category

    def text(self, size: int) -> str:
        joint = " — " if self.heading and self.sentence else ""
        return render.clip(" ".join(f"{self.heading}{joint}{self.sentence}".split()), size)


def excerpt(text: str, category: Category) -> Excerpt:
    text = text[:READ_CHARACTERS].strip()
    words = _words(text)
    cues = [cue for cue in category.cues if cue.spelling in words]
    first, _, rest = text.partition("\n")
    if len(text) <= LONGEST_SENTENCE and (not rest or first.endswith((".", ":"))):
        return Excerpt("", text, min(MOST_EVIDENCE, _weight(cues, words)))
    heading, rest = (first.strip("#.: "), rest) if len(first) <= LONGEST_HEADING else ("", text)
    announced = _weight(cues, _words(heading))
    best, best_evidence = "", -1.0
    for sentence in filter(None, (part.strip(" -*") for part in _BOUNDARY.split(rest))):
        words = _words(sentence)
        evidence = min(MOST_EVIDENCE, announced + _weight(cues, words)) + (0 if best else 0.1)
        if evidence > best_evidence and (evidence := evidence * _clarity(sentence, words)) > (
            best_evidence
        ):
            best, best_evidence = sentence, evidence
    return Excerpt(heading, best, max(0, best_evidence))


def _clarity(sentence: str, words: bytes) -> float:
    """How well a sentence stands alone, from 0 to 1."""
    clarity = min(1, len(sentence) / SHORTEST_SENTENCE / 2, LONGEST_SENTENCE / len(sentence))
    clarity /= 1 + ANECDOTE_PENALTY * _weight(ANECDOTES, words)
    if _LEANING.match(sentence):
        clarity *= 0.7
    if sentence.endswith(":") or len(words.split()) < len(sentence) / 10:
        clarity *= 0.5  # it announces a list, or is code
    return clarity


def _weight(cues: list[Cue] | tuple[Cue, ...], words: bytes) -> float:
    return sum(cue.weight for cue in cues if cue.spelling in words)


def _words(text: str) -> bytes:
    return b" %b " % text.encode("utf-8", "replace").translate(_WORDS_ONLY)
