"""How many entries each level holds, and how much room the stores take."""

import os

import numpy as np
from msgspec import Struct

from helix.index.reader import Reader
from helix.index.view import View
from helix.search.spiral.levels import LEVELS, usage_of
from helix.search.spiral.summaries import summaries
from helix.store.files import stamp_of
from helix.store.layout import PROJECTS


class Census(Struct, frozen=True):
    levels: dict[str, int]  # "L1" to "L6"
    entries: int
    used: int
    summaries: int
    bytes: int


def take_census(reader: Reader, scope: str | None = None) -> Census:
    views = reader.views_in(scope)
    counts = np.zeros(len(LEVELS) + 1, np.int64)
    used = 0
    for view in views:
        usage = usage_of(view, view.arrays.live.nonzero()[0], reader.now())
        counts += np.bincount(usage.level, minlength=len(counts))
        used += int(np.count_nonzero(usage.uses))
    return Census(
        levels={level.label: int(counts[level.number]) for level in LEVELS},
        entries=int(counts[1:].sum()),
        used=used,
        summaries=sum(len(summaries(view)) for view in views),
        bytes=sum(_bytes_of(view) for view in views),
    )


def _bytes_of(view: View) -> int:
    size = 0
    for folder, folders, names in os.walk(view.store.path):
        folders[:] = (name for name in folders if name != PROJECTS)  # those are other stores
        size += sum(stamp_of(f"{folder}/{name}")[1] for name in names)
    return size
