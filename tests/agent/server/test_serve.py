import json
import subprocess
import sys

import pytest

from helix.store.files import stamp_of
from helix.store.layout import SNAPSHOTS_LOCK
from helix.store.lock import hold
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import HELIX, ids_in, server, wait_for

GREETING = [
    {
        "id": "hello",
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        },
    },
    {"method": "notifications/initialized"},
]


def tool_call(number, tool, **arguments):
    return {"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def lines_of(messages):
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def replies_to(text):
    """Send everything at once, close the pipe, and read what comes back."""
    done = subprocess.run([HELIX, "serve"], input=text, capture_output=True, text=True, check=True)
    return {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}


def test_stores_sent_without_waiting_are_all_answered_and_kept(call):
    stores = [tool_call(n, "store", topic="pipe", text=f"note {n} " * 2000) for n in range(20)]
    replies = replies_to(lines_of(GREETING + stores))
    texts = [replies[n]["result"]["content"][0]["text"] for n in range(20)]
    assert all(text.startswith("stored in pipe[") for text in texts)
    assert len(call("read", topic="pipe").entries) == 20


def test_junk_between_requests_costs_no_answer():
    junk = 'not json\n\n{"id": 1, "method": 5}\n' + "[" * 100_000 + "\n"
    search = lines_of([tool_call(7, "search", query="anything")]).rstrip()
    replies = replies_to(lines_of(GREETING) + junk + search)
    assert replies[7]["result"]["content"][0]["text"] == "no matches"


def test_stdout_holds_only_json_rpc_while_the_model_downloads(user_home):
    (user_home / ".cache/helix").unlink()
    pipe = subprocess.PIPE
    with subprocess.Popen([HELIX, "serve"], stdin=pipe, stdout=pipe, text=True) as process:

        def exchange(*messages):
            process.stdin.write(lines_of(messages))
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
            assert reply["jsonrpc"] == "2.0"
            return str(reply["result"])

        exchange(*GREETING)
        exchange(tool_call(1, "store", text="Invoices are emailed every night"))
        while "keyword only" in (reply := exchange(tool_call(2, "search", query="billing mail"))):
            assert "is still" in reply
        assert "Invoices" in reply
        process.stdin.close()
        assert process.stdout.read() == ""
    assert list((user_home / ".cache/helix").rglob("*.onnx"))


@pytest.mark.parametrize("fault", ["missing", "corrupt", "unreachable"])
def test_without_a_model_notes_are_found_by_keyword_and_the_reply_says_why(user_home, fault):
    folder = user_home / "model"
    if fault == "corrupt":
        folder.mkdir()
        (folder / "model.onnx").write_text("not a model")
        (folder / "tokenizer.json").write_text("{}")
    model = "someone/some-model" if fault == "unreachable" else folder
    (user_home / ".helix-kb/config.toml").write_text(f'[embedding]\nmodel = "{model}"\n')
    with server(env={"HF_HUB_OFFLINE": "1", "XDG_CACHE_HOME": str(user_home / "empty")}) as tools:
        [stored] = ids_in(tools("store", text="The mail timeout is 30 seconds"))
        while "is still" in (reply := tools("search", query="timeout")):
            assert stored in reply
    cause = {
        "missing": "lacks",
        "corrupt": "cannot be loaded",
        "unreachable": "cannot be downloaded",
    }
    assert stored in reply
    assert "keyword only" in reply
    assert cause[fault] in reply


def test_a_note_is_found_at_once_by_every_server_with_no_workers(call, reader):
    """The store is indexed and embedded."""
    filler = [{"text": f"The retry queue number {n} drains slowly at night"} for n in range(120)]
    call("batch", entries=filler)
    Runner(reader.home).run_all(JOBS.values(), reader.home.all_stores())
    with server() as first, server() as second:
        second("search", query="queue")
        stored = ids_in(first("store", text="Refunds need a manager's approval", terse=True))[0]
        for tools in (first, second):
            assert ids_in(tools("search", query="refunds approval"))[0] == stored
            assert (
                ids_in(tools("search", query="who must sign off on giving money back"))[0] == stored
            )


def test_a_search_is_answered_while_a_store_waits_for_the_lock(reader, call):
    call("store", text="Releases go to a canary first")
    with server() as tools:
        with hold(reader.view().store.lock):
            arguments = {"text": "Stored once the lock is free"}
            waiting = tools.portal.start_task_soon(tools.client.call_tool, "store", arguments)
            assert "canary" in tools("search", query="canary")
            assert not waiting.done()
        assert waiting.result().content[0].text.startswith("stored in")


def test_a_hook_overtakes_a_compaction(reader, call, project):
    wanted = ids_in(call("store", text="Amounts are in cents", source="a.py").text)[:1]
    store, given = reader.view().store, json.dumps({"file_path": f"{project}/a.py"})
    before = stamp_of(store.log)
    with server() as tools:
        with hold(store.file(SNAPSHOTS_LOCK)):  # which the compaction needs for its last step
            arguments = {"action": "compact", "log": True}
            compacting = tools.portal.start_task_soon(tools.client.call_tool, "topics", arguments)
            wait_for(lambda: stamp_of(store.log) != before)
            said = tools("hook", hook_event_name="PreToolUse", tool_name="Read", tool_input=given)
            assert {*ids_in(said)} == {*wanted} and not compacting.done()
            wait_for(lambda: reader.refresh().view().published == reader.view().log.size)
        assert "compacted" in compacting.result().content[0].text


def test_the_projects_pythonpath_does_not_shadow_helixs_packages(project):
    for name in ("mcp", "numpy", "json"):
        (project / "src" / name).mkdir(parents=True)
        (project / "src" / name / "__init__.py").write_text("raise SystemExit('the wrong one')")
    with server(env={"PYTHONPATH": "src"}) as tools:
        assert tools("store", text="Prices are cents").startswith("stored")


def test_a_stdin_that_kqueue_would_refuse_is_not_watched():
    refusing = (
        "import errno, selectors, stat, os; from helix.__main__ import main\n"
        "register = selectors.DefaultSelector.register\n"
        "def strict(self, fd, *more):\n"
        "    if stat.S_ISCHR(os.fstat(fd).st_mode): raise OSError(errno.EINVAL, 'kqueue')\n"
        "    return register(self, fd, *more)\n"
        "selectors.DefaultSelector.register = strict; main()"
    )
    done = subprocess.run([sys.executable, "-c", refusing, "serve"], stdin=subprocess.DEVNULL)
    assert done.returncode == 0
