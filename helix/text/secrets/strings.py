"""Find the strings that are no words: random ones anywhere, and odd ones near a cue.

Hashes and ids are random too. They are told from keys by their form, or by what they are called.
"""

from collections.abc import Iterator

from helix.text.secrets.clauses import OUTSIDE_A_WORD, STRING, unicode_pattern
from helix.text.secrets.cues import NEAR_CHARACTERS, OF_WORDS, Cue, Named, Near, cues_near
from helix.text.secrets.detectors import JUDGED_CHARACTERS, MASK, Secret, compiled
from helix.text.secrets.randomness import is_made_of_words, stray_characters
from helix.text.secrets.stand_ins import is_literal
from helix.text.secrets.vocabulary import Part, part_of

KIND = "random string"
SHORTEST = 6
SHORT_MESSAGE = 60  # characters: in one, six digits are likely a one-time code
SHORTEST_RANDOM = 8
BESIDE_CHARACTERS = 30

_NAME = r"-{0,2} [A-Za-z_] [A-Za-z_.-]{1,60}+ (?: = (?! = | $ ) | : (?! [/:] ) ) '?"
_HAS_DIGIT_OR_SHOUTS = r"\d | [a-z] [A-Z] | [A-Za-z]{12} | [A-Za-z] [!@\#$%^&*] | - \w+ -"
# A run that is long enough, and is no plain word. Most of a text is passed over within the pattern.
_MAY_BE_ODD = rf"""
    (?<! [^{OUTSIDE_A_WORD}] ) (?! [A-Za-z] [a-z]{{0,10}}+ [.,:]?+ (?! [^{OUTSIDE_A_WORD}] ) )
    [^{OUTSIDE_A_WORD}]{{{SHORTEST},}}+
"""
_UUID = r"(?i: [\da-f]{8} (?: - [\da-f]{4} ){3} - [\da-f]{12} )"
_HEX = r"(?: 0x )? (?: [\da-f]++ | [\dA-F]++ )"
_COMMIT = r"[\da-f]{7,12} | [\da-f]{40}"
_ID = r"""
      \# [\da-z]{1,8} | [0-7] [\dA-HJKMNP-TV-Z]{25}             # Helix's, an issue's, a ULID
    | (?: toolu | srvtoolu | call | msg | req | resp | run | ses | sess | thread | evt | cus | sub
        | pi | ch | in | price | prod | acct | org | user | proj | dpl | PR | I | IC | PRRT | PRRC
      ) _ [\w-]++
    | (?: GHSA | CVE | i | ami | vpc | sg | subnet | vol ) - [\w-]++ | [A-Z]{2,8} - \d{1,5}
    | (?: sha\d++ | md5 | h1 ) [:-] .++ | \d{4} -? \d\d -? \d\d [T-] .++
    | [\da-f]{7,40}+ (?: [~^] \d* | \.\. ) .*                   # a range of commits
"""
_CALLED_AN_ID = r"""
    (?: (?i: (?<! [a-z] )
             (?: u?u?ids? | guid | sha [\d-]*+ (?: sum )? | md5 (?: sum )? | hash (?: es )?
               | commits? | checksum | digest | etag | fingerprint | integrity | trace | rev
               | revision | blob | tree | session | checkpoint | container | pod | request
               | entry | note | head | ssh-\w++ ) )
      | [a-z] I[dD] | 提交 | 哈希 | コミット | ハッシュ | 커밋 | 해시 | [кК]оммит [а-я]{0,2} )
    [^\w\n]{0,6} (?: (?: is | was | of ) [^\w\n]{1,3} )? $
"""
_WHERE_IT_HAPPENED = r"\b (?: in | at | by | since | from | see | revert | dans | в ) [ ] `? $"
_CALLED_A_KEY = r"(?i: (?<! cache [ ] ) \b (?: key | token ) \b | キー | 키 )"
_OF_KEYS = (Named.KEY, Named.SECRET, Named.PASSWORD)
_GROUPS = r"[A-Z\d]{4,6} (?: - [A-Z\d]{4,6} )++ | [a-z\d]{4,5} (?: - [a-z\d]{4,5} )++"
_CODE_GROUPS = r"[A-Za-z\d]{4,5} (?: - [A-Za-z\d]{4,5} )++"
_SYMBOL = r"""
    [A-Za-z\d] [!\#$%^&*@?]++ [A-Za-z\d] | [A-Za-z\d] [\#$%&@]++ $ | \d !++ $ | ^ [!@$%&] [A-Z]
"""
# An address, a package's version, a reference, code, or a measure.
_NO_PASSWORD = r"""
      [\w.+-]++ @ [\w-]++ (?: \. [\w-]++ )++ | @ .*
    | .*? [A-Za-z] @ (?: [v^~]? \d\d? (?: \. .* )? | latest | next | main )
    | [a-z\d_./-]++ (?: \# | ~ | \^ ) L? \d{1,5} (?: [-,] .* )? | [A-Za-z]++ \$ \d
    | .* (?: / | \w \( | %[sdv\d] | \$\{ | \*\* | \\n | \d \* [a-z]++ \. ) .*
    | [\d\W]++ [A-Za-z]{0,2} (?: [\d\W]++ [A-Za-z]{0,2} )? | v \d++ \. .*
"""
# `Sommer2024`, `Zebra&Stripes`
_CHOSEN = r"[A-Z] [a-z]{3,}+ (?: [A-Z] [a-z]{2,}+ )*+ (?: \d{2,8} | [!@$%&*] [A-Za-z]{3,} !? )"
_JOINED_WORDS = r"[A-Za-z]{3,}+ (?: - [A-Za-z]{3,}+ ){2,} | [a-z]{18,}"
_DIGITS = r"""
    (?= \d ) (?<! [A-Za-z\d\#$€£_/] ) (?<! \d [.,:-] ) (?<! [A-Za-z] [.:-] )
    (?: \d{2,6} (?: [ -] \d{2,6} ){1,7} | \d (?: [ -] \d ){3,9} | \d{3,20} )
    (?! [A-Za-z\d%_/] | [.,:-] \d )
"""
_YEAR = r"20 [0-3] \d"
_DATE = r"(?: 19 | 20 ) \d\d - \d\d - \d\d"
_CALLED_A_NUMBER = r"""(?i:
    (?<! [a-z] ) (?: port | porta | puerto | порт [а-я]? | lines? | pr | issue | comments? | commit
                   | [up]?id | error | status | exit | http | rfc | version | fehler | erreur? )
    (?: [ ] code )? (?: [ ] (?: is | was | ist | est | es ) )? \W{0,3} $
  | (?: 端口 | ポート | 포트 ) .{0,2} $
)"""
_CALLED_A_CODE = r"""(?i:
    (?: code | c[oó]digo | код | pass \b | コード | 코드 | 码 )
    (?: [^\d\n.,]{0,30}? (?: [ ] (?: is | ist | lautet | est | es | é ) | [:=：は는是] ) )?
    [ `"*]{0,3} $
)"""


def odd_strings(text: str, cues: list[Cue]) -> Iterator[Secret]:
    """The strings in a text that are random, or odd enough for the cues near them."""
    may_be_odd = compiled(_HAS_DIGIT_OR_SHOUTS).search
    for start, string in strings_in(text, _MAY_BE_ODD):
        if len(string) >= SHORTEST and may_be_odd(string[:400]):
            near = cues_near(cues, start, start + len(string))
            found = list(_judged(text, start, string, near))
            if found and not compiled(_CALLED_AN_ID).search(text[max(0, start - 30) : start]):
                yield from found
    for number in compiled(_DIGITS).finditer(text) if cues or len(text) <= SHORT_MESSAGE else ():
        if _is_code(text, number.start(), number[0], cues_near(cues, *number.span())):
            yield Secret(*number.span(), "credential")


def strings_in(text: str, runs: str = STRING) -> Iterator[tuple[int, str]]:
    """Each run between spaces with its offset, without a name before it or punctuation around."""
    for found in unicode_pattern(runs).finditer(text):
        if (run := found[0]).isalpha():
            yield found.start(), run
        elif MASK not in run:
            begins = len(run) - len(run.lstrip("([{<*_'|"))
            name = compiled(_NAME).match(run, begins)
            begins = name.end() if name else begins
            yield found.start() + begins, run[begins:].rstrip(".,;:?)]}>*_'’|…")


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
    if len(string) < SHORTEST_RANDOM or compiled(r"\d++ [a-z]{0,2}").fullmatch(string):
        return False
    if string.isalpha() and string.islower():
        return len(string) >= 12 and len(compiled("[aeiouy]").findall(string)) * 7 < len(string)
    if string.isalpha():
        runs = compiled(r"[A-Z]?[a-z]+ | [A-Z]").findall(string)
        changes = len(compiled(r"[a-z] [A-Z]").findall(string))
        return changes >= 3 and len(string) / len(runs) < 2.2
    changes = len(compiled(r"\d [A-Za-z] | [A-Za-z] (?= \d )").findall(string))
    stray = stray_characters(string)
    return stray >= max(3, len(string) / 5) and (changes >= 2 or stray >= 6)


def _judged(text: str, start: int, string: str, near: Near) -> Iterator[Secret]:
    """The secrets in one string: all of it, or the random parts of a path or an address."""
    whole = Secret(start, start + len(string), KIND)
    is_cued = any(named is not Named.VAGUE or gap <= BESIDE_CHARACTERS for named, gap in near)
    before = text[max(0, start - 30) : start]
    if compiled(_UUID).fullmatch(string) or compiled(_HEX).fullmatch(string):
        if _is_hexadecimal_key(string, before, near, is_cued):
            yield whole
    elif is_id(string):
        return
    elif _is_password(string) or _suits_its_cues(string, near):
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


def _is_hexadecimal_key(string: str, before: str, near: Near, is_cued: bool) -> bool:
    """Whether a hexadecimal string is a key. With a commit's or a UUID's form, it needs a cue."""
    if string.isdigit():
        return False
    if len(string) >= 16 and not is_id(string):
        return is_cued or (len(string) >= 20 and not string.startswith("0x"))
    if compiled(_WHERE_IT_HAPPENED).search(before) or (len(string) < 16 and is_id(string)):
        return False
    is_named = any(named in _OF_KEYS and gap <= 2 * BESIDE_CHARACTERS for named, gap in near)
    return is_named or bool(compiled(_CALLED_A_KEY).search(before))


def _is_password(string: str) -> bool:
    """Whether a string is made as passwords and licence keys are, whatever stands near it."""
    if compiled(_GROUPS).fullmatch(string):
        return len(compiled(r"\d [A-Za-z] | [A-Za-z] \d").findall(string)) >= 2
    if _is_scrambled(string):
        return True
    if len(string) < SHORTEST_RANDOM or not is_odd(string):
        return False
    has_both = compiled(r"\d").search(string) and compiled(_SYMBOL).search(string)
    return bool(has_both or compiled(_CHOSEN).fullmatch(string))


def _is_scrambled(string: str) -> bool:
    """Whether a string has every kind of character, several symbols, and nothing like a word."""
    symbols = set(compiled(r"[^\w.-]").findall(string))
    has_all = all(compiled(kind).search(string) for kind in ("[a-z]", "[A-Z]", r"\d"))
    is_code = compiled(r"[a-z]{4} | [A-Z]{5} | a-z | 0-9 | \\ [dwnu]").search(string)
    return (
        string.isascii()
        and 10 <= len(string) <= 64
        and len(symbols) >= 3
        and has_all
        and not is_code
    )


def _suits_its_cues(string: str, near: Near) -> bool:
    """Whether a string is odd enough for the cues near it, and no host, file or member."""
    named = {named for named, gap in near if named is not Named.VAGUE or gap <= 5}
    if Named.CODE in named and compiled(_CODE_GROUPS).fullmatch(string):
        return not is_made_of_words(string) or any(map(str.isdigit, string))
    is_beside = any(gap <= (5 if each is Named.VAGUE else BESIDE_CHARACTERS) for each, gap in near)
    if is_beside and compiled(_JOINED_WORDS).fullmatch(string):
        return all(part_of(word) is Part.CONTENT for word in string.split("-"))
    if not (named and is_odd(string)) or compiled(r".* \. [A-Za-z]{2,10} (?: : .+ )?").fullmatch(
        string
    ):
        return False
    is_identifier = not string.isalnum() and is_made_of_words(string)
    return not is_identifier or not named.isdisjoint((Named.PASSWORD, Named.SECRET))


def _is_code(text: str, start: int, number: str, near: Near) -> bool:
    """Whether a number is a PIN or a one-time code, given the cues near it."""
    digits = sum(map(str.isdigit, number))
    before = text[max(0, start - 30) : start]
    if compiled(_DATE).match(number) or compiled(_CALLED_A_NUMBER).search(before):
        return False
    if before.endswith("***") and not text.startswith("*", start + len(number)):
        return False  # the tail that a mask leaves, as of a card, and no emphasis
    if digits == 3:
        return bool(compiled(r"(?i: cv[vc] ) \D{0,16} $").search(before))
    reach = 8 if compiled(_YEAR).fullmatch(number) else NEAR_CHARACTERS
    if any(named in (Named.CODE, *OF_WORDS) and gap <= reach for named, gap in near):
        return True
    is_beside = any(gap <= BESIDE_CHARACTERS for _, gap in near)
    is_one_time = digits in (6, 8) and not number.endswith("000") and "-" not in number
    if is_one_time and digits == 6 and len(text) <= SHORT_MESSAGE:
        return True
    return bool(compiled(_CALLED_A_CODE).search(before)) or (is_beside and is_one_time)
