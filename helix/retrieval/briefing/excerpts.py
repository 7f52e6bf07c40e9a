"""Cut an entry down to one line: its heading, and the sentence that earns it its category."""

import re
from collections.abc import Sequence

from msgspec import Struct

from helix.text.categories import ANECDOTES, ARCHITECTURE, CHORES, WEAK, Category, Cue
from helix.text.formatting import clip
from helix.text.sentences import depends_on_previous, split_sentences

READ_CHARACTERS = 1_500
LONGEST_HEADING = 90
SHORTEST_SENTENCE = 30
LONGEST_SENTENCE = 220
MOST_EVIDENCE = 1.6
ANECDOTE_PENALTY = 0.8
TERSE = 90
LEAD = 0.15
LEAD_OF_OUTLINE = 0.7
ON_SUBJECT = 0.08
SHORT_WORD = 3

_ITEM = re.compile(r"\n| [-*] (?=[A-Za-z`])")  # a line, or a list's item within one
_MARKUP = re.compile(r"<!--.*?-->|:(?:class|meth|func|attr|ref|paramref):(?=`)|\(https?://\S+\)")
_BOLD = re.compile(r"(?<![\w`/(])\*\*(\w[^*\n]*)\*\*")
# Fenced and indented blocks, prompts, directives and tables.
_CODE_STARTS = ("    ", "\t", ">>> ", "$ ", ".. ", "|")
_CODE = re.compile(rf"```[^`]*(?:```|\Z)|^(?:{'|'.join(map(re.escape, _CODE_STARTS))}).*", re.M)
_WORDS_ONLY = bytes(b if chr(b).isalnum() or b == ord("_") else 32 for b in range(256)).lower()


class Excerpt(Struct, frozen=True):
    heading: str
    sentence: str
    evidence: float  # how clearly it is a statement of its category
    substance: float = 1.0  # less, if its heading announces a chore

    def text(self, size: int) -> str:
        joint = " — " if self.heading and self.sentence else ""
        return clip(" ".join(f"{self.heading}{joint}{self.sentence}".split()), size)


def excerpt(text: str, category: Category) -> Excerpt:
    text = text[:READ_CHARACTERS]
    text = _BOLD.sub(r"\1", text) if "**" in text else text
    has_markup = "<!--" in text or ":`" in text or "(http" in text
    text = (_MARKUP.sub("", text) if has_markup else text).strip() or text
    words = _words(text)
    cues = [cue for cue in category.cues if cue.spelling in words]
    first, _, rest = text.partition("\n")
    if len(text) <= LONGEST_SENTENCE and (not rest or first.endswith((".", ":"))):
        return Excerpt("", text, min(MOST_EVIDENCE, _weight(cues, words)))
    heading, rest = (first.strip("#.: "), rest) if len(first) <= LONGEST_HEADING else ("", text)
    if "```" in rest or any(line.startswith(_CODE_STARTS) for line in rest.split("\n")):
        rest = _CODE.sub("", rest).strip() or rest
    title = _words(heading)
    substance = 1 / (1 + _weight(CHORES, title))
    items = filter(None, _ITEM.split(rest))
    sentences = [sentence.strip(" -*.#") for item in items for sentence in split_sentences(item)]
    if not sentences:
        return Excerpt(heading, "", _weight(cues, title), substance)
    # Whoever describes a design leads with its outline, and the rest is detail.
    lead = LEAD_OF_OUTLINE if category is ARCHITECTURE else LEAD
    number = _key_sentence(sentences, cues, title, lead)
    sentence, words = sentences[number], _words(sentences[number])
    evidence = min(MOST_EVIDENCE, _weight(cues, title) + _weight(cues, words))
    evidence *= _clarity(sentence, words)
    if not any(cue.weight > WEAK and cue.spelling in title + words for cue in cues):
        evidence /= 2  # weak cues only bear out a stronger one
    for following in sentences[number + 1 :]:
        fits = len(sentence) <= TERSE and len(sentence) + len(following) <= LONGEST_SENTENCE
        if sentence.endswith(":"):
            sentence += f" {following}"
        elif fits and (following[0].isupper() or category is ARCHITECTURE):
            sentence += f"{'.' if following[0].isupper() else ';'} {following}"
        else:
            break
    return Excerpt(heading, sentence, evidence, substance)


def _key_sentence(sentences: list[str], cues: list[Cue], title: str, lead: float) -> int:
    """Of two sentences with like cues, the one on the heading's subject says more."""
    subject = {word for word in title.split() if len(word) > SHORT_WORD}
    best, best_rank = 0, 0.0
    for number, sentence in enumerate(sentences):
        words = _words(sentence)
        if rank := _weight(cues, words) + (0 if number else lead):
            rank += ON_SUBJECT * len(subject.intersection(words.split()))
            if rank > best_rank and (rank := rank * _clarity(sentence, words)) > best_rank:
                best, best_rank = number, rank
    return best


def _clarity(sentence: str, words: str) -> float:
    """How well a sentence stands alone, from 0 to 1."""
    clarity = min(1, len(sentence) / SHORTEST_SENTENCE / 2, LONGEST_SENTENCE / len(sentence))
    clarity /= 1 + ANECDOTE_PENALTY * _weight(ANECDOTES, words)
    if depends_on_previous(sentence):
        clarity *= 0.7
    if sentence.endswith((":", "?")) or len(words.split()) < len(sentence) / 10:
        clarity *= 0.5  # it announces a list, asks, or is code
    return clarity


def _weight(cues: Sequence[Cue], words: str) -> float:
    return sum([cue.weight for cue in cues if cue.spelling in words])


def _words(text: str) -> str:
    return f" {text.encode('utf-8', 'replace').translate(_WORDS_ONLY).decode('latin-1')} "
