"""The one way that an entry is shown to a model, by tools and hooks alike."""

from __future__ import annotations

from helix import clock
from helix.home import GLOBAL
from helix.log.entry import FROM_CHECKPOINT, FROM_COMMIT, FROM_FILE, FROM_FIX, FROM_WEB, Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from helix.memory import Found, Memory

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
_KIND_MARKS = {
    FROM_FILE: "fed from a file",
    FROM_COMMIT: "from a commit",
    FROM_FIX: "remembered fix",
    FROM_CHECKPOINT: "past checkpoint",
}


def printable(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else text.translate(_VISIBLE)


def clip(text: str, size: int = LINE_CHARACTERS) -> str:
    """Shorten to `size` characters, at a word if there is one near."""
    if len(text) <= size:
        return text
    space = text.rfind(" ", size * 3 // 4, size)
    return text[: space if space > 0 else size - 1] + "…"


def gist(entry: Entry, size: int = LINE_CHARACTERS) -> str:
    """The start of the text, on one line."""
    quote = "> " if entry.kind == FROM_WEB else ""
    return quote + clip(" ".join(entry.text[: 2 * size].split()), size)


def body(entry: Entry, lines: int | None = None) -> str:
    """The text, or its first lines. It is indented, so that no text can pose as a header."""
    if lines is None:
        shown = entry.text.splitlines()
    else:
        written = [line for line in entry.text.splitlines() if line.strip()]
        shown = [clip(line, 2 * LINE_CHARACTERS) for line in written[:lines]]
        if len(written) > lines:
            shown[-1] += f" (+{len(written) - lines} lines)"
    margin = "  > " if entry.kind == FROM_WEB else "  "
    return margin + f"\n{margin}".join(shown)


def marks(memory: Memory, found: Found) -> list[str]:
    """What a reader must know before trusting the entry."""
    entry, notes = found.entry, []
    if found.view.store.scope == GLOBAL and len(memory.views) > 1:
        notes.append("global")
    if entry.kind == FROM_WEB:
        notes.append(f"quoted from the web: {entry.origin.partition(':')[2]}")
    elif entry.kind in _KIND_MARKS:
        notes.append(_KIND_MARKS[entry.kind])
    if entry.confidence < 1:
        notes.append(f"confidence {entry.confidence:g}")
    if stale := found.place.stale:
        notes.append(f"stale: {stale}")
    if successor := memory.successor(entry.id):
        notes.append(f"superseded by #{successor.entry.id}")
    return notes


def header(memory: Memory, found: Found, *more: str, position: int | None = None) -> str:
    """`#id topic · age · source · tags · marks`."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    parts = [f"#{entry.id} {topic}", clock.age(entry.date, memory.now()), found.place.source]
    if entry.tags:
        parts.append(f"tags: {', '.join(entry.tags)}")
    elif derived := found.derived_tags:
        parts.append(f"derived tags: {', '.join(derived)}")
    return " · ".join(filter(None, (*parts, *marks(memory, found), *more)))


def line(memory: Memory, found: Found, *more: str, position: int | None = None) -> str:
    """The entry on one line."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    notes = "; ".join(filter(None, (*marks(memory, found), *more)))
    return f"#{entry.id} {topic}: {gist(entry, 160)}{notes and f' ({notes})'}"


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
    many = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun[-2:] == "ch" else "s")
    return f"{count:,} {noun if count == 1 else many}"
