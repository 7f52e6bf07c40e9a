"""What is written where a secret could be, and is none under any name."""

from helix.text.secrets.detectors import JUDGED_CHARACTERS, compiled
from helix.text.secrets.randomness import is_made_of_words

_TEMPLATE = r"""
      .* (?: \$\{ [\w{] | \$\( [a-zA-Z_]{2} | \{\{ [\s.\w] | \#\{ \w | %\( \w+ \) | <%= )
    | \$? \{ [\w.\[\]'"()]* (?: ![rs] )? \} $       # {password}
    | % \w+ % $ | % [sdvq] \b                       # %PASSWORD%, %s
"""
_VARIABLE = r"""
      \$ (?: env: )? (?: [A-Z_][A-Z_\d]* | [a-z_][a-zA-Z_]* \d? | \d ) (?: $ | [./:\[-] )
    | \$ [A-Z][a-z]+ [A-Za-z]* $                    # PowerShell's
    | [A-Z]+ \d? (?: _ [A-Z]+ \d? )+ $              # a variable's name
"""
_ADDRESS = r"[a-z][a-z\d+]{1,12} :// | (?: arn | vault | env | file | ssm | ref ) : | ENC [\[(]"
_PLACEHOLDER = r"""(?i:
      .* (?: \[masked | \.\.\. | … | \*\*\* | xxxx ) | (?u: \W+ ) $ | x+ $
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
# Types, encodings and algorithms, whose digits would make them look like passwords.
_NUMBERED_TERM = r"""(?i:
    (?: [a-z]+ [_-] )?
    (?: base | utf | sha | md | aes | rsa | argon | pbkdf | oauth | latin | ed | [hre]s | pkcs
      | (?: big )? u? int | float | bytes? | char )
    [_-]? \d{1,5} [a-z]*+ (?: [_-] [a-z]+ )*+ $
)"""
_KEYWORD = r"""(?i:
    (?: none | null | nil | undefined | true | false | yes | no | on | off | enabled | disabled
      | required | optional | empty | unset | missing | invalid | hidden | redacted | masked
      | default | auto | inherit | prompt | unknown | placeholder | bcrypt | scrypt
      | password | pass | pwd | token
      | str | string | text | bytes | bool | boolean | int | integer | number | object | any
    ) \?? $
)"""
_ALL = (_TEMPLATE, _VARIABLE, _ADDRESS, _PLACEHOLDER, _PATH, _MEASURE, _NUMBERED_TERM, _KEYWORD)


def is_literal(value: str) -> bool:
    """Whether a value is meant as it stands, and neither describes a secret nor points to one."""
    value = value[:JUDGED_CHARACTERS]
    is_resource_path = value.count("/") >= 2 and is_made_of_words(value)
    return not (is_resource_path or any(compiled(stand_in).match(value) for stand_in in _ALL))
