"""`spiral.db`: the history of use, which is all that the jobs cannot work out from the log."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from helix.errors import BusyError, HelixError, NewerFormatError
from helix.store import files
from helix.store.home import Store
from helix.store.layout import DATABASE, DATABASE_JOURNAL, DATABASE_LOCK
from helix.store.lock import hold

VERSION = 1
TIMEOUT_SECONDS = 30.0

_TABLES = {
    "uses": "(id TEXT, at INTEGER, count INTEGER, PRIMARY KEY (id, at)) WITHOUT ROWID",
    "journals": "(length INTEGER, fingerprint TEXT)",  # how much of each has been folded in
}


@contextlib.contextmanager
def open_database(store: Store) -> Iterator[sqlite3.Connection]:
    """A connection that commits when the block ends, and rolls back on an error.

    A damaged file is replaced by an empty one.
    """
    path = store.file(DATABASE)
    try:
        with hold(store.file(DATABASE_LOCK), TIMEOUT_SECONDS):
            if os.path.exists(path) and not is_sound_database(path):
                files.remove(store.file(DATABASE_JOURNAL), path)
            os.close(files.open_private(path, os.O_RDWR))  # SQLite would let others read it
            with contextlib.closing(sqlite3.connect(path, timeout=TIMEOUT_SECONDS)) as database:
                _create_tables(database, path)
                with database:
                    yield database
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise BusyError(f"another process is writing to {path}; try again") from error
        raise HelixError(f"cannot use {path}: {error}") from error


def keep_only_uses(store: Store, exists: Callable[[str], bool]) -> None:
    """Erase the uses of entries that are gone, and the tables that Helix 0.1 kept beside them."""
    if not os.path.exists(store.file(DATABASE)):
        return
    with open_database(store) as database:
        listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        for table in {name for (name,) in listed} - _TABLES.keys():
            database.execute(f'DROP TABLE "{table}"')
        used = database.execute("SELECT DISTINCT id FROM uses").fetchall()
        database.executemany("DELETE FROM uses WHERE id = ?", (u for u in used if not exists(*u)))
        database.commit()
        database.execute("VACUUM")


def is_sound_database(path: str) -> bool:
    try:
        address = f"{Path(path).as_uri()}?mode=rw"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            _version(database, path)
            return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.OperationalError:  # busy, or on a read-only disk
        return True
    except (sqlite3.DatabaseError, UnicodeDecodeError):  # its complaint may quote damaged bytes
        return False


def _create_tables(database: sqlite3.Connection, path: str) -> None:
    if _version(database, path) < VERSION:
        database.execute(f"PRAGMA user_version = {VERSION}")
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} {columns}")


def _version(database: sqlite3.Connection, path: str) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise NewerFormatError(path, version)
    return version
