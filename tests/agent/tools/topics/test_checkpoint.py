import json
import os
import re
import time
from pathlib import Path

import pytest

from helix.index.reader import open_reader
from helix.store.checkpoint import load_checkpoint
from tests.support.agent import Agent
from tests.support.processes import server
from tests.support.repository import git, repository, tool

# As the original wrote it, but for the time.
ORIGINAL = (
    r'{"task":"fix \"it\"","done":["a","b"],"next":["c","d"],"hypotheses":["h"],"blocked":"x",'
    r'"files":["a.py","b.py"],"timestamp":%d}'
)


@pytest.fixture
def path(call, reader):
    call("store", text="so that the store has a folder")
    return Path(reader.view().store.file("checkpoint.json"))


def past(call):
    return [found.entry.text for found in call("read", topic="checkpoints").entries]


def test_the_originals_checkpoint_is_resumed_and_ours_has_its_fields(call, path):
    path.write_text(written := ORIGINAL % (time.time() - 3.5 * 3600))
    lines = call("topics", action="resume").text.splitlines()
    assert lines[:3] == ["checkpoint, saved 3h ago", '  task: fix "it"', "  done: a; b"]
    call("topics", action="checkpoint", task="other")
    assert json.loads(path.read_text()).keys() >= json.loads(written).keys()


def test_only_another_task_or_a_clear_turns_a_checkpoint_into_an_entry(call):
    call("topics", action="checkpoint", task="one", next="a")
    call("topics", action="checkpoint", task="one", done="a")
    call("topics", action="checkpoint", task="two")
    assert past(call) == ["task: one\ndone: a"]
    call("topics", action="clear_checkpoint")
    assert past(call) == ["task: one\ndone: a", "task: two"]
    assert call("topics", action="resume").text == "no checkpoint"
    assert call("topics", action="clear_checkpoint").text == "no checkpoint"


def test_with_no_task_the_present_checkpoint_is_updated(call):
    call("topics", action="checkpoint", task="one", done="a", next="b")
    call("topics", action="checkpoint", next="c")
    assert call("topics", action="resume").text.endswith("task: one\n  done: a\n  next: c")


@pytest.mark.parametrize("damage", [b'{"task": "half', b"\xff\xfe", b"[]", b'{"task": 1}'])
def test_a_damaged_checkpoint_blocks_nothing_and_is_kept(call, path, damage):
    path.write_bytes(damage)
    assert load_checkpoint(str(path)) is None
    assert "damaged" in call("topics", action="resume").notices[0]
    [notice] = call("topics", action="checkpoint", task="new").notices
    assert Path(notice.rpartition(" ")[2]).read_bytes() == damage
    assert "task: new" in call("topics", action="resume").text


def task_in(folder):
    checkpoint = tool(folder, "topics", action="resume").data["checkpoint"]
    started = Agent(open_reader(start=str(folder)), os.urandom(4).hex())("session")
    assert re.findall(r"task: (.*)", started) == ([checkpoint["task"]] if checkpoint else [])
    return checkpoint and checkpoint["task"]


def test_each_worktree_and_branch_keeps_its_own(project, tmp_path):
    git(repository(project), "worktree", "add", "-b", "other", other := tmp_path / "other")
    tool(project, "topics", action="checkpoint", task="on main")
    assert task_in(other) is None
    tool(other, "topics", action="checkpoint", task="in the worktree")
    git(project, "switch", "-c", "feature")
    assert task_in(project) is None
    assert "main in" in tool(project, "topics", action="resume").notices[0]
    tool(project, "topics", action="checkpoint", task="on feature")
    git(project, "switch", "main")
    assert (task_in(project), task_in(other)) == ("on main", "in the worktree")

    git(project, "worktree", "remove", other)
    git(project, "switch", "other")
    assert task_in(project) == "in the worktree"


def test_an_agent_that_enters_a_worktree_saves_and_stores_there(project, reader):
    git(repository(project), "worktree", "add", "-b", "a1", ".claude/worktrees/a1")
    entered = project / ".claude/worktrees/a1"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "go on"}
    with server() as session:
        session("hook", **event, cwd=str(entered))
        session("topics", action="checkpoint", task="in the worktree")
        session("store", text="A fact")
    assert [entry.branch for entry in reader.refresh().view().entries()] == ["a1"]
    assert (task_in(project), task_in(entered)) == (None, "in the worktree")
