"""Everything but the log can be deleted or damaged, under a running server too."""

import contextlib
import os
import random
import sqlite3
from pathlib import Path

import pytest

from helix.doctor.jobs import check_derived_files
from helix.index.embedding.embedded import Embedded
from helix.index.reader import open_reader
from helix.store.layout import CONFIG, DATABASE, INDEX, LOG, QUEUE, REGISTRY, ROOTS, USAGE, VECTORS
from helix.store.status import job_status
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import server, wait_for

TAX = "Tax rates come from the ledger. They are read at night, and cached until the next audit."
NOTES = [
    {"text": f"The {thing} is rebuilt every night.", "source": "cart.py:1", "date": "2024-02-01"}
    for thing in ("cart", "cart total", "mail queue", "stock list")
]
# No search here finds these, so they stay in L5, and get a summary.
UNUSED = [
    {"text": f"{land}: {TAX}", "topic": "tax", "date": "2024-02-01"}
    for land in ("Spain", "France", "Italy", "Poland", "Austria", "Ireland")
]


def flip(path):
    with path.open("r+b") as file:
        file.seek(middle := path.stat().st_size // 2)
        byte = file.read(1) or b"\0"
        file.seek(middle)
        file.write(bytes([byte[0] ^ 0xFF]))


def scramble(path):
    with path.open("r+b") as file:
        file.write(random.Random(1).randbytes(path.stat().st_size))


HARMS = {
    "deleted": Path.unlink,
    "flipped": flip,
    "scrambled": scramble,
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
}


@pytest.fixture
def store(call, reader, project):
    (project / "cart.py").write_text("def total(): ...\n")
    call("batch", entries=NOTES)
    call("batch", entries=UNUSED)
    call("read", topic="general", index=0)
    return reader.view().store


def derived_files(store):
    paths = [Path(store.file(file.pattern)) for file in REGISTRY if file.format]
    return [path for path in paths if path.exists()]


def is_whole(reader):
    view = open_reader().view()
    sound = all(finding.state == "ok" for finding in check_derived_files(reader))
    return sound and view.published == view.log.size and not len(Embedded(view).refresh().waiting)


def test_each_derived_file_is_rebuilt_and_a_running_server_goes_on_finding(reader, store):
    runner = Runner(reader.home)
    assert runner.run_all(JOBS.values(), [store]) == {}
    assert {INDEX, VECTORS, DATABASE} < {path.name for path in derived_files(store)}
    log = Path(store.log).read_bytes()
    with server() as session:
        for path in derived_files(store):
            for name, harm in HARMS.items():
                session("search", query="nightly basket", topic="general")
                harm(path)
                assert "mail queue" in session("search", query="mail queue", limit=1), (path, name)
                assert runner.run_all(JOBS.values(), [store]) == {}
                assert path.exists() and is_whole(reader), (path, name)
    assert Path(store.log).read_bytes() == log


def test_the_daemon_outlives_its_queue_and_every_other_file_but_the_log(reader, store):
    home = Path(reader.home.path)
    with server(env={"HELIX_AUTOSTART": "1"}) as session:
        for name in ("deleted", "scrambled", "emptied"):
            wait_for(lambda: is_whole(reader))
            for path in (home / QUEUE, home / f"{QUEUE}-wal"):
                HARMS[name](path)
            session("store", text=f"The queue was {name}.")
        wait_for(lambda: is_whole(reader))
        for path in home.rglob("*"):
            if path.is_file() and path.name not in (LOG, CONFIG, ROOTS):
                path.unlink(missing_ok=True)
        assert "mail queue" in session("search", query="mail queue", limit=1)
        wait_for(lambda: is_whole(reader) and all(job_status(store, j).last_run for j in JOBS))


def test_files_from_a_newer_helix_are_refused_clearly_and_left_untouched(call, reader, store):
    runner = Runner(reader.home)
    runner.run_all(JOBS.values(), [store])
    newer = [Path(store.file(name)) for name in (INDEX, VECTORS, USAGE)]
    for path in newer:
        data = path.read_bytes()
        path.write_bytes(data[:4] + b"\x63" + data[5:])
    newer.append(Path(store.file(DATABASE)))
    with contextlib.closing(sqlite3.connect(newer[-1])) as database:
        database.execute("PRAGMA user_version = 99")
    before = [path.read_bytes() for path in newer]

    call("store", text="Still writable.", terse=True)
    assert "mail queue" in call("search", query="mail").text
    errors = runner.run_all(JOBS.values(), [store], force=True)
    assert {"reindex", "embed", "evolve"} <= {job.split()[0] for job in errors}
    assert all("from a newer Helix" in error for error in errors.values())
    assert [f.state for f in check_derived_files(reader)].count("problem") == len(newer)
    assert [path.read_bytes() for path in newer] == before
