"""`helix hook` beside real servers."""

import contextlib
import json
import os
import signal
import socket
import stat
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from helix.hook_client import is_private, socket_folder, socket_prefix
from tests.support.agent import shown
from tests.support.processes import HELIX, helix, run, wait_for

SLOW_MODULES = (
    "re json typing pathlib collections enum functools msgspec numpy sqlite3 tomllib click"
)


@pytest.fixture
def wanted(call, project):
    (project / "calc.py").write_text("def add_up(a, b):\n    return a - b\n")
    notes = [{"text": "Größe is in cents", "source": "calc.py:1"}, {"text": "add_up is hot"}]
    return [found.entry.id for found in call("batch", entries=notes).entries]


@pytest.fixture
def serve(project):
    """Starts a server, and gives it with its socket once that is there."""
    with contextlib.ExitStack() as stack:

        def start(home=None):
            def sockets():
                return set(Path(socket_folder()).glob(f"{socket_prefix(home, str(project))}*"))

            before = sockets()
            server = subprocess.Popen(
                [HELIX, "serve", *filter(None, [home])], stdin=subprocess.PIPE
            )
            stack.enter_context(server)
            stack.callback(server.kill)
            [path] = wait_for(lambda: sockets() - before)
            stack.callback(path.unlink, missing_ok=True)
            return server, path

        yield start


def read_calc(folder, *arguments):
    """The notes that a new conversation is given, and whether the process had to load Helix."""
    given = {"file_path": f"{folder}/calc.py"}
    event = {"session_id": uuid.uuid4().hex, "cwd": str(folder), "tool_name": "Read"}

    def imports(*words):
        text = json.dumps(event | {"tool_input": given})
        done = run(sys.executable, "-X", "importtime", "-c", *words, input=text, cwd=folder)
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    answer, imported = imports(
        "from helix.__main__ import main; main()", "hook", "ambient", *arguments
    )
    notes = shown(json.loads(answer)["hookSpecificOutput"]["additionalContext"]) if answer else []
    return notes, not (imported - imports("pass")[1]).isdisjoint(SLOW_MODULES.split())


def is_served(folder, wanted, *arguments):
    """A server that is still starting, on a busy machine, is rightly passed over."""
    return wait_for(lambda: read_calc(folder, *arguments) == (wanted, False))


def test_beside_a_server_the_hook_imports_nothing_slow(serve, project, wanted):
    assert read_calc(project) == (wanted, True)
    serve()
    assert is_served(project, wanted)


def test_the_socket_is_its_owners_alone_and_short_whatever_the_home(serve, project, tmp_path):
    home = str(tmp_path / ("deep" * 50))
    server, path = serve(home)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    assert len(bytes(path)) < 104
    assert is_served(project, [], home)
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0 and not path.exists()


def test_a_folder_that_others_can_enter_or_a_link_is_not_trusted(tmp_path):
    (folder := tmp_path / "sockets").mkdir(0o700)
    (tmp_path / "link").symlink_to(folder)
    assert is_private(str(folder)) and not is_private(str(tmp_path / "link"))
    folder.chmod(0o755)
    assert not is_private(str(folder))


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_suspended_server_is_passed_over(serve, project, wanted, harm):
    server, path = serve()
    server.send_signal(harm)
    os.waitid(os.P_PID, server.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    assert read_calc(project) == (wanted, True)
    serve()
    assert is_served(project, wanted)
    assert path.exists() == (harm == signal.SIGSTOP)


def test_a_server_answers_for_no_other_project_or_home(serve, project, wanted, tmp_path):
    serve()
    assert is_served(project, wanted)
    run("git", "init", "-q", inner := project / "inner")
    assert read_calc(inner) == ([], True)
    no_folder = json.dumps({"tool_name": "Read", "tool_input": {"file_path": "calc.py"}})
    assert helix("hook", "ambient", input=no_folder, cwd=inner).stdout == ""
    assert helix("hook", "ambient", input=no_folder).stdout
    assert read_calc(project, tmp_path / "other-home") == ([], True)


def test_junk_on_the_socket_costs_no_answer(serve, project, wanted):
    _, path = serve()
    for junk in (b"", b"\xff", b"ambient\0\0[", b"nonsense\0\0{}"):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(path))
            client.sendall(junk)
    assert helix("hook", "ambient", input="[").stdout == ""
    assert is_served(project, wanted)
