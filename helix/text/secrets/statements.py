"""Find the passwords that a note states in words, or after a name that is not English.

A note is written on purpose, so a value goes only if it could hardly be prose.
"""

from collections.abc import Iterator
from itertools import dropwhile, pairwise

from helix.text.secrets.clauses import Word, clauses_of
from helix.text.secrets.cues import Cue, Named, cues_in
from helix.text.secrets.detectors import MASK, Secret, compiled
from helix.text.secrets.randomness import is_made_of_words
from helix.text.secrets.stand_ins import is_literal
from helix.text.secrets.strings import is_odd, is_random
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part, part_of

KIND = "credential"
READ_CHARACTERS = 200
MOST_BETWEEN = 6  # words between a cue and its value
LEAST_JOINED = 14  # letters, for a word to be several that were run together

_ENGLISH = r"(?i: pass? [ ]? (?: words? | wd | wrod | phrases? | codes? ) )"
_HAS_A_VALUE = (
    r"[^\n]{0,60}? (?: [:=\d] | [^\x00-\x7f] | [ ] (?: is[t ] | was | es | laut ) | [a-z] [A-Z] )"
)
_LONG_WORD_ENDING = (
    r".* (?: tion | ing | ble | ive | ous | ent | ic | al | ly | ed | lich | iert ) $"
)
_PLAIN = r"(?u: [^\W_]++ (?: - [^\W_]++ )*+ )"
# In a shell, `PASSWORD=swordfish make deploy` sets the variable for a command.
_COMMANDS = """
    bash bun bundle cargo docker go gradle java make mvn mysql node npm npx php pnpm psql pytest
    python python3 rails ruby sh sudo uv yarn
"""


def stated_secrets(text: str) -> Iterator[Secret]:
    """The passwords that a text states."""
    cues = cues_in(text, Named.PASSWORD)
    for number, cue in enumerate(cues, 1):
        limit = cues[number].start if number < len(cues) else len(text)
        line = text[cue.end : min(limit, cue.end + READ_CHARACTERS)].partition("\n")[0]
        if compiled(_HAS_A_VALUE).match(line) and (value := _value(text, cue, line)):
            yield Secret(cue.end + value[0].start, cue.end + value[-1].end, KIND)


def _value(text: str, cue: Cue, line: str) -> list[Word]:
    """The words of a cue's value, in the rest of its line."""
    clauses = clauses_of(line, [])
    if not clauses or line.lstrip()[:1] in ".,;?)。":
        return []
    words = clauses[0].words
    # English names have `assignments`, which knows code from values.
    is_english = bool(compiled(_ENGLISH).fullmatch(text, cue.start, cue.end))
    odd = [word for word in words[:MOST_BETWEEN] if _is_password(word.text)]
    if odd and not is_english:
        return odd[:1]
    link, rest = _after_link(words)
    if not rest or rest[0].text == MASK or not is_literal(rest[0].text):
        return []
    is_assigned = link in SIGNS
    if _is_passphrase(rest, is_assigned):
        return rest
    first = rest[0]
    if not _is_one_word(rest) or (is_assigned and is_english and first.text.isascii()):
        return []
    is_own = text[max(0, cue.start - 3) : cue.start].lower() == "my " and len(rest) == 1
    is_told = is_assigned or is_own or first.is_quoted or first.text.isdigit()
    return [first] if is_told or _is_joined(first.text) else []


def _after_link(words: list[Word]) -> tuple[str, list[Word]]:
    """The link in "for the router is …", and the words after it."""
    for place, word in enumerate(words[:MOST_BETWEEN]):
        if place and (words[0].part is not Part.PREPOSITION or word.text in ("-", "–")):
            break
        if word.part is Part.LINK:
            rest = dropwhile(lambda each: each.text in (*SIGNS, "now"), words[place + 1 :])
            return word.text, list(rest)
    return "", []


def _is_password(word: str) -> bool:
    """Whether a word is made as a password is, and not as an identifier or a standard's name."""
    is_identifier = is_made_of_words(word) and not compiled(r"[^_./-]* [\d!]{2}").fullmatch(word)
    is_chosen = is_odd(word) and (not is_identifier or compiled(r"[!@\#$%^&*]").search(word))
    return word.isascii() and bool(is_chosen or (word.isalnum() and is_random(word)))


def _is_one_word(words: list[Word]) -> bool:
    """Whether the first word is no listed one, and what follows it is no part of the value."""
    first = words[0]
    is_alone = len(words) == 1 or (words[1].part in GRAMMAR and words[1].start > first.end)
    is_word = len(first.text) >= 4 and compiled(_PLAIN).fullmatch(first.text)
    return bool(is_alone and is_word) and part_of(first.text) is Part.CONTENT


def _is_passphrase(words: list[Word], is_assigned: bool) -> bool:
    """Whether the words are several, with no grammar and hardly a word about passwords."""
    content = sum(word.part is Part.CONTENT for word in words)
    is_spaced = all(left.end < right.start for left, right in pairwise(words))
    if not is_spaced or content < (2 if is_assigned else 3) or len(words) - content > content // 3:
        return False
    if is_odd(words[0].text) or words[0].part in GRAMMAR or words[0].is_quoted:
        return False
    commands = _COMMANDS.split()
    return all(compiled(_PLAIN).fullmatch(w.text) and w.text not in commands for w in words)


def _is_joined(word: str) -> bool:
    """Whether a word is several that were joined, with hyphens or without."""
    pieces = word.split("-")
    if len(pieces) == 1:
        return len(word) >= LEAST_JOINED and not compiled(_LONG_WORD_ENDING).match(word)
    unlisted = sum(part_of(piece) is Part.CONTENT for piece in pieces)
    return unlisted >= (2 if is_odd(word) else 3)
