"""What every finder of secrets is built from: patterns, detectors, and the secrets they find.

A pattern must fail within a bounded distance of its start, or before the next place where it could
start. Otherwise a hostile text makes the search quadratic.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

MASK = "[masked]"
LONGEST_UNPAUSED = 50_000
LONGEST_LEAD = 120
JUDGED_CHARACTERS = 200  # a longer value is judged by its start


class Secret(Struct, frozen=True):
    """Where a secret is in a text, and what a notice calls it."""

    start: int
    end: int
    kind: str


class Detector(Struct, frozen=True):
    """A pattern whose `secret` group is masked, if `confirms` agrees."""

    kind: str
    hints: tuple[str, ...]  # in lower case; the pattern is tried only on a text that has one
    pattern: str
    confirms: Callable[[re.Match[str]], bool] = lambda match: True

    def find(self, text: str) -> Iterator[Secret]:
        for match in filter(self.confirms, matches(self.pattern, text)):
            yield Secret(*match.span("secret"), self.kind)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A verbose pattern, compiled on first use: most commands need few of them, or none."""
    return re.compile(pattern, re.ASCII | re.VERBOSE)


def matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Every match of a pattern, with pauses in a long text."""
    # A search holds the interpreter until it matches, and a hook may be waiting for that.
    pause = "\n" + r"| (?P<pause> [\n,] )" if len(text) > LONGEST_UNPAUSED else ""
    found = compiled(pattern + pause).finditer(text)
    return (match for match in found if match.lastgroup != "pause")


def lead(text: str, position: int) -> str:
    """What comes just before a position."""
    return text[max(0, position - LONGEST_LEAD) : position]


def end_of(pattern: str, text: str, start: int) -> int:
    """The end of the match at `start`, or `start` if there is none."""
    match = compiled(pattern).match(text, start)
    return match.end() if match else start
