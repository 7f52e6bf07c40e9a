from pathlib import Path

import pytest

from helix.entry.history import revised
from helix.errors import HelixError
from helix.limits import MIB, REPLY_CHARACTERS
from tests.support.processes import ids_in
from tests.support.traces import files_holding

KEY = "AKIA" + "Q7ZP4MXW2KD5RB3N"


@pytest.mark.parametrize("order", [("30", "60"), ("60", "30")])
def test_a_corrected_fact_is_kept_and_comes_first(call, order):
    older, newer = (call("store", text=f"The mail timeout is {n} seconds") for n in order)
    older_id, newer_id = older.entries[0].entry.id, newer.entries[0].entry.id
    assert ids_in(newer.text) == [newer_id, older_id]
    for mode in ("hybrid", "or"):
        reply = call("search", query="mail timeout", mode=mode)
        assert [found.entry.id for found in reply.entries] == [newer_id, older_id]
        assert f"newer: #{newer_id}" in reply.text


def test_a_key_is_in_no_file_and_no_reply(call, reader):
    secret = "9f86d081884c7d659a2feaa0c55ad015"
    text = f"To deploy, export API_KEY={secret} first"
    writes = [
        call(
            "store", text=text, topic="a", tags=[KEY], links=[KEY], source=f"https://u:{secret}@h"
        ),
        call("batch", entries=[{"text": text, "topic": f"b {KEY}"}], verbose=True),
        call("edit", action="append", topic="a", text=text),
        call("edit", action="revise", topic="a", text=text, tags=[KEY]),
        call("edit", action="tag", topic="a", tags=[f"x {KEY}"]),
        call("edit", action="rename", topic="a", new_name=KEY),
        call("topics", action="checkpoint", task=text, next=KEY, files=[KEY]),
        call("topics", action="import", json={"c": [{"ts": 29_000_000, "body": text}]}),
    ]
    assert all("masked" in " ".join(reply.notices) + reply.text for reply in writes)
    reads = [call("search", queries=[text, KEY], expand=True), call("topics", action="resume")]
    assert "export API_KEY=[masked] first" in reads[0].text
    for reply in writes + reads:
        assert secret not in reply.full_text()
        assert KEY.lower() not in reply.full_text().lower()
    call("topics", action="reindex")
    assert files_holding(Path(reader.home.path), secret, KEY) == []


def test_the_same_text_again_adds_its_tags_links_and_source(call):
    other = call("store", text="other", topic="b").entries[0].entry.id
    first = call("store", text="fact", topic="a", tags="x").entries[0].entry
    reply = call("store", text="fact", topic="a", tags="y", links="b:0", source="a.py:1")
    assert reply.text == f"already stored in a[0] #{first.id}; updated its links, source, tags"
    [found] = call("read", topic="a").entries
    richer = first.changed(tags=("x", "y"), links=(f"#{other}",), source="a.py:1")
    assert found.entry == revised(first, richer)
    assert "pass force" in call("store", text="fact", topic="a", tags="y").text


def test_the_same_text_again_can_supersede(call):
    old, new = (call("store", text=text, topic="a").entries[0].entry.id for text in ("v1", "v2"))
    assert ids_in(call("store", text="v2", supersedes=old).text) == [new, old]
    assert f"superseded by #{new}" in call("read", id=old).text


def test_a_superseded_fact_that_is_true_again_is_stored_anew(call):
    old = call("store", text="v1").entries[0].entry.id
    call("store", text="v2", supersedes=old)
    assert call("store", text="v1").text.startswith("stored in general[2]")


def test_copies_within_a_batch_become_one_entry_with_all_their_tags(call):
    call("batch", entries=[{"text": "fact", "tags": tag} for tag in "xyz"])
    assert [found.entry.tags for found in call("read", topic="general").entries] == [
        ("x", "y", "z")
    ]


def test_a_link_within_a_batch_is_pinned(call):
    reply = call("batch", entries=[{"text": "one", "links": "general:1"}, {"text": "two"}])
    one, two = (found.entry for found in call("read", topic="general").entries)
    assert (one.links, reply.notices) == ((f"#{two.id}",), [])


def test_a_broken_link_is_kept_with_a_warning(call):
    assert call("store", text="x", links="nope:3").notices == [
        'warning: the link "nope:3" is broken'
    ]


def test_half_a_character_is_stored_and_searched_for(call):
    call("store", text="broken \ud83d emoji", topic="t\udcff", tags=["\ud83dx"])
    assert "broken \ufffd emoji" in call("search", queries=["emoji \ud83d"], mode="or").text


def test_replies_stay_within_their_limit(call):
    call("store", text="word " * (MIB // 5), topic="huge", terse=True)
    entries = [{"text": f"word {n} " * 60, "topic": "t" * 255} for n in range(1000)]
    assert len(ids_in(call("batch", entries=entries, verbose=True).text)) == 1000
    for tool, arguments, way_out in (
        ("read", {"topic": "huge"}, "helix read --id"),
        ("read", {"topic": "t" * 255}, "more left out"),
        ("search", {"query": "word", "limit": 5000, "mode": "or"}, "more left out"),
        ("topics", {"action": "entries", "topic": "t" * 255}, "more left out"),
        ("topics", {"action": "recent"}, "more left out"),
        ("topics", {"action": "session"}, "more left out"),
    ):
        text = call(tool, **arguments).full_text()
        assert len(text) <= REPLY_CHARACTERS
        assert way_out in text


REFUSALS = [
    ("store", {}, '"text" is missing'),
    ("store", {"text": " \n"}, '"text" is empty'),
    ("store", {"text": 5}, '"text" is 5; give a string'),
    ("store", {"text": ["a"]}, '"text" is a list'),
    ("store", {"text": "x", "topik": "a"}, 'the nearest is "topic"'),
    ("store", {"text": "x", "topic": "é" * 128}, "256 bytes"),
    ("store", {"text": "x", "topic": "!?"}, "no letter or digit"),
    ("store", {"text": "x" * (MIB + 1)}, "helix feed"),
    ("store", {"text": "x", "confidence": "nan"}, "from 0 to 1"),
    ("store", {"text": "x", "confidence": 1.5}, "from 0 to 1"),
    ("store", {"text": "x", "force": "maybe"}, "true or false"),
    ("store", {"text": "x", "tags": [1]}, "a list of strings"),
    ("store", {"text": "x", "tags": "[" * 5000}, "a list of strings"),
    ("store", {"text": "x", "scope": "all"}, "one of project, global"),
    ("store", {"text": "x", "date": "2026-02-30"}, "give a date"),
    ("store", {"text": "x", "date": "9999-01-01"}, "between 1910 and 2052"),
    ("store", {"text": "x", "date": "0001-01-01"}, "date"),
    ("store", {"text": "x", "date": f"{'x' * 24} {KEY}"}, "give a date"),
    ("store", {"text": "x", "supersedes": KEY}, "which is no entry"),
    ("store", {"text": "x", KEY: 1}, "there is no argument"),
    ("batch", {"entries": []}, "is empty"),
    ("batch", {"entries": "[{"}, "a list of objects"),
    ("batch", {"entries": [{"text": "x"}, KEY]}, "entries[1]"),
    ("batch", {"entries": [{"text": "x"}, {"text": "y", "date": "soon"}]}, "entries[1]"),
    ("batch", {"entries": [{"text": "x"}] * 1001}, "a batch holds 1,000"),
    ("search", {}, '"query" is missing'),
    ("search", {"query": "x", "limit": 0}, "from 1"),
    ("search", {"query": "x", "limit": 2.5}, "a whole number"),
    ("search", {"query": "x", "after": "last spring"}, '"after" is "last spring"'),
    ("search", {"queries": ["x"] * 21}, "20 at most"),
    ("read", {}, 'give an "id" or a "topic"'),
    ("read", {"topic": KEY}, "there is no topic"),
    ("read", {"topic": "a", "index": 2}, "from 0 to 1"),
    ("read", {"id": "12"}, "8 letters and digits"),
    ("read", {"id": "zzzzzzzz"}, "there is no entry"),
    ("edit", {"action": "erase"}, "one of append, revise"),
    ("edit", {"action": "delete"}, "name the entry"),
    ("edit", {"action": "delete", "all": True}, "name the entry"),
    ("edit", {"action": "delete", "topic": "a"}, "all=true"),
    ("edit", {"action": "delete", "match_str": "fox"}, "2 entries match"),
    ("edit", {"action": "delete", "match_str": KEY}, "no entry matches"),
    ("edit", {"action": "delete", "topic": "a", "index": 0, "match_str": "blue"}, "does not hold"),
    ("edit", {"action": "revise", "topic": "a", "index": 0}, '"text" is missing'),
    ("edit", {"action": "append", "topic": "a", "text": "x" * MIB}, "helix feed"),
    ("edit", {"action": "tag", "topic": "a", "index": 0}, 'give "tags"'),
    ("edit", {"action": "rename", "topic": "a", "new_name": "b"}, "use merge"),
    ("edit", {"action": "rename", "topic": "a", "new_name": "n" * 256}, "256 bytes"),
    ("edit", {"action": "merge", "topic": "a", "into": "A"}, "has that name already"),
    ("edit", {"action": "merge", "topic": "a", "into": "c"}, "use rename"),
    ("edit", {"action": "move", "topic": "a", "into": "b"}, "give project or global"),
    ("edit", {"action": "restore", "topic": "a", "index": 0}, "no earlier version"),
    ("topics", {"action": "tidy"}, "one of list, recent"),
    ("topics", {"action": "entries"}, '"topic" is missing'),
    ("topics", {"action": "compact", "topic": "c", "apply": True}, "there is no topic"),
    ("topics", {"action": "recent", "days": -1}, "above 0"),
    ("topics", {"action": "checkpoint", "next": "x"}, '"task" is missing'),
    ("topics", {"action": "checkpoint", "task": "x" * 30_000}, "the limit is 20,000"),
    ("trace", {}, "there is no tool"),
]


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(call, reader):
    notes = (("a", "red fox"), ("a", "blue fox"), ("b", "owl"))
    call("batch", entries=[{"topic": topic, "text": text} for topic, text in notes])

    def contents():
        return {p: p.read_bytes() for p in Path(reader.home.path).rglob("*") if p.is_file()}

    before = contents()
    for tool, arguments, cause in REFUSALS:
        with pytest.raises(HelixError) as refusal:
            call(tool, **arguments)
        assert cause in str(refusal.value)
        assert KEY[:10] not in str(refusal.value)
        assert contents() == before
