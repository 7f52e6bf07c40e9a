"""Remember what a function said of a text, which capture asks about many times over."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

MOST_TEXTS = 256  # about those of one conversation
LONGEST_TEXT = 16_000  # a longer one is worked on anew, so that the memory stays small

Result = TypeVar("Result")


def remembered(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """Cache a pure function of a text. Its results are shared, and must not be changed."""
    cached = lru_cache(MOST_TEXTS)(function)

    @wraps(function)
    def ask(text: str) -> Result:
        return cached(text) if len(text) <= LONGEST_TEXT else function(text)

    return ask
