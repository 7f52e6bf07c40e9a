"""A log of format 1 is migrated once, atomically, and its old file is kept until an erasure."""

import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import pytest

from helix.index.view import read_log
from helix.store.log import records
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.homes import LoneHome
from tests.support.processes import killed_in_call, run
from tests.support.transcripts import Chat

TESTS = Path(__file__).parents[1]
LOGS = {
    "original": TESTS / "samples/original/data.log",
    "0.1.0": TESTS / "compat/homes/0.1.0/home/projects/shop/data.log",
    "0.2.0": TESTS / "compat/homes/0.2.0/home/projects/shop/data.log",
}


def home_with(log, path):
    path.mkdir()
    shutil.copy(log, path / "data.log")
    return LoneHome(path)


def every_version(view):
    return [(view.entry(row), bool(view.arrays.live[row])) for row in range(view.size)]


def kept_logs(home):
    return list(home.path.glob("data.log.v1-*"))


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_job_migrates_every_version_once_and_keeps_the_old_file(tmp_path, log):
    home = home_with(log, tmp_path / "store")
    before, runner = every_version(home.view), Runner(home.reader.home)
    assert not runner.run_all([JOBS["upkeep"]], [home.view.store])
    migrated = (home.path / "data.log").read_bytes()
    assert migrated.startswith(records.HEADER) and every_version(home.view) == before
    assert [path.read_bytes() for path in kept_logs(home)] == [log.read_bytes()]

    assert not runner.run_all([JOBS["upkeep"]], [home.view.store], force=True)
    assert (home.path / "data.log").read_bytes() == migrated


@pytest.mark.parametrize("erasure", ["compact", "forget"])
def test_the_old_file_stays_until_something_is_erased(tmp_path, erasure):
    home = home_with(LOGS["0.2.0"], tmp_path / "store")
    home.edit("delete", home.store("A new note."))
    assert len(kept_logs(home)) == 1
    if erasure == "compact":
        home("topics", action="compact", log=True)
    else:
        chat = Chat(home.reader).work()
        run(sys.executable, "-m", "helix", "feed", "--conversations", chat.path, "--dir", home.path)
        [episode] = [entry for entry in home.entries() if entry.conversation]
        run(sys.executable, "-m", "helix", "forget", episode.id, "--dir", home.path)
    assert kept_logs(home) == []


def test_a_kill_at_any_call_loses_nothing(tmp_path):
    before = every_version(read_log(str(LOGS["0.2.0"])))
    for calls in count():
        home = home_with(LOGS["0.2.0"], tmp_path / str(calls))
        words = ("store", "In flight.", "--terse", "--dir", home.path)
        done = killed_in_call(calls, "helix.__main__", *words)
        assert every_version(home.view)[: len(before)] == before
        assert not home("store", text="Afterwards.", terse=True).notices or calls > 3
        assert every_version(home.view)[: len(before)] == before and not home.view.damage()
        assert [path.read_bytes() for path in kept_logs(home) if path.suffix != ".tmp"] == [
            LOGS["0.2.0"].read_bytes()
        ]
        if done.returncode != -signal.SIGKILL:
            break
    assert calls > 5 and "In flight." in [entry.text for entry in home.entries()]


def test_a_damaged_record_is_kept_aside_and_the_rest_is_migrated(tmp_path):
    home = home_with(LOGS["0.2.0"], tmp_path / "store")
    log, whole = home.path / "data.log", {entry.text for entry in home.entries()}
    log.write_bytes(log.read_bytes().replace(b"Never push", b"Never pu\xffh"))
    home = LoneHome(home.path)
    home.store("A new note.")
    assert {e.text for e in home.entries()} == whole - {"Never push to main."} | {"A new note."}
    assert [b"Never pu" in path.read_bytes() for path in home.path.glob("*.damaged-*")] == [True]


@pytest.mark.parametrize("way", ["first write", "migration", "compaction"])
def test_the_original_cannot_compact_any_log_of_format_2(tmp_path, way):
    path = tmp_path / "store"
    home = LoneHome(path) if way == "first write" else home_with(LOGS["0.2.0"], path)
    if way == "compaction":
        home("topics", action="compact", log=True)
    else:
        home.store("A new note.")
    with pytest.raises(IsADirectoryError):
        (path / "data.log.tmp").write_bytes(b"")  # as its compaction begins


def test_what_the_original_appends_afterwards_is_read(tmp_path):
    home = home_with(LOGS["original"], tmp_path / "store")
    home.store("A new note.")
    with open(home.path / "data.log", "ab") as log:
        log.write(b"\1\1\13\0\0\0\3\x6f\xc9\1\0\0thello there")
    assert {"A new note.", "hello there"} <= {entry.text for entry in home.entries()}
