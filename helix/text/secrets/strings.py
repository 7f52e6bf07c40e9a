"""Find the strings that are no words: random ones anywhere, and odd ones near a cue.

Hashes and ids are random too. They are told from keys by their form, or by what they are called.
"""

from bisect import bisect_left
from collections.abc import Iterator

from helix.text.secrets.clauses import STRING, unicode_pattern
from helix.text.secrets.cues import Cue, Named
from helix.text.secrets.detectors import JUDGED_CHARACTERS, MASK, Secret, compiled
from helix.text.secrets.randomness import stray_characters
from helix.text.secrets.stand_ins import is_literal

KIND = "random string"
SHORTEST = 6
SHORTEST_RANDOM = 8
NEAR_CHARACTERS = 120
BESIDE_CHARACTERS = 30

_NAME = r"(?: -{0,2} [A-Za-z_] [A-Za-z_.-]{2,60}+ (?: = (?! = | $ ) | : (?! [/:] ) ) '? )?+"
_HAS_DIGIT_OR_SHOUTS = r"\d | [a-z] [A-Z] | [A-Za-z]{20} | [A-Za-z] [!@\#$%^&*] | - \w+ -"
_UUID = r"(?i: [\da-f]{8} (?: - [\da-f]{4} ){3} - [\da-f]{12} )"
_HEX = r"(?: 0x )? (?: [\da-f]++ | [\dA-F]++ )"
_COMMIT = r"[\da-f]{7,12} | [\da-f]{40}"
_ID = r"""
      \# [\da-z]{1,8} | [0-7] [\dA-HJKMNP-TV-Z]{25}             # Helix's, an issue's, a ULID
    | (?: toolu | srvtoolu | call | msg | req | resp | run | ses | sess | thread | evt | cus | sub
        | pi | ch | in | price | prod | acct | org | user | proj | dpl | PR | I | IC | PRRT | PRRC
      ) _ [\w-]++
    | (?: sha\d++ | md5 | h1 ) [:-] .++ | (?: GHSA | CVE | i | ami | vpc | sg | subnet | vol ) - [\w-]++
    | \d{4} -? \d\d -? \d\d [T-] .++
"""
_CALLED_AN_ID = r"""
    (?: (?i: (?<! [a-z] ) (?: u?u?ids? | guid | sha [\d-]*+ (?: sum )? | md5 (?: sum )? | hash (?: es )?
                            | commits? | checksum | digest | etag | fingerprint | integrity | trace
                            | rev | revision | blob | tree | session | checkpoint | container | pod
                            | request | entry | note | HEAD | ssh-\w++ ) ) | [a-z] I[dD] | 提交 | 哈希
      | コミット | ハッシュ | 커밋 | 해시 | [кК]оммит [а-я]{0,2} | [хХ][еэ]ш )
    [^\w\n]{0,6} (?: (?: is | was | of ) [^\w\n]{1,3} )? $
"""
_GROUPS = r"""
      [A-Z\d]{4,6} (?: - [A-Z\d]{4,6} ){2,}+ | [a-z\d]{4} (?: - [a-z\d]{4} ){2,}+
"""
_SYMBOL = r"[A-Za-z\d] [!\#$%^&*@?~+]++ [A-Za-z\d] | [A-Za-z\d] [!\#$%&@]++ $ | ^ [!@$%&] [A-Z]"
_NO_PASSWORD = r"""
      [\w.+-]++ @ [\w-]++ (?: \. [\w-]++ )++ | .*? [A-Za-z] @ [v^~]? \d++ (?: \. .* )? | @ .*
    | [\w./-]+ (?: \# | ~ | \^ ) L? \d{1,5} (?: - L? \d+ )? | .* (?: / | \w \( | %[sdv\d] | \$\{ ) .*
    | [\d\W]++ [A-Za-z]{0,2} (?: [\d\W]++ [A-Za-z]{0,2} )?
"""
_NUMBERED_WORD = r"[A-Z] [a-z]{3,}+ (?: [A-Z] [a-z]{2,}+ )*+ \d{3,8}"
_DIGITS = r"""
    (?<! [A-Za-z\d\#$€£_/] ) (?<! \d [.,:-] ) (?<! [A-Za-z] [.:-] )
    (?: \d{2,6} (?: [ -] \d{2,6} ){1,7} | \d (?: [ -] \d ){3,9} | \d{3,20} )
    (?! [A-Za-z\d%_/] | [.,:-] \d )
"""
_DATE = r"(?: 19 | 20 ) \d\d - \d\d - \d\d"
_CALLED_A_NUMBER = r"""(?i:
    (?<! [a-z] ) (?: port | porta | puerto | порт [а-я]? | line | lines | pr | issue | id | uid | pid
                   | error | status | exit | http | rfc | version | fehler | erreur | erro )
    (?: [ ] code )? (?: [ ] (?: is | was | ist | est | es ) )? \W{0,3} $
  | (?: 端口 | ポート | 포트 ) .{0,2} $
)"""
_ACCOUNT_AND_PASSWORD = rf"""
    (?<! [A-Za-z\d_.@/:-] )
    (?: (?P<account> [a-zA-Z\d._+-]{{1,60}}+ @ [a-z\d-]{{1,60}}+ (?: \. [a-z\d-]{{1,60}}+ ){{1,4}}
                   | admin | administrator | root | guest ) | [A-Za-z][A-Za-z\d_.-]{{1,30}}+ )
    [`"']? (?P<sign> [ ]{{1,3}} (?: / | \| | : | // ) [ ]{{1,3}} | [/:／] ) [`"']?
    (?P<secret> {STRING} )
"""


def odd_strings(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The strings in a text that are random, or odd enough for the cues near them."""
    starts = [cue.start for cue in cues]
    for start, string in strings_in(text):
        if len(string) >= SHORTEST and compiled(_HAS_DIGIT_OR_SHOUTS).search(string[:400]):
            near = _near(cues, starts, start, start + len(string))
            yield from _judged(text, start, string, near)
    for number in compiled(_DIGITS).finditer(text) if cues else ():
        if _is_code(text, number.start(), number[0], _near(cues, starts, *number.span())):
            yield Secret(*number.span(), "credential")


def strings_in(text: str) -> Iterator[tuple[int, str]]:
    """Each run between spaces with its offset, without a name before it or punctuation around."""
    for found in unicode_pattern(STRING).finditer(text):
        if (run := found[0]).isalpha():
            yield found.start(), run
        elif MASK not in run:
            begins = len(run) - len(run.lstrip("([{<*_'|"))
            name = compiled(_NAME).match(run, begins)
            begins = name.end() if name else begins
            yield found.start() + begins, run[begins:].rstrip(".,;:?)]}>*_'’|…")


def login_pairs(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The second halves of pairs such as `admin / swordfish`."""
    starts = [cue.start for cue in cues]
    for pair in (
        unicode_pattern(_ACCOUNT_AND_PASSWORD).finditer(text) if cues or "@" in text else ()
    ):
        password = pair["secret"].rstrip(".,;:?)]}>*'")
        near = _near(cues, starts, *pair.span())
        is_login = any(named in (Named.LOGIN, Named.PASSWORD) and gap < 60 for named, gap in near)
        is_spaced = " " in pair["sign"]
        if len(password) < 4 or "/" in password or not is_literal(password) or MASK in pair[0]:
            continue
        if pair["account"] and (is_spaced or is_login) and not password.endswith(".git"):
            yield Secret(pair.start("secret"), pair.start("secret") + len(password), "password")


def is_odd(string: str) -> bool:
    """Whether a string has letters and digits or symbols in it, and is no term, path or id."""
    string = string[:JUDGED_CHARACTERS]
    has_letters = sum(map(str.isalpha, string)) >= 2
    is_mixed = any(map(str.isdigit, string)) or bool(compiled(_SYMBOL).search(string))
    if len(string) < SHORTEST or " " in string or not (has_letters and is_mixed):
        return False
    return is_literal(string) and not (compiled(_NO_PASSWORD).fullmatch(string) or is_id(string))


def is_id(string: str) -> bool:
    """Whether a string has the form of a commit's hash or of an id."""
    return any(compiled(form).fullmatch(string) for form in (_COMMIT, _UUID, _ID))


def is_random(string: str) -> bool:
    """Whether letters and digits follow each other as they do in no word or identifier."""
    string = string[:JUDGED_CHARACTERS]
    if len(string) < SHORTEST_RANDOM or string.isdigit():
        return False
    if string.isalpha():
        runs = compiled(r"[A-Z]?[a-z]+ | [A-Z]").findall(string)
        is_cased = not (
            string.islower() or compiled(r"[A-Z]{4} [a-z]* $ | ^ [A-Z]{4}").search(string)
        )
        changes = len(compiled(r"[a-z] [A-Z]").findall(string))
        return is_cased and changes >= 3 and len(string) / len(runs) < 2.5
    changes = len(compiled(r"\d [A-Za-z] | [A-Za-z] (?= \d )").findall(string))
    return stray_characters(string) >= 3 and (changes >= 2 or stray_characters(string) >= 6)


_Near = list[tuple[Named, int]]


def _near(cues: list[Cue], starts: list[int], start: int, end: int) -> _Near:
    """What the cues around a string name, and how far away each is."""
    place = bisect_left(starts, start)
    gaps = (
        (cue.named, max(start - cue.end, cue.start - end))
        for cue in cues[max(0, place - 4) : place + 2]
    )
    return [(named, gap) for named, gap in gaps if 0 <= gap <= NEAR_CHARACTERS]


def _judged(text: str, start: int, string: str, near: _Near) -> Iterator[Secret]:
    """The secrets in one string: all of it, or the random parts of a path or an address."""
    whole = Secret(start, start + len(string), KIND)
    is_cued = any(named is not Named.VAGUE or gap <= BESIDE_CHARACTERS for named, gap in near)
    if compiled(_CALLED_AN_ID).search(text[max(0, start - 30) : start]):
        return
    if compiled(_UUID).fullmatch(string) or compiled(_HEX).fullmatch(string):
        if _is_hexadecimal_key(string, near, is_cued):
            yield whole
    elif is_id(string):
        return
    elif _is_password(string) or (_is_named(near) and _could_be_password(string)):
        yield whole
    else:
        parts = [
            Secret(start + part.start(), start + part.end(), KIND)
            for part in compiled(r"[A-Za-z\d]{8,}+").finditer(string)
            if is_random(part[0]) and not _is_id_within(string, part.start(), part[0], is_cued)
        ]
        is_most = sum(part.end - part.start for part in parts) * 2 >= len(string)
        yield from [whole] if is_most and "://" not in string else parts


def _is_id_within(string: str, start: int, part: str, is_cued: bool) -> bool:
    """Whether a random part of a path or a longer name is a hash or an id."""
    before = string[max(0, start - 30) : start]
    if compiled(_HEX).fullmatch(part):
        return len(part) < 16 or (not is_cued and ("/" in before or len(part) == 40))
    return bool(compiled(_CALLED_AN_ID).search(before) or compiled(_ID).fullmatch(part))


def _is_hexadecimal_key(string: str, near: _Near, is_cued: bool) -> bool:
    if string.isdigit():
        return False
    if len(string) == 40 or "-" in string:
        keys = (Named.KEY, Named.SECRET, Named.PASSWORD)
        return any(named in keys or (named is Named.VAGUE and gap <= 20) for named, gap in near)
    if len(string) >= 16:
        return is_cued or not string.startswith("0x")
    return any(named in (Named.CODE, Named.KEY) and gap <= 8 for named, gap in near)


def _is_password(string: str) -> bool:
    """Whether a string is made as passwords and licence keys are, whatever stands near it."""
    if compiled(_GROUPS).fullmatch(string):
        return len(compiled(r"\d [A-Za-z] | [A-Za-z] \d").findall(string)) >= 2
    if len(string) < SHORTEST_RANDOM or not is_odd(string):
        return False
    has_both = compiled(r"\d").search(string) and compiled(_SYMBOL).search(string)
    return bool(has_both or compiled(_NUMBERED_WORD).fullmatch(string))


def _is_named(near: _Near) -> bool:
    return any(named is not Named.VAGUE or gap <= 5 for named, gap in near)


def _could_be_password(string: str) -> bool:
    """Whether a string near a cue is odd, and no host, file or member."""
    return is_odd(string) and not compiled(r".* \. [a-z]{2,10} (?: : \d+ )?").fullmatch(string)


def _is_code(text: str, start: int, number: str, near: _Near) -> bool:
    """Whether a number is a PIN or a one-time code, given the cues near it."""
    digits = sum(map(str.isdigit, number))
    before = text[max(0, start - 30) : start]
    if not near or compiled(_DATE).match(number) or compiled(_CALLED_A_NUMBER).search(before):
        return False
    if digits == 3:
        return bool(compiled(r"(?i: cv[vc] ) \D{0,16} $").search(before))
    if any(named in (Named.CODE, Named.PASSWORD) for named, _ in near):
        return True
    is_after_cue = compiled(r"(?i: code | pass | コード | 코드 ) \D{0,24} $").search(before)
    is_beside = any(gap <= BESIDE_CHARACTERS for _, gap in near)
    return bool(is_after_cue) or (is_beside and digits >= 6 and not number.endswith("000"))
