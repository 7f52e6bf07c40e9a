import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helix import __version__
from helix.code.trails import touch_code
from helix.index.embedding.embedded import Embedded
from helix.index.reader import open_reader
from helix.store.layout import CONFIG, DAEMON_FILE, DAEMON_LOCK
from helix.store.lock import hold
from helix.store.status import daemon_status, is_newer, job_status
from pipelines.jobs import JOBS
from tests.support.hung_git import hang_git_in
from tests.support.processes import (
    BIN,
    HELIX,
    HELIX_BG,
    has_ended,
    helix,
    helix_bg,
    run,
    server,
    wait_for,
)

AUTOSTART = {"HELIX_AUTOSTART": "1"}


@pytest.fixture
def home(reader):
    return reader.home


@pytest.fixture
def start():
    """Starts a program, and kills it after the test."""
    started = []

    def start(*command, **options):
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def is_worked_up(scope=None):
    view = open_reader().view(scope)
    return view.published == view.log.size and not len(Embedded(view).refresh().waiting)


def daemon_pid(home):
    return (running := daemon_status(home)) and running.pid


def daemons(home):
    commands = run("ps", "-A", "-ww", "-o", "args=").stdout.splitlines()
    return [command for command in commands if command.endswith(f"daemon --dir {home.path}")]


def leave_soon(home):
    with open(home.file(CONFIG), "a") as config:
        config.write("[daemon]\nidle_minutes = 0.01\n")


def test_a_writer_starts_a_detached_daemon_that_has_none_of_its_secrets(home, project):
    (project / "workers").mkdir()
    (project / "workers/__init__.py").write_text("raise SystemExit('not ours')")
    helix("store", "Prices are cents.", "--terse", env=os.environ | AUTOSTART | {"API_KEY": "k"})
    wait_for(is_worked_up)
    pid = daemon_pid(home)
    assert os.getsid(pid) == pid
    if sys.platform == "linux":
        assert b"API_KEY" not in Path(f"/proc/{pid}/environ").read_bytes()
        assert {os.readlink(f"/proc/{pid}/fd/{fd}") for fd in range(3)} == {os.devnull}

    status = json.loads(helix_bg("status", "--json").stdout)
    assert (status["running"], status["pid"]) == (True, pid)
    assert [list(jobs) for jobs in status["stores"].values()] == [list(JOBS)]
    assert "running already" in helix_bg("daemon").stderr
    assert helix_bg("stop").stdout == "stopped\n"
    assert helix_bg("status").stdout.startswith("daemon: not running")
    assert not [
        p for p in Path(home.path).rglob("*") if p.name != CONFIG and p.stat().st_mode & 0o77
    ]


def test_a_server_starts_the_daemon_keeps_it_and_replaces_one_that_was_killed(home):
    leave_soon(home)
    with server(env=AUTOSTART) as session:
        first = wait_for(lambda: daemon_pid(home))
        session("store", text="Prices are cents.")
        session("store", text="Tabs, never spaces.", scope="global")
        wait_for(lambda: is_worked_up() and is_worked_up("global"))
        assert daemon_pid(home) == first

        os.kill(first, signal.SIGKILL)
        wait_for(lambda: not daemon_status(home))
        wait_for(lambda: session("store", text="Again.", force=True) and daemon_pid(home))
        wait_for(is_worked_up)
    wait_for(lambda: not daemon_status(home))


def test_twenty_servers_leave_one_daemon_and_then_none(home, start):
    leave_soon(home)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    serve = ("nice", HELIX, "serve")  # or twenty starts would starve the tests that run beside it
    servers = [start(*serve, env=os.environ | AUTOSTART, **pipes) for _ in range(20)]
    pid = wait_for(lambda: daemon_pid(home), 200)
    for killed in servers[:10]:
        killed.kill()
    for ended in servers[10:-1]:
        ended.stdin.close()
        assert ended.wait() == 0
    wait_for(lambda: len(daemons(home)) == 1, 200)
    assert daemon_pid(home) == pid
    servers[-1].stdin.close()
    wait_for(lambda: not daemons(home))


def test_hueys_own_consumer_does_the_same_work(call, reader, start, tmp_path):
    consumer = start(BIN / "huey_consumer", "workers.app.huey", "--logfile", tmp_path / "log")
    call("store", text="Prices are cents.", terse=True)
    store = reader.view().store
    wait_for(lambda: is_worked_up() and job_status(store, "evolve").last_run)
    call("store", text="A private remark.", terse=True)
    wait_for(is_worked_up)
    assert not any(b"remark" in path.read_bytes() for path in Path(reader.home.path).glob("queue*"))
    consumer.terminate()
    assert consumer.wait() == 0
    logged = (tmp_path / "log").read_text()
    assert all(f"+ workers.tasks.{name}\n" in logged for name in JOBS)
    assert "Executing workers.tasks.embed" in logged


def test_a_hung_repository_costs_another_project_nothing(
    call, reader, project, start, tmp_path, monkeypatch
):
    run("git", "init", "-q", hung := tmp_path.resolve() / "hung-project")
    for folder in (hung, project):
        (folder / "a.py").write_text("def total(): ...\n")
        helix("store", "It rounds down", "--source", "a.py:1", "--terse", cwd=folder)
    (hung / "a.py").unlink()
    helpers = hang_git_in(hung, tmp_path, monkeypatch)
    start(HELIX_BG, "daemon")
    wait_for(lambda: helpers.exists() and len(helpers.read_text().split()) == 2)

    (project / "a.py").write_text("def total(): return 1\n")
    touch_code(reader.view().store)
    wait_for(lambda: call("read", topic="general").entries[0].place.stale)
    assert job_status(open_reader(start=str(hung)).view().store, "anchor").last_run is None
    helix_bg("stop")
    wait_for(lambda: all(map(has_ended, map(int, helpers.read_text().split()))))


def test_the_daemon_gives_way_to_a_newer_version_and_not_to_an_older(call, home, start):
    as_version = "import helix; helix.__version__ = '{}'; from workers.cli import main; main()"
    older = start(sys.executable, "-c", as_version.format("0.0.1"), "daemon")
    wait_for(lambda: daemon_pid(home) == older.pid)
    helix("store", "Prices are cents.", "--terse", env=os.environ | AUTOSTART)
    assert older.wait() == 0
    wait_for(lambda: daemon_pid(home) and daemon_status(home).version == __version__)
    again = run(sys.executable, "-c", as_version.format("0.0.1"), "daemon")
    assert "running already" in again.stderr
    assert is_newer("0.10.0", than="0.9.3")


def test_one_shot_works_beside_a_daemon_which_ends_when_its_home_is_removed(call, home, start):
    daemon = start(HELIX_BG, "daemon")
    wait_for(lambda: daemon_pid(home))
    call("batch", entries=[{"text": f"Cart rule {number}."} for number in range(20)])
    helix_bg("one-shot")
    assert is_worked_up()
    wait_for(lambda: shutil.rmtree(home.path, ignore_errors=True) or daemon.poll() is not None)
    assert daemon.returncode == 0


def test_the_pid_that_a_dead_daemon_left_is_never_trusted(home):
    Path(home.file(DAEMON_FILE)).write_text(json.dumps({"pid": os.getpid()}))
    assert daemon_status(home) is None
    with hold(home.file(DAEMON_LOCK)):  # as a new daemon holds it, just before it writes the file
        assert daemon_status(home).pid == 0


def test_a_store_whose_status_is_unusable_holds_up_neither_the_others_nor_the_exit(home, call):
    call("store", text="A global note", scope="global", terse=True)
    call("store", text="A project note", terse=True)
    os.makedirs(home.file("jobs/embed.json"))
    leave_soon(home)
    helix_bg("daemon", timeout=90)
    assert is_worked_up()
