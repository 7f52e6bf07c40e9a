"""Find the secrets that are given to a name, in the syntax of any common format."""

import re
from collections.abc import Iterator

from msgspec import Struct

from helix.text.secrets import names, values
from helix.text.secrets.detectors import JUDGED_CHARACTERS, MASK, Secret, compiled, end_of
from helix.text.secrets.names import Name, Role
from helix.text.secrets.randomness import looks_generated
from helix.text.secrets.values import Form

KIND = "credential"

_QUOTE = r"""(?: \\? ["'`] )"""
_GAP = r"[ \t]{0,80}+"
_LINE_END = r"(?: \r? \n | \\n )"
_WRAP = rf"{_GAP} (?: \\? {_LINE_END} {_GAP} )?"
_TYPE = r"(?: : [ ]? &? (?: 'static [ ] )? [A-Za-z][\w\[\]<>?| ]{1,30}? | [ ] string | \[ \d* \] )"
_DECORATION = r"(?: (?: \*\* | [ ] & [\w-]{1,40}+ ) (?= [ ] ) )"  # bold ends, or a YAML anchor
_OF_WHAT = r"(?: [ ] (?: for | of | on | to ) (?: [ ] [\w.@-]{1,40}+ ){1,3}? )"

# What may stand between a name and its value. Each group is a layout.
_SIGN = rf"""
      # name: X, value: y
      (?P<field> {_QUOTE}? ,? {_WRAP} {_QUOTE}? (?i: value ) {_QUOTE}? {_GAP} [:=] {_GAP} )
      # variable "X" {{ default = y }}
    | (?P<terraform> " [ ] \{{ [^{{}}]{{0,300}}? \b default {_GAP} = {_GAP} )
      # <X>y</X>, or <key>X</key> <string>y</string>
    | (?P<element> (?: </ (?: key | name ) > {_WRAP} < (?: string | value ) | ["']? ) > {_WRAP}
                   (?: <!\[CDATA\[ )? (?= [^<\n]{{1,200}}+ {_WRAP} </ ) )
      # define("X", "y")
    | (?P<argument> {_QUOTE} , {_WRAP} (?= {_QUOTE} ) )
    | (?: {_QUOTE} \]? | \*\* )?
      (?: (?P<block> : [ ] [|>] [+-]? \r? \n {_GAP} )
        | (?P<below> [ ]? [:=] {_GAP} {_LINE_END} {_GAP} )
        | (?P<equals> {_TYPE}?? {_GAP} (?: => | [:?]? = (?! = | ~ [ /] ) ) {_GAP} )
        | (?P<colon> (?: : (?! : ) | {_GAP} : (?= [ \t"'] ) | ： ) {_DECORATION}? {_GAP} )
        | (?P<sentence> {_OF_WHAT}? (?: [ ] (?: is | was | to ) (?: [ ] now )? :? | : ) [ ] )
        | (?P<cell> {_GAP} [|│] {_GAP} )
        | (?P<space> [ \t] {_GAP} )
      )
"""

_STRING = r"""
    (?: [bruNE@] (?= ["'] ) )?
    (?: \\" (?P<escaped> (?: [^\\\n] | \\ (?! " ) )*+ ) \\"
      | "{3} (?P<triple> [^"\n]++ ) "{3}
      | " (?P<double> (?: [^"\\\n] | \\. )*+ ) "
      | ' (?P<single> (?: [^'\n] | '' | (?<= \\ ) ' (?= \w ) ){0,4000}+ ) '
      | ` (?P<ticked> [^`\n]*+ ) `
      | “ (?P<curly> [^“”\n]*+ ) ”
      | (?<= = ) \{ (?P<braced> (?: [^{}\n] | \}\} )*+ ) \} (?= ; )       # ODBC
    ) (?! \w )
"""
_BETWEEN_STRINGS = r"[,+)]? \s | [,+] \w*+ [+,] $"  # "?token=" + token + "&page=2"

# A value without quotes may hold any punctuation, so it ends only where something else begins.
_BARE = r"""
    (?: (?! [;,&] [A-Za-z_][\w ]{1,30}+ = | , "? \w{1,30}+ "? :     # the next pair
          | ["'`] (?! \w ) | \\ [nr"] | </ )                        # the end of what encloses it
        [^\s、。，；：（）]
    )*+
"""
_QUERY_PARAMETER = r"[^\s&\#\"'`<>\\)]*+"
_ELEMENT_TEXT = r"(?: (?! \]\]> ) [^<\n] )* (?<= \S )"
_BLOCK = r"[^\r\n]*+ (?: \r?\n [ ]++ [\w+/=-]++ (?= \r?\n | \Z ) )*+"  # a wrapped key goes whole
_NEXT_PAIR = r"[\w.-]++ (?: : $ | = [^=] ) | [A-Z_]++ = $"
_END_OF_LINE = rf"{_GAP} (?: (?<= [ \t] ) \# | {_LINE_END} | \Z )"

_SETTING_COMMAND = r"(?: \b (?: ENV | setx | setenv | SetEnv ) | \b set [ ] -\w+ ) [ ]+ $"
_SETTING_CALL = r"(?i: set | put | define | env ) \w*+ (?: \.get )? \( \s*+ [\"'] $"
_INI_SECTION = r"(?m: ^ \[ [\w .-]+ \] \r? $ )"
_OPENING = {")": "(", "]": "[", "}": "{", ">": "<"}

_REST_OF_NAME = r"[\w-]*+"
_NEARBY_WORD = r"""
    [\s\S]{1,40}? (?<! [\w+/.-] ) (?P<secret> [A-Za-z0-9]{20,200}+ ) (?! [\w+/(-] | \.\w )
"""


class Value(Struct, frozen=True):
    """What follows a name, how it is written, and what a mask would replace."""

    text: str
    form: Form
    start: int
    end: int


def assigned_secrets(text: str, lowered: str) -> Iterator[Secret]:
    """The secrets that are given to names. `lowered` is the text in lower case."""
    done = 0
    cues = [at for word in names.CUES if word in lowered for at in _offsets(word, lowered)]
    for cue in sorted(cues):
        if cue < done:
            continue
        done = end_of(_REST_OF_NAME, text, cue)
        if not (name := names.name_at(text, cue, done)):
            continue
        value = _value_after(name, text)
        if value and values.is_secret(value.text, name, value.form):
            yield Secret(value.start, value.end, KIND)
            done = value.end
        elif secret := _nearby(name, text):
            yield secret
            done = secret.end
        elif value and value.end - value.start > JUDGED_CHARACTERS:
            done = value.end  # or one endless word would be read again for each name in it


def _value_after(name: Name, text: str) -> Value | None:
    """The value of a name in a text, if the name is given one."""
    sign = compiled(_SIGN).match(text, name.end)
    if not sign or not _assigns(sign, name):
        return None
    start = sign.end()
    if sign["element"] or sign["block"]:
        end = end_of(_BLOCK if sign["block"] else _ELEMENT_TEXT, text, start)
        return Value(text[start:end].partition("\n")[0], Form.STRING, start, end)
    if string := compiled(_STRING).match(text, start):
        return _string(name, sign, string)
    return _bare(name, sign, text)


def _assigns(sign: re.Match[str], name: Name) -> bool:
    """Whether the sign means here what it means in its layout."""
    if sign["element"]:
        return name.before.endswith(("<", ":", '="')) or sign[0].startswith("</")
    if sign["cell"]:
        return name.line.lstrip().startswith(("|", "│"))
    if sign["colon"]:
        in_path = sign[0] == ":" and name.before.endswith((":", "/"))  # arn:…:secret:name
        in_ternary = name.before.endswith(('? "', "? '"))
        return not (in_path or in_ternary or name.text == "PASS")  # the last is a test's verdict
    return not (sign["space"] and name.text.lower() == "pass")  # the verb


def _string(name: Name, sign: re.Match[str], string: re.Match[str]) -> Value | None:
    """A value in quotes, unless it is a key or the text between two strings."""
    quoting = str(string.lastgroup)
    content = string[quoting]
    is_key = sign["below"] and string.string.startswith(":", string.end())
    if is_key or compiled(_BETWEEN_STRINGS).match(content):
        return None
    form = _string_form(name, sign)
    if quoting == "ticked":  # Markdown's code, or a shell's command
        form = min(form, Form.PROSE)
    return Value(content, form, *string.span(quoting))


def _string_form(name: Name, sign: re.Match[str]) -> Form:
    if sign["argument"]:
        return Form.STRING if name.follows(_SETTING_CALL) else Form.MENTION
    if sign["space"] or sign["sentence"]:
        if name.role is Role.PASSWORD or name.is_option or name.follows(_SETTING_COMMAND):
            return Form.STRING
        return Form.PROSE if sign["sentence"] else Form.MENTION
    return Form.MENTION if sign["cell"] else Form.STRING


def _bare(name: Name, sign: re.Match[str], text: str) -> Value | None:
    """A value without quotes."""
    start = sign.end()
    if text.startswith(("'", '"'), start) and text[start + 1 : start + 2].isalnum():
        start += 1  # a string that was cut off
    in_query = sign[0] == "=" and name.before.endswith(("?", "&"))
    end = end_of(_QUERY_PARAMETER if in_query else _BARE, text, start)
    word = text[start:end]
    value = _without_closing_punctuation(word)
    ends_line = bool(compiled(_END_OF_LINE).match(text, end)) and not word.endswith((",", ";"))
    if sign["below"] and (not ends_line or compiled(_NEXT_PAIR).match(word)):
        return Value("", Form.MENTION, start, end)
    # With a line to itself, a pair stands in no sentence or brackets.
    alone = ends_line and name.opens_line and not sign["sentence"]
    form = _bare_form(name, sign, alone and word == value, following=word[len(value) :])
    return Value(value, form, start, end if alone else start + len(value))


def _bare_form(name: Name, sign: re.Match[str], alone: bool, following: str) -> Form:
    if sign["field"] or (sign["space"] and name.follows(_SETTING_COMMAND)):
        return Form.SETTING
    if sign[0] == "=":
        is_argument = following.startswith((",", ")")) and not name.text.isupper()
        return Form.CODE if is_argument else Form.SETTING
    if sign["equals"]:
        return Form.SETTING if alone and name.follows(_INI_SECTION) else Form.CODE
    if sign["colon"] or (sign["below"] and sign[0].startswith(":") and sign[0].endswith(" ")):
        # In YAML a word is a string. Where a type follows a colon, it has a capital.
        starts_small = sign.string[sign.end() : sign.end() + 1].islower()
        return Form.SETTING if alone and starts_small and not name.text.istitle() else Form.CODE
    return Form.PROSE if sign["sentence"] or name.is_option else Form.MENTION


def _without_closing_punctuation(word: str) -> str:
    """A word without the end of the sentence, list or brackets that it stands in."""
    for last in reversed(word[-8:]):
        unopened = last in _OPENING and word.count(last) > word.count(_OPENING[last])
        if not (unopened or (last in ".,;:" and not word.endswith("..."))):
            break
        word = word[:-1]
    return word


def _offsets(cue: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(cue, at + 1)) >= 0:
        yield at


def _nearby(name: Name, text: str) -> Secret | None:
    """A generated word soon after a sure name, whatever stands between. It is the last resort."""
    if name.role not in (Role.PASSWORD, Role.KEY) and not name.text.lower().endswith("cookie"):
        return None
    near = compiled(_NEARBY_WORD).match(text, name.end)
    if near and MASK not in near[0] and looks_generated(near["secret"]):
        return Secret(*near.span("secret"), KIND)
    return None
