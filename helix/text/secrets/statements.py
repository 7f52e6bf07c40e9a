"""Find the passwords that a note states in words, or after a name that is not English.

A note is written on purpose, so a value goes only if it could hardly be prose.
"""

from collections.abc import Iterator

from helix.text.secrets.clauses import Word, clauses_of
from helix.text.secrets.cues import Cue, Named, cues_in
from helix.text.secrets.detectors import MASK, Secret, compiled
from helix.text.secrets.stand_ins import is_literal
from helix.text.secrets.strings import is_odd, is_random
from helix.text.secrets.vocabulary import GRAMMAR, SIGNS, Part, part_of

KIND = "credential"
READ_CHARACTERS = 200
MOST_BETWEEN = 6  # words between a cue and its value
LEAST_JOINED = 14  # letters, for a word to be several that were run together

_HAS_A_VALUE = r"[^\n]{0,60}? (?: [:=\d] | [^\x00-\x7f] | [ ] (?: is[t ] | was | es | laut ) )"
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
    is_english = text[cue.start : cue.end].lower().startswith(("passw", "passp", "passc", "pasw"))
    is_english = is_english and not text[cue.start : cue.end].lower().startswith("passwort")
    if not is_english:
        for word in words[:MOST_BETWEEN]:
            if is_odd(word.text) or (word.text.isalnum() and is_random(word.text)):
                return [word]
    link = next((at for at, w in enumerate(words[:MOST_BETWEEN]) if w.part is Part.LINK), None)
    if link is None or (link and words[0].part is not Part.PREPOSITION):
        return []
    is_assigned = words[link].text in SIGNS
    if words[link].text in ("-", "–") and link:  # more likely the next item of a list
        return []
    rest = words[link + 1 :]
    while rest and rest[0].text in (*SIGNS, "now"):
        rest = rest[1:]
    if not rest or rest[0].text == MASK or not is_literal(rest[0].text):
        return []
    if _is_passphrase(rest, is_assigned):
        return rest
    first = rest[0]
    is_alone = len(rest) == 1 or (rest[1].part in GRAMMAR and rest[1].start > first.end)
    if not is_alone or part_of(first.text) is not Part.CONTENT:
        return []
    if is_assigned and is_english and first.text.isascii():
        return []
    is_own = text[max(0, cue.start - 3) : cue.start].lower() == "my " and len(rest) == 1
    is_told = is_assigned or is_own or first.is_quoted or first.text.isdigit()
    is_word = len(first.text) >= 4 and compiled(_PLAIN).fullmatch(first.text)
    return [first] if is_word and (is_told or _is_joined(first.text)) else []


def _is_passphrase(words: list[Word], is_assigned: bool) -> bool:
    """Whether the words are several, with no grammar and hardly a word about passwords."""
    content = sum(word.part is Part.CONTENT for word in words)
    is_spaced = all(left.end < right.start for left, right in zip(words, words[1:], strict=False))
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
