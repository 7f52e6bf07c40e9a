"""Tell whether a later text takes back, or sets anew, what an earlier one settled."""

import re

from helix.text.prose import split_sentences
from helix.text.scripts import spaced
from helix.text.tokenizer import distinct_terms

READ_CHARACTERS = 1_000

_NAME = r"\b[A-Za-z]\w*(?:_|[a-z][A-Z])\w+"
_REASON = re.compile(r"\b(?:because|since|so that|instead of|rather than)\b|, (?:so|as) ")
_THING = r"(?:(?:the|our|all) )?`?([\w-]+)`?"
_WITHDRAWN = re.compile(
    rf"\b(?:replaced|removed|dropped|disabled|reverted|turned off|no longer uses?) {_THING}"
    rf"|\b(?:turned|switched) {_THING}(?: \w+)? off\b",
    re.IGNORECASE,
)
_SET = re.compile(rf"({_NAME})`? (?:is now|is|=|to) [`\"']?(?:\d|(?i:true|false|none|off|on)\b)")


def settled_in(text: str) -> frozenset[str]:
    """What a text settles: the names in it, and the terms of its first statement."""
    opening = text[:READ_CHARACTERS]
    first = next(iter(split_sentences(opening.strip().partition("\n")[0])), "")
    statement = re.sub(_NAME, "", _REASON.split(spaced(first))[0])
    return distinct_terms(statement).union(re.findall(_NAME, spaced(opening)))


def changed_in(text: str) -> frozenset[str]:
    """What a text says was withdrawn or given another value, spelt as `settled_in` does."""
    opening = text[:READ_CHARACTERS]
    changed = set(_SET.findall(spaced(opening)))
    for thing in map("".join, _WITHDRAWN.findall(opening)):
        changed |= {thing} if re.fullmatch(_NAME, thing) else distinct_terms(thing)
    return frozenset(changed)
