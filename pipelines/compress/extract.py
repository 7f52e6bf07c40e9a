"""Choose the statements that stand in for a group of entries, within a quarter of their length."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from helix.entry.entry import Entry
from helix.text.comparison import NEAR_IDENTICAL, overlap
from helix.text.prose import FULL_STOPS, depends_on_previous, prose_length
from helix.text.scripts import MARKS, SOUTHEAST_ASIAN
from helix.text.tokenizer import terms
from pipelines.compress.statements import statements

SHARE = 4
LONGEST_SUMMARY = 1_200
STATEMENTS_PER_ENTRY = 12
DETAIL_CHARACTERS = range(25, 260)
SIGNATURE_WEIGHT = 4.0
LESSON_WEIGHT = 2.0

_LESSON = re.compile(
    r"\b(?:because|since|so that|otherwise|caus(?:e[sd]|ing)|due to|leads? to|instead|must|never"
    r"|always|avoids?|prevents?)\b",
    re.IGNORECASE,
)
# Trailers, requests, tick boxes, markup and asides in the first person.
_NO_STATEMENT = re.compile(
    r"(?:[\w-]+-by|closes|fixes|refs?|see|cc|follow-up|also changed|please|i)\b|\[|\.\.",
    re.IGNORECASE,
)
_WORD = re.compile(rf"(?:[^\W\d]|[{MARKS}])+")
_UNSTOPPED = re.compile(f"[{SOUTHEAST_ASIAN}]")  # Thai ends a sentence with no mark


class Statement(Struct, frozen=True):
    """A sentence or a signature. It is shown only below its entry's first, for the subject."""

    entry: int
    place: int
    text: str

    @property
    def line(self) -> str:
        return f"  {self.text}" if self.place else f"- {self.text}"


def allowance(entries: Sequence[Entry]) -> int:
    """The most characters that the entries' summary may have."""
    return min(LONGEST_SUMMARY, sum(len(entry.text) for entry in entries) // SHARE)


def candidates(entries: Sequence[Entry]) -> list[Statement]:
    """Rank the entries' statements: each one's opening first, and then the details."""
    found = [_candidates_of(number, entry) for number, entry in enumerate(entries)]
    terms_of = {each: set(terms(each.text)) for own in found for each in own}
    spread: Counter[str] = Counter()  # how many of the entries have each term
    for own in found:
        spread.update({term for each in own for term in terms_of[each]})

    def worth(candidate: Statement) -> float:
        words = terms_of[candidate]
        typical = sum(math.log(spread[word]) + 0.2 for word in sorted(words))
        weight = LESSON_WEIGHT if _LESSON.search(candidate.text) else 1.0
        weight *= SIGNATURE_WEIGHT if _is_signature(candidate.text) else 1.0
        return weight * typical / math.sqrt(len(words) + 1)

    by_age = sorted(range(len(entries)), key=lambda number: entries[number].written)
    kept = _without_repeats([found[number] for number in reversed(by_age)])
    return sorted(kept, key=lambda candidate: (candidate.place > 0, -worth(candidate)))


def excerpt(ranked: Sequence[Statement], characters: int) -> str:
    """As many whole statements as fit, best first, shown in the originals' order."""
    openings = {candidate.entry: candidate for candidate in ranked if not candidate.place}
    chosen: set[Statement] = set()
    room = characters + 1  # the last line needs no break
    for candidate in ranked:
        needed = {candidate, openings[candidate.entry]} - chosen
        if (cost := sum(len(each.line) + 1 for each in needed)) <= room:
            chosen |= needed
            room -= cost
    in_order = sorted(chosen, key=lambda candidate: (candidate.entry, candidate.place))
    return "\n".join(candidate.line for candidate in in_order)


def _candidates_of(number: int, entry: Entry) -> list[Statement]:
    sentences, signatures = statements(entry)
    details = [
        sentence
        for place, sentence in enumerate(sentences[1:])
        if _is_detail(sentence) and not (place and depends_on_previous(sentence))
    ]
    texts = [*sentences[:1], *signatures, *details][:STATEMENTS_PER_ENTRY]
    return [Statement(number, place, text) for place, text in enumerate(texts)]


def _is_detail(sentence: str) -> bool:
    """Whether a sentence is whole prose, and no trailer, line of a log or lead-in to a list."""
    return (
        prose_length(sentence) in DETAIL_CHARACTERS
        and bool(sentence.endswith(FULL_STOPS) or _UNSTOPPED.match(sentence[-1]))
        and not _NO_STATEMENT.match(sentence)
        and sum(map(len, _WORD.findall(sentence))) > 0.7 * len(sentence)
    )


def _is_signature(text: str) -> bool:
    return text.startswith("`") and (text.endswith("`") or "`: " in text)


def _without_repeats(newest_first: list[list[Statement]]) -> list[Statement]:
    """Keep only the newer of two versions of a statement, since it may be the correction."""
    kept: list[Statement] = []
    for own in newest_first:
        for candidate in own:
            alike = 1.0 if _is_signature(candidate.text) else NEAR_IDENTICAL
            if all(overlap(candidate.text, other.text) < alike for other in kept):
                kept.append(candidate)
            elif not candidate.place:
                break
    return kept
