import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.inject.errorlog import recent_errors
from helix.store.home import Home
from helix.store.layout import ERROR_LOG
from helix.writer.snapshots import take_snapshot
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import ids_in, server
from tests.support.traces import files_holding


def run_jobs(reader):
    home = Home()
    assert Runner(home, reader.now).run_all(JOBS.values(), home.all_stores()) == {}


def test_every_note_acknowledged_during_compactions_is_there(call):
    compactions, enough = [], threading.Event()

    def write(name):
        with server() as session:
            ready.wait()
            acknowledged = {}
            while len(acknowledged) < 25 or not enough.is_set():
                text = f"note {len(acknowledged)} of {name}"
                acknowledged[ids_in(session("store", text=text, topic="w2", terse=True))[0]] = text
            return acknowledged

    call("store", text="first", topic="other")
    ready = threading.Barrier(4, timeout=120)
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in "abc"]
        try:
            ready.wait()
            # Only compactions between which the log grew count as having met a writer.
            while len(set(compactions)) < 10 and not any(writer.done() for writer in writers):
                compactions.append(call("topics", action="compact", log=True).text)
        finally:
            enough.set()
        acknowledged = {key: text for writer in writers for key, text in writer.result().items()}
    reply = call("read", topic="w2")
    assert {found.entry.id: found.entry.text for found in reply.entries} == acknowledged
    assert reply.notices == []


def test_deleted_and_edited_text_is_in_no_file_of_the_home(call, reader, project):
    (project / "quokka.py").write_text("def feed():\n    return 1\n")
    notes = [
        {"text": f"The quokka eats {food} leaves from the garden every morning", "topic": "zoo"}
        for food in ("fig", "gum", "young", "fresh", "dry", "wet")
    ]
    notes += [
        {"text": "Quokka care", "topic": "quokka", "tags": "quokka", "source": "quokka.py:1"},
        {"text": "The quokka is shared", "scope": "global"},
        {"text": "The quokka will be revised", "topic": "kept"},
    ]
    entries = [note | {"date": "2024-01-01"} for note in notes]
    *doomed, edited = ids_in(call("batch", entries=entries, verbose=True).text)
    call("search", query="quokka")
    call("edit", action="move", id=doomed[0], into="global")
    run_jobs(reader)
    store, home = Path(reader.view().store.path), Path(reader.home.path)
    with open(store / "data.log", "ab") as log:
        log.write(b"\x01\x04torn quokka")
    (store / "data.log.0badf00d.tmp").write_text("quokka")
    (store / "derived/tags.bin.0badf00d.tmp").write_text("quokka")
    (home / ERROR_LOG).parent.mkdir(exist_ok=True)
    (home / ERROR_LOG).write_text("failed on quokka\n")
    (home / "notes.tmp").write_text("the user's own")
    for entry_id in doomed:
        call("edit", action="delete", id=entry_id)
    call("edit", action="revise", id=edited, text="The wombat stays")
    held = " ".join(files_holding(home, "quokka"))
    assert all(
        name in held for name in ("index.bin", "snapshots", "torn", "summaries", "tags.bin ")
    )

    call("topics", action="compact", log=True)
    assert files_holding(home, "quokka") == []
    run_jobs(reader)
    assert files_holding(home, "quokka") == []
    assert "wombat" in call("read", id=edited).text
    assert (recent_errors(reader.home), (home / "notes.tmp").exists()) == ([], True)
    with pytest.raises(HelixError, match="compaction"):
        call("edit", action="restore", id=doomed[1])


def test_a_damaged_record_is_taken_from_a_snapshot_before_that_is_replaced(call, reader):
    call("batch", entries=[{"text": f"note number {n}"} for n in range(3)])
    take_snapshot(reader.view(), reader.now())
    log = Path(reader.view().store.log)
    log.write_bytes(log.read_bytes().replace(b"number 1", b"nimber 1"))
    assert "1 damaged record" in call("topics", action="compact", log=True).notices[0]
    assert len(call("read", topic="general").entries) == 3


def test_a_file_that_cannot_be_cleared_is_reported_and_the_others_are_cleared(call, reader):
    call("store", text="quokka")
    call("edit", action="delete", topic="general")
    store = Path(reader.view().store.path)
    (store / "snapshots.lock").mkdir()
    (store / "data.log.torn-8-0").write_text("quokka")
    with pytest.raises(HelixError, match="erased text may remain"):
        call("topics", action="compact", log=True)
    assert files_holding(store, "quokka") == []


def test_files_of_the_users_in_a_named_home_are_left_alone(tmp_path):
    theirs = [tmp_path / "kb/snapshots/ui.log", tmp_path / "kb/derived/results.csv"]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    reader = open_reader(str(tmp_path / "kb"))
    call_tool(Writer(reader), "store", {"text": "A note", "terse": True})
    call_tool(Writer(reader), "topics", {"action": "compact", "log": True})
    assert [path.read_text() for path in theirs] == ["mine", "mine"]


def test_an_entry_that_came_with_no_fingerprint_stays_stale(call, reader, project):
    (project / "tax.py").write_text("def tax(total):\n    return total * 0.2\n")
    with Writer(reader).changing(reader.view()) as change:
        change.add(Entry("tax", "Tax is a fifth", reader.now(), source="tax.py:2"))
    assert not call("topics", action="stale").entries
    (project / "tax.py").write_text("def tax(total):\n    raise NotImplementedError\n")
    assert len(call("topics", action="stale").entries) == 1
    call("topics", action="compact", log=True)
    assert len(call("topics", action="stale").entries) == 1


def test_the_store_that_an_entry_was_moved_from_keeps_none_of_it(call, reader, tmp_path):
    [moved] = call("store", text="The quokka is secret").stored
    [staying] = call("store", text="A first wording").stored
    call("edit", action="revise", id=staying, text="A second wording")
    call("edit", action="move", id=moved, into="global")
    (blog := tmp_path / "blog").mkdir()
    elsewhere = Writer(open_reader(start=str(blog)))
    call_tool(elsewhere, "edit", {"action": "delete", "id": moved})
    call_tool(elsewhere, "topics", {"action": "compact", "log": True})
    assert files_holding(Path(Home().path), "quokka") == []
    assert call("edit", action="restore", id=staying).entries[0].entry.text == "A first wording"


def test_a_snapshot_that_is_kept_holds_only_what_the_log_lacks(call, reader):
    [doomed] = call("store", text="The quokka is secret").stored
    older = (log := Path(reader.view().store.log)).read_bytes()
    call("store", text="The wombat was lost")
    take_snapshot(reader.view(), reader.now())
    log.unlink()
    log.write_bytes(older)
    call("edit", action="delete", id=doomed)
    call("topics", action="compact", log=True)
    home = Path(Home().path)
    assert files_holding(home, "quokka") == [] and files_holding(home, "wombat")
