"""Tell a question about a credential, and find the secret in its answer."""

from collections.abc import Iterator

from helix.text.secrets.clauses import Clause, clauses_of, without_grammar
from helix.text.secrets.cues import Named, cues_in
from helix.text.secrets.detectors import Secret, compiled
from helix.text.secrets.phrases import (
    MOST_BETWEEN,
    NEAR_CLAUSES,
    OF_WORDS,
    handed_over,
    linked_value,
    named_in,
)
from helix.text.secrets.strings import is_odd
from helix.text.secrets.vocabulary import SIGNS, Part
from helix.text.secrets.wording import (
    MOST_WORDS,
    Phrase,
    as_secrets,
    bare_value,
    is_plain_value,
    value_in,
    with_particles,
)

ANSWER_CLAUSES = 6
SHORT_ANSWER = 4  # words

_ASKS_WHAT = r"(?i: what (?: 's | [ ] is | [ ] code ) | .{0,30} \b (?: paste | send | give ) \b )"


def answered_secrets(answer: str, *, was_asked: bool) -> Iterator[Secret]:
    """The secrets in a message that follows a question about a credential.

    If it `was_asked` for none, but a turn beside it speaks of one, only a bare value counts.
    """
    clauses = clauses_of(answer, cues_in(answer))
    words = [word for clause in clauses for word in clause.words]
    if not was_asked:
        if len(clauses) <= NEAR_CLAUSES:
            yield from as_secrets([bare_value(clause) for clause in clauses])
            yield from as_secrets([[word] for word in words if is_odd(word.text)])
        return
    telling = without_grammar(words)
    is_placed = any(word.part is Part.PREPOSITION for word in words)  # "it is in the vault"
    if len(telling) <= SHORT_ANSWER and len(clauses) == 1 and not is_placed:
        yield from as_secrets([with_particles(words, telling)])
    odd = [[word] for word in words if is_plain_value(word)]
    yield from as_secrets(odd + [bare_value(clause) for clause in clauses])
    if not odd:
        yield from as_secrets([_answer(clause) for clause in clauses[:ANSWER_CLAUSES]])


def asks_for_credential(text: str, *, is_question: bool = False) -> bool:
    """Whether a text asks about a credential, requests one, or ends by announcing one.

    If the text `is_question` as a whole, to name a credential is enough.
    """
    cues = cues_in(text)
    if not cues:
        return False
    if is_question and any(cue.named is not Named.VAGUE for cue in cues):
        return True
    clauses = clauses_of(text, cues)
    for number, place in named_in(clauses, vague=True):
        clause = clauses[number]
        named = clause.words[place].named
        around = clauses[max(0, number - 1) : number + NEAR_CLAUSES]
        has_question = any(each.is_question for each in around)
        is_request = any(w.part is Part.REQUEST for each in around for w in each.words[:MOST_WORDS])
        is_last = number >= len(clauses) - NEAR_CLAUSES
        if named is Named.VAGUE:
            if clause.is_question and compiled(_ASKS_WHAT).match(text, clause.words[0].start):
                return True
        elif named in OF_WORDS:
            if has_question or (is_last and (is_request or clause.words[-1].text in SIGNS)):
                return True
        elif is_last and (clause.is_question or (is_request and len(clauses) <= ANSWER_CLAUSES)):
            return True
    return False


def speaks_of_credential(text: str) -> bool:
    """Whether a text names a credential as a thing of its own."""
    cues = cues_in(text)
    if all(cue.named is Named.VAGUE for cue in cues):
        return False
    return any(named_in(clauses_of(text, cues)))


def _answer(clause: Clause) -> Phrase:
    """The value in one clause of an answer."""
    words = clause.words[: MOST_BETWEEN + MOST_WORDS]
    return value_in(words) or linked_value(words) or handed_over(words)
