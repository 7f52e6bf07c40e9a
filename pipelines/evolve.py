"""Fold the journal of uses into `spiral.db`, and publish where each used entry stands.

Sinking needs no run: readers work out the level from the standing and the time.
"""

import os
import re
from collections import Counter
from sqlite3 import Connection

from helix.clock import Minutes
from helix.disk import files
from helix.disk.hashing import hash_bytes
from helix.disk.lookup import publish_lookup
from helix.home import LOG, Store
from helix.index.derived import STANDINGS
from helix.index.view import View
from helix.spiral.database import open_database
from helix.spiral.levels import climbed, floor_of
from helix.spiral.uses import JOURNAL
from pipelines.job import Job, Workspace

# Readers append with no lock, so a journal is never emptied. A long one is set aside, and is still
# read until the next takes its place: a reader that had just opened it loses nothing.
SET_ASIDE = f"{JOURNAL}.old"
LONGEST_JOURNAL = 256 * 1024

_USE = re.compile(rb"([0-9a-z]{8}) (-?[0-9]{1,9})\n")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS uses (id TEXT, at INTEGER, count INTEGER, PRIMARY KEY (id, at))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journals (length INTEGER, fingerprint TEXT);
CREATE TABLE IF NOT EXISTS levels (
    id TEXT PRIMARY KEY, date INTEGER, floor INTEGER, uses INTEGER, level INTEGER, since INTEGER
) WITHOUT ROWID;
"""


def evolve(workspace: Workspace) -> int:
    view, store = workspace.view, workspace.view.store
    with open_database(store) as database:
        database.executescript(_SCHEMA)
        _fold(database, store, workspace.memory.now())
        view.refresh()  # a use may be of an entry that was stored a moment ago
        standings = _standings(database, view)
    publish_lookup(store.file(STANDINGS), standings)
    if files.stamp_of(store.file(JOURNAL))[1] > LONGEST_JOURNAL:
        os.replace(store.file(JOURNAL), store.file(SET_ASIDE))
    return 0


def _fold(database: Connection, store: Store, now: Minutes) -> None:
    """The uses and the cursors are one transaction, so a kill counts nothing twice.

    A cursor knows its journal by the bytes that it covers, whatever the file is called by now.
    """
    before = set(database.execute("SELECT length, fingerprint FROM journals"))
    after, uses = set(), Counter[tuple[str, Minutes]]()
    for name in (SET_ASIDE, JOURNAL):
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


def _standings(database: Connection, view: View) -> dict[str, str]:
    """An entry's climb is worked out again only when its date, floor or uses have changed."""
    used = database.execute(
        "SELECT id, sum(count), date, floor, uses, level, since"
        " FROM uses LEFT JOIN levels USING (id) GROUP BY id"
    ).fetchall()
    standings = {}
    for entry_id, count, *causes, level, since in used:
        if (row := view.row_of(entry_id)) is None:  # its uses stay, for it may be restored
            continue
        date, floor = view.cell("date", row), floor_of(view.cell("flags", row))
        if causes != [date, floor, count]:
            times = database.execute("SELECT at FROM uses WHERE id = ?", (entry_id,))
            level, since = climbed(date, [at for (at,) in times], floor)
            database.execute(
                "REPLACE INTO levels VALUES (?, ?, ?, ?, ?, ?)",
                (entry_id, date, floor, count, level, since),
            )
        standings[entry_id] = f"{level} {since} {count}"
    return standings


JOB = Job("evolve", evolve, reads=(LOG, JOURNAL), writes=(STANDINGS,), rest_seconds=5.0)
