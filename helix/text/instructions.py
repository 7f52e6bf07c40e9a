"""What an instruction is about, whatever its wording, so that two can be compared."""

import os
import re
from functools import lru_cache

from msgspec import Struct

from helix.text.prose import without_code
from helix.text.tokenizer import terms

CACHED_GISTS = 2_000
NEGATION = r"\b(?:not|never|don'?t|instead of|rather than|avoid)\b"
_RULED_OUT = re.compile(rf"{NEGATION}([^,;]*)", re.IGNORECASE)
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]+\.(?:md|txt))(?![A-Za-z])")
_FILLERS = frozenset(
    terms("also always don dont let make need never ok okay please sure use want yes")
)


class Gist(Struct, frozen=True):
    """An instruction's terms, and those of them that it rules out."""

    terms: frozenset[str]
    ruled_out: frozenset[str]

    def reverses(self, other: "Gist") -> bool:
        """Whether two instructions are opposites, as "npm, never bun" and "bun, never npm" are."""
        disputed = (self.ruled_out ^ other.ruled_out) & self.terms & other.terms
        return bool(disputed) and self.ruled_out.isdisjoint(other.ruled_out)


def imported_by(path: str, text: str) -> list[str]:
    """The files that an instruction file names with `@`, which agents load with it."""
    names = map(os.path.expanduser, _IMPORT.findall(without_code(text)))
    return [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]


@lru_cache(CACHED_GISTS)
def gist_of(text: str) -> Gist:
    ruled_out = " ".join(_RULED_OUT.findall(text))
    return Gist(frozenset(terms(text)) - _FILLERS, frozenset(terms(ruled_out)) - _FILLERS)
