"""An entry as the page's lists show it, and the state of it that a write must name."""

from collections.abc import Iterable
from typing import Any

from helix import clock
from helix.entry.entry import Entry
from helix.index.reader import Found, Reader
from helix.search import render
from helix.search.spiral.levels import level_of
from helix.text.formatting import printable

Json = dict[str, Any]

LISTED = 60


def card(reader: Reader, found: Found) -> Json:
    return {
        "id": found.entry.id,
        "seen": state_of(reader.around(found.view), found.entry.id),
        "topic": found.entry.topic,
        "gist": printable(render.gist(found.entry, 180)),
        "age": clock.age(found.entry.date, reader.now()),
        "level": level_of(found, reader.now()),
        "marks": render.marks(reader, found),
        "muted": found.entry.muted,
        "author": found.entry.author.value,
    }


def cards(reader: Reader, ids: Iterable[str]) -> list[Json]:
    return [card(reader, found) for found in map(reader.find, list(ids)[:LISTED]) if found]


def last_version(reader: Reader, entry_id: str) -> Entry | None:
    """The live entry, or else the marker of its end."""
    found = reader.find(entry_id)
    ended = (view.latest(entry_id) for view in reader.searched())
    return found.entry if found else next(filter(None, ended), None)


def state_of(reader: Reader, entry_id: str, last: Entry | None = None) -> str:
    """An entry's revision, and its successor, since being superseded makes no revision."""
    last = last or last_version(reader, entry_id)
    successor = reader.successor(entry_id)
    return f"{last.revision if last else ''} {successor.entry.id if successor else ''}".strip()
