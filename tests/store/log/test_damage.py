import struct
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.entry.entry import Entry
from helix.errors import HelixError, NewerFormatError
from helix.index.reader import open_reader
from helix.store.layout import INDEX
from helix.store.log import records
from helix.store.log.reader import LogReader
from helix.writer.writer import Writer
from tests.support.processes import server

VERSION_BYTE = 4
# Whole records of the original's, which need no checksum, and so are the easiest to forge.
FORGED = (struct.pack("<BBIiH", 1, 1, 6, 5, 0) + b"tforged" + struct.pack("<II", 2, 8)).decode()


@pytest.fixture
def log(call, reader):
    """A log with every kind of record."""
    first = call("store", text="Prices are whole cents.", topic="db", tags="money").entries[0]
    second = call("store", text="Größe 用户", topic="i18n").entries[0]
    call("store", text=f"looks like a record: {FORGED}{FORGED} and goes on", topic="db")
    call("edit", action="revise", id=first.entry.id, text="Prices are integers.")
    call("edit", action="delete", id=second.entry.id)
    call("store", text="x" * 243, topic="ab")  # its sizes hold the bytes 1 and 2
    return Path(reader.view().store.log)


def sound(path):
    found = LogReader(str(path)).scan()
    return {(r.offset, r.end): r.entry or r.target for r in found if r.entry or r.target}


def texts():
    return [entry.text for entry in open_reader().view().entries()]


def test_a_cut_at_any_byte_keeps_every_whole_record_and_takes_a_new_one(log):
    data, whole = log.read_bytes(), sound(log)
    for length in range(len(data)):
        log.write_bytes(data[:length])
        kept = {span: record for span, record in whole.items() if span[1] <= length}
        assert sound(log) == kept

        reader = open_reader()
        with Writer(reader).changing(reader.view()) as change:
            added = change.add(Entry("new", "after the cut", 0))
        assert list(sound(log).values()) == [*kept.values(), added]
        assert not reader.view().damage()
        end = max((end for _, end in kept), default=0)
        if length > max(end, len(records.HEADER)):
            assert Path(change.notices()[-1].rpartition(" in ")[2]).read_bytes() == data[end:length]


def test_a_change_to_any_byte_affects_its_own_record_alone(log):
    data, whole = log.read_bytes(), sound(log)
    with log.open("r+b", buffering=0) as file:
        for place, byte in enumerate(data):
            hit = next((span for span in whole if span[0] <= place < span[1]), None)
            others = {span: record for span, record in whole.items() if span != hit}
            for wrong in {0, 1, 2, byte ^ 0xFF, *(byte ^ 1 << bit for bit in range(8))} - {byte}:
                if place == VERSION_BYTE and 1 < wrong < 128:
                    continue  # no reader could tell that from a newer format
                file.seek(place)
                file.write(bytes([wrong]))
                found = sound(log)
                if hit in found:  # a checksum turned to zero means "none", and the rest is intact
                    assert not records.has_checksum(log.read_bytes()[hit[0] : hit[1]])
                assert found == (whole if hit in found else others), (place, wrong)
            file.seek(place)
            file.write(bytes([byte]))


def test_damage_to_any_byte_is_reported_and_loses_no_later_write(log):
    data, whole = log.read_bytes(), sound(log)
    for place in range(len(data)):
        log.write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        (log.parent / INDEX).unlink(missing_ok=True)
        reader = open_reader()
        with Writer(reader).changing(reader.view()) as change:
            added = change.add(Entry("new", "after the flip", 0))
        others = [record for span, record in whole.items() if not span[0] <= place < span[1]]
        assert list(sound(log).values()) == [*others, added]
        is_healed = place == VERSION_BYTE  # a log of no known version is written anew
        assert reader.view().damage() or change.warnings or is_healed


@pytest.mark.parametrize("filler", [b"\0", b"\1", b"\2", b"\xff"])
def test_an_overwritten_block_affects_only_the_records_that_it_touches(log, filler):
    data, whole = log.read_bytes(), sound(log)
    for start in range(len(records.HEADER), len(data) - 32):
        damaged = data[:start] + filler * 32 + data[start + 32 :]
        log.write_bytes(damaged)
        intact = {s: r for s, r in whole.items() if data[s[0] : s[1]] == damaged[s[0] : s[1]]}
        assert sound(log) == intact, start


def test_text_that_looks_like_a_record_is_only_text(log):
    assert FORGED.encode() not in log.read_bytes()
    assert f"looks like a record: {FORGED}{FORGED} and goes on" in texts()
    assert "forged" not in texts()


def test_notes_after_a_torn_tail_survive_a_restart(log):
    before = texts()
    log.write_bytes(log.read_bytes()[:-7])
    with server() as session:
        replies = [session("store", text=f"new note {n}", terse=True) for n in range(5)]
    assert "damaged" in replies[0]
    assert texts() == [*before[:-1], *(f"new note {n}" for n in range(5))]


def test_a_record_damaged_after_it_was_indexed_is_reported_and_never_served(log, reader):
    reader.view().publish()
    log.write_bytes(log.read_bytes().replace(b"integers", b"integerz"))
    reopened = open_reader()
    call_tool(Writer(reopened), "store", {"text": "Prices include tax.", "terse": True})
    reply = call_tool(Writer(reopened), "search", {"query": "prices", "mode": "or"})
    assert [found.entry.text for found in reply.entries] == ["Prices include tax."]
    assert "1 damaged record" in reply.full_text()
    assert len(texts()) == 3


def test_a_reader_leaves_a_write_in_progress_alone(log):
    data = log.read_bytes()
    log.write_bytes(data[:-7])
    view = open_reader().view()
    assert not view.damage()
    with log.open("ab") as file:
        file.write(data[-7:])
    view.refresh()
    assert list(view.entries())[-1].text == "x" * 243


@pytest.mark.parametrize(
    ("start", "error", "words"),
    [(b"AMRL\3\0\0\0", NewerFormatError, "newer Helix"), (b"2025-01-", HelixError, "not a Helix")],
)
def test_a_newer_or_foreign_log_is_refused_and_untouched(log, call, start, error, words):
    data = start + log.read_bytes()[len(start) :]
    log.write_bytes(data)
    with pytest.raises(error):
        LogReader(str(log))
    calls = {
        "store": {"text": "x"},
        "search": {"query": "x"},
        "topics": {"action": "compact", "log": True},
    }
    for tool, arguments in calls.items():
        with pytest.raises(HelixError, match=words):
            call(tool, **arguments)
    assert log.read_bytes() == data
