"""Find the requests, corrections and lasting instructions in a prompt. Pasted text has none."""

import re

from helix.text.chatter import is_routine, objects, subject_terms
from helix.text.languages import is_foreign
from helix.text.prose import STOPS, without_code, word_count
from helix.text.scripts import spaced
from helix.text.stoplists import SHIPPING
from helix.text.tokenizer import terms

# People type little, so in a longer prompt even plain words may be someone else's.
LONGEST_REQUEST = 200
LONGEST_CORRECTION = 300
LONGEST_INSTRUCTION = 600

_BREAK = re.compile(
    rf"(?<=[{''.join(STOPS)}])(?:(?<![.!?])|(?<!e\.g\.)(?<!i\.e\.)\s+)"
    r"|,? (?:and|but) (?=then\b|also\b|after)",
    re.IGNORECASE,
)
# A line of a log, a diff, a quotation or a program.
_PASTED = re.compile(
    r"^\s*(?:[>$#+{}\[]|-{2,}|//|at \S+ \(|(?i:npm err|traceback))|\d:\d\d:\d\d|\.\w+:\d+"
    r"|(?:^|\s)(?i:\w*error|\w*exception|fatal|warn(?:ing)?|panic)(?:\[\w+\])?:"
    r"|\b(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL(?:ED)?)\b|^\S+: .*: |[;{]\s*$"
)
_QUOTED = re.compile(
    r'"[^"\n]{12,}"|“[^”\n]{12,}”|«[^»\n]{12,}»|「[^」\n]{6,}」|(?<!\w)\'[^\n]{12,}\'(?!\w)'
)
_INTRODUCED = re.compile(r"[:：][ \t]*\n.*", re.DOTALL)  # what follows "Here is the README:"
# An order goes on with the plain form of a verb. "Never called", "always getting a 500" and
# "always off by one" report what happens.
_REPORTS = (
    r"\w+(?:ed|[^s]s)|\w{3,}ing|get|got|see|seen|saw|been|had|was|on|off|in|at|for|with|the|an?"
)
_LASTING = re.compile(
    r"(?:^|[,;] |\b(?:please|and|but|you must|we(?= \w+ (?:use|do)\b)) )(?:always|never(?! mind))\b"
    rf"(?! (?:{_REPORTS})\b)(?!.*\?$)"
    r"|\b(?:from now on|going forward|don'?t ever|do not ever)\b",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    r"\bwhy (?:\w+ )?(?:did|do|would|are)(?:n'?t| not)? you\b"
    r"|\byou (?:did ?n[o']?t|forgot|should(?:n'?t)? have|keep \w+ing|always|never)\b"
    r"|\bI (?:already |just )?(?:told|asked) you\b|\b(?:didn'?t|doesn'?t) (?:I|we|you|your)\b"
    r"|^\W*no[,.]? (?:we|don'?t|do not|never|use)\b|\bwe (?:only (?:do|use)|don'?t use)\b"
    r"|\b(?:remember (?:to|that)|next time)\b",
    re.IGNORECASE,
)
# Each of these is asked for when the user is ready, and so is no habit for the agent to learn.
_OF_THE_TASK = re.compile(
    r"\b(?:commit\w*|push|merge|rebase|PRs?|pull request|implement\w*|fix|explain|continue"
    r"|address|changes)\b|^\W*(?:\w+[,:] )?(?:what|how|why|where|which|who|when|but|I)\b"
    f"|{'|'.join(SHIPPING.split())}",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<!\S)\S*(?:[/@_]|[a-z][A-Z]|\w\.\w)\S*|\d+")  # of this task's file or symbol
_FILLER_WORDS = """
add afterwards also can check could done far free just maybe more new now please should simple so
some then well would
"""
_FILLERS = frozenset(terms(_FILLER_WORDS))


def instruction_in(prompt: str) -> str:
    """The sentence that says to do something from now on, or ""."""
    return next(filter(_LASTING.search, _typed_sentences(prompt, LONGEST_INSTRUCTION)), "")


def correction_in(prompt: str) -> str:
    """The sentence that tells the agent what it should have done, or ""."""
    return next(filter(_corrects, _typed_sentences(prompt, LONGEST_CORRECTION)), "")


def requests_in(prompt: str) -> list[str]:
    """The sentences of a short prompt that may ask for something which any work could need."""
    sentences = _typed_sentences(prompt, LONGEST_REQUEST)
    return [
        each for each in sentences if not _OF_THE_TASK.search(spaced(each)) and request_terms(each)
    ]


def request_terms(sentence: str) -> frozenset[str]:
    """What a request asks for, without the names of what it is asked of this time."""
    return subject_terms(_NAME.sub("", spaced(sentence))) - _FILLERS


def _corrects(sentence: str) -> bool:
    """Whether a sentence corrects the agent. In another language, a "no" that says more does."""
    if _CORRECTS.search(sentence):
        return True
    return objects(sentence) and is_foreign(sentence) and not is_routine(sentence)


def _typed_sentences(prompt: str, longest: int) -> list[str]:
    """A prompt's sentences as people type them, often with no capital or no full stop."""
    if len(prompt) > longest or prompt.startswith("/"):
        return []
    own = _INTRODUCED.sub("", without_code(prompt)).replace("’", "'")
    lines = _QUOTED.sub("", own).splitlines()
    pieces = (piece for line in lines if not _PASTED.search(line) for piece in _BREAK.split(line))
    return [piece.strip(" -*\t\\") for piece in pieces if word_count(piece) > 1]
