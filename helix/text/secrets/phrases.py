"""Find the secrets that are told in words: after their cue, or before it.

Such a secret looks like any other words, so it is known by where it stands in the sentence. This
costs some ordinary words, and is only for captured text.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from helix.text.secrets.clauses import Clause, Word, clauses_of, without_grammar
from helix.text.secrets.cues import FIRST_UNSPACED, OF_WORDS, UNSURE, Cue, Named
from helix.text.secrets.detectors import MASK, Secret, compiled
from helix.text.secrets.positions import (
    MOST_BETWEEN,
    after_account,
    handed_over,
    last_words,
    leading_value,
    linked_value,
    listed_values,
    slots,
    unlinked_value,
)
from helix.text.secrets.strings import is_id
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part, part_of
from helix.text.secrets.wording import (
    KIND,
    MOST_WORDS,
    Phrase,
    as_secrets,
    bare_value,
    is_all_content,
    is_plain_value,
    is_quoted_value,
    value_in,
)

NEAR_CLAUSES = 3
MOST_CUES = 12  # in one clause

_TWELVE_WORDS = r"(?<! \S ) [a-z]{3,8}+ (?: [ ] [a-z]{3,8}+ \b ){11,}+"
_FIRST_NOT_LATIN = "\u0370"


def told_secrets(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The values of the credentials that a text names."""
    yield from _word_lists(text)
    if all(cue.named in UNSURE for cue in cues):
        return
    clauses = clauses_of(text, cues)
    for number, place in _cues(clauses):
        if not _is_only_named(text, clauses, number, place):
            yield from as_secrets(_values(clauses, number, place))
    for number, clause in enumerate(clauses):
        if any(word.named is Named.LOGIN for word in clause.words):
            yield from as_secrets(_of_login(clauses[number : number + 1 + NEAR_CLAUSES]))


def _is_only_named(text: str, clauses: list[Clause], number: int, place: int) -> bool:
    """Whether a cue ends an identifier that is given nothing, or is in a list of such names."""
    cue, *after = clauses[number].words[place:]
    if text[cue.start - 1 : cue.start] == "_":
        is_sentence = any(word.part in GRAMMAR for word in after[1:])
        return is_sentence and not any(w.part is Part.LINK or is_plain_value(w) for w in after)
    beside = (*clauses[max(0, number - 1) : number], *clauses[number + 1 : number + 2])
    is_listed = any(len(each.words) == 1 and each.words[0].named for each in beside)
    return is_listed and not after and clauses[number].stop == ","


def _word_lists(text: str) -> Iterator[Secret]:
    """The phrases that restore a wallet: twelve short words or more, with next to no grammar."""
    for run in compiled(_TWELVE_WORDS).finditer(text):
        parts = [part_of(word) for word in run[0].split()]
        if sum(part in GRAMMAR for part in parts) * 6 <= len(parts) <= MOST_WORDS:
            yield Secret(*run.span(), KIND)


def named_in(clauses: list[Clause], *, unsure: bool = False) -> Iterator[tuple[int, int]]:
    """The clause and place of each cue that is no modifier, as it is in "password reset"."""
    for number, place in _cues(clauses):
        words = clauses[number].words
        is_wanted = unsure or words[place].named not in UNSURE
        if is_wanted and not _is_modifier(words[place + 1 : place + 1 + MOST_BETWEEN]):
            yield number, place


def _cues(clauses: list[Clause]) -> Iterator[tuple[int, int]]:
    """The clause and place of each cue. No sentence has many, and each takes time to follow up."""
    for number, clause in enumerate(clauses):
        places = (place for place, word in enumerate(clause.words) if word.named)
        yield from ((number, place) for place in islice(places, MOST_CUES))


def _is_modifier(following: list[Word]) -> bool:
    """Whether a listed word follows a cue, and is neither its owner nor the start of its value."""
    if not following or following[0].part is not Part.TOPIC:
        return False
    first, *rest = following
    has_link = any(word.part is Part.LINK for word in rest)
    is_owner = any(word.text in SIGNS for word in rest) or (has_link and not first.text.isascii())
    is_changed = bool(rest) and rest[0].text == "to"  # "reset to …"
    return not (is_owner or is_changed or (len(rest) > 2 and is_all_content(rest[:3])))


def _values(clauses: list[Clause], number: int, place: int) -> Iterator[Phrase]:
    """What may be the value of one cue. If it has none beside it, the search widens."""
    clause = clauses[number]
    named = clause.words[place].named
    after = clause.words[place + 1 : place + 1 + MOST_BETWEEN + MOST_WORDS]
    before = clause.words[max(0, place - MOST_WORDS) : place]
    if _is_modifier(after[:MOST_BETWEEN]):
        if named in OF_WORDS:
            yield from _after_a_remark(clause, after, clauses[number + 1 : number + 3])
    elif named in OF_WORDS:
        yield from _of_password(clauses, number, before, after)
    elif named in (Named.KEY, Named.CODE):
        yield from _of_key_or_code(clause, after, clauses[number + 1 : number + 1 + MOST_WORDS])


def _of_password(
    clauses: list[Clause], number: int, before: list[Word], after: list[Word]
) -> Iterator[Phrase]:
    clause, later = clauses[number], clauses[number + 1 : number + 1 + MOST_WORDS]
    linked = linked_value(after)
    value = linked or unlinked_value(after)
    quoted = [[word] for word in (*before[-MOST_BETWEEN:], *after) if is_quoted_value(word)]
    yield from (value, leading := leading_value(before), *quoted)
    if value and value[-1] is clause.words[-1]:
        yield from listed_values(clause, later)
    elif value:  # "… and the new one is …"
        yield from slots([word for word in after if word.start >= value[-1].end], links=True)
    if any(word.text == MASK for word in (*before, *after)):
        return
    is_plain = bool(quoted) or any(map(is_plain_value, (*before, *after)))
    # Where the verb comes last, what follows a link may be no value at all.
    is_found = is_plain or bool(leading) or bool(linked and linked[0].text < FIRST_UNSPACED)
    yield from _in_later_clauses(clause, later, is_found)
    if not is_plain:
        yield _on_its_own_line(clause, later[:NEAR_CLAUSES])
    if not is_found:
        if not value:
            yield last_words(after)
            yield from _around(clauses, number, [*before, *after])
        yield from _in_another_script(before, after, later)


def _after_a_remark(clause: Clause, after: list[Word], later: list[Clause]) -> Iterator[Phrase]:
    """The values after a remark on a password: "password expired, the new one is …"."""
    is_verdict = len(after) == 1 or not after[0].text.isascii()
    for each in later:
        yield from slots(each.words[:MOST_WORDS], links=not is_verdict)
    yield _on_its_own_line(clause, later)


def _on_its_own_line(clause: Clause, later: list[Clause]) -> Phrase:
    """The line after a cue's, if it is short, unpunctuated, and says nothing about passwords."""
    for before, each in pairwise((clause, *later)):
        if "\n" in before.stop:
            parts = {word.part for word in each.words}
            is_short = len(each.words) <= MOST_BETWEEN and not each.stop.strip()
            is_value = is_short and parts.isdisjoint((Part.TOPIC, Part.REQUEST, Part.CUE))
            is_record = any(word.part is Part.LINK or is_id(word.text) for word in each.words)
            return value_in(each.words) if is_value and not is_record else []
    return []


def _in_another_script(
    before: list[Word], after: list[Word], later: list[Clause]
) -> Iterator[Phrase]:
    """The long Latin words near a cue, in a sentence of another script."""
    if any(word.text >= _FIRST_NOT_LATIN for word in (*before[-1:], *after[:1])):
        following = (word for each in later[:2] for word in each.words[:MOST_WORDS])
        for word in (*before[:-1], *after, *following):
            if compiled("[A-Za-z][a-z]{6,}").fullmatch(word.text) and is_all_content([word]):
                yield [word]


def _of_login(clauses: list[Clause]) -> Iterator[Phrase]:
    """The password after an account's name, in a login's clause or those after it."""
    yield from (after_account(clause.words) for clause in clauses)
    # "credentials: ann, swordfish"
    words = clauses[0].words
    has_account = len(words) > 2 and words[-2].part is Part.LINK and clauses[0].stop == ","
    if has_account and clauses[1:] and len(clauses[1].words) <= NEAR_CLAUSES:
        yield bare_value(clauses[1])


def _in_later_clauses(clause: Clause, later: list[Clause], is_found: bool) -> Iterator[Phrase]:
    """The values after a cue's clause. If it had one itself, only a correction counts."""
    is_announced = clause.words[-1].part is Part.LINK
    is_remark = clause.words[0].part is Part.CONJUNCTION and clause.words[-1].part is Part.TOPIC
    for place, (before, each) in enumerate(pairwise((clause, *later[:NEAR_CLAUSES]))):
        words = each.words[: MOST_BETWEEN + MOST_WORDS]
        is_labelled = "\n" in before.stop and any(word.text in SIGNS for word in words[1:3])
        if is_labelled or any(word.text == MASK for word in words):
            return
        if is_found:
            yield from slots(words, links=True)
            continue
        value = [] if is_remark and "\n" not in before.stop else bare_value(each)
        value = value or handed_over(words)
        if not value and is_announced and not place:
            value = value_in(words)
        yield from [value, *listed_values(each, later[place + 1 :])] if value else slots(words)


def _around(clauses: list[Clause], number: int, others: list[Word]) -> Iterator[Phrase]:
    """The values before a cue that only points at one: "unlock it with …, that's the password"."""
    is_about = any(word.part is Part.TOPIC for word in others[-2:])
    if is_about or clauses[number].is_question or any(word.text in SIGNS for word in others):
        return
    for clause in clauses[max(0, number - 2) : number]:
        if "\n\n" not in clause.stop or clause is clauses[number - 1]:
            yield from [bare_value(clause), *slots(clause.words[-MOST_WORDS:])]
    if len(clauses[number].words) <= MOST_WORDS:
        yield from slots(clauses[number].words)


def _of_key_or_code(clause: Clause, after: list[Word], later: list[Clause]) -> list[Phrase]:
    """The values of a key or a code. They must be bare, and stand where they are expected."""
    is_open = clause.is_question or (after and after[-1].text in SIGNS)
    if is_open and later and len(later[0].words) <= 2:
        return [bare_value(later[0]), *listed_values(later[0], later[1:])]
    link = next((at for at, w in enumerate(after[:5]) if w.part is Part.LINK), None)
    if link is None or (link and after[0].part not in (Part.PREPOSITION, Part.CUE)):
        return []
    value = value_in(after[link + 1 :])
    if not is_all_content(without_grammar(value)) or _is_identifier(value[0]):
        return []
    return [value, *(listed_values(clause, later) if value[-1] is clause.words[-1] else ())]


def _is_identifier(word: Word) -> bool:
    return bool(compiled(r"[a-z]++ (?: [A-Z]++ [a-z]++ )++ $").match(word.text))
