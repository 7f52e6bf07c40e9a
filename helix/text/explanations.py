"""Tell prose that explains from a receipt, and shorten it without losing the reason."""

import re
from collections.abc import Iterator

from helix.text.chatter import is_sign_off, only_signs_off
from helix.text.formatting import clip
from helix.text.languages import is_foreign
from helix.text.memo import remembered
from helix.text.prose import (
    COLONS,
    QUESTION_MARKS,
    prose_length,
    split_at_fences,
    split_sentences,
    without_code,
)
from helix.text.scripts import UNSPACED

GAP = "…"
READ_CHARACTERS = 12_000
LONGEST_RECEIPT = 200
LEAST_EXPLANATION = 40
LEAST_UNCUED = 80  # of statements in another language, for them to pass for a reason
LEAST_PIECE = 120  # characters of a paragraph that is cut, below which it says nothing

_REASON = re.compile(
    r"\b(?:because|caus(?:e[sd]?|ing)|reasons?|why|due to|since|so that|otherwise|means|explains"
    r"|instead of|rather than|recommend\w*|trade-?offs?|turns? out|culprit"
    r"|(?:issue|problem|bug|catch|difference)s?(?: here)?(?: is| was| are|\W{0,2}[:.!\n])"
    r"|(?<=[,—] )(?:so|but)(?! (?:let|i'll|i will|first)))"
    r"(?:\b|(?<=\W))"
)
_PROPOSES = re.compile(
    r"\b(?:I(?:'ll| will|'d| would| suggest| propose| recommend)|we should|shall I|the fix is)\b",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"\b(?:not yet|still (?:needs?|open|fail\w*|missing|to do)|remain(?:s|ing)|left to do|to-?do"
    r"|next steps?|follow-?ups?|(?:have|has|did)(?: not|n't) (?:yet|been|run|tested))\b"
    r"|\b(?:want me to|shall I|should I|would you like)\b.*\?$",
    re.IGNORECASE,
)
_CUT_WORD = rf"\A[^ {UNSPACED}]* ?"
_LIST_ITEM = re.compile(r" *(?:[-*]|\d+[.)]) +")


@remembered
def reasons_in(text: str) -> int:
    """How often a text's prose gives a cause or a reason.

    The cues are English. Another language counts as giving one if it states enough to hold one.
    """
    prose = without_code(text[:READ_CHARACTERS])
    return len(_REASON.findall(prose.lower())) or int(is_foreign(prose) and _states_much(prose))


def explains(text: str) -> bool:
    """Whether a message gives a reason, in enough words to say something."""
    return prose_length(text) >= LEAST_EXPLANATION and bool(reasons_in(text))


def is_receipt(text: str) -> bool:
    """Whether a message only says that the work is over."""
    return 0 < len(text) <= LONGEST_RECEIPT and only_signs_off(text)


def without_proposals(text: str) -> str:
    """A message without the paragraphs in which the agent says what it would do."""
    return "\n\n".join(each for each in text.split("\n\n") if not _PROPOSES.search(each))


def opens_as_receipt(text: str) -> bool:
    """Whether a message opens with "Done." or the like, as a list of changes does."""
    return any(map(is_sign_off, split_sentences(text[:LONGEST_RECEIPT].partition("\n")[0])[:1]))


def left_open_in(text: str) -> Iterator[str]:
    """What a closing message says is still to do: in a sentence, or in a list under a head."""
    is_listing = False
    for line in filter(str.strip, without_code(text[-READ_CHARACTERS:]).splitlines()):
        if is_listing and (item := _LIST_ITEM.match(line)):
            yield clip(line[item.end() :])
        elif line.startswith("#") or line.rstrip("* ").endswith(":"):
            is_listing = bool(_OPEN.search(line))
        else:
            is_listing = False
            yield from map(clip, filter(_OPEN.search, split_sentences(line)))


def excerpt(text: str, size: int) -> str:
    """A text within a size. Its opening, its end and its reasons stay, and its code goes first."""
    if len(text) <= size:
        return text
    pieces = list(_pieces(text))
    if not pieces or size < LEAST_PIECE:
        return clip(text, size)
    kept: dict[int, str] = {}
    room = size
    for place in sorted(range(len(pieces)), key=lambda place: -_worth(pieces, place)):
        piece, _ = pieces[place]
        room_for_it = room - len(GAP) - 3
        if len(piece) <= room_for_it or (not kept and room_for_it >= LEAST_PIECE):
            kept[place] = without_middle(piece, room_for_it)
            room -= len(kept[place]) + len(GAP) + 3
    lines = []
    for place in sorted(kept):
        lines += [kept[place]] if place == 0 or place - 1 in kept else [GAP, kept[place]]
    return "\n".join(lines) or clip(text, size)


def without_middle(text: str, size: int) -> str:
    """Cut the middle out of a text, as the point stands before or after what was pasted."""
    if len(text) <= size:
        return text
    tail = re.sub(_CUT_WORD, "", text[-(size // 3) :])
    return f"{clip(text, size - len(tail) - 1)} {tail}"


def _states_much(prose: str) -> bool:
    """Whether prose says much beside its lists, questions, announcements and sign-offs."""
    lines = (line for line in prose.splitlines() if not _LIST_ITEM.match(line))
    sentences = (sentence for line in lines for sentence in split_sentences(line))
    stated = (each for each in sentences if not each.endswith(QUESTION_MARKS + COLONS))
    return sum(prose_length(each) for each in stated if not is_receipt(each)) >= LEAST_UNCUED


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph with the headings above it, and each block of code, with which it is."""
    headings = ""
    for stretch in split_at_fences(text):
        if stretch.is_code:
            yield f"{headings}```{stretch.language}\n{stretch.text.rstrip()}\n```", True
            headings = ""
            continue
        for paragraph in filter(str.strip, re.split(r"\n\s*\n", stretch.text)):
            paragraph = paragraph.strip("\n")
            if paragraph.startswith("#") and "\n" not in paragraph:
                headings += f"{paragraph}\n"
            elif any(map(str.isalnum, paragraph)):
                yield headings + paragraph, False
                headings = ""


def _worth(pieces: list[tuple[str, bool]], place: int) -> float:
    piece, is_code = pieces[place]
    if is_code:
        return -1.0
    at_end = 0.5 if place == len(pieces) - 1 else 0.0
    return min(reasons_in(piece), 2) + 2 / (1 + place) + at_end
