import os
import threading
from pathlib import Path

import pytest

from helix.index.backups import snapshots
from helix.index.reader import open_reader
from helix.store import files
from helix.store.layout import SNAPSHOTS
from helix.writer import compaction
from helix.writer.repair import replace_log
from helix.writer.snapshots import KEPT
from pipelines.runtime.runner import Runner
from pipelines.snapshot import JOB
from tests.support.processes import helix


@pytest.fixture
def store(reader):
    return reader.view().store


@pytest.fixture
def run_job(reader, store, clock):
    return lambda: Runner(reader.home, clock).run(JOB, store)


def all_bytes(store):
    return b"".join(path.read_bytes() for path in Path(store.path).rglob("*") if path.is_file())


def test_one_copy_a_day_is_made_and_the_last_few_are_kept(call, store, run_job, clock):
    for day in range(KEPT + 2):
        call("store", text=f"the note of day {day}", terse=True)
        run_job()
        copied = Path(store.log).read_bytes()
        call("store", text=f"later on day {day}", terse=True)
        run_job()
        assert Path(snapshots(store)[0]).read_bytes() == copied
        clock.advance(days=1)
    assert len(snapshots(store)) == KEPT


def test_an_unchanged_log_is_not_copied_again(call, store, run_job, clock):
    call("store", text="the only note", terse=True)
    for _ in range(3):
        run_job()
        clock.advance(days=1)
    assert len(snapshots(store)) == 1


def test_copies_go_on_after_a_clock_that_was_far_ahead(call, store, run_job, clock):
    for days in (1000, *[1] * KEPT, -1000):
        clock.advance(days=days)
        call("store", text=f"at {clock()}", terse=True)
        run_job()
    assert Path(snapshots(store)[-1]).read_bytes() == Path(store.log).read_bytes()


def test_import_brings_a_lost_log_back_from_a_snapshot(call, reader, store, run_job):
    call("batch", entries=[{"text": "first", "tags": "a"}, {"text": "second"}])
    before = list(reader.view().entries())
    run_job()
    os.remove(store.log)
    helix("import", snapshots(store)[0])
    assert list(open_reader().view().entries()) == before


def test_a_compaction_erases_deleted_text_from_a_copy_that_is_being_made(
    call, store, run_job, monkeypatch
):
    doomed = call("store", text="a regrettable remark", terse=True).entries[0].entry.id
    call("store", text="a keeper", terse=True)
    copying, compacted, replace = threading.Event(), threading.Event(), files.replace

    def replace_in_the_worst_order(path, chunks, **options):
        if SNAPSHOTS in Path(path).parts and not copying.is_set():
            copying.set()
            compacted.wait()
        replace(path, chunks, **options)

    monkeypatch.setattr(files, "replace", replace_in_the_worst_order)
    monkeypatch.setattr(
        compaction, "replace_log", lambda *given: (replace_log(*given), compacted.set())
    )
    job = threading.Thread(target=run_job, daemon=True)
    job.start()
    copying.wait()
    call("edit", action="delete", id=doomed)
    call("topics", action="compact", log=True)
    job.join()
    assert b"regrettable" not in all_bytes(store)
    assert [Path(path).read_bytes() for path in snapshots(store)] == [Path(store.log).read_bytes()]


def test_a_compaction_first_takes_a_damaged_record_back_from_a_snapshot(call, store, run_job):
    call("batch", entries=[{"text": "precious"}, {"text": "plain"}])
    run_job()
    Path(store.log).write_bytes(Path(store.log).read_bytes().replace(b"precious", b"pXecious"))
    call("topics", action="compact", log=True)
    assert [entry.text for entry in open_reader().view().entries()] == [
        "precious",
        "plain",
    ]


def test_only_abandoned_drafts_are_cleared_away(call, store, run_job):
    call("store", text="a note", terse=True)
    names = ("index.bin.0badf00d.tmp", "index.bin.600df00d.tmp", "the-users-own.tmp")
    old, fresh, foreign = paths = [Path(store.file(name)) for name in names]
    for path in paths:
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    run_job()
    assert [path for path in paths if path.exists()] == [fresh, foreign]


def test_a_compaction_takes_back_a_damaged_last_entry_that_was_set_aside(call, store, run_job):
    call("batch", entries=[{"text": "The first note"}, {"text": "The last note"}])
    run_job()
    log = Path(store.log)
    log.write_bytes(log.read_bytes()[:-1] + b"?")
    assert "torn" in call("store", text="A later one", terse=True).full_text()
    call("topics", action="compact", log=True)
    assert b"The last note" in log.read_bytes()
    assert len(call("read", topic="general").entries) == 3
