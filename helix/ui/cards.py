"""An entry as the page's lists show it, and the state of it that a write must name."""

from collections.abc import Iterable
from typing import Any

from helix import clock
from helix.index.stores import Found, Stores
from helix.retrieval import render
from helix.retrieval.spiral.levels import level_of
from helix.store.log.entry import Entry
from helix.text.formatting import printable

Json = dict[str, Any]

LISTED = 60


def card(stores: Stores, found: Found) -> Json:
    return {
        "id": found.entry.id,
        "seen": state_of(stores, found.entry.id),
        "topic": found.entry.topic,
        "gist": printable(render.gist(found.entry, 180)),
        "age": clock.age(found.entry.date, stores.now()),
        "level": level_of(found, stores.now()),
        "marks": render.marks(stores, found),
        "muted": found.entry.muted,
    }


def cards(stores: Stores, ids: Iterable[str]) -> list[Json]:
    return [card(stores, found) for found in map(stores.find, list(ids)[:LISTED]) if found]


def last_version(stores: Stores, entry_id: str) -> Entry | None:
    """The live one, or else the marker of its end."""
    found = stores.find(entry_id)
    ended = (view.latest(entry_id) for view in stores.searched())
    return found.entry if found else next(filter(None, ended), None)


def state_of(stores: Stores, entry_id: str, last: Entry | None = None) -> str:
    """Its revision, and what supersedes it, which is a change that makes no revision."""
    last, successor = last or last_version(stores, entry_id), stores.successor(entry_id)
    return f"{last.revision if last else ''} {successor.entry.id if successor else ''}".strip()
