"""`helix hook TYPE` as a process, with no server and no workers."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from helix.hook_list import HOOKS
from helix.inject.errorlog import recent_errors
from helix.store.lock import hold
from tests.support.agent import shown
from tests.support.processes import HELIX, helix

SAMPLES = Path(__file__).parents[2] / "samples/claude-code"


@pytest.fixture
def sample(project):
    def read(name):
        return (SAMPLES / f"{name}.json").read_text().replace("/home/dev/project", str(project))

    return read


def context(done):
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_with_no_server_the_process_answers_by_itself(note, write, sample):
    write("calc.py", "def add_up(a, b):\n    return a - b\n")
    wanted = [note("Größe is in cents", source="calc.py:1"), note("add_up is hot")]
    assert shown(context(helix("hook", "ambient", input=sample("PreToolUse-Edit")))) == wanted


def test_parallel_hooks_show_a_note_once(note, sample, tmp_path):
    wanted = note("Amounts are in cents", source="calc.py")
    event = tmp_path / "event"
    event.write_text(sample("PreToolUse-Read"))
    streams = [event.open() for _ in range(6)]
    command = [HELIX, "hook", "ambient"]
    hooks = [subprocess.Popen(command, stdin=each, stdout=subprocess.PIPE) for each in streams]
    assert sum(wanted.encode() in hook.communicate()[0] for hook in hooks) == 1
    for stream in streams:
        stream.close()


def test_a_folder_is_taken_as_an_argument_or_an_option(sample, tmp_path):
    folder = tmp_path / "kb"
    helix("store", "Amounts are in cents", "--source", "calc.py", "--dir", folder)
    for number, arguments in enumerate(([folder], ["--dir", folder], [f"--dir={folder}"])):
        event = json.dumps(json.loads(sample("PreToolUse-Read")) | {"session_id": str(number)})
        assert "in cents" in context(helix("hook", "ambient", *arguments, input=event))


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["ambient"], b"", "the event is empty"),
        (["prompt"], b'\xff\0{"a": ', "not JSON"),
        (["stop"], b'{"a": "unclosed', "not JSON"),
        (["session"], b"[" * 100_000, "not JSON"),
        (["subagent"], b"[]", "not a JSON object"),
        (["ambient"], b'{"tool_input": 7}', "tool_input is not a JSON object"),
        (["nonsense", "--frob"], b"{}", "the type must be one of"),
        ([], b"{}", "the type must be one of"),
    ],
    ids=range(8),
)
def test_bad_input_exits_0_in_silence_and_is_logged(reader, arguments, stdin, cause):
    done = subprocess.run([HELIX, "hook", *arguments], input=stdin, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert cause in recent_errors(reader.home)[0]


def test_a_stdin_that_never_closes_is_given_up_on(reader):
    with subprocess.Popen([HELIX, "hook", "ambient"], stdin=subprocess.PIPE) as hook:
        assert hook.wait() == 0
    assert "stdin was not closed" in recent_errors(reader.home)[0]


def test_a_held_lock_and_a_damaged_index_do_not_keep_a_note_away(note, reader, sample):
    wanted = note("Amounts are in cents", source="calc.py")
    store = reader.view().store
    Path(store.file("index.bin")).write_bytes(b"HXIX" + b"\1\0\0\0" * 9)
    with hold(store.lock):
        done = helix("hook", "ambient", input=sample("PreToolUse-Read"))
    assert shown(context(done)) == [wanted]


def test_an_unreadable_store_blocks_no_hook(reader, sample):
    os.makedirs(reader.view().store.log)
    for name in HOOKS:
        done = helix("hook", name, input=sample("PreToolUse-Read"))
        assert done.stdout == done.stderr == ""
    assert len(recent_errors(reader.home)) == len(HOOKS)
