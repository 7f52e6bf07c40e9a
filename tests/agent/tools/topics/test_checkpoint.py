import json
import time
from pathlib import Path

import pytest

from helix.store.checkpoint import load_checkpoint

# As the original wrote it, but for the time.
ORIGINAL = (
    r'{"task":"fix \"it\"","done":["a","b"],"next":["c","d"],"hypotheses":["h"],"blocked":"x",'
    r'"files":["a.py","b.py"],"timestamp":%d}'
)


@pytest.fixture
def path(call, memory):
    call("store", text="so that the store has a folder")
    return Path(memory.view().store.file("checkpoint.json"))


def past(call):
    return [found.entry.text for found in call("read", topic="checkpoints").entries]


def test_the_originals_checkpoint_is_resumed_and_ours_has_its_fields(call, path):
    path.write_text(written := ORIGINAL % (time.time() - 3.5 * 3600))
    lines = call("topics", action="resume").text.splitlines()
    assert lines[:3] == ["checkpoint, saved 3h ago", '  task: fix "it"', "  done: a; b"]
    call("topics", action="checkpoint", task="other")
    assert json.loads(path.read_text()).keys() == json.loads(written).keys()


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
def test_a_damaged_checkpoint_blocks_nothing_and_is_kept(call, memory, path, damage):
    path.write_bytes(damage)
    assert load_checkpoint(memory.view().store) is None
    assert "damaged" in call("topics", action="resume").notices[0]
    [notice] = call("topics", action="checkpoint", task="new").notices
    assert Path(notice.rpartition(" ")[2]).read_bytes() == damage
    assert "task: new" in call("topics", action="resume").text
