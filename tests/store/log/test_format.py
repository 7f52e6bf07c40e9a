import json
import shutil
import time
from calendar import timegm
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix import clock
from helix.agent.tools.calls import call_tool
from helix.entry.body import format_body, parse_body
from helix.entry.entry import Entry
from helix.index.reader import open_reader
from helix.store.log import format1, records
from helix.store.log.reader import LogReader
from helix.writer.writer import Writer

ORIGINAL = Path(__file__).parents[2] / "samples/original"
ZONES = ["UTC0", "NPT-5:45", "PST8PDT,M3.2.0,M11.1.0"]
TRICKY = [
    "\0",
    "\1",
    "\2",
    "\3",
    "0",
    "1",
    "3",
    "\n",
    "[id: abcdefgh]",
    "[tags: a]",
    "é",
    "用",
    " ",
]


@pytest.fixture(params=ZONES)
def zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def original(tmp_path):
    (tmp_path / "old").mkdir()
    shutil.copy(ORIGINAL / "data.log", tmp_path / "old")
    return open_reader(str(tmp_path / "old"))


def local_minute(entry):
    return time.localtime(clock.to_unix(entry.date))[:5]


def test_the_bytes_of_each_record_are_fixed():
    entry = Entry("db", "Use cents.", 1000, "abcd1234", tags=("money",))
    assert records.HEADER == b"AMRL\2\0\0\0"
    assert records.encode_entry(entry, 8) == (
        b"\x03O\x00\x00\x00I&N\x80"
        b'{"topic":"db","text":"Use cents.","date":1000,"id":"abcd1234","tags":["money"]}'
    )
    assert records.encode_tombstone(8, 61) == b"\x02\x2a\xb1\x5e\x08\x00\x00\x00"
    in_format_1 = b"\1\2\x27\0\0\0\xe8\3\0\0\x7b\x74db[tags: money]\n[id: abcd1234]\nUse cents."
    assert records.decode_entry(in_format_1, 8) == entry


@given(st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), max_size=12).map("".join))
def test_any_text_comes_back_and_holds_no_byte_that_starts_a_record(text):
    entry = Entry("t", text, 0, "abcd1234")
    body = format_body(entry)
    assert parse_body("t", body, 0) == entry
    assert not set(body) & {"\0", "\1", "\2"}


def test_metadata_cannot_start_a_line_of_its_own():
    entry = Entry("t", "text", 0, "abcd1234", source="a.py]\n[id: zzzzzzzz]\n\1")
    found = parse_body("t", format_body(entry), 0)
    assert (found.id, found.text) == ("abcd1234", "text")


def test_metadata_may_stand_anywhere_in_a_record_with_no_id():
    found = parse_body("t", "first\n[tags: a, b]\nsecond\n[source: a.py:1]", 0)
    assert (found.text, found.tags, found.source) == ("first\nsecond", ("a", "b"), "a.py:1")


def test_a_record_is_sound_only_at_its_own_offset():
    assert records.decode_entry(records.encode_entry(Entry("t", "x", 0), 8), 9) is None
    assert records.decode_tombstone(records.encode_tombstone(8, 50), 51) is None


def test_our_times_are_utc_minutes_from_2024(zone, call, reader):
    call("store", text="dated", date="2024-01-02T00:05Z")
    call("store", text="earlier", date="2023-12-31T23:00Z")
    log = LogReader(reader.view().store.log)
    times = [record.entry.date for record in log.scan()]
    assert times == [24 * 60 + 5, -60]


@pytest.mark.parametrize("wall", [(2025, 1, 15, 9, 30), (2025, 7, 15, 23, 59)])
def test_the_originals_times_are_local_minutes_from_1970(zone, wall):
    record = format1.ENTRY_HEAD.pack(1, 1, 1, timegm((*wall, 0)) // 60, 0) + b"tx"
    assert local_minute(records.decode_entry(record, 8)) == wall


def test_the_originals_log_opens_with_its_27_notes_and_their_dates(zone, original):
    exported = json.loads((ORIGINAL / "export.json").read_text(), object_pairs_hook=list)
    expected = [
        (topic, parse_body(topic, note["body"], 0).text, time.gmtime(note["ts"] * 60)[:5])
        for topic, notes in exported
        for note in map(dict, notes)
    ]
    entries = list(original.view().entries())
    assert sorted((e.topic, e.text, local_minute(e)) for e in entries) == sorted(expected)
    assert len({entry.id for entry in entries}) == 27
    assert not original.view().damage()


def test_the_originals_notes_keep_their_ids_through_edits_and_compaction(original):
    before = {entry.id: entry.date for entry in original.view().entries()}
    call_tool(
        Writer(original), "edit", {"action": "append", "id": next(iter(before)), "text": "More."}
    )
    call_tool(Writer(original), "topics", {"action": "compact", "log": True})
    reopened = open_reader(original.home.path).view()
    assert {entry.id: entry.date for entry in reopened.entries()} == before
