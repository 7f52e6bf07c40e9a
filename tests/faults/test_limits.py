"""Each limit gives a refusal from a process that has little memory and little time."""

import json
import os
import subprocess

import pytest

from helix import limits
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index import builder
from helix.index.published import MAGIC, VERSION, Index
from helix.index.sections import write_sections
from helix.index.tail import Tail
from helix.store.layout import INDEX
from helix.store.log import records
from helix.store.log.reader import LogReader, Record
from ops.proofs.clients import HELLO
from tests.support.processes import HELIX, run

CAPPED = ("sh", "-c", 'ulimit -t 15; ulimit -d 600000; exec "$@"', "sh", HELIX)  # seconds, KiB
DEEP = "[" * 200_000 + "]" * 200_000


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each has a buffer that counts as data


class RawServer:
    """The official client would refuse to send some of this."""

    def __init__(self, process):
        self._process, self._sent = process, 0
        self.request("initialize", json.dumps(HELLO))
        self.write('{"jsonrpc":"2.0","method":"notifications/initialized"}')

    def write(self, line):
        print(line, file=self._process.stdin, flush=True)

    def request(self, method, params):
        self._sent += 1
        self.write(f'{{"jsonrpc":"2.0","id":{self._sent},"method":"{method}","params":{params}}}')
        while (reply := json.loads(self._process.stdout.readline())).get("id") != self._sent:
            pass
        return reply["result"]

    def __call__(self, tool, **arguments):
        result = self.request("tools/call", json.dumps({"name": tool, "arguments": arguments}))
        return ("refused: " if result.get("isError") else "") + result["content"][0]["text"]


def test_the_server_refuses_what_passes_a_limit_and_goes_on(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*CAPPED, "serve"], **pipes) as process:
        call = RawServer(process)
        refusals = {
            "the limit is 255": call("store", text="x", topic="t" * (limits.TOPIC_BYTES + 1)),
            "helix feed": call("store", text="x" * (limits.ENTRY_BYTES + 1)),
            "20,971,520 bytes": call("store", text="x" * 20 * limits.MIB),
            "a batch holds 1,000": call("batch", entries=[{"text": "x"}] * 1001),
            '"entries"': call("batch", entries=DEEP),
            '"tags"': call("store", text="x", tags=DEEP),
            "topics failed": call("topics", action="import", json=DEEP),
        }
        for cause, reply in refusals.items():
            assert reply.startswith("refused") and cause in reply and len(reply) < 400
        deep_call = f'{{"name":"store","arguments":{{"text":{DEEP}}}}}'
        call.write(f'{{"jsonrpc":"2.0","id":0,"method":"tools/call","params":{deep_call}}}')
        assert call("hook", hook_event_name="PreToolUse", tool_name="Read", tool_input=DEEP) == ""

        largest = {"text": "word " * (limits.ENTRY_BYTES // 5), "topic": "t" * limits.TOPIC_BYTES}
        assert call("store", **largest, terse=True).startswith("stored")
        (project / "cart.py").touch()
        notes = [{"text": f"Cart rule {n}: {'so ' * 40}", "source": "cart.py"} for n in range(1000)]
        assert call("batch", entries=notes) == "stored 1,000 entries"
        for reply in (call("read", topic="general"), call("read", topic=largest["topic"])):
            assert len(reply) <= limits.REPLY_CHARACTERS and ("left out" in reply or "cut" in reply)
        export = call("topics", action="export")
        assert len(export) <= limits.REPLY_CHARACTERS and "helix export" in export

        read = {"tool_name": "Read", "tool_input": json.dumps({"file_path": f"{project}/cart.py"})}
        events = {
            limits.EVENT_CHARACTERS: {"hook_event_name": "PreToolUse", **read},
            limits.SESSION_CHARACTERS: {"hook_event_name": "SessionStart", "source": "clear"},
        }
        for limit, event in events.items():
            answer = json.loads(call("hook", session_id=str(limit), **event))
            assert 0 < len(answer["hookSpecificOutput"]["additionalContext"]) <= limit


@pytest.mark.parametrize("command", ["import", "feed"])
def test_a_file_past_the_limit_is_refused_unread(command, project):
    with open(project / "huge.md", "wb") as file:
        file.truncate(8 * limits.FILE_BYTES)
    done = run(*CAPPED, command, "huge.md", check=False)
    assert done.returncode == 1 and "256 MiB" in done.stderr and "Traceback" not in done.stderr


def test_deeply_nested_json_troubles_neither_import_nor_a_hook(project):
    (project / "deep.json").write_text(f'{{"topic": {DEEP}}}')
    done = run(*CAPPED, "import", "deep.json", check=False)
    assert done.returncode == 1 and "deep.json" in done.stderr and "Traceback" not in done.stderr
    assert run(*CAPPED, "hook", "ambient", input=f'{{"tool_input": {DEEP}}}').stdout == ""


def test_a_log_at_4_gib_refuses_writes_and_serves_reads(call, reader):
    store, entry = reader.view().store, Entry("db", "The last note.", 0, "abcd1234")
    offset = limits.LOG_BYTES - len(records.encode_entry(entry, 0))
    os.makedirs(store.path)
    with open(store.log, "wb") as log:  # a sparse file, which only its index makes quick to open
        log.write(records.HEADER)
        log.seek(offset)
        log.write(records.encode_entry(entry, offset))
    tail = Tail(Index())
    tail.apply(Record(offset, limits.LOG_BYTES, entry))
    index = builder.merge(tail, LogReader(store.log).fingerprint(limits.LOG_BYTES))
    write_sections(store.file(INDEX), MAGIC, VERSION, index.sections)

    with pytest.raises(HelixError, match="4 GiB"):
        call("store", text="One too many.")
    assert "The last note." in run(*CAPPED, "search", "note", "--mode", "or").stdout
    assert os.path.getsize(store.log) == limits.LOG_BYTES
