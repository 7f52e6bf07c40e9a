"""Whether a value reads as words, or looks generated or chosen to be hard to guess."""

from helix.text.secrets.detectors import JUDGED_CHARACTERS, compiled

SHORTEST_MIXED = 6
SHORTEST_TOKEN = 8

_WORD = r"""
      (?: [A-Z]? [a-z]{2,22}+ | [A-Z]{2,15} ) (?! [a-z] ) \d{0,5}+      # word2, WORD2
    | [A-Z] [a-z] (?= [A-Z] [a-z] | \b ) | [A-Za-z] [a-z]? \d{3,5}+     # IdTo, Ed25519
    | (?<! [^\W_] ) [A-Za-z]? \d{0,4}+ [a-z]? (?! [^\W_] )              # v2, 2031, 4k
    | (?<! [^\W_] ) [a-z] \d\d (?= [a-z]{5} )                           # b64encode
    | [\W_]
"""
_CAMEL = r"[A-Z]? [a-z]{2,}+ [A-Z] [a-z]{2}"


def is_made_of_words(value: str) -> bool:
    """Whether a value reads as words, as an identifier does."""
    return stray_characters(value) == 0


def looks_random(value: str, least: int = 12) -> bool:
    """Whether a value is long, and has more in it than words."""
    value = value[:JUDGED_CHARACTERS]
    if len(value) < least or not value.isascii() or value.isdigit():
        return False
    unbroken = value.isalnum() and len(value) >= 24 and (value.islower() or value.isupper())
    scattered_digits = compiled(r"(?: \d [A-Za-z]++ \d*? ){2} \d").search(value)
    return unbroken or bool(scattered_digits) or stray_characters(value) >= 3


def looks_like_token(value: str) -> bool:
    """Whether a value is random, or one long word of letters and digits."""
    one_word = len(value) >= 10 and value.isalnum() and is_mixed(value)
    return looks_random(value, SHORTEST_TOKEN) or (one_word and not compiled(_CAMEL).match(value))


def looks_generated(value: str) -> bool:
    """Whether a value is random in both cases and digits, and so no hash or identifier."""
    every_kind = all(compiled(kind).search(value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return every_kind and stray_characters(value) >= 4


def is_mixed(value: str) -> bool:
    """Whether a value has letters, and digits or symbols too, as a password policy asks."""
    symbol = compiled(r"\d | \w [!@\#$%^&*+=~?]+ \w | [@\#$%^&] $").search(value)
    return len(value) >= SHORTEST_MIXED and bool(symbol and compiled("[A-Za-z]").search(value))


def stray_characters(value: str) -> int:
    """How many letters and digits belong to no word."""
    return len(compiled(_WORD).sub("", value[:JUDGED_CHARACTERS]))
