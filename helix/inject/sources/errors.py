"""Propose the lessons and notes on an error."""

import re
from collections.abc import Iterator

from msgspec import structs

from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.inject.candidate import Candidate, Layer
from helix.inject.failures.setup import setup_error_in
from helix.inject.failures.signatures import Error, find_error
from helix.inject.sources import moments
from helix.inject.sources.matching import FETCHED, OWN, Ranking
from helix.text.prose import word_count
from helix.text.scripts import MARKS, in_grams, spaced

SHORTEST_QUOTATION = 3  # words

_ERROR_NAME = re.compile(r"^.*?(?:Error|Exception|error|panic|fatal)\S*: (?:\[[^]]*\] )?")
# A path or a pattern differs each time. One in quotes is the name of a package.
_PATH = re.compile(r"""(?<!\S)(?!['"])\S*[/*]\S*""")
_WORD = re.compile(rf"[^\W\d][\w{MARKS}]*")


def on_error(reader: Reader, output: str, error: Error | None) -> Iterator[Candidate]:
    """The entries for some output. With no `error`, only one that blames the setup counts."""
    errors = list(filter(None, (setup_error_in(output), error)))
    for found in moments.quoting(reader, output):
        yield Candidate(found, Layer.QUOTE, "a lesson for this error")
    if fix := _fix_for(reader, errors):
        yield Candidate(fix, Layer.QUOTE, "the same error")
    text = "\n".join(dict.fromkeys(line for each in errors for line in each.text.splitlines()))
    for candidate in Ranking(reader, text, OWN, FETCHED).candidates(Layer.ERROR):
        if _quotes(candidate.found.entry.text, text):
            yield structs.replace(candidate, layer=Layer.QUOTE, reason="quotes this error")
        elif not candidate.found.entry.has(Trait.BULK):  # of those, some resemble any error
            yield candidate


def quoting_pasted(reader: Reader, pasted: str) -> list[Candidate]:
    """The entries that quote an error which the user has pasted. Resembling a log means nothing."""
    found = on_error(reader, pasted, find_error(pasted, known_to_fail=False))
    return [candidate for candidate in found if candidate.layer is Layer.QUOTE]


def _fix_for(reader: Reader, errors: list[Error]) -> Found | None:
    """The lesson that Helix made from one of these errors. If several fit, none is given."""
    for error in errors:
        fixes = reader.labelled(keys.fix_label(error.signature))
        if not fixes and (end := error.signature.partition(".")[2]):  # only that was seen then
            alike = reader.labelled(keys.fix_label(end))
            fixes = [fix for fix in alike if "." not in fix.entry.origin]
        fixes = [fix for fix in fixes if fix.view is fixes[0].view]  # the project's before global
        if len(fixes) == 1:
            return fixes[0]
    return None


def _quotes(text: str, error: str) -> bool:
    """Whether a text has the very message of an error. To a model, all errors look alike."""
    written = " ".join(_WORD.findall(in_grams(text.lower(), size=1)))
    for line in error.splitlines():
        message = _PATH.sub("", _ERROR_NAME.sub("", spaced(line))).partition(". ")[0]
        words = " ".join(_WORD.findall(in_grams(message.lower(), size=1)))
        if word_count(words) >= SHORTEST_QUOTATION and f" {words} " in f" {written} ":
            return True
    return False
