"""The difference between two texts, word by word, for showing them side by side."""

import re
from difflib import SequenceMatcher
from itertools import takewhile

from msgspec import Struct

CONTEXT_WORDS = 12
MOST_COMPARED_WORDS = 3_000  # the comparison takes quadratic time
_WORD = re.compile(r"\S+\s*|\s+")


class Stretch(Struct, frozen=True):
    text: str
    differs: bool


def differences(one: str, other: str) -> tuple[list[Stretch], list[Stretch]]:
    """Each text in stretches. A long stretch that both have is shown by its ends alone."""
    sides: tuple[list[Stretch], list[Stretch]] = ([], [])
    for pair in _aligned(_WORD.findall(one), _WORD.findall(other)):
        differs = pair[0] != pair[1]
        for side, words in zip(sides, pair, strict=True):
            if not differs and len(words) > 3 * CONTEXT_WORDS:
                words = [*words[:CONTEXT_WORDS], "[…] ", *words[-CONTEXT_WORDS:]]
            if words:
                side.append(Stretch("".join(words), differs))
    return sides


def _aligned(one: list[str], other: list[str]) -> list[tuple[list[str], list[str]]]:
    """The words of both, cut into pairs that are either the same or not."""
    start = _common_start(one, other)
    one, other = one[len(start) :], other[len(start) :]
    end = _common_start(one[::-1], other[::-1])[::-1]
    one, other = one[: len(one) - len(end)], other[: len(other) - len(end)]
    middle = [(one, other)]
    if max(len(one), len(other)) <= MOST_COMPARED_WORDS:
        steps = SequenceMatcher(None, one, other).get_opcodes()
        middle = [(one[a:b], other[c:d]) for _, a, b, c, d in steps]
    return [(start, start), *middle, (end, end)]


def _common_start(one: list[str], other: list[str]) -> list[str]:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return [word for word, _ in pairs]
