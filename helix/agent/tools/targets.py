"""Find the topic or the entry that a call names, or say why there is none."""

import difflib

from helix.entry.ids import is_id
from helix.errors import HelixError
from helix.index import keys
from helix.index.links import find_topic
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.search import render
from helix.text.secrets import quoted

MOST_CANDIDATES = 8


def named_topic(reader: Reader, name: str, scope: str | None) -> tuple[View, str]:
    """The project's topic of that name if it has one, else the global one."""
    if not name:
        raise HelixError('"topic" is missing; `topics` lists them')
    views = reader.views_in(scope)
    if place := find_topic(views, name):
        return place
    known = [topic for view in views for topic in view.counts(keys.TOPIC)]
    below = [topic for topic in known if topic.startswith(f"{name}/")][:MOST_CANDIDATES]
    near = below or difflib.get_close_matches(name[:100], known, n=3)
    hint = f"did you mean {', '.join(near)}?" if near else "`topics` lists them"
    raise HelixError(f"there is no topic {quoted(name, 80)}; {hint}")


def checked_id(name: str) -> str:
    entry_id = name.strip().removeprefix("#").lower()
    if not is_id(entry_id):
        raise HelixError(f'"id" is {quoted(name)}; give 8 letters and digits, as a search shows')
    return entry_id


def entry_with_id(reader: Reader, name: str, scope: str | None) -> Found:
    entry_id = checked_id(name)
    if found := reader.find(entry_id, scope):
        return found
    if elsewhere := reader.find(entry_id):
        raise HelixError(f"#{entry_id} is in the {elsewhere.view.store.scope} store")
    if any(view.versions(entry_id) for view in reader.searched(scope)):
        raise HelixError(f"#{entry_id} was deleted; `edit` with restore brings it back")
    raise HelixError(
        f"there is no entry #{entry_id}; search for it. Another project's can be read with "
        "scope everywhere, and changed only in its own folder"
    )


def entry_at(view: View, topic: str, index: int) -> Found:
    rows = view.topic_rows(topic)
    if index >= len(rows):
        raise HelixError(f"{topic} has no entry {index}; give an index from 0 to {len(rows) - 1}")
    if not (found := load(view, [rows[index]])):
        raise HelixError(f"{topic}[{index}] is damaged; run `helix doctor`")
    return found[0]


def containing(view: View, rows: list[int], text: str) -> list[Found]:
    wanted = text.casefold()
    return [f for row in rows for f in load(view, [row]) if wanted in f.entry.text.casefold()]


def only_one(
    reader: Reader, candidates: list[Found], target: str, way_out: str = "give an id"
) -> Found:
    if not candidates:
        raise HelixError(f"no entry matches {target}")
    if len(candidates) > 1:
        lines = (f"\n  {render.line(reader, found)}" for found in candidates[:MOST_CANDIDATES])
        raise HelixError(f"{len(candidates):,} entries match {target}; {way_out}:{''.join(lines)}")
    return candidates[0]
