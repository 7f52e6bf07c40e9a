"""Find the passages that a writer has put between `<private>` and `</private>`."""

import re
from bisect import bisect_right

from helix.text.secrets.detectors import Secret, compiled

KIND = "private text"

_TAG = r"""(?i:
    < [ ]{0,3} (?P<closes> / [ ]{0,3} )? private
    (?: \s [^<>/=]{0,40} = [^<>/]{0,80} | \s{0,3} ) >      # `<private key>` is a placeholder
)"""
# Where a tag that is never closed is more likely a word of the code.
_CODE = r"""(?m:
      ^ [ \t]*+ (?P<fence> ``` | ~~~ ) [^\n`]*+ \n
      (?: (?! [ \t]*+ (?: ``` | ~~~ ) ) [^\n]*+ \n )*+ [ \t]*+ (?P=fence)
    | `` [^\n`]++ `` | ` [^\n`]++ `
    | ^ [ \t]*+ /\* (?: [^*/]++ | \* (?! / ) | / (?! \* ) )*+ \*/
    | (?<! \S ) // [^\n]*+ | ^ [ \t]*+ (?: \# | -- ) [ ] \w [^\n]*+
    | [=(\[] [ ]? [a-z]{0,2} (?: " [^"\n]{0,300}+ " | ' [^'\n]{0,300}+ ' ) (?= [,;)\]] | $ )
)"""
_CALLED_A_TAG = r"[ ] (?: tags? | elements? | markers? ) \b"
_NO_CONTENT = r"(?iu: \W*+ (?: true | false )? \W*+ )"  # an example, or MSBuild's flag


def has_private_passage(text: str) -> bool:
    """Whether a text has a private passage. It costs one search if the text has no such tag."""
    return bool(private_passages(text))


def private_passages(text: str, *, unclosed: bool = True) -> list[Secret]:
    """The outermost passages with their tags, in order. An `unclosed` one runs to the end."""
    if "<" not in text:
        return []
    passages: list[Secret] = []
    opened: list[re.Match[str]] = []
    for tag in compiled(_TAG).finditer(text):
        if _is_quoted(tag):
            continue
        if not tag["closes"]:
            opened.append(tag)
        elif opened:
            opening = opened.pop()
            if not compiled(_NO_CONTENT).fullmatch(text, opening.end(), tag.start()):
                _add(passages, Secret(opening.start(), tag.end(), KIND))
    if unclosed and (first := _first_outside_code(opened, text)):
        _add(passages, Secret(first.start(), len(text), KIND))
    return passages


def private_texts(text: str) -> list[str]:
    """What each of a text's private passages says, without its tags."""
    return [compiled(_TAG).sub(" ", text[each.start : each.end]) for each in private_passages(text)]


def _add(passages: list[Secret], outer: Secret) -> None:
    """Add a passage to the list, in the place of those that it holds."""
    while passages and passages[-1].start > outer.start:
        passages.pop()
    passages.append(outer)


def _is_quoted(tag: re.Match[str]) -> bool:
    """Whether a tag stands alone between quotes or backticks, as it does when prose names it."""
    text = tag.string
    mark = text[tag.start() - 1 : tag.start()]
    if mark not in ("`", '"', "'") or not text.startswith(mark, tag.end()):
        return False
    # In `a`<private>`b`, the first mark ends a quotation and the second begins one.
    before = text[max(0, tag.start() - 2) : tag.start() - 1]
    after = text[tag.end() + 1 : tag.end() + 2]
    return not (before.isalnum() and after.isalnum() and (before + after).isascii())


def _first_outside_code(tags: list[re.Match[str]], text: str) -> re.Match[str] | None:
    if not tags:
        return None
    edges = [edge for code in compiled(_CODE).finditer(text) for edge in code.span()]
    for tag in tags:
        is_in_code = bisect_right(edges, tag.start()) % 2 == 1
        before = text[tag.start() - 1 : tag.start()]
        is_type = tag[0] == "<Private>" and before.isascii() and before.isalnum()  # Key<Private>
        if not (is_in_code or is_type or compiled(_CALLED_A_TAG).match(text, tag.end())):
            return tag
    return None
