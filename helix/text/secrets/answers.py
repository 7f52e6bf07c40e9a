"""Tell a question about a credential, and find the secret in its answer."""

from collections.abc import Iterator
from itertools import groupby

from helix.text.memo import remembered
from helix.text.secrets.clauses import Clause, Word, clauses_of, unicode_pattern, without_grammar
from helix.text.secrets.cues import OF_WORDS, UNSURE, Cue, cues_in
from helix.text.secrets.detectors import Secret
from helix.text.secrets.phrases import NEAR_CLAUSES, named_in
from helix.text.secrets.positions import handed_over, linked_value, slots
from helix.text.secrets.randomness import is_made_of_words
from helix.text.secrets.strings import is_id, is_odd
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part
from helix.text.secrets.wording import (
    MOST_WORDS,
    Phrase,
    as_secrets,
    bare_value,
    is_plain_value,
    may_be_value,
    value_in,
    with_particles,
)

ANSWER_CLAUSES = 6
ASKING_CHARACTERS = 600
EDGE_CHARACTERS = 200
BARE_ANSWER = 4  # words
SHORT_ANSWER = 14
LONG_ANSWER = 40

# "How long may a password be?" is answered with no password.
_ASKS_AMOUNT = r"(?i: how [ ] (?: much | many | long | often ) \b )"
_ASKS_WHAT = r"""(?i:
    what (?: 's | [ ] is | [ ] code ) | quel | welche | wie [ ] lautet | cuál | qué | qual | как[оа]
    | .{0,30} (?: \b (?: paste | send | give ) \b | 何 | 教えて | 뭐 | 무엇 | 알려 )
)"""


def answered_secrets(answer: str) -> list[Secret]:
    """The secrets in the answer to a question about a credential."""
    clauses = clauses_of(answer, cues_in(answer))
    words = [word for clause in clauses for word in clause.words]
    values = [[word] for word in words if is_plain_value(word)]
    if len(words) > LONG_ANSWER:  # it is a discussion, which may only open with the value
        return list(as_secrets([*values, bare_value(clauses[0])]))
    if not values:
        values += (_in_an_answer(clause.words[:MOST_WORDS]) for clause in clauses[:ANSWER_CLAUSES])
        values += _in_a_short_answer(clauses, words)
    values += map(bare_value, clauses)
    for clause in clauses[:ANSWER_CLAUSES]:
        values += [handed_over(clause.words[:MOST_WORDS]), *slots(clause.words[:MOST_WORDS])]
    return list(as_secrets(values))


def offered_secrets(message: str) -> list[Secret]:
    """The secrets in a message that follows talk of a credential: "sorry, it is swordfish"."""
    clauses = [each for each in clauses_of(message, []) if without_grammar(each.words)]
    values = [[word] for clause in clauses for word in clause.words if _is_chosen(word)]
    offered = [handed_over(each.words[:MOST_WORDS]) or bare_value(each) for each in clauses]
    is_short = len(clauses) <= NEAR_CLAUSES and not any(each.is_question for each in clauses)
    if is_short and all(offered[:1]):
        values += (value for value in offered if _is_only_a_value(value, Part.CONTENT, *GRAMMAR))
    return list(as_secrets(values))


def bare_secrets(message: str) -> list[Secret]:
    """A message as a secret, if it is nothing but a value. The next turn may say what it was."""
    words = [word for clause in clauses_of(message, []) for word in clause.words]
    return list(as_secrets([words])) if _is_only_a_value(words, Part.CONTENT) else []


def asks_for_credential(text: str, *, is_question: bool = False) -> bool:
    """Whether a text asks about a credential, requests one, or ends by announcing one.

    If the text `is_question` as a whole, to name a credential is enough.
    """
    cues = cues_in(text)
    is_named = any(cue.named not in UNSURE for cue in cues)
    if is_named and is_question:
        return True
    if not (first := next((cue for cue in cues if _may_be_asked_for(text, cue)), None)):
        return False
    text = text[text.rfind("\n", 0, max(0, first.start - ASKING_CHARACTERS)) + 1 :]
    clauses = clauses_of(text, cues_in(text))
    return any(_asks(text, clauses, *where) for where in named_in(clauses, unsure=True))


@remembered
def speaks_of_credential(text: str) -> bool:
    """Whether a text begins or ends by naming a credential as a thing of its own."""
    for part in {text[:EDGE_CHARACTERS], text[-EDGE_CHARACTERS:]}:
        cues = cues_in(part)
        if any(cue.named not in UNSURE for cue in cues) and any(named_in(clauses_of(part, cues))):
            return True
    return False


def _may_be_asked_for(text: str, cue: Cue) -> bool:
    """Whether a cue is near a question or the end. That is far quicker to tell than its clause."""
    if cue.named in UNSURE:  # it must be in the question itself
        around = text[cue.end : cue.end + ASKING_CHARACTERS].partition("\n")[0]
    elif len(text) - cue.end < ASKING_CHARACTERS:
        return True
    else:
        around = text[max(0, cue.start - ASKING_CHARACTERS) : cue.end + ASKING_CHARACTERS]
    return "?" in around or "？" in around


def _asks(text: str, clauses: list[Clause], number: int, place: int) -> bool:
    """Whether one cue is asked about. The surer it is, the further off the asking may be."""
    clause = clauses[number]
    named = clause.words[place].named
    if unicode_pattern(_ASKS_AMOUNT).match(text, clause.words[0].start) and clause.is_question:
        return False
    if named in UNSURE:
        asks_what = unicode_pattern(_ASKS_WHAT).match(text, clause.words[0].start)
        return clause.is_question and bool(asks_what)
    around = clauses[max(0, number - 1) : number + NEAR_CLAUSES]
    is_request = any(w.part is Part.REQUEST for each in around for w in each.words[:MOST_WORDS])
    is_last = number >= len(clauses) - NEAR_CLAUSES
    if named in OF_WORDS:
        is_announced = is_last and (is_request or clause.words[-1].text in SIGNS)
        return is_announced or any(each.is_question for each in around)
    return is_last and (clause.is_question or (is_request and len(clauses) <= ANSWER_CLAUSES))


def _in_an_answer(words: list[Word]) -> Phrase:
    return value_in(words) or linked_value(words)


def _in_a_short_answer(clauses: list[Clause], words: list[Word]) -> Iterator[Phrase]:
    """All that is unlisted in a short answer, and all of a bare one but "it is in the vault"."""
    telling = without_grammar(words)
    is_placed = any(word.part is Part.PREPOSITION for word in words)
    if len(telling) <= BARE_ANSWER and len(clauses) == 1 and not is_placed:
        yield with_particles(words, telling)
    for clause in clauses if len(words) <= SHORT_ANSWER else ():
        for is_unlisted, run in groupby(clause.words, _is_unlisted):
            if is_unlisted:
                yield with_particles(clause.words, list(run))


def _is_unlisted(word: Word) -> bool:
    return word.part is Part.CONTENT and may_be_value(word)


def _is_only_a_value(words: list[Word], *parts: Part) -> bool:
    """Whether some words play only these parts, and none of them is code or a commit's hash."""
    is_commit = any(is_id(w.text) and len(w.text) <= 12 and not w.text.isdigit() for w in words)
    return not is_commit and all(word.part in parts and may_be_value(word) for word in words)


def _is_chosen(word: Word) -> bool:
    """Whether a word is odd as a password is, and not as `step-02` is."""
    return is_odd(word.text) and (word.text.isalnum() or not is_made_of_words(word.text))
