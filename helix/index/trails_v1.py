"""Read the trails of Helix 0.1. They hold adopted anchors, which no job could work out again."""

import json
from itertools import pairwise

from helix.index.sections import map_sections
from helix.store.home import Store
from helix.store.layout import TRAILS_V1


def read_trails(store: Store, magic: bytes) -> dict[str, list[object]]:
    """The fields of each file's record. Its content hash of 0 makes the job look at it again."""
    sections = map_sections(store.file(TRAILS_V1), magic, 1)
    if not sections or len(sections) != 3:
        return {}
    _, starts, packed = sections
    records: dict[str, list[object]] = {}
    for start, end in pairwise(starts.cast("Q")):
        path, value = str(packed[start:end], "utf-8").split("\0", 1)
        old_trails = json.loads(value)[1]
        trails = {key: [*given.split(" ", 1), *rest] for key, (given, *rest) in old_trails.items()}
        records[path] = [0, trails]
    return records
