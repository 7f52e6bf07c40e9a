"""Mask credentials, known by their shape or by the name that they are given.

Hashes, UUIDs, placeholders and code that only passes a secret along stay as they are. The time
is linear in the text, and masked text is left alone.
"""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from helix.text import key_shapes

MASK = "[masked]"

SHORTEST_SHAPE = 16
LONGEST_UNPAUSED = 50_000

_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-D]))"

_BASE64_LINES = r"(?:(?:[\s\"',>#]|\\[nr])++(?:[\w-]{4,9}: [^\n\\]{1,80}+|[A-Za-z0-9+/=]{16,}+))++"
_PEM = (
    r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-----?+"
    rf"(?:(?P<body>(?:[^-]|-(?!---))*+)-----? ?END [A-Z0-9 ]{{11,50}}-----?|{_BASE64_LINES})"
)

_PASSWORD = r"(?:pass(?:word|wd|phrase)|_pass|(?<![a-z])(?:pwd|pass(?=[\"']?: ?[\"'])))"
_SECRET = (
    r"(?:secret(?:[_-]?key[_-]?base)?|credentials?|_auth|key-data"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|secret|signing"
    r"|subscription)[ _-]?key|(?:access|api|auth|bearer|bot|private|refresh)[ _-]?token)"
)
_NAME = rf"(?i:(?P<password>{_PASSWORD})|(?P<certain>{_SECRET})|token|[?&]sig(?:nature)?)"
_BARE = r"[^\s\"'`,;&()\[\]{}<>\\]*[^\s\"'`,;&()\[\]{}<>\\.:?]"
_ASSIGNED = (
    rf"{_NAME}(?:\\?[\"'`]\]?|\*\*|: ?(?:str|string|String))?"
    r"(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:)(?:\*\*)?|(?<= )is:? )[ \t]{0,8}"
    r"|>(?=[^<\s]{1,200}</)| (?=[\w+/-]{20}))"
    rf"(?P<quote>\\?[\"'`])?(?!\w{{2,9}}://)(?P<secret>(?(quote)(?![+,)])[^\s\"'`\\]++|{_BARE}))"
)
_VARIABLE = (
    r"(?:(?P<password>PASS(?:WORD|WD|PHRASE)|_PASS|_PWD)|(?P<certain>SECRET|TOKEN|API_?KEY"
    r"|(?:ACCESS|SECRET|PRIVATE)_KEY)|_KEY|_PAT)(?P<more>S|(?:_[A-Z0-9]{1,20}){1,3})?=(?!=)"
    r"(?P<quote>[\"'])?(?P<secret>(?(quote)(?![ +,)])[^\n\"']++|[^\s\"'`\\]*[^\s\"'`\\.,;)]))"
)

# The last resort: a random word soon after a secret's name, whatever the syntax between them.
_NEARBY = (
    rf"(?i:{_PASSWORD}|{_SECRET}|cookie:|redis-cli|docker login)[\s\S]{{1,40}}?"
    r"(?<![\w+/.-])(?P<secret>[A-Za-z0-9]{20,200}+)(?![\w+/(-]|\.\w)"
)

_STAND_IN = re.compile(
    r"[<\[{(]|\$[{(]|\$[A-Za-z_]+\b|\$[A-Z_0-9]+\b|[%#][{(]|%s|%\w+%|.*(?:\[masked|\.\.\.|…|\*\*\*)"
    r"|\d+(?:\.\d+)+$|(?:~|\.\.?)/|/(?:[a-z.]+/|[a-z]+$)|[a-z]{2,9}://"
    r"|(?i:(?:your|my|the)[_-](?:[a-z]+[_-])*(?:key|token|secret|password|here)$"
    r"|(?:x+|\W+|redacted|none|null|true|false|yes|no|o(?:n|ff))$"
    r"|(?:base|utf|sha|md|aes|argon|pbkdf|oauth|latin|u?int|[hre]s)-?\d{1,3}(?:id|url)?(?:-[a-z]+)*$)"
)
_VARIABLE_NAME = re.compile(r"[A-Z]+\d?(?:_[A-Z]+\d?)+")
_STAGE = re.compile(r"_(?:PROD|LIVE|DEV|TEST|STAGING|\d)")
_NAMES_ONE = re.compile("(?i)pass|pw|key|secret|token|cred|auth")
_CAMEL = re.compile("[a-z]+(?:[A-Z][a-z]+)+")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,}+\d{0,3}+|[A-Z]{2,}+\d{0,3}+|v?\d{1,4}(?![^\W_])|[\W_]")
_CODE = re.compile(r"[*&!@]?[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+|[a-z]+\d*(?:_[a-z]+\d*)+")


class Rule(Struct, frozen=True):
    """The pattern's `secret` group, or all of it, is masked."""

    kind: str
    hints: tuple[str, ...]  # in lower case; the pattern is tried only on a text that has one
    pattern: str
    confirms: Callable[[re.Match[str]], bool] = lambda match: True


def mask_secrets(text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
    """The text with its secrets masked, and the kind of each.

    With `keep_lines`, a secret of several lines leaves its line ends behind the mask.
    """
    kinds: list[str] = []
    lowered = text.lower()
    hinted = {number for hint, number in _HINTS if hint in lowered}
    long_words = " ".join([word for word in text.split() if len(word) >= SHORTEST_SHAPE])
    if long_words and _compiled(_ANY_SHAPE).search(long_words):
        hinted.update(number for number, rule in enumerate(_RULES) if not rule.hints)
    for number in sorted(hinted):
        text = _masked(_RULES[number], text, kinds, keep_lines)
    return text, kinds


def quoted(value: str, size: int = 40) -> str:
    """A caller's value as a message may repeat it. It is masked before it is cut."""
    return f'"{" ".join(mask_secrets(well_formed(value[:4096]))[0].split())[:size]}"'


def well_formed(text: str) -> str:
    """JSON and the command line can both deliver half a character, which UTF-8 cannot hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _masked(rule: Rule, text: str, kinds: list[str], keep_lines: bool) -> str:
    # A search holds the interpreter until it matches, and a hook may be waiting for that.
    pause = r"|(?P<pause>[\n,])" if len(text) > LONGEST_UNPAUSED else ""
    pattern = _compiled(rule.pattern + pause)
    matches = (match for match in pattern.finditer(text) if match.lastgroup != "pause")
    group = pattern.groupindex.get("secret", 0)
    kept, end = [], 0
    for match in filter(rule.confirms, matches):
        line_ends = "\n" * match[group].count("\n") if keep_lines else ""
        kept.append(text[end : match.start(group)] + MASK + line_ends)
        end = match.end(group)
        kinds.append(rule.kind)
    return "".join((*kept, text[end:]))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use: most commands need few of the rules, or none."""
    return re.compile(pattern, re.ASCII)


def _is_literal(match: re.Match[str]) -> bool:
    """Whether the value is meant as it stands, and does not stand in for the real one."""
    value = match["secret"][:200]
    return not (_STAND_IN.match(value) or _VARIABLE_NAME.fullmatch(value))


def _looks_random(value: str, least: int = 12) -> bool:
    """Whether it is long, and not made of words as an identifier is."""
    value = value[:200]
    leftover = len(_WORDS.sub("", value))
    unbroken = value.isalnum() and len(value) >= 24 and (value.islower() or value.isupper())
    return len(value) >= least and (unbroken or leftover >= 3)


def _holds_key(match: re.Match[str]) -> bool:
    """Prose may name both ends of a key file with no key between them."""
    body = match["body"]
    return body is None or bool(re.search(r"[\w+/]{16}|(?:\n|\\n)[\w+/=]{4,}\r?(?:\n|\\n)", body))


def _is_set_variable(match: re.Match[str]) -> bool:
    value = match["secret"]
    if not _is_literal(match) or (not match["quote"] and re.match(r"[\w.]+[(\[]", value[:80])):
        return False
    if not match["quote"] and _CODE.fullmatch(value[:200]) and "." in value:
        return _looks_random(value, 24) or bool(re.search(r"\d{3}", value))
    if match["more"] and not _STAGE.fullmatch(match["more"]):  # API_KEY_OPENAI, or TOKEN_LIMIT
        return bool(match["password"] or match["certain"]) and _looks_random(value, 16)
    if match["password"]:
        return len(value) >= 4
    return (bool(match["certain"]) and len(value) >= 6) or _looks_random(value, 16)


def _is_assigned(match: re.Match[str]) -> bool:
    value, sign = match["secret"], match["sign"]
    following = match.string[match.end() : match.end() + 1]
    if not _is_literal(match):
        return False
    if sign == " " or match.string.endswith(":", 0, match.start()):  # prose, or arn:…:secret:name
        return _looks_random(value, 20)
    if match["quote"] and following != " " and "is" not in sign and match["quote"] != "`":
        named = match["certain"] and len(value) >= 8 and not _CODE.fullmatch(value[:200])
        return bool(named or (match["password"] and len(value) >= 4) or _looks_random(value))
    if following in ("(", "[") or _CODE.fullmatch(value[:200]):
        return _looks_random(value, 24) and following != "("
    if (match["password"] or match["certain"]) and len(value) >= 6:
        if _is_mixed(value):
            return True
        # A connection string or an option, and not a call's keyword argument.
        if sign == "=" and following not in (",", ")"):
            return not _NAMES_ONE.search(value) or (
                len(value) >= 16 and not _CAMEL.fullmatch(value)
            )
    return _looks_random(value)


def _is_mixed(value: str) -> bool:
    """Whether it has letters and digits, and is no measure such as `256-bit`."""
    measure = re.fullmatch(r"(?:\d{1,4}-)+[a-z-]+", value[:80])
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value) and not measure)


def _is_bearer(match: re.Match[str]) -> bool:
    value = match["secret"]
    mixed = len(value) >= 10 and _is_mixed(value) and not _CODE.fullmatch(value[:200])
    return _is_literal(match) and (mixed or _looks_random(value, 8))


def _is_random_literal(match: re.Match[str]) -> bool:
    return _is_literal(match) and _looks_random(match["secret"], 8)


def _is_random_and_no_hash(match: re.Match[str]) -> bool:
    value = match["secret"]
    every_kind = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return every_kind and len(_WORDS.sub("", value)) >= 4 and MASK not in match[0]


def _shapes(shapes: tuple[str, ...]) -> str:
    return f"{_WORD_START}(?:{'|'.join(shapes)})"


_RULES = (
    Rule("private key", ("private key",), _PEM, _holds_key),
    Rule(
        "private key",
        ("private-lines",),
        r"Private-Lines: \d+\s+(?P<secret>[\w+/=]+(?:\s+[\w+/=]{8,})*)",
    ),
    Rule("private key", (), _shapes(key_shapes.PRIVATE_KEYS)),
    Rule("API key", (), _shapes(key_shapes.API_KEYS)),
    Rule("token", (), _shapes(key_shapes.TOKENS)),
    Rule(
        "password",
        ("://",),
        # After the colon of `host:8080/a@b` comes a port, and not a password.
        r"://[^\s/:\[\"'`]{0,100}+:(?!(?:\d*|port)[/?#])"
        r"(?P<secret>[^\s/\"`]{1,400}|[^\s@:\"'`]{1,100})@(?=[\w\[$<{/])",
        _is_literal,
    ),
    Rule("token", ("://",), r"://(?P<secret>[\w-]{20,}+):?@", _is_random_literal),
    Rule(
        "password",
        ("curl ",),
        r"curl [^\n]{0,200}?(?<= )(?:-u ?|--user )[\"']?[\w.@-]{0,80}:(?P<secret>[^\s\"'`]++)",
        _is_literal,
    ),
    Rule(
        "token",
        ("bearer", "authorization"),
        r"(?i:bearer|authorization[\"']?[:=,] ?[\"']?(?:basic|token|bot|apikey))"
        r" +(?P<secret>[\w.~+/=-]*[\w+/=-])",
        _is_bearer,
    ),
    Rule(
        "password",
        ("mysql", "sshpass"),
        r"(?:mysql\w{0,8} [^\n|;]{0,100}?(?<= )-p|sshpass -p ?)[\"']?(?P<secret>[^\s\"'`]{4,}+)",
        _is_literal,
    ),
    Rule(
        "password",
        ("--pass",),
        r"--pass(?:word|wd|phrase) [\"']?(?P<secret>(?=[^\s\d]{0,40}\d)[^\s\"'`-][^\s\"'`]{5,})",
        _is_literal,
    ),
    Rule(
        "token",
        ("-token ", "-key ", "-secret "),
        r"--(?:[a-z]{1,12}-)?(?:token|key|secret) [\"']?(?P<secret>[\w+/=-]{12,}+)(?!\.\w)",
        _is_random_literal,
    ),
    Rule("credential", ("=",), _VARIABLE, _is_set_variable),
    Rule(
        "credential",
        ("key", "token", "secret", "pass", "pwd", "credential", "_auth", "sig=", "signature="),
        _ASSIGNED,
        _is_assigned,
    ),
    Rule(
        "credential",
        ("key", "token", "secret", "pass", "cookie:", "redis-cli", "docker login"),
        _NEARBY,
        _is_random_and_no_hash,
    ),
)
_HINTS = [(hint, number) for number, rule in enumerate(_RULES) for hint in rule.hints]
_ANY_SHAPE = _shapes(key_shapes.PRIVATE_KEYS + key_shapes.API_KEYS + key_shapes.TOKENS)
