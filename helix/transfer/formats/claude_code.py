"""Claude Code's own memory: `MEMORY.md`, which is an index or holds notes, and files beside it."""

import os
import re

from helix.entry.entry import Entry
from helix.transfer.feed.documents import split_markdown
from helix.transfer.formats.basic_memory import wiki_links
from helix.transfer.imports.source import Incoming, Reading, Source
from helix.transfer.metadata import conditions_of, details_of, tags_of

INDEX = "MEMORY.md"
TOPIC = "memory"
_POINTER = re.compile(r"^[ \t]*[-*] +\[[^\]\n]*\]\(([^()\n]+\.md)\).*$", re.MULTILINE)


def recognises(source: Source) -> bool:
    if not source.is_markdown or source.front_matter.has("permalink"):
        return False
    index = os.path.join(os.path.dirname(source.path), INDEX)
    return source.front_matter.has("name", "description") or os.path.isfile(index)


def read(source: Source) -> Reading:
    return _fact(source) if source.front_matter.has("description") else _sections(source)


def _fact(source: Source) -> Reading:
    """The one fact of a file with front matter. Its type is at the top or under `metadata`."""
    matter, body = source.front_matter, source.body.strip()
    kind = matter.text("type") or matter.nested.text("type")
    description = matter.text("description").strip()
    entry = Entry(
        topic=f"{TOPIC}/{kind}",
        text=body if description in body else f"{description}\n{body}",
        date=source.written,
        tags=(*tags_of(matter), kind),
    )
    name = matter.text("name")
    details = details_of(matter, entry.text)
    # A name of one word is a label. A longer one says what the note is about.
    if " " in name and name.casefold() not in entry.text.casefold():
        details = (f"Title: {name}", *details)
    yield Incoming(
        entry, f"{source.path}:1", (source.stem, name), wiki_links(body), details=details
    )


def _sections(source: Source) -> Reading:
    """An entry for each section of a file. An index's lines that point to files are dropped."""

    def unless_pointer(match: re.Match[str]) -> str:
        is_there = os.path.isfile(os.path.join(os.path.dirname(source.path), match[1]))
        if not is_there:
            return match[0]
        source.left_out["index line"] += 1
        return ""

    is_index = os.path.basename(source.path) == INDEX
    topic = TOPIC if is_index else f"{TOPIC}/{source.stem}"
    # A secret may span a blank line, and half of one is not recognised.
    body = source.masking.text(source.body, source.path)
    matter = source.front_matter
    pieces = split_markdown(_POINTER.sub(unless_pointer, body) if is_index else body)
    for number, piece in enumerate(pieces):
        entry = Entry(topic, piece.text, source.written, tags=tags_of(matter))
        details = tuple(conditions_of(matter)) if number else details_of(matter, piece.text)
        place = f"{source.path}:{piece.line}"
        yield Incoming(entry, place, (source.stem,), wiki_links(piece.text), details=details)
