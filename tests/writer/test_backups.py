import shlex
import shutil
from pathlib import Path

import pytest

from helix.doctor.checks import CHECKS, run_check
from helix.entry.entry import Entry
from helix.index.backups import snapshots
from helix.store.log import records
from helix.writer.snapshots import KEPT, take_snapshot
from tests.support.processes import helix
from tests.support.repository import notes_in


def findings(reader):
    return [each for each in run_check(CHECKS["logs"], reader, False) if each.state != "ok"]


def follow(advice):
    helix(*shlex.split(advice.split("`")[1])[1:])


@pytest.fixture(params=["a note", "an edit"])
def rolled_back(request, call, reader):
    """A log that a backup has put back, and the text that only a snapshot still has."""
    first = call("store", text="one", topic="a", terse=True).entries[0].entry.id
    backup = (log := Path(reader.view().store.log)).read_bytes()
    if request.param == "a note":
        call("store", text="the lost text", topic="a", terse=True)
    else:
        call("edit", action="revise", id=first, text="the lost text")
    take_snapshot(reader.view(), reader.now())
    log.write_bytes(backup)
    return "the lost text"


def test_every_reply_warns_of_an_older_log_until_the_rest_is_imported(
    rolled_back, call, reader, project
):
    [warning] = call("store", text="two", topic="a", terse=True).notices
    assert "lacks 1 entry that a snapshot has" in warning
    assert [each.state for each in findings(reader)] == ["problem"]
    follow(warning)
    assert rolled_back in notes_in(project)
    assert call("topics").notices == findings(reader) == []


def test_neither_time_nor_compaction_deletes_the_last_copy(rolled_back, call, reader, clock):
    [only] = snapshots(reader.view().store)
    for day in range(KEPT + 2):
        clock.advance(days=1)
        call("store", text=f"day {day}", terse=True)
        take_snapshot(reader.view(), reader.now())
    [kept, _] = call("topics", action="compact", log=True).notices
    assert "was not erased" in kept and rolled_back.encode() in Path(only).read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        "data (conflicted copy).log",
        "data.sync-conflict-20260314-1.log",
        "data 2.log",
        "data-PC.log",
    ],
)
def test_a_sync_tools_copy_is_named_with_its_import(call, reader, project, name):
    call("store", text="one", terse=True)
    before = (log := Path(reader.view().store.log)).read_bytes()
    call("store", text="from the laptop", terse=True)
    shutil.copy(log, log.with_name(name))
    log.write_bytes(before)
    call("store", text="from the desktop", terse=True)
    [problem] = findings(reader)
    assert problem.state == "problem" and name in problem.message
    follow(problem.fix)
    assert len(notes_in(project)) == 3
    assert [each.state for each in findings(reader)] == ["remark"]


@pytest.mark.parametrize("place", [0, 1])
def test_compaction_keeps_what_is_left_of_a_damaged_note(call, reader, place):
    call("batch", entries=[{"text": "the first note"}, {"text": "the last note"}])
    log, word = Path(reader.view().store.log), (b"first", b"last")[place]
    log.write_bytes(log.read_bytes().replace(word + b" note", word + b" nXte"))
    call("topics", action="compact", log=True)
    [remark] = findings(reader)
    assert word in Path(remark.message.partition(" holds")[0]).read_bytes()


def test_much_dead_text_brings_a_hint_to_compact(call, reader):
    note = call("store", text="word " * 100_000, terse=True).entries[0].entry.id
    hints = [call("edit", action="append", id=note, text="more").notices for _ in range(9)]
    assert not any(hints[:-1]) and "compact --log" in hints[-1][0]
    assert "compact --log" in findings(reader)[0].fix
    call("topics", action="compact", log=True)
    assert findings(reader) == []


def test_old_secrets_are_named_and_masked_only_on_request(call, reader, project):
    text = "the staging password: hunter2x"
    call("store", text="so that there is a log", terse=True)
    with open(log := reader.view().store.log, "ab") as file:
        file.write(records.encode_entry(Entry("old", text, 0, "abcd1234"), file.tell()))
    call("edit", action="tag", id="abcd1234", tags="staging")
    [notice] = call("topics", action="compact", log=True).notices
    assert "#abcd1234" in notice and "mask=true" in notice and text in notes_in(project)
    [notice] = call("topics", action="compact", log=True, mask=True).notices
    assert notice == "masked secrets in 1 entry (#abcd1234)"
    assert not any(b"hunter2x" in p.read_bytes() for p in Path(log).parent.rglob("*.log"))


def test_a_deletion_that_an_older_log_undid_is_warned_of_too(call, reader, project):
    note = call("store", text="A mistake", terse=True).entries[0].entry.id
    backup = (log := Path(reader.view().store.log)).read_bytes()
    call("edit", action="delete", id=note)
    take_snapshot(reader.view(), reader.now())
    log.write_bytes(backup)
    [warning] = call("topics").notices
    assert "lacks 1 deletion" in warning
    follow(warning)
    assert notes_in(project) == call("topics").notices == []
