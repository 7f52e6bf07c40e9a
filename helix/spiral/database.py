"""`spiral.db`: what the jobs remember between runs. Readers get it through published tables."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from helix.disk import files
from helix.disk.lock import Lock
from helix.errors import BusyError, HelixError, NewerFormatError
from helix.home import Store
from helix.index.derived import STANDINGS, TABLES
from helix.index.view import View

DATABASE = "spiral.db"
VERSION = 1
PATIENCE_SECONDS = 30.0

# The history of use holds no words, and is the one thing that the jobs cannot work out again.
_HISTORY = frozenset(("uses", "journals"))

# Each database as this process left it: the full check is only for one that changed since.
_left_sound: dict[str, files.Stamp] = {}


@contextlib.contextmanager
def open_database(store: Store) -> Iterator[sqlite3.Connection]:
    """A connection that commits when the block ends, and rolls back on an error.

    Each job creates its own tables. Its first write holds up the others' until the block ends,
    so slow work belongs before it.
    """
    path = store.file(DATABASE)
    try:
        with contextlib.closing(_connect(path)) as database, database:
            yield database
    except sqlite3.DatabaseError as error:
        _left_sound.pop(path, None)
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise BusyError(f"another process is writing to {path}; try again") from error
        if isinstance(error, sqlite3.OperationalError) or _is_damage(error):
            raise HelixError(f"cannot use {path}: {error}") from error
        raise
    _left_sound[path] = files.stamp_of(path)


def forget(view: View) -> None:
    """After a compaction, erase all that may quote deleted or edited text. The jobs redo it."""
    store = view.store
    folder = os.path.dirname(store.file(STANDINGS))
    drafts = [f"{folder}/{name}" for name in files.names_in(folder) if files.is_draft(name)]
    for path in (*drafts, *(store.file(name) for name in TABLES if name != STANDINGS)):
        files.remove(path)
    if not os.path.exists(store.file(DATABASE)):
        return
    with open_database(store) as database:
        listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        tables = {name for (name,) in listed}
        for table in tables - _HISTORY:
            database.execute(f'DELETE FROM "{table}"')
        if "uses" in tables:
            used = database.execute("SELECT DISTINCT id FROM uses").fetchall()
            gone = [found for found in used if view.row_of(found[0]) is None]
            database.executemany("DELETE FROM uses WHERE id = ?", gone)
        database.commit()
        database.execute("VACUUM")


def is_sound_database(path: str) -> bool:
    """Only looks, where `open_database` would replace a damaged file."""
    try:
        address = f"{Path(path).as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            _known_version(database, path)
            return _passes_check(database)
    except sqlite3.OperationalError:  # busy, or on a read-only disk
        return True
    except sqlite3.DatabaseError:
        return False


def _connect(path: str) -> sqlite3.Connection:
    # Locked, so that of two jobs that find it damaged, one cannot remove the other's new file.
    with Lock(f"{path}.lock", PATIENCE_SECONDS):
        if database := _open_if_sound(path):
            return database
        files.remove(f"{path}-journal")
        files.remove(path)
        if database := _open_if_sound(path):
            return database
    raise HelixError(f"cannot create {path}: the disk damages it")


def _open_if_sound(path: str) -> sqlite3.Connection | None:
    # SQLite would let others read it. Only a new file is opened so: closing any descriptor of a
    # database gives up the locks that this process's other connections hold on it.
    if not os.path.exists(path):
        os.close(files.open_private(path, os.O_RDWR))
    with contextlib.ExitStack() as on_failure:
        database = sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level="IMMEDIATE")
        on_failure.callback(database.close)
        try:
            if not _is_sound(database, path):
                return None
        except sqlite3.DatabaseError as error:
            if _is_damage(error):
                return None
            raise
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged schema
            return None
        on_failure.pop_all()
    return database


def _is_sound(database: sqlite3.Connection, path: str) -> bool:
    version = _known_version(database, path)
    unchanged = _left_sound.get(path) == files.stamp_of(path)
    if not unchanged and not _passes_check(database):
        return False
    if version < VERSION:
        database.execute(f"PRAGMA user_version = {VERSION}")
    return True


def _known_version(database: sqlite3.Connection, path: str) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise NewerFormatError(path, version)
    return version


def _passes_check(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _code(error: sqlite3.DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # the rest is the extended code
