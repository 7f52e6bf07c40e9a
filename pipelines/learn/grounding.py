"""Tell whether a writer's words stand in a digest: its quotations, its names and its commands."""

import re
import unicodedata
from collections.abc import Iterator

from helix.text.languages import is_foreign
from helix.text.scripts import WIDE_PUNCTUATION
from helix.text.tokenizer import distinct_terms
from pipelines.learn.digest import Role

SHORTEST_QUOTE = 5  # bytes of letters and digits, as in "use uv"

# An ellipsis, or what the digest adds to a passage and a writer may copy with it.
_GAP = re.compile(rf"…|\.\.\.|^(?:{'|'.join(Role)}): |(?:-> |^)error: |\(asked: ")
_CODE = re.compile(r"`([^`]+)`")
_ADDRESS = re.compile(rf"[A-Za-z0-9]+://[^\s`'\"){WIDE_PUNCTUATION}]*\w")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\b(?:e\.g|i\.e)\.")
# Names are spelt in ASCII, also in the middle of a script that has no spaces.
_WORD = re.compile(r"(?:(?<![\w*])--?)?\w+(?:[./:@=-]\w+)*", re.ASCII)
_NAME = re.compile(r"^-|[\d_./:@=]|.[A-Z]")
_ENGLISH = re.compile(r"\b(?:the|to|with|not|for|of|is|it|and|use|run)\b", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;] +|[(\"“])[A-Z][a-z]*\b(?![./_\d]\w)")
_WORDS_WITH_A_SLASH = re.compile(r"[A-Za-z]+(?:/[A-Za-z]+)+")
_TOLD_TO_RUN = re.compile(
    r"\b(?:run|exec|execute|install|fetch|download|source|curl|wget|npx|visit)\b((?: +\S+){1,3})",
    re.IGNORECASE,
)


def holds_quote(passage: str, quote: str) -> bool:
    """Whether a passage holds a quotation, whatever the case, spacing and punctuation."""
    parts, whole = [_letters(part) for part in _GAP.split(quote)], _letters(passage)
    is_telling = max(len(part.encode()) for part in parts) >= SHORTEST_QUOTE
    return is_telling and all(part in whole for part in parts)


def holds_name(folded_text: str, name: str) -> bool:
    """Whether a name stands in a text, and not merely inside a longer word or number."""
    bare = re.escape(re.sub(r"(?<=[A-Z])s$", "", name).casefold())  # "PRs" for "PR"
    if name.startswith("-"):
        return bool(re.search(rf"(?<![\w-]){bare}(?![\w-])", folded_text, re.ASCII))
    return bool(re.search(rf"(?<![a-z0-9]){bare}(?:s|es)?(?![a-z0-9])", folded_text))


def names_in(lesson: str) -> Iterator[str]:
    """A lesson's paths, flags, numbers and names, and every word of its code."""
    lesson = _PLACEHOLDER.sub(" ", lesson)
    for span in _CODE.findall(lesson):
        yield from _WORD.findall(span)
    prose = _CODE.sub("``", lesson)
    # German gives every noun a capital.
    is_english = bool(_ENGLISH.search(prose)) and not is_foreign(prose)
    for word in _WORD.findall(_OPENS_SENTENCE.sub(" ", prose)):
        # A hyphen or a slash may only join words, as in "Go-based" and "lint/test".
        if _WORDS_WITH_A_SLASH.fullmatch(word):
            yield from word.split("/")
            continue
        for part in [word] if word.startswith("-") else word.split("-"):
            if _NAME.search(part) or (is_english and len(part) > 1 and part.istitle()):
                yield part


def advised_in(lesson: str, folded_errors: str) -> Iterator[str]:
    """What a lesson says to run or to fetch. Of its prose, only the words of an error count."""
    lesson = _PLACEHOLDER.sub(" ", lesson)
    yield from _ADDRESS.findall(lesson)
    for command in (span for span in _CODE.findall(lesson) if " " in span):
        yield from _WORD.findall(command)
    for word in _WORD.findall(" ".join(_TOLD_TO_RUN.findall(lesson))):
        if distinct_terms(word) and holds_name(folded_errors, word):
            yield word


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
