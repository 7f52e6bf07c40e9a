import gzip
import json
import shutil
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Document, Fix
from helix.index.derived import TAGS, Tagging
from helix.index.view import View
from helix.writer.writer import Writer
from tests.support.processes import ids_in, server
from tests.support.spiral import publish_summary

SAMPLE = Path(__file__).parents[2] / "samples/original/data.log"
TITLES = ["ARCHITECTURE", "DATA FLOW", "INVARIANTS", "GOTCHAS"]
TITLES += ["DECISIONS", "HOW-TO", "PERFORMANCE", "GAPS"]


def add(reader, *entries):
    with Writer(reader).changing(reader.view()) as change:
        return [change.add(entry).id for entry in entries]


def line_with(text, piece):
    [line] = [line for line in text.splitlines() if piece in line]
    return line


def test_every_argument_works_through_the_client(tmp_path):
    (tmp_path / "kb").mkdir()
    shutil.copy(SAMPLE, tmp_path / "kb")
    with server(tmp_path / "kb") as tool:
        whole = tool("brief")
        assert whole.startswith("everything: 27 entries") and len(whole.splitlines()) == 15
        assert all(f"\n{title} #" in whole for title in TITLES)
        assert "14 more left out" in whole
        assert len(set(ids_in(tool("brief", detail="full")))) == 27
        assert len(tool("brief", compact="true")) < 0.7 * len(whole)

        assert tool("brief", query="shop/api").startswith("shop/api: 8 entries")
        assert tool("brief", query="shop/*").startswith("shop/*: 22 entries")
        assert "dedupe on event_id" in tool("brief", query="payment webhooks")
        assert tool("brief", query="nowhere/*") == "no matches"

        scan = tool("brief", detail="scan").splitlines()
        assert [line.partition(" (")[0] for line in scan[1:9]] == TITLES
        focused = tool("brief", focus="gotchas, how-to").splitlines()
        assert {line.split()[0] for line in focused[1:]} - {"LINKED"} == {"GOTCHAS", "HOW-TO"}
        assert "invariants" in tool.refusal("brief", focus="trivia")
        assert "scan" in tool.refusal("brief", detail="long")

        for budget in (0, 5, 40, 100, 300):
            assert len(tool("brief", budget=budget)) <= 4 * budget
        assert ids_in(tool("brief", budget=100)) and "left out" in tool("brief", budget=100)
        context = tool("brief", detail="context", query="money", budget="200")
        assert "integer count of cents" in context and len(context) <= 800
        assert "focus" in tool.refusal("brief", detail="context", focus="gaps")

        tool("store", text="an old fact", topic="dated", date="2024-03-01")
        tool("store", text="a new fact", topic="dated")
        recent = tool("brief", query="dated", since=24)
        assert "a new fact" in recent and "an old fact" not in recent


def test_an_empty_store_says_so(call):
    assert call("brief").text == "nothing is stored yet"


def test_copies_share_one_line(call):
    call("batch", entries=[{"text": "gotcha: the cache is per process"}] * 3, force=True)
    text = call("brief").text
    assert line_with(text, "per process").endswith("×3") and "left out" not in text


def test_a_changed_fact_shows_its_latest_version_and_then_the_earlier(call):
    call("store", text="The mail timeout is 30 seconds", date="2024-01-05")
    call("store", text="The mail timeout is 60 seconds")
    line = line_with(call("brief").text, "mail timeout")
    assert line.index("60 seconds") < line.index("earlier") < line.index("30 seconds")


def test_a_superseded_entry_appears_only_behind_its_successor(call):
    [old] = call("store", text="decision: sessions live in Redis", topic="auth").entries
    call("store", text="We keep logins in signed cookies now", supersedes=old.entry.id)
    line = line_with(call("brief", query="auth").text, "Redis")
    assert line.index("signed cookies") < line.index(f"superseded #{old.entry.id}")


def test_links_are_followed_one_step(call):
    call("store", text="two steps away", topic="far")
    call("store", text="one step away", topic="near", links="far:0")
    call("store", text="the start", topic="here", links="near:0")
    text = call("brief", query="here").text
    assert line_with(text, "one step").startswith("LINKED") and "two steps" not in text


def test_wording_sorts_an_untagged_entry_and_picks_its_sentence(call):
    filler = "The pool was written last spring for the importer. " * 5
    call("store", text=f"pool: reuse handles\n{filler}A handle must never outlive its pool.")
    line = line_with(call("brief").text, "pool: reuse handles — A handle must never outlive")
    assert line.startswith("INVARIANTS")


def test_code_blocks_stay_out_of_a_line(call):
    code = "```\nassert handle must never be None, or else\n```\n" * 6
    call("store", text=f"Pools\n{code}Each worker opens its own pool of connections.")
    assert "Pools — Each worker opens its own pool" in call("brief").text


def test_a_derived_tag_counts_like_a_tag(call, reader):
    [entry] = add(reader, Entry("t", "The printer eats labels", 0))
    assert "\nNOTES" in call("brief").text
    TAGS.publish(reader.view().store, {entry: Tagging(0, ("gotcha",))})
    assert "\nGOTCHAS" in call("brief").text


def test_a_summary_stands_in_for_its_originals_while_they_are_unchanged(call, reader):
    texts = ("Labels need a font", "The printer is on port 9100")
    ids = add(reader, *(Entry("t", text, 0) for text in texts))
    publish_summary(reader.view(), ids, "t", "\n".join(texts))
    line = line_with(call("brief").text, "summary of")
    assert all(text in line for text in texts) and set(ids_in(line)) == set(ids)
    assert len(call("brief").text.splitlines()) == 2
    call("edit", action="revise", id=ids[1], text="The printer is on port 631")
    assert "summary of" not in call("brief").text and "9100" not in call("brief").text


def test_remembered_fixes_stay_out(call, reader):
    add(
        reader,
        Entry("fixes", "KeyError: price", 0, kind=Fix(signature="1")),
        Entry("t", "a price", 0),
    )
    for query in ("", "fixes", "price"):
        assert "KeyError" not in call("brief", query=query).text


def test_fed_entries_get_only_the_room_that_deliberate_ones_leave(call, reader):
    fed = [
        Entry("t", f"{n}a {n}b {n}c must never fail", 0, tags=("invariant",), kind=Document("a.md"))
        for n in range(300)
    ]
    add(reader, *fed)
    own = add(reader, *(Entry("t", f"{n}x {n}y {n}z", 0) for n in range(10)))
    shown = ids_in(call("brief").text)
    assert set(own) < set(shown) and len(shown) == 13


def test_global_entries_are_included_and_marked(call):
    call("store", text="gotcha: local", topic="t")
    call("store", text="gotcha: sed differs on macOS", topic="t", scope="global")
    assert "global" in line_with(call("brief", query="t").text, "sed differs")


def test_a_tag_outweighs_the_wording(call):
    call("store", text="We deliberately chose, and decided on, a slower lock", tags="gotcha")
    assert "\nGOTCHAS" in call("brief").text
    assert "none in that focus" in call("brief", focus="decisions").text


def test_a_write_shows_in_the_next_briefing(call):
    [old] = call("store", text="The ledger must balance", topic="shop").entries
    assert "\nINVARIANTS" in call("brief", query="shop").text
    call("edit", action="revise", id=old.entry.id, text="Beware of the ledger's rounding")
    assert "\nGOTCHAS" in call("brief", query="shop").text
    call("store", text="All this is gone", topic="other", supersedes=old.entry.id, scope="global")
    assert "All this is gone" in call("brief", query="shop").text


def test_a_large_category_leaves_room_for_the_others(call, reader):
    add(reader, Entry("t", "Rows are kept for a year", 0, tags=("decision",)))
    add(reader, *(Entry("t", f"{n}a {n}b {n}c", 9, tags=("gotcha",)) for n in range(50)))
    assert line_with(call("brief").text, "for a year").startswith("DECISIONS")


def test_hundreds_of_copies_hide_no_other_entry(call, reader):
    add(reader, Entry("t", "Rows are kept for a year", 0))
    add(reader, *(Entry(f"t{n}", "Licensed as the rest is", 9) for n in range(300)))
    text = call("brief").text
    assert line_with(text, "Licensed").endswith("×300") and "for a year" in text


def test_boilerplate_in_several_files_gets_one_line(call, reader):
    notice = "This file was generated from the schema, so change that and not this. " * 5
    add(reader, *(Entry("t", f"{notice}{name}", 0, source=f"{name}.py") for name in "abc"))
    assert len(ids_in(call("brief").text)) == 1


def test_the_readme_leads_the_architecture(call, reader):
    fed = {"tags": ("architecture",), "kind": Document("docs")}
    add(reader, Entry("t", "Shop sells hats", 0, source="README.md:1", **fed))
    layers = (f"The {n}a {n}b layer of {n}c" for n in range(20))
    add(reader, *(Entry("t", text, 9, source="docs/design.md", **fed) for text in layers))
    assert "Shop sells hats" in call("brief").text.splitlines()[1]


@pytest.mark.parametrize("text", ["```\nx = 1\n```", "1234", "Title\n1234", "- -", "<!-- a -->"])
def test_an_entry_with_no_prose_still_gets_a_line(call, reader, text):
    [entry] = add(reader, Entry("t", text, 0))
    assert text.split()[-1] in line_with(call("brief").text, f"NOTES #{entry} ")


def test_a_large_topic_becomes_fifteen_lines_from_few_reads(call, reader, shared, monkeypatch):
    with gzip.open(shared / "eval/corpus.jsonl.gz") as lines:
        notes = [note for note in map(json.loads, lines) if note["topic"] == "curl-lib"]
    add(reader, *(Entry("lib", n["text"], i, source=n["source"]) for i, n in enumerate(notes)))
    reads, read = [], View.entry
    monkeypatch.setattr(View, "entry", lambda view, row: reads.append(row) or read(view, row))
    text = call("brief", query="lib").text
    assert len(text.splitlines()) == 15 and len(reads) < 400
    assert "lib/multi.c (114)" in text and sum(f"\n{title} " in text for title in TITLES) >= 6
