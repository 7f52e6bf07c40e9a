"""A failing disk or clock gives a clear error, no false acknowledgement, and no lasting harm."""

import errno
import math
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.store.status import job_status
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import HELIX, helix, run, server

FORMAT_1_LOG = Path(__file__).parents[1] / "compat/homes/0.2.0/home/projects/shop/data.log"
BLOCK = 4096


class SmallDisk:
    """A real file system of 1 MiB, which only a shell in a namespace of its own has mounted."""

    def __init__(self, shell, folder):
        self._shell, self._folder = shell, folder
        self.path = Path(f"/proc/{shell.pid}/root{folder}")
        self.home = str(self.path / "home")

    def mount(self, options):
        self._shell.stdin.write(f"mount {options} '{self._folder}'; echo $?\n")
        self._shell.stdin.flush()
        assert self._shell.stdout.readline() == "0\n"

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.path / "filler").write_bytes(bytes(2 << 20))


@pytest.fixture
def disk(tmp_path):
    if not shutil.which("unshare") or run("unshare", "-rm", "true", check=False).returncode:
        pytest.skip("needs `unshare -rm`, to mount a small disk")
    (tmp_path / "disk").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["unshare", "-rm", "sh"], **pipes) as shell:
        disk = SmallDisk(shell, tmp_path / "disk")
        disk.mount("-t tmpfs -o size=1m tmpfs")
        yield disk


def texts(folder=None):
    view = open_reader(folder).view()
    assert not view.damage() and view.tail.end == view.log.size
    return [entry.text for entry in view.entries()]


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(disk, clock):
    long = "a long note " * 1000 + "ends"
    runner = Runner(open_reader(disk.home).home, clock)
    with server(disk.home) as session:
        session("store", text="Prices are whole cents.")
        [store] = runner.home.all_stores()
        disk.fill()
        assert "No space left on device; nothing changed" in session.refusal("store", text=long)
        assert "No space" in session.refusal("topics", action="compact", log=True)
        assert "whole cents" in session("search", query="prices")
        with pytest.raises(OSError, match="No space"):
            runner.run(JOBS["reindex"], store)
        assert texts(disk.home) == ["Prices are whole cents."]

        (disk.path / "filler").unlink()
        session("store", text=long)
    runner.run(JOBS["reindex"], store)
    assert texts(disk.home) == ["Prices are whole cents.", long]
    assert open_reader(disk.home).view().published == os.path.getsize(store.log)
    assert not [path for path in disk.path.rglob("*.tmp") if path.is_file()]


def test_a_read_only_home_refuses_writes_serves_reads_and_recovers(disk):
    call_tool(
        Writer(open_reader(disk.home)), "store", {"text": "Prices are whole cents.", "terse": True}
    )
    disk.mount("-o remount,ro")
    with server(disk.home, env={"HELIX_AUTOSTART": "1"}) as session:
        assert "Read-only file system; nothing changed" in session.refusal("store", text="no")
        assert "whole cents" in session("search", query="prices")
        assert "whole cents" in session("brief")
        disk.mount("-o remount,rw")
        session("store", text="yes")
    run(HELIX + "-bg", "stop", disk.home)
    assert texts(disk.home) == ["Prices are whole cents.", "yes"]


def test_a_write_that_stops_at_any_byte_leaves_nothing_behind(call, reader):
    first = call("store", text="first", terse=True).entries[0].entry.id
    log = Path(reader.view().store.log)
    before, limits = log.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in range(1000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + room, limits[1]))
        try:
            call("edit", action="revise", id=first, text="second")
            break
        except HelixError as error:
            assert "File too large; nothing changed" in str(error)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert log.read_bytes() == before
    assert (texts(), log.stat().st_size) == (["second"], len(before) + room)


def test_a_write_is_synced_before_it_is_acknowledged_and_undone_if_that_fails(call, tmp_path):
    strace = ["strace", "-o", tmp_path / "trace", "-e", "trace=fsync"]
    if not shutil.which("strace") or run(*strace, "true", check=False).returncode:
        pytest.skip("needs strace, to make the system call fail")
    call("store", text="first", terse=True)
    failing = [*strace, "-e", "inject=fsync:error=EIO", HELIX]
    done = run(*failing, "store", "second", "--terse", check=False)
    assert done.returncode == 1 and not done.stdout
    assert "Input/output error; nothing changed" in done.stderr
    assert texts() == ["first"]
    helix("store", "second", "--terse")
    assert texts() == ["first", "second"]


def test_a_write_that_was_read_and_then_undone_is_forgotten(call, reader, monkeypatch):
    call("store", text="first", terse=True)
    reader = open_reader()

    def fail(fd):
        reader.refresh().view().publish()
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr("helix.store.files.sync", fail)
        with pytest.raises(HelixError, match="nothing changed"):
            call("store", text="ghost", terse=True)
    call("store", text="third", terse=True)
    assert texts() == [e.text for e in reader.refresh().view().entries()] == ["first", "third"]


def test_a_batch_that_reaches_one_store_of_two_says_so(call, reader):
    os.symlink("/dev/full", reader.view("global").store.log)
    with pytest.raises(HelixError, match="only the project store changed"):
        call("batch", entries=[{"text": "here"}, {"text": "everywhere", "scope": "global"}])


@pytest.mark.parametrize("days", [-20_000, -400, 400, 9_000])
def test_writes_searches_and_jobs_go_on_when_the_clock_jumps(call, reader, clock, days):
    runner = Runner(reader.home, clock)
    for number, jump in enumerate((0, days, -days)):
        clock.advance(days=jump)
        call("store", text=f"Cart rule {number}.", terse=True)
        assert len(call("search", query="cart", mode="or").entries) == number + 1
        assert runner.run_all(JOBS.values(), reader.home.all_stores()) == {}
        assert job_status(reader.view().store, "snapshot").last_run == clock()


def test_a_clock_beyond_the_formats_range_is_named_as_the_cause(call, clock):
    clock.advance(days=365 * 40)
    with pytest.raises(HelixError, match="clock"):
        call("store", text="from the future")
    assert texts() == []


@pytest.mark.parametrize("room", [0, 1, 2], ids=["none", "for the copy", "for nearly all"])
def test_a_migration_that_meets_a_full_disk_loses_nothing(disk, room):
    (home := Path(disk.home)).mkdir()
    shutil.copy(FORMAT_1_LOG, log := home / "data.log")
    before, blocks = texts(disk.home), math.ceil(log.stat().st_size / BLOCK)
    with server(disk.home) as session:
        disk.fill()
        filler = disk.path / "filler"
        os.truncate(filler, filler.stat().st_size - max(0, room * blocks - room // 2) * BLOCK)
        assert "No space left on device; nothing changed" in session.refusal("store", text="New.")
        assert log.read_bytes() == FORMAT_1_LOG.read_bytes()
        assert "Never push" in session("search", query="push")
        assert not list(home.glob("data.log.v1-*"))

        filler.unlink()
        session("store", text="New.")
    assert texts(disk.home) == [*before, "New."]
    assert [kept.read_bytes() for kept in home.glob("data.log.v1-*")] == [FORMAT_1_LOG.read_bytes()]
