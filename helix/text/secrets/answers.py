"""Tell a question about a credential, and find the secret in its answer."""

from collections.abc import Iterator

from helix.text.secrets.clauses import Clause, Word, clauses_of, without_grammar
from helix.text.secrets.cues import UNSURE, cues_in
from helix.text.secrets.detectors import Secret, compiled
from helix.text.secrets.phrases import (
    MOST_BETWEEN,
    NEAR_CLAUSES,
    OF_WORDS,
    handed_over,
    linked_value,
    named_in,
    slots,
)
from helix.text.secrets.randomness import is_made_of_words
from helix.text.secrets.strings import is_id, is_odd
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
EDGE_CHARACTERS = 200
SHORT_ANSWER = 4  # words

_ASKS_WHAT = r"(?i: what (?: 's | [ ] is | [ ] code ) | .{0,30} \b (?: paste | send | give ) \b )"


def answered_secrets(answer: str, *, was_asked: bool) -> Iterator[Secret]:
    """The secrets in a message that follows a question about a credential.

    If it `was_asked` for none, but a turn beside it speaks of one, only a bare value counts.
    """
    clauses = clauses_of(answer, cues_in(answer))
    words = [word for clause in clauses for word in clause.words]
    if not was_asked:
        yield from as_secrets(value for value in _offered(clauses) if not _is_commit(value))
        yield from as_secrets([word] for word in words if _is_chosen(word))
        return
    telling = without_grammar(words)
    is_placed = any(word.part is Part.PREPOSITION for word in words)  # "it is in the vault"
    if len(telling) <= SHORT_ANSWER and len(clauses) == 1 and not is_placed:
        yield from as_secrets([with_particles(words, value_in(words) or telling)])
        yield from as_secrets([telling])
    odd = [[word] for word in words if is_plain_value(word)]
    yield from as_secrets(odd + [bare_value(clause) for clause in clauses])
    if odd:
        yield from as_secrets(handed_over(clause.words[:MOST_WORDS]) for clause in clauses[:1])
    else:
        yield from as_secrets([_answer(clause) for clause in clauses[:ANSWER_CLAUSES]])
    for clause in clauses[:ANSWER_CLAUSES]:
        yield from as_secrets(slots(clause.words[:MOST_WORDS]))


def asks_for_credential(text: str, *, is_question: bool = False) -> bool:
    """Whether a text asks about a credential, requests one, or ends by announcing one.

    If the text `is_question` as a whole, to name a credential is enough.
    """
    cues = cues_in(text)
    if not cues:
        return False
    if is_question and any(cue.named not in UNSURE for cue in cues):
        return True
    clauses = clauses_of(text, cues)
    for number, place in named_in(clauses, vague=True):
        clause = clauses[number]
        named = clause.words[place].named
        around = clauses[max(0, number - 1) : number + NEAR_CLAUSES]
        has_question = any(each.is_question for each in around)
        is_request = any(w.part is Part.REQUEST for each in around for w in each.words[:MOST_WORDS])
        is_last = number >= len(clauses) - NEAR_CLAUSES
        if named in UNSURE:
            if clause.is_question and compiled(_ASKS_WHAT).match(text, clause.words[0].start):
                return True
        elif named in OF_WORDS:
            if has_question or (is_last and (is_request or clause.words[-1].text in SIGNS)):
                return True
        elif is_last and (clause.is_question or (is_request and len(clauses) <= ANSWER_CLAUSES)):
            return True
    return False


def speaks_of_credential(text: str) -> bool:
    """Whether a text begins or ends by naming a credential as a thing of its own."""
    for part in {text[:EDGE_CHARACTERS], text[-EDGE_CHARACTERS:]}:
        cues = cues_in(part)
        is_named = any(cue.named not in UNSURE for cue in cues)
        if is_named and any(named_in(clauses_of(part, cues))):
            return True
    return False


def _offered(clauses: list[Clause]) -> list[Phrase]:
    """The values of a message that has nothing else: "swordfish", or "sorry, it is swordfish"."""
    telling = [clause for clause in clauses if without_grammar(clause.words)]
    values = [bare_value(clause) or handed_over(clause.words[:MOST_WORDS]) for clause in telling]
    is_about = any(word.part is Part.TOPIC for value in values for word in value[:1])
    is_question = any(clause.is_question for clause in telling)
    is_all = len(telling) <= NEAR_CLAUSES and all(values[:1])
    return values if is_all and not (is_about or is_question) else []


def _is_commit(value: Phrase) -> bool:
    return any(
        is_id(word.text) and len(word.text) <= 12 and not word.text.isdigit() for word in value
    )


def _is_chosen(word: Word) -> bool:
    """Whether a word is odd as a password is, and not as `step-02` is."""
    return is_odd(word.text) and (word.text.isalnum() or not is_made_of_words(word.text))


def _answer(clause: Clause) -> Phrase:
    """The value in one clause of an answer."""
    words = clause.words[: MOST_BETWEEN + MOST_WORDS]
    return value_in(words) or linked_value(words) or handed_over(words)
