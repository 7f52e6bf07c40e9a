"""Private keys as files hold them: PEM, PGP, SSH2 and PuTTY. Their headers and checksums go too."""

import re

from helix.text.secrets.randomness import is_made_of_words
from helix.text.secrets.rules import Rule, compiled

_BEGIN = r"-{4,5} [ ]? BEGIN [ ] [A-Z0-9 ]{0,30} PRIVATE [ ] KEY (?: [ ] BLOCK )? [ ]? -{4,5}+"
_END = r"-{4,5} [ ]? END [ ] [A-Z0-9 ]{11,50} -{4,5}"
_UP_TO_A_MARKER = r"(?: [^-]++ | - (?! -{3,4} [ ]? (?: BEGIN | END ) [ ] ) )*+"

# A line end, with what a string literal, a quotation, a diff or a listing puts around it.
_BREAK = r"(?: [\s\"',>\#] | \\[nr] | (?<= \n ) [+-] | (?<= \s ) \d{1,6} [\t→:] )++"
_HEADER = r"(?: Proc-Type | DEK-Info | Version | Comment | Hash | Charset ) : [^\n\\]{1,200}+"
_FULL_LINE = r"[A-Za-z0-9+/=]{16,}+"
_CHECKSUM = r"= [A-Za-z0-9+/]{4}"
_LAST_LINE = rf"[A-Za-z0-9+/]{{2,15}}+ (?: ={{1,2}} | (?= {_BREAK} {_CHECKSUM} ) )"

# Without its end, a key goes only as far as its lines look like a key's.
_ARMOURED = rf"""
    (?P<secret> {_BEGIN}
        (?: (?P<body> {_UP_TO_A_MARKER} ) {_END}
          | (?: {_BREAK} (?: {_HEADER} | {_FULL_LINE} ) )++
            (?: {_BREAK} {_LAST_LINE} )?
            (?: {_BREAK} {_CHECKSUM} )?
        )
    )
"""
_PUTTY = r"Private-Lines: [ ] \d+ \s+ (?P<secret> [\w+/=]+ (?: \s+ [\w+/=]{8,} )* )"

_SHORT_LINE = r"(?: \n | \\n ) [\w+/=]{4,}+ \r? (?: \n | \\n )"


def _holds_key(match: re.Match[str]) -> bool:
    """Prose may name both ends of a key file with no key between them."""
    body = match["body"]
    if body is None or compiled(_SHORT_LINE).search(body):
        return True
    return not all(is_made_of_words(line[0]) for line in compiled(_FULL_LINE).finditer(body))


RULES = (
    Rule("private key", ("private key",), _ARMOURED, _holds_key),
    Rule("private key", ("private-lines",), _PUTTY),
)
