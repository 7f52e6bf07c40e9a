"""Find the second halves of pairs in captured text: logins, and the settings of a `.env` file."""

import re
from collections.abc import Iterator
from itertools import takewhile

from helix.text.secrets.clauses import OUTSIDE_A_WORD, unicode_pattern
from helix.text.secrets.cues import Cue, Named, cues_in, cues_near
from helix.text.secrets.detectors import MASK, Secret, compiled, end_of, lead
from helix.text.secrets.randomness import is_made_of_words
from helix.text.secrets.stand_ins import is_literal
from helix.text.secrets.strings import is_odd
from helix.text.secrets.vocabulary import Part, part_of

SHORTEST = 4
BESIDE_CHARACTERS = 40

_VALUE = rf"(?= (?P<secret> [^{OUTSIDE_A_WORD}]{{1,100}}+ | (?<= / [ ] ) \w{{1,40}}+ ) )"
_LOGIN = rf"""
    (?<! [A-Za-z\d_.@/-] )
    (?: (?P<account> [a-zA-Z\d._+-]{{1,60}}+ @ [a-z\d-]{{1,60}}+ (?: \. [a-z\d-]{{1,60}}+ ){{1,4}}
                   | admin | administrator | root | guest | ubuntu )
      | (?P<name> [A-Za-z][A-Za-z\d_.-]{{1,30}}+ ) )
    [`"']? (?P<sign> [ ]{{1,3}} (?: / | : | // | ／ ) [ ]{{1,3}} | [/:／] ) [`"']? {_VALUE}
"""
_ANNOUNCED = r"(?: [:=：是は는—] | \b (?: is | are | with | ist | est | es | son ) ) [ `]{0,3} $"
_SETTING = rf"""
    (?<! [A-Za-z\d_] ) (?P<name> [A-Z][A-Z\d_]{{2,60}}+ ) [`*]{{0,2}}
    (?: = | [ ]? : [ ] | [ ] = [ ]
      | [ ] (?: is | was | ist | lautet | est | vaut | es | vale | é | равен ) [ ]
        (?: (?: currently | still | now ) [ ] )? (?: set [ ] to [ ] | auf [ ] )?
      | [ ] (?: set [ ] to | (?: to | as ) (?= [ ] [`"'] ) | has [ ] the [ ] value | — ) [ ]
      | [ ]? (?: 的值 | 被? 设置 | の値 | [ ]? 값 )? [是为は는은] [ ]? )
    [`"'「“]? {_VALUE}
"""
_MORE_WORDS = r"(?u: (?: [ ] [^\W_]{1,20}+ (?! [\w=] ) ){1,8}+ )"
_OF_A_SECRET = r"""
    (?: [A-Z\d]++ _ )++
    (?: SALT | PEPPER | SEED | PIN | PW | PWD | PASS | PASSWORD | PASSPHRASE | SECRET | KEY | TOKEN
      | AUTH | SIGNING | CREDS | CREDENTIALS? ) (?: _ (?: BASE | PROD | DEV | TEST | \d ) )?
"""
_OF_ANOTHER_KEY = r"SORT | CACHE | PRIMARY | FOREIGN | PUBLI | PARTITION | STORAGE | MAX | RANDOM"


def login_pairs(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The passwords of pairs such as `admin / swordfish`."""
    if cues or "@" in text or " / " in text or "admin" in text or "root" in text:
        for pair in unicode_pattern(_LOGIN).finditer(text):
            password = _value_of(pair)
            if password and "/" not in password and _is_login(pair, password, cues):
                yield Secret(pair.start("secret"), pair.start("secret") + len(password), "password")


def settings(text: str) -> Iterator[Secret]:
    """The values of variables such as `SESSION_SALT`, even if they are plain words."""
    for pair in unicode_pattern(_SETTING).finditer(text) if "_" in text else ():
        name = pair["name"]
        if compiled(_OF_A_SECRET).fullmatch(name) and not compiled(_OF_ANOTHER_KEY).search(name):
            value = _value_of(pair)
            is_code = compiled(r"[A-Za-z_]++ (?: [(\[] | \. [a-z] ) | \$").match(value)
            if value and not is_code and part_of(value) is Part.CONTENT:
                end = _end_of_words(text, pair.start("secret") + len(value))
                yield Secret(pair.start("secret"), end, "credential")


def _end_of_words(text: str, start: int) -> int:
    """The end of a value of several words: at its closing quote, or at the first listed word."""
    end = end_of(_MORE_WORDS, text, start)
    if text.startswith(("`", '"', "”", "」"), end):
        return end
    unlisted = takewhile(lambda word: part_of(word) is Part.CONTENT, text[start:end].split())
    return start + sum(len(word) + 1 for word in unlisted)


def _value_of(pair: re.Match[str]) -> str:
    """The second half of a pair, if it is meant as it stands."""
    value = pair["secret"].rstrip(".,;:?)]}>*'")
    is_value = len(value) >= SHORTEST and MASK not in pair["secret"] and is_literal(value)
    return value if is_value and not value.endswith(".git") else ""


def _is_login(pair: re.Match[str], password: str, cues: list[Cue]) -> bool:
    """Whether a pair is a login. The less its halves show that, the closer a cue must be."""
    is_spaced = " " in pair["sign"]
    near = cues_near(cues, *pair.span())
    gaps = [gap for named, gap in near if named in (Named.LOGIN, Named.PASSWORD)]
    if pair["account"]:
        is_address = "@" in pair["account"] and not pair["account"].startswith("git@")
        is_word = part_of(password) is Part.CONTENT
        return bool(gaps) or is_odd(password) or (is_word and (is_spaced or is_address))
    if is_spaced and is_odd(password) and not ("-" in password or is_made_of_words(password)):
        return True
    if part_of(password) is not Part.CONTENT or cues_in(pair["name"]) or cues_in(password):
        return False
    is_announced = unicode_pattern(_ANNOUNCED).search(lead(pair.string, pair.start())[-12:])
    goes_on = compiled(r"[ ] [a-z]").match(pair.string, pair.end("secret"))
    is_placed = is_announced or (is_spaced and (not goes_on or min(gaps, default=0) <= 6))
    return any(gap <= BESIDE_CHARACTERS for gap in gaps) and bool(is_placed)
