"""Find the secrets that are told in words: after their cue, or before it.

Such a secret looks like any other words, so it is known by where it stands in the sentence. This
costs some ordinary words, and is only for captured text.
"""

from collections.abc import Iterator

from helix.text.secrets.clauses import Clause, Word, clauses_of, without_grammar
from helix.text.secrets.cues import Cue, Named
from helix.text.secrets.detectors import MASK, Secret
from helix.text.secrets.strings import is_odd
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part
from helix.text.secrets.wording import (
    MOST_WORDS,
    Phrase,
    as_secrets,
    bare_value,
    is_all_content,
    is_plain_value,
    is_quoted_value,
    may_be_value,
    value_in,
)

MOST_BETWEEN = 8  # words between a cue and the link to its value
NEAR_CLAUSES = 3

OF_WORDS = (Named.PASSWORD, Named.SECRET)
# They lead to a value as a link does: "set the password to …".
_LEADING_PREPOSITIONS = ("to", "auf", "на", "por", "para", "pra", "en", "a", "par", "as")
_TRAILING_PREPOSITIONS = ("as", "als", "comme", "como", "как", "for", "を", "를", "을")
_WITH = ("with", "mit", "avec", "con", "com", "с")


def told_secrets(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The values of the credentials that a text names."""
    if all(cue.named is Named.VAGUE for cue in cues):
        return
    clauses = clauses_of(text, cues)
    for number, place in named_in(clauses):
        yield from as_secrets(_values(clauses, number, place))


def named_in(clauses: list[Clause], vague: bool = False) -> Iterator[tuple[int, int]]:
    """The clause and place of each cue that is no modifier, as it is in "password reset"."""
    for number, clause in enumerate(clauses):
        for place, word in enumerate(clause.words):
            if word.named and (vague or word.named is not Named.VAGUE):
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


def _values(clauses: list[Clause], number: int, place: int) -> list[Phrase]:
    """What may be the value of one cue. The nearest place that has one ends the search."""
    words = clauses[number].words
    named = words[place].named
    after = words[place + 1 : place + 1 + MOST_BETWEEN + MOST_WORDS]
    before = words[max(0, place - MOST_WORDS) : place]
    later = clauses[number + 1 : number + 1 + MOST_WORDS]
    if named not in OF_WORDS:
        return [_of_other_credential(after, later, named)]
    quoted = [[word] for word in (*before[-MOST_BETWEEN:], *after) if is_quoted_value(word)]
    if value := linked_value(after) or _unlinked(after):
        is_last = value[-1] is words[-1]
        return [value, *quoted, *(_listed(clauses[number], later) if is_last else ())]
    if quoted or (value := _leading(before)):
        return [value, *quoted]
    if any(is_plain_value(word) or word.text == MASK for word in (*before, *after)):
        return [[word] for word in after if is_odd(word.text)]
    return _in_other_clauses(clauses, number)


def _in_other_clauses(clauses: list[Clause], number: int) -> list[Phrase]:
    """The value of a cue whose own clause has none: in what follows, or just before."""
    is_announced = clauses[number].words[-1].part is Part.LINK
    for other in range(number + 1, min(number + 1 + NEAR_CLAUSES, len(clauses))):
        clause = clauses[other]
        words = clause.words[: MOST_BETWEEN + MOST_WORDS]
        is_labelled = "\n" in clauses[other - 1].stop and any(w.text in SIGNS for w in words[1:3])
        if is_labelled:
            break
        value = bare_value(clause) or handed_over(words)
        if is_announced and other == number + 1:
            value = value or value_in(words)
        if value:
            return [value, *_listed(clause, clauses[other + 1 : other + 1 + MOST_WORDS])]
    return [bare_value(clauses[number - 1])] if number else []


def _of_other_credential(after: list[Word], later: list[Clause], named: Named | None) -> Phrase:
    """The value of a key, a code or a login. One of words must stand right where it is expected."""
    rest = after[1:] if after and after[0].part is Part.LINK else []
    if after and after[-1].text in SIGNS and later and named is not Named.LOGIN:
        rest = later[0].words if len(later[0].words) == 1 else []
    if named is Named.LOGIN:
        # "log in as ann with swordfish", "the login is ann / swordfish"
        for place, word in enumerate(after[:MOST_BETWEEN]):
            is_with = word.text in _WITH and place >= 2 and after[place - 2].part is not Part.CUE
            if is_with and after[place - 2].text in _TRAILING_PREPOSITIONS:
                return value_in(after[place + 1 :])
        return []
    is_bare = all(word.part is Part.CONTENT for word in rest)
    return rest if is_bare and rest and may_be_value(rest[0]) else []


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
        if word.part is Part.LINK or word.text in _TRAILING_PREPOSITIONS:
            words = before[:place]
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
        words = [word for word in clause.words[:MOST_WORDS] if not word.text.isdigit()]
        words = without_grammar(words)
        is_over = (
            before.ends_sentence and before.stop != "\n" and not before.words[-1].text.isdigit()
        )
        if is_over or len(words) > len(first.words) + 1 or not is_all_content(words):
            if words or is_over:
                return
        elif len(clause.words) <= len(words) + 2:
            yield words
