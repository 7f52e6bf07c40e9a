"""Whether a value is a secret, or code, a label or a plain word, given its name and its form."""

from enum import IntEnum, auto

from helix.text.secrets.cues import cues_in
from helix.text.secrets.detectors import JUDGED_CHARACTERS, compiled
from helix.text.secrets.names import CUES, Name, Role, words
from helix.text.secrets.randomness import (
    is_made_of_words,
    is_mixed,
    looks_like_token,
    looks_random,
    stray_characters,
)
from helix.text.secrets.stand_ins import is_literal

SHORTEST_PASSWORD = 4
SHORTEST_NUMBER = 6
SHORTEST_KEY = 8
SHORTEST_RANDOM = 16

_SIGIL = r"(?: [*&!@:$(\[{-] | \.\.\. ){0,3}"
_IDENTIFIER = r"[A-Za-z_] \w*+"
_MEMBER = rf"(?: [?!]? \. | :: | -> ) {_IDENTIFIER}"
_EXPRESSION = rf"""
    (?P<sigil> {_SIGIL} ) (?P<head> {_IDENTIFIER} ) (?P<members> (?: {_MEMBER} )*+ )
    (?: [?!]? (?P<call> [(\[<{{] )
      | [?!]? $ | [,;|)\]}}] (?! .* \d ) )
"""
# Punctuation that a password may have, in places where no language allows it.
_FOREIGN_TO_CODE = r". [@\#^~] | [)\]}] \w | \w [$%!?] [\w&*+=] | [(\[{] [%=?,+]"
_LEET = r"[A-Za-z] [013457] (?: [a-z] | $ )"  # a digit for a letter: `s3cret`

_ENCODED = r"[\w+/=.~%:-]+"
_GRAMMAR = r"\b (?: is | are | be | must | not | no | the | of | for | to | your | an? | too ) \b"


class Form(IntEnum):
    """How a value is written: the higher, the surer that it is meant as it stands."""

    MENTION = auto()  # `secret x`: it may have nothing to do with the name
    PROSE = auto()  # `the password is x`: a word is just a word
    CODE = auto()  # `f(password=x)`: a word is a variable or a type
    SETTING = auto()  # `PASSWORD=x`: a word is a value, unless it is plainly an expression
    STRING = auto()  # `password = "x"`


def is_secret(value: str, name: Name, form: Form) -> bool:
    """Whether a value, written in this form and given to this name, should be masked."""
    value = value[:JUDGED_CHARACTERS]
    return (
        len(value) >= SHORTEST_PASSWORD
        and _suits(value, name.role, form)
        and is_literal(value)
        and not (form < Form.STRING and _is_code(value, name, form))
        and not _is_label(value, name, form)
    )


def _suits(value: str, role: Role, form: Form) -> bool:
    """Whether a value looks as much like a secret as its role and form require."""
    if " " in value and (form < Form.STRING or role in (Role.TOKEN, Role.HINT)):
        return False
    if role is Role.HINT or (form is Form.MENTION and role is not Role.PASSWORD):
        return looks_random(value, SHORTEST_RANDOM) and bool(compiled(_ENCODED).fullmatch(value))
    if role is Role.TOKEN:
        return looks_like_token(value) if form >= Form.SETTING else looks_random(value)
    if role is Role.PASS and is_made_of_words(value) and value.replace("_", "").isalnum():
        return is_mixed(value) and value[-1].isdigit()  # `hunter2`, but not `mem2reg`
    if role is Role.PASSWORD and form >= Form.SETTING:
        return not value.isdigit() or len(value) >= SHORTEST_NUMBER
    if role is Role.KEY and form >= Form.SETTING and len(value) >= SHORTEST_KEY:
        return not value.isdigit()
    return is_mixed(value) or looks_random(value)


def _is_label(value: str, name: Name, form: Form) -> bool:
    """Whether a value is text about a secret: its name again, a message, or where it is kept."""
    if _is_slug(value):
        # Kubernetes calls the object that holds secrets a Secret.
        names_object = name.text.endswith(("Secret", "secret", "secretKey"))
        if form <= Form.PROSE or names_object:
            return True
    if not value.isascii() and cues_in(value) and not any(map(str.isdigit, value)):
        return True  # a translation: `"password": "Пароль"`
    return _echoes(value, name.text) or (" " in value and _is_message(value, name.text))


def _is_slug(value: str) -> bool:
    """Whether a value is lower-case words joined by hyphens, as the name of a resource is."""
    return (
        "-" in value and bool(compiled(r"[a-z\d.-]+").fullmatch(value)) and is_made_of_words(value)
    )


def _is_code(value: str, name: Name, form: Form) -> bool:
    """Whether a value is a call, a member, a variable or a type."""
    code = compiled(_EXPRESSION).match(value)
    if not code or compiled(_FOREIGN_TO_CODE).search(value):
        return False
    head, path = code["head"], code["head"] + code["members"]
    if looks_random(value, SHORTEST_KEY) and not (code["call"] and is_made_of_words(path)):
        return False
    if code["members"]:
        return bool(code["call"]) or not path[-3:].isdigit()  # `Blue.Sky2031` is no member
    if code["call"]:
        return "_" in head or not compiled(_LEET).search(head)
    names_one = any(cue in head.lower() for cue in CUES) and not head[-2:].isdigit()
    if form is Form.SETTING:
        # A shell has no variables without a sigil, but the last argument of a call reads the same.
        is_variable = names_one and len(words(head)) > 1 and not name.text.isupper()
        return is_made_of_words(head) and bool(code["sigil"] or is_variable)
    return names_one and stray_characters(head) < 3 and not compiled(_LEET).search(head)


def _echoes(value: str, name: str) -> bool:
    """Whether a value repeats its name, as an enum member, a header's name or a label does."""
    if not compiled(r"[A-Za-z _./:-]+").fullmatch(value):
        return False
    said, named = words(value), words(name)
    return named[-1] in said and len(set(said) - set(named)) <= 1


def _is_message(value: str, name: str) -> bool:
    """Whether several words are a sentence for a reader, and no passphrase."""
    signs = (
        value[0].isupper(),
        value[-1] in ".?:",
        bool(compiled(_GRAMMAR).search(value)),
        words(name)[-1] in value.lower(),
    )
    return sum(signs) >= 2 and stray_characters(value) < 3
