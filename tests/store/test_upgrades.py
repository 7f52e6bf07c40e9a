import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import helix
from helix.store.layout import SERVERS_V1_LOCK, V1_FENCE
from helix.store.lock import hold_shared
from helix.store.log.entry import Entry, format_body
from helix.store.status import daemon_status
from helix.store.upgrades import PACKAGES, build_time
from tests.support.agent import shown
from tests.support.processes import HELIX, run, server, wait_for

V1_KEYS = {"tags", "source", "confidence", "links", "modified", "origin", "supersedes", "anchor"}


@pytest.fixture
def install(tmp_path):
    """A copy of the code, which a test can upgrade."""
    for name in PACKAGES:
        shutil.copytree(Path(helix.__file__).parents[1] / name, tmp_path / "install" / name)
    return tmp_path / "install"


def test_a_later_build_of_the_same_version_takes_over_from_the_daemon(memory, install):
    for source in install.rglob("*.py"):
        os.utime(source, (0, 0))
    command = (sys.executable, "-P", "-m", "workers", "daemon")
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(install)}) as old:
        wait_for(lambda: (status := daemon_status(memory.home)) and status.pid == old.pid)
        run(HELIX, "store", "A note", "--terse", env=os.environ | {"HELIX_AUTOSTART": "1"})
        assert old.wait() == 0
    wait_for(lambda: (status := daemon_status(memory.home)) and status.build == build_time())
    assert "running already" in run(*command, env=os.environ | {"PYTHONPATH": str(install)}).stderr


def test_an_open_server_goes_on_with_what_it_has_loaded_and_else_says_to_restart(project, install):
    (project / "a.py").write_text("def total(): ...\n")
    with server(env={"PYTHONPATH": str(install)}) as session:
        session("store", text="It rounds", source="a.py:1", terse=True)
        shutil.rmtree(install / "helix/agent")
        (install / "helix/__init__.py").touch()
        assert "restart Claude Code" in session.refusal("brief")
        assert "stored" in session("store", text="Still works", terse=True)
        event = {"tool_name": "Read", "tool_input": {"file_path": f"{project}/a.py"}}
        assert shown(session("hook", hook_event_name="PreToolUse", **event).replace("\\n", "\n"))


def test_no_metadata_line_has_a_key_that_the_first_release_would_misread():
    entry = Entry("a", "text", 0, "abcd1234", branch="main", successor="efgh5678")
    *lines, _, _ = format_body(entry.after(entry)).splitlines()
    assert lines and {line[1:].partition(":")[0] for line in lines} <= V1_KEYS


def test_a_store_is_fenced_off_only_while_a_server_of_the_first_release_runs(memory, call):
    fence = Path(memory.view().store.file(V1_FENCE))
    old_server = hold_shared(memory.home.file(SERVERS_V1_LOCK))
    call("store", text="one", terse=True)
    call("topics", action="compact", log=True)
    assert fence.is_dir()
    os.close(old_server)
    call("store", text="two", terse=True)
    assert not fence.exists()
