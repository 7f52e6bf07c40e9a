"""Tell the text that a model of English cannot read.

To such a model any two texts in one foreign language are alike, so their cosine means nothing.
"""

import re
from collections.abc import Callable

from helix.text.stopwords import STOPWORDS

READ_CHARACTERS = 1_000
LEAST_ENGLISH = 0.4  # of its letters. Jargon has less too, so a foreign word must bear it out.
LEAST_WORDS = 4  # so many, with no English one among them, are no jargon
SHORTEST_KNOWN = 4  # a model's vocabulary has nearly every shorter string

_WORD = re.compile(r"(?<![\w./`-])[^\W\d_]+(?![\w/(`-]|\.\w)")  # not part of a path or a name
_FOREIGN_WORDS = """
al che con da dan das de dei del della den der des det die du een ein eine einen el en est et het
il ist itu la las le les los mit na nicht nie och para por pour que um uma un una und une van yang
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())


def is_english(text: str, is_known: Callable[[str], bool]) -> bool:
    """Code and names count as English. `is_known` says whether the model has a word whole."""
    found = _WORD.findall(text[:READ_CHARACTERS])
    words = [word.lower() for word in found if word[1:].islower() or not word.isascii()]
    english = sum(
        len(word)
        for word in words
        if word in STOPWORDS or (len(word) >= SHORTEST_KNOWN and is_known(word))
    )
    share = english / len("".join(words).encode("utf-8", "replace")) if words else 1
    if any(word in _FOREIGN or not word.isascii() for word in words):
        return share >= LEAST_ENGLISH
    return share > 0 or len(words) < LEAST_WORDS
