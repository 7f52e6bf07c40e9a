import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from helix.errors import NewerFormatError
from helix.search.spiral.summaries import SUMMARIES, Summary
from helix.store.database import open_database
from helix.store.layout import DATABASE
from tests.support.spiral import Jobs


@pytest.fixture
def store(reader):
    return reader.view().store


def fill(store, text="a few words"):
    with open_database(store) as database:
        database.execute("CREATE TABLE IF NOT EXISTS quotes (text TEXT)")
        database.executemany("INSERT INTO quotes VALUES (?)", [(text,)] * 2_000)


def count(store):
    with open_database(store) as database:
        database.execute("CREATE TABLE IF NOT EXISTS quotes (text TEXT)")
        return database.execute("SELECT count(*) FROM quotes").fetchone()[0]


def test_it_is_private_and_commits_when_the_block_ends(store):
    fill(store)
    assert count(store) == 2_000
    assert stat.S_IMODE(os.stat(store.file(DATABASE)).st_mode) == 0o600


def test_an_error_rolls_the_block_back(store):
    fill(store)
    with pytest.raises(ZeroDivisionError), open_database(store) as database:
        database.execute("DELETE FROM quotes")
        raise ZeroDivisionError
    assert count(store) == 2_000


@pytest.mark.parametrize(
    "damaged",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:12_288] + b"\xff" * 4_096 + data[16_384:],
        lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
    ],
    ids=["foreign", "cut short", "a page", "the schema"],
)
def test_a_damaged_file_is_replaced(store, damaged):
    fill(store)
    path = Path(store.file(DATABASE))
    data = damaged(path.read_bytes())
    path.with_suffix(".new").write_bytes(data)
    path.with_suffix(".new").replace(path)
    assert count(store) == 0


def test_a_newer_format_is_refused_and_left_alone(store):
    fill(store)
    with closing(sqlite3.connect(store.file(DATABASE))) as database:
        database.execute("PRAGMA user_version = 99")
    before = Path(store.file(DATABASE)).read_bytes()
    with pytest.raises(NewerFormatError, match="format 99"):
        count(store)
    assert Path(store.file(DATABASE)).read_bytes() == before


def test_compacting_the_log_erases_deleted_text_and_keeps_the_uses(reader, call, store):
    kept = call("store", text="Refunds round down").entries[0].entry.id
    gone = call("store", text="The vault word is zanzibar").entries[0].entry.id
    call("read", id=[kept, gone])
    jobs = Jobs(reader)
    jobs("evolve", "relate")
    fill(store, "The vault word is zanzibar")
    SUMMARIES.publish(store, {gone: Summary((gone,), "vault", "The vault word is zanzibar")})
    call("edit", action="delete", id=gone)

    call("topics", action="compact", log=True)

    paths = [path for path in Path(store.path).rglob("*") if path.is_file()]
    assert [path for path in paths if b"zanzibar" in path.read_bytes()] == []
    jobs("evolve")
    with open_database(store) as database:
        assert database.execute("SELECT id, count FROM uses").fetchall() == [(kept, 1)]
