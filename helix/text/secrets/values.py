"""Whether a value is a secret, or a type, a word, a number, a path or a reference to one."""

from enum import IntEnum, auto

from helix.text.secrets.names import CUES, Name, Role, words
from helix.text.secrets.rules import compiled

JUDGED_CHARACTERS = 200
SHORTEST_PASSWORD = 4
SHORTEST_MIXED = 6
SHORTEST_KEY = 8
SHORTEST_RANDOM = 16


class Form(IntEnum):
    """How a value is written: the higher, the surer that it is meant as it stands."""

    MENTION = auto()  # `secret x`: it may have nothing to do with the name
    PROSE = auto()  # `the password is x`: a word is just a word
    CODE = auto()  # `f(password=x)`: a word is a variable or a type
    SETTING = auto()  # `PASSWORD=x`: a word is a value, unless it is plainly an expression
    STRING = auto()  # `password = "x"`


_REFERENCE = r"""
      .* (?: \$\{ [\w{] | \$\( [a-zA-Z_]{2} | \{\{ [\s.\w] | \#\{ \w | %\( \w+ \) | <%= )
    | \$ (?: env: )? (?: [A-Z_][A-Z_\d]* | [a-z_][a-zA-Z_]* \d? | \d ) (?: $ | [./:\[-] )
    | \$ [A-Z][a-z]+ [A-Za-z]* $ | \$? \{ [\w.\[\]'"()]* (?: ![rs] )? \} $ | % \w+ % $ | % [sdvq] \b
    | [a-z][a-z\d+]{1,12} :// | (?: arn | vault | env | file | ssm | ref ) : | ENC [\[(]
"""
_PLACEHOLDER = r"""(?i:
      .* (?: \[masked | \.\.\. | … | \*\*\* | xxxx ) | \W+ $ | x+ $
    | < [^<>]* >? $ | \[ [a-z _-]* \]? $ | \( [a-z _-]* \)? $ | __ \w+ __ $
    | (?: [a-z]+ [_-] )? (?: your | my | the ) [ _-] (?: [a-z]+ [ _-] )*
      (?: key | token | secret | password ) $
    | [a-z _-]+ [ _-] here $
)"""
_PATH = r"""
      (?: ~ | \.\.? ) / [\w.] | [A-Za-z]: \\ | / (?: [a-z.][a-z_.-]+ / | Users/ | [a-z]+ $ )
    | [\w./-]+ \. (?: json | ya?ml | toml | txt | pem | key | crt | p12 | jks | env | md
                    | py | [jt]sx? | go | rs | c | h ) (?: : \d+ )* $
"""
_MEASURE = r"""
      [\^~<>=v]* \d+ (?: \. [\dx]+ )+ (?: -[\w.]+ )? $            # a version
    | (?: \d{1,4} - )+ [a-z-]+ $ | \d{1,4} [a-z]{1,2} $           # 256-bit, 3600ms
    | \d{1,4} (?: [-/:_,] \d{1,4} )+ $                            # a date, 200_000
    | \# [\da-fA-F]{3,8} $                                        # a colour
"""
# The vocabulary of types and settings, in which a number is part of a word.
_TERM = r"""(?i:
    (?: [a-z]+ [_-] )?
    (?: base | utf | sha | md | aes | rsa | argon | pbkdf | oauth | latin | ed | [hre]s | pkcs
      | (?: big )? u? int | float | bytes? | char ) [_-]? \d{1,5} (?: [_-]? [a-z]+ )?+
    (?: [_-] [a-z]+ )*+ $
  | (?: none | null | nil | undefined | true | false | yes | no | on | off | (?: en | dis ) abled
      | required | optional | empty | unset | missing | invalid | hidden | redacted | masked
      | default | auto | inherit | prompt | unknown | placeholder | [bs]crypt
      | pass (?: word )? | pwd | token
      | str | string | text | bytes | bool | boolean | int | integer | number | object | any ) \?? $
)"""
_VARIABLE_NAME = r"[A-Z]+ \d? (?: _ [A-Z]+ \d? )+ $"

_SIGIL = r"(?: [*&!@:$(\[{-] | \.\.\. ){0,3}"
_IDENTIFIER = r"[A-Za-z_] \w*+"
_MEMBER = rf"(?: [?!]? \. | :: | -> ) {_IDENTIFIER}"
_EXPRESSION = rf"""
    (?P<sigil> {_SIGIL} ) (?P<head> {_IDENTIFIER} ) (?P<members> (?: {_MEMBER} )*+ )
    (?: [?!]? (?P<call> [(\[<{{] )
      | [?!]? $ | [,;|)\]}}] (?! .* \d ) )
"""
_FOREIGN_TO_CODE = r"""
    . [@\#^~] | [)\]}] \w | \w [$%!?] [\w&*+=] | [(\[{] [%=?,+]
"""
_LEET = r"[A-Za-z] [013457] (?: [a-z] | $ )"  # a digit for a letter: `s3cret`

_WORD = r"""
      (?: [A-Z]? [a-z]{2,22}+ | [A-Z]{2,15} ) (?! [a-z] ) \d{0,5}+      # word2, WORD2
    | [A-Z] [a-z] (?= [A-Z] [a-z] | \b ) | [A-Za-z] [a-z]? \d{3,5}+     # IdTo, Ed25519
    | (?<! [^\W_] ) [A-Za-z]? \d{0,4}+ [a-z]? (?! [^\W_] )              # v2, 2031, 4k
    | (?<! [^\W_] ) [a-z] \d\d (?= [a-z]{5} )                           # b64encode
    | [\W_]
"""
_CAMEL = r"[A-Z]? [a-z]{2,}+ [A-Z] [a-z]{2}"
_ENCODED = r"[\w+/=.~%:-]+"
_GRAMMAR = r"\b (?: is | are | be | must | not | no | the | of | for | to | your | an? | too ) \b"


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
        return not value.isdigit() or len(value) >= SHORTEST_MIXED
    if role is Role.KEY and form >= Form.SETTING and len(value) >= SHORTEST_KEY:
        return not value.isdigit()
    return is_mixed(value) or looks_random(value)


def _is_label(value: str, name: Name, form: Form) -> bool:
    """Whether it is text about a secret: its name again, a message, or where it is kept."""
    if _is_slug(value):
        # Kubernetes calls the object that holds secrets a Secret.
        names_object = name.text.endswith(("Secret", "secret", "secretKey"))
        if form <= Form.PROSE or names_object:
            return True
    return _echoes(value, name.text) or (" " in value and _is_message(value, name.text))


def is_literal(value: str) -> bool:
    """Whether a value is meant as it stands, and neither describes a secret nor points to one."""
    value = value[:JUDGED_CHARACTERS]
    others = (_REFERENCE, _PLACEHOLDER, _PATH, _MEASURE, _TERM, _VARIABLE_NAME)
    if any(compiled(other).match(value) for other in others):
        return False
    return not (value.count("/") >= 2 and is_made_of_words(value))


def is_made_of_words(value: str) -> bool:
    """Whether it reads as words, as an identifier does."""
    return _stray_characters(value) == 0


def looks_random(value: str, least: int = 12) -> bool:
    """Whether it is long, and has more in it than words."""
    value = value[:JUDGED_CHARACTERS]
    if len(value) < least or not value.isascii() or value.isdigit():
        return False
    unbroken = value.isalnum() and len(value) >= 24 and (value.islower() or value.isupper())
    scattered_digits = compiled(r"(?: \d [A-Za-z]++ \d*? ){2} \d").search(value)
    return unbroken or bool(scattered_digits) or _stray_characters(value) >= 3


def looks_like_token(value: str) -> bool:
    """Whether it is random, or one long word of letters and digits."""
    one_word = len(value) >= 10 and value.isalnum() and is_mixed(value)
    return looks_random(value, SHORTEST_KEY) or (one_word and not compiled(_CAMEL).match(value))


def looks_generated(value: str) -> bool:
    """Whether it is random in capitals, small letters and digits, and so no hash or identifier."""
    every_kind = all(compiled(kind).search(value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return every_kind and _stray_characters(value) >= 4


def is_mixed(value: str) -> bool:
    """Whether it has letters, and digits or symbols too, as a password policy asks."""
    symbol = compiled(r"\d | \w [!@\#$%^&*+=~?]+ \w | [@\#$%^&] $").search(value)
    return len(value) >= SHORTEST_MIXED and bool(symbol and compiled("[A-Za-z]").search(value))


def _stray_characters(value: str) -> int:
    return len(compiled(_WORD).sub("", value[:JUDGED_CHARACTERS]))


def _is_slug(value: str) -> bool:
    """Whether it is lower-case words joined by hyphens, as the name of a resource is."""
    return (
        "-" in value and bool(compiled(r"[a-z\d.-]+").fullmatch(value)) and is_made_of_words(value)
    )


def _is_code(value: str, name: Name, form: Form) -> bool:
    """Whether it is a call, a member, a variable or a type."""
    code = compiled(_EXPRESSION).match(value)
    if not code or compiled(_FOREIGN_TO_CODE).search(value):
        return False
    head, path = code["head"], code["head"] + code["members"]
    if looks_random(value, SHORTEST_KEY) and not (code["call"] and is_made_of_words(path)):
        return False
    if code["members"]:
        return bool(code["call"]) or not compiled(r"\d{3} $").search(path)
    if code["call"]:
        return "_" in head or not compiled(_LEET).search(head)
    names_one = any(cue in head.lower() for cue in CUES) and not compiled(r"\d\d $").search(head)
    if form is Form.SETTING:
        # A shell has no variables without a sigil, but the last argument of a call reads the same.
        is_variable = names_one and len(words(head)) > 1 and not name.text.isupper()
        return is_made_of_words(head) and bool(code["sigil"] or is_variable)
    return names_one and _stray_characters(head) < 3 and not compiled(_LEET).search(head)


def _echoes(value: str, name: str) -> bool:
    """Whether it repeats its name, as an enum member, a header's name or a label does."""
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
    return sum(signs) >= 2 and _stray_characters(value) < 3
