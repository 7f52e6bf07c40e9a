"""Fold the journal of uses into `spiral.db`, and publish each used entry's usage.

Sinking needs no run: readers work out the level from the usage and the time.
"""

import os
import re
from collections import Counter
from sqlite3 import Connection

from helix.clock import Minutes
from helix.index.derived import USAGE, Usage
from helix.index.view import View
from helix.search.spiral.levels import climbed, floor_of
from helix.store import files
from helix.store.database import open_database
from helix.store.home import Store
from helix.store.layout import LOG, OLD_USES, USES
from helix.text.hashing import hash_bytes
from pipelines.runtime.job import Job, Workspace

# Readers append with no lock, so a journal is never emptied. A long one is set aside, and is still
# read until the next takes its place: a reader that had just opened it loses nothing.
LONGEST_JOURNAL = 256 * 1024

_USE = re.compile(rb"([0-9a-z]{8}) (-?[0-9]{1,9})\n")


def evolve(workspace: Workspace) -> int:
    view, store = workspace.view, workspace.view.store
    with open_database(store) as database:
        _fold(database, store, workspace.reader.now())
        view.refresh()  # a use may be of an entry that was stored a moment ago
        usage = _usage(database, view)
    USAGE.publish(store, usage)
    if files.stamp_of(store.file(USES))[1] > LONGEST_JOURNAL:
        os.replace(store.file(USES), store.file(OLD_USES))
    return 0


def _fold(database: Connection, store: Store, now: Minutes) -> None:
    """The uses and the cursors are one transaction, so a kill counts nothing twice.

    A cursor knows its journal by the bytes that it covers, whatever the file is called by now.
    """
    before = set(database.execute("SELECT length, fingerprint FROM journals"))
    after, uses = set(), Counter[tuple[str, Minutes]]()
    for name in (OLD_USES, USES):
        data = files.read_or_empty(store.file(name))
        known = [length for length, mark in before if _cursor(data[:length]) == (length, mark)]
        start, end = max(known, default=0), data.rfind(b"\n") + 1
        # A use from the future, made under a wrong clock, would keep its entry in L1 till then.
        uses.update((use[1].decode(), min(int(use[2]), now)) for use in _USE.finditer(data, start))
        after.add(_cursor(data[:end]))
    if after != before:
        database.executemany(
            "INSERT INTO uses VALUES (?, ?, ?)"
            " ON CONFLICT (id, at) DO UPDATE SET count = count + excluded.count",
            [(*use, count) for use, count in uses.items()],
        )
        database.execute("DELETE FROM journals")
        database.executemany("INSERT INTO journals VALUES (?, ?)", sorted(after))


def _cursor(covered: bytes) -> tuple[int, str]:
    return len(covered), f"{hash_bytes(covered):x}"


def _usage(database: Connection, view: View) -> dict[str, Usage]:
    """An entry's climb is worked out again only when it has changed, or has been used again."""
    before, usage = view.derived.table(USAGE).all(), {}
    for entry_id, uses in database.execute("SELECT id, sum(count) FROM uses GROUP BY id"):
        if (row := view.row_of(entry_id)) is None:  # its uses stay, for it may be restored
            continue
        known, content = before.get(entry_id), view.cell("content", row)
        if not known or (known.uses, known.content) != (uses, content):
            times = database.execute("SELECT at FROM uses WHERE id = ?", (entry_id,))
            floor = floor_of(view, row)
            known = Usage(
                *climbed(view.cell("date", row), [at for (at,) in times], floor), uses, content
            )
        usage[entry_id] = known
    return usage


JOB = Job("evolve", evolve, reads=(LOG, USES), writes=(USAGE.name,), min_interval=5.0)
