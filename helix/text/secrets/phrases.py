"""Find the secrets that are told in words: after their cue, or before it.

Such a secret looks like any other words, so it is known by where it stands in the sentence. This
costs some ordinary words, and is only for captured text.
"""

from collections.abc import Iterator
from itertools import dropwhile, pairwise, takewhile

from helix.text.secrets.clauses import Clause, Word, clauses_of, without_grammar
from helix.text.secrets.cues import FIRST_UNSPACED, UNSURE, Cue, Named
from helix.text.secrets.detectors import MASK, Secret, compiled
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part
from helix.text.secrets.wording import (
    MOST_WORDS,
    Phrase,
    as_secrets,
    bare_value,
    is_all_content,
    is_plain_value,
    is_quoted_value,
    value_in,
)

MOST_BETWEEN = 8  # words between a cue and the link to its value
NEAR_CLAUSES = 3

OF_WORDS = (Named.PASSWORD, Named.SECRET)
# They lead to a value as a link does: "set the password to …".
_LEADING_PREPOSITIONS = ("to", "auf", "на", "por", "para", "pra", "en", "a", "par", "as")
_TRAILING_PREPOSITIONS = ("as", "als", "comme", "como", "как", "for", "を", "를", "을")
_FIRST_NOT_LATIN = "\u0370"
_AS = ("as", "als", "comme", "como", "как", "под")
_ACCOUNTS = ("admin", "root", "administrator")
_WITH = ("with", "mit", "avec", "con", "com", "с")
_AND = ("and", "und", "et", "y", "e", "и", "と", "和")
_OBJECT_MARKERS = ("を", "를", "을")


def told_secrets(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The values of the credentials that a text names."""
    if all(cue.named in UNSURE for cue in cues):
        return
    clauses = clauses_of(text, cues)
    for number, place in named_in(clauses):
        yield from as_secrets(_values(clauses, number, place))
    for number, clause in enumerate(clauses):
        if any(word.named is Named.LOGIN for word in clause.words):
            yield from as_secrets(_of_login(clauses[number : number + 1 + NEAR_CLAUSES]))


def named_in(clauses: list[Clause], vague: bool = False) -> Iterator[tuple[int, int]]:
    """The clause and place of each cue that is no modifier, as it is in "password reset"."""
    for number, clause in enumerate(clauses):
        for place, word in enumerate(clause.words):
            if word.named and (vague or word.named not in UNSURE):
                following = clause.words[place + 1 : place + 4]
                is_modifier = following and following[0].part is Part.TOPIC
                if not is_modifier or _is_owner_or_start(following):
                    yield number, place


def _is_owner_or_start(following: list[Word]) -> bool:
    """Whether a listed word after a cue is its owner, or only the first word of its value."""
    parts = [word.part for word in following[1:]]
    is_owner = not following[0].text.isascii() or any(w.text in SIGNS for w in following[1:2])
    is_changed = following[0].text.lower() in ("reset", "rotated", "updated")
    if is_changed and following[1:] and following[1].text == "to":
        return True
    return (is_owner and Part.LINK in parts) or (
        following[0].text == "correct" and parts == [Part.CONTENT] * 2
    )


def _values(clauses: list[Clause], number: int, place: int) -> Iterator[Phrase]:
    """What may be the value of one cue. If it has none beside it, the search widens."""
    clause = clauses[number]
    named = clause.words[place].named
    after = clause.words[place + 1 : place + 1 + MOST_BETWEEN + MOST_WORDS]
    before = clause.words[max(0, place - MOST_WORDS) : place]
    if named in OF_WORDS:
        yield from _of_password(clauses, number, before, after)
    elif named is not Named.LOGIN:
        yield from _of_key_or_code(clause, after, clauses[number + 1 : number + 1 + MOST_WORDS])


def _of_password(
    clauses: list[Clause], number: int, before: list[Word], after: list[Word]
) -> Iterator[Phrase]:
    clause, later = clauses[number], clauses[number + 1 : number + 1 + MOST_WORDS]
    linked = linked_value(after)
    value = linked or _unlinked(after)
    quoted = [[word] for word in (*before[-MOST_BETWEEN:], *after) if is_quoted_value(word)]
    yield from (value, leading := _leading(before), *quoted)
    if value and value[-1] is clause.words[-1]:
        yield from _listed(clause, later)
    elif value:  # "… and the new one is …"
        yield from slots([word for word in after if word.start >= value[-1].end], links=True)
    if any(word.text == MASK for word in (*before, *after)):
        return
    is_plain = bool(quoted) or any(map(is_plain_value, (*before, *after)))
    # Where the verb comes last, what follows a link may be no value at all.
    is_found = is_plain or bool(leading) or bool(linked and linked[0].text < FIRST_UNSPACED)
    yield from _in_later_clauses(clause, later, is_found)
    if not is_found:
        yield from _around(clauses, number, [*before, *after]) if not value else ()
        yield from _in_another_script(before, after, later)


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
    yield from (_after_account(clause.words) for clause in clauses)
    # "credentials: ann, swordfish"
    words = clauses[0].words
    has_account = len(words) > 2 and words[-2].part is Part.LINK and clauses[0].stop == ","
    if has_account and clauses[1:] and len(clauses[1].words) <= NEAR_CLAUSES:
        yield bare_value(clauses[1])


def _in_later_clauses(clause: Clause, later: list[Clause], is_found: bool) -> Iterator[Phrase]:
    """The values after a cue's clause. If it had one itself, only a correction counts."""
    is_announced = clause.words[-1].part is Part.LINK
    for place, (before, each) in enumerate(pairwise((clause, *later[:NEAR_CLAUSES]))):
        words = each.words[: MOST_BETWEEN + MOST_WORDS]
        is_labelled = "\n" in before.stop and any(word.text in SIGNS for word in words[1:3])
        if is_labelled or any(word.text == MASK for word in words):
            return
        if is_found:
            yield from slots(words, links=True)
            continue
        value = bare_value(each) or handed_over(words)
        if not value and is_announced and not place:
            value = value_in(words)
        yield from [value, *_listed(each, later[place + 1 :])] if value else slots(words)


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


def slots(words: list[Word], *, links: bool = False) -> Iterator[Phrase]:
    """The runs of unlisted words that stand as a value would: after "is", "use" or "with".

    With `links`, a run counts only after a link that has nothing but grammar before it.
    """
    for place, word in enumerate(words):
        leads = word.part in (Part.LINK, Part.REQUEST) or word.text in _WITH
        if word.part is Part.LINK if links else leads:
            rest = list(dropwhile(lambda each: each.part is Part.FILLER, words[place + 1 :]))
            run = list(takewhile(lambda each: each.part is Part.CONTENT, rest))
            is_closed = len(run) == len(rest) or rest[len(run)].part in GRAMMAR
            if is_closed and is_all_content(run):
                yield run
        if links and word.part not in GRAMMAR:
            return


def _after_account(words: list[Word]) -> Phrase:
    """The password in "as ann with swordfish" or "ann@shop.example and swordfish"."""
    for place, word in enumerate(words[: 2 * MOST_BETWEEN]):
        is_named = place and words[place - 1].text in _AS
        if is_named or word.text in _ACCOUNTS or "@" in word.text[1:]:
            rest = words[place + 1 : place + 1 + MOST_WORDS]
            if rest and (rest[0].text in _WITH + _AND or rest[0].part is Part.LINK):
                rest = rest[1:]
            elif "@" not in word.text:
                continue
            if is_all_content(rest[:1]):
                return value_in(rest)
    return []


def _of_key_or_code(clause: Clause, after: list[Word], later: list[Clause]) -> list[Phrase]:
    """The values of a key or a code. They must be bare, and stand where they are expected."""
    if after and after[-1].text in SIGNS and later and len(later[0].words) <= 2:
        return [bare_value(later[0]), *_listed(later[0], later[1:])]
    link = next((at for at, w in enumerate(after[:5]) if w.part is Part.LINK), None)
    if link is None or (link and after[0].part not in (Part.PREPOSITION, Part.CUE)):
        return []
    value = value_in(after[link + 1 :])
    if not is_all_content(without_grammar(value)) or _is_identifier(value[0]):
        return []
    return [value, *(_listed(clause, later) if value[-1] is clause.words[-1] else ())]


def _is_identifier(word: Word) -> bool:
    return bool(compiled(r"[a-z]++ (?: [A-Z]++ [a-z]++ )++ $").match(word.text))


def linked_value(after: list[Word]) -> Phrase:
    """The value after a link: "for the router is …"."""
    for place, word in enumerate(after[:MOST_BETWEEN]):
        if word.part is Part.CUE and word.named in OF_WORDS:
            break
        if word.part is Part.LINK:
            rest = after[place + 1 :]
            signs = [at for at, each in enumerate(rest[:MOST_BETWEEN]) if each.text in SIGNS]
            # "is the same as before: …"
            return value_in(rest) or (value_in(rest[signs[0] + 1 :]) if signs else [])
    for place, word in enumerate(after[:MOST_BETWEEN]):
        if word.text in _LEADING_PREPOSITIONS and is_all_content(after[place + 1 : place + 2]):
            return value_in(after[place + 1 :])
    return []


def _unlinked(after: list[Word]) -> Phrase:
    """The value with no link before it: "password swordfish", "пароль от почты котлета"."""
    while after and after[0].part in (Part.FILLER, Part.REQUEST):
        after = after[1:]
    if after and after[0].text in _OBJECT_MARKERS:
        return value_in(after[1:]) if is_all_content(after[1:2]) else []
    if after and after[0].part is Part.PREPOSITION:
        after = without_grammar(after)[1:]
        is_all = all(word.part not in GRAMMAR for word in after)
        return value_in(after) if is_all else []
    is_start = after and (after[0].part is Part.CONTENT or after[0].text == "correct")
    return value_in(after) if is_start else []


def _leading(before: list[Word]) -> Phrase:
    """The value before its cue: "… is the password", "use … as the password"."""
    for place in reversed(range(max(0, len(before) - 5), len(before))):
        word = before[place]
        if (
            word.part is Part.LINK and word.text not in SIGNS
        ) or word.text in _TRAILING_PREPOSITIONS:
            words = before[:place]
            while words and words[-1].part is Part.LINK:  # "… — это пароль"
                words = words[:-1]
            starts = [at for at, w in enumerate(words) if w.part in (Part.REQUEST, Part.LINK)]
            words = words[starts[-1] + 1 :] if starts else words
            if word.text == "for" and not starts:
                return []
            return value_in(words) if words and words[-1].part is not Part.TOPIC else []
    return []


def handed_over(words: list[Word]) -> Phrase:
    """The value in a clause such as "it is now …" or "try …"."""
    for place, word in enumerate(words[:MOST_BETWEEN]):
        if word.part in (Part.LINK, Part.REQUEST):
            return value_in(words[place + 1 :])
        if word.part is Part.CONTENT:
            break
    return []


def _listed(first: Clause, later: list[Clause]) -> Iterator[Phrase]:
    """The rest of a value whose words are set apart by commas, numbers or line ends."""
    for before, clause in zip((first, *later), later, strict=False):
        words = [word for word in clause.words[:MOST_WORDS] if not _is_numbering(word)]
        words = without_grammar(words)
        goes_on = not before.ends_sentence or before.stop in ("\n", ",\n")
        is_over = not (goes_on or _is_numbering(before.words[-1]))
        if is_over or len(words) > len(first.words) + 1 or not is_all_content(words):
            if words or is_over:
                return
        elif len(clause.words) <= len(words) + 2:
            yield words


def _is_numbering(word: Word) -> bool:
    return word.text.isdigit() and len(word.text) <= 2
