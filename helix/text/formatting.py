"""Make text safe and short enough to show."""

from collections.abc import Iterable

BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
LINE_CHARACTERS = 240

# Escapes would drive a terminal, and direction marks would reorder what a person reads.
_HIDDEN = (
    *range(9),
    *range(11, 32),
    *range(127, 160),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
)

_VISIBLE = dict.fromkeys(_HIDDEN, "\ufffd") | {ord("\r"): ""}


def printable(text: str) -> str:
    """The text with each character that could mislead a terminal or a reader replaced."""
    return text if text.replace("\n", "").isprintable() else text.translate(_VISIBLE)


def trimmed(text: str) -> str:
    """A text as an entry keeps it: with no blank ends, but with its first line's indent."""
    return text.strip("\r\n").rstrip()


def clip(text: str, size: int = LINE_CHARACTERS) -> str:
    """Shorten to `size` characters, at a word if there is one near."""
    if len(text) <= size:
        return text
    space = text.rfind(" ", size * 3 // 4, size)
    return text[: space if space > 0 else size - 1] + "…"


def fitting(blocks: Iterable[str], budget: int) -> list[str]:
    """The leading blocks that fit whole in `budget` characters, a line apart."""
    kept = []
    for block in blocks:
        budget -= len(block) + 1
        if budget < 0:
            break
        kept.append(block)
    return kept


def plural(count: int, noun: str) -> str:
    """A count with its noun: "1 entry", "2 entries"."""
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("ry"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}{'es' if noun.endswith(('ch', 'x')) else 's'}"


def cause_of(error: BaseException) -> str:
    """A library's error, as one short line."""
    return clip(printable(str(error).strip().partition("\n")[0]), 160) or type(error).__name__
