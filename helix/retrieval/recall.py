"""Find the episodes that bear on a prompt, an edit or a branch."""

from collections.abc import Collection, Iterator

import numpy as np

from helix.index import keys
from helix.index.arrays import Rows
from helix.index.memory import Memory
from helix.index.stores import Found, Stores, load
from helix.retrieval import mentions
from helix.text.episode import Episode

CONSIDERED_HITS = 8
MOST_READ = 8  # in search of one that changed a definition, or is another conversation's


def on_prompt(memory: Memory, prompt: str, own: Collection[str]) -> list[Found]:
    return []


def changing(stores: Stores, path: str, names: list[str]) -> Iterator[tuple[Found, str]]:
    """The episodes that changed one of a file's definitions, the latest first, with its name."""
    view = stores.view()
    for name in names:
        rows = view.arrays.postings(mentions.term_key(name))[0]
        rows = rows[view.arrays["flags"][rows] & keys.EPISODE != 0]
        for found in load(view, _latest(stores, rows)):
            if name in Episode.parse(found.entry.text).edited.get(path, ()):
                yield found, name


def on_branch(stores: Stores, branch: str) -> list[Found]:
    """The latest few."""
    view = stores.view()
    return load(
        view, _latest(stores, view.arrays.postings(keys.key_of(keys.EPISODE_ON + branch))[0])
    )


def _latest(stores: Stores, rows: Rows) -> list[int]:
    dates = stores.view().arrays["date"][rows]
    return list(rows[np.argsort(dates, kind="stable")][::-1][:MOST_READ].tolist())
