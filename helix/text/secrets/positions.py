"""The places in a clause where a credential's value may stand, given the words around its cue."""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from helix.text.secrets.clauses import Clause, Word, without_grammar
from helix.text.secrets.cues import OF_WORDS
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part
from helix.text.secrets.wording import (
    MOST_WORDS,
    Phrase,
    is_all_content,
    is_plain_value,
    value_in,
    with_grammar,
)

MOST_BETWEEN = 8  # words between a cue and the link to its value

# They lead to a value as a link does: "set the password to …".
_LEADING_PREPOSITIONS = ("to", "auf", "на", "por", "para", "pra", "en", "a", "par", "as")
_TRAILING_PREPOSITIONS = ("as", "als", "comme", "como", "как", "for", "を", "를", "을")
_AS = ("as", "als", "comme", "como", "как", "под")
_ACCOUNTS = ("admin", "root", "administrator")
_WITH = ("with", "mit", "avec", "con", "com", "с")
_AFTER_A_VERB = ("the", "a", "an", "than", "it", "this", "their")  # "never reaches the log"
_OR = ("or", "oder", "ou", "или")
_AND = ("and", "und", "et", "y", "e", "и", "と", "和")
_OBJECT_MARKERS = ("を", "를", "을")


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


def unlinked_value(after: list[Word]) -> Phrase:
    """The value with no link before it: "password swordfish", "пароль от почты котлета"."""
    while after and after[0].part in (Part.FILLER, Part.REQUEST):
        after = after[1:]
    if after and after[0].text in _OBJECT_MARKERS:
        return value_in(after[1:]) if is_all_content(after[1:2]) else []
    if after and after[0].part is Part.PREPOSITION:
        after = without_grammar(after)[1:]
        is_all = all(word.part not in GRAMMAR for word in after)
        return value_in(after) if is_all else []
    is_start = after and (after[0].part is Part.CONTENT or is_all_content(after[1:4]))
    grammar = next((word for word in after[1:3] if word.part in GRAMMAR), None)
    is_verb = grammar and grammar.text in _AFTER_A_VERB and not is_plain_value(after[0])
    return value_in(after) if is_start and not is_verb else []


def leading_value(before: list[Word]) -> Phrase:
    """The value before its cue: "… is the password", "use … as the password"."""
    for place in reversed(range(max(0, len(before) - 6), len(before))):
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
                continue
            if words and words[-1].part is not Part.TOPIC and (value := value_in(words)):
                return value
    return []


def handed_over(words: list[Word]) -> Phrase:
    """The value in a clause such as "it is now …" or "try …"."""
    for place, word in enumerate(words[:MOST_BETWEEN]):
        if word.part in (Part.LINK, Part.REQUEST):
            return value_in(words[place + 1 :])
        if word.part is Part.CONTENT:
            break
    return []


def slots(words: list[Word], *, links: bool = False) -> Iterator[Phrase]:
    """The runs of unlisted words that stand as a value would: after "is", "use" or "with".

    With `links`, a run counts only after a link that has nothing but grammar before it.
    """
    for place, word in enumerate(words):
        leads = word.part in (Part.LINK, Part.REQUEST) or word.text in _WITH
        if word.text in _OR or (word.part is Part.LINK if links else leads):
            rest = list(dropwhile(lambda each: each.part is Part.FILLER, words[place + 1 :]))
            run = list(takewhile(lambda each: each.part is Part.CONTENT, rest))
            is_closed = len(run) == len(rest) or rest[len(run)].part in GRAMMAR
            if is_closed and is_all_content(run):
                yield value_in(rest) or run
        if links and word.part not in GRAMMAR:
            return


def last_words(after: list[Word]) -> Phrase:
    """The unlisted words that end a cue's clause, if they are not what a preposition leads to."""
    run = list(takewhile(lambda word: word.part is Part.CONTENT, reversed(after)))[::-1]
    between = after[: len(after) - len(run)]
    if not between or between[-1].part is Part.TOPIC or not is_all_content(run):
        return []
    is_object = any(w.part is Part.PREPOSITION or w.text in _AFTER_A_VERB for w in between[-2:])
    return run[1:] if is_object else with_grammar(after, run)


def after_account(words: list[Word]) -> Phrase:
    """The password in "as ann with swordfish" or "ann@shop.example and swordfish"."""
    for place, word in enumerate(words[: 2 * MOST_BETWEEN]):
        is_named = place and words[place - 1].text in _AS + _WITH
        if is_named or word.text in _ACCOUNTS or "@" in word.text[1:]:
            rest = words[place + 1 : place + 1 + MOST_WORDS]
            if rest and (rest[0].text in _WITH + _AND or rest[0].part is Part.LINK):
                rest = rest[1:]
            elif "@" not in word.text:
                continue
            if is_all_content(rest[:1]):
                return value_in(rest)
    return []


def listed_values(first: Clause, later: list[Clause]) -> Iterator[Phrase]:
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
