"""Read the tables of Helix 0.1, whose values were packed strings, until the jobs replace them.

Only those are read that cannot be rebuilt (the anchors adopted in the trails), or without which
an entry would meanwhile be shown wrongly. A content hash of 0 makes its job look again.
"""

import json
from collections.abc import Callable
from itertools import pairwise

from helix.index.sections import map_sections
from helix.store import layout
from helix.store.home import Store
from helix.store.log.entry import is_id

Strings = dict[str, str]
Fields = dict[str, list[object]]  # each record's fields, in their order


def read(name: str, store: Store, magic: bytes) -> Fields:
    if name not in _UPGRADES:
        return {}
    path = store.file(layout.TRAILS_V1 if name == layout.TRAILS else name)
    match map_sections(path, magic, 1):
        case [_, starts, pairs]:
            texts = (str(pairs[start:end], "utf-8") for start, end in pairwise(starts.cast("Q")))
            return _UPGRADES[name](dict(text.split("\0", 1) for text in texts))
    return {}


def _usage(old: Strings) -> Fields:
    return {key: [*map(int, value.split()), 0] for key, value in old.items()}


def _tags(old: Strings) -> Fields:
    return {key: [0, value.split()] for key, value in old.items() if is_id(key)}


def _anchors(old: Strings) -> Fields:
    moved = {each for key, ids in old.items() if not is_id(key) for each in ids.split()}
    return {key: [*value.rsplit("\n", 2), key in moved] for key, value in old.items() if is_id(key)}


def _trails(old: Strings) -> Fields:
    def split(trails: dict[str, list[str]]) -> Fields:
        return {key: [*given.split(" ", 1), *rest] for key, (given, *rest) in trails.items()}

    return {path: [0, split(json.loads(value)[1])] for path, value in old.items()}


_UPGRADES: dict[str, Callable[[Strings], Fields]] = {
    layout.USAGE: _usage,
    layout.TAGS: _tags,
    layout.ANCHORS: _anchors,
    layout.TRAILS: _trails,
}
