import shutil
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.processes import ids_in

ORIGINAL_LOG = Path(__file__).parents[2] / "samples/original/data.log"


@pytest.fixture
def ids(call):
    notes = [{"text": text, "topic": "a"} for text in ("red fox", "blue fox", "owl")]
    return ids_in(call("batch", entries=notes, verbose=True).text)


def texts(call, **where):
    return [found.entry.text for found in call("read", **{"topic": "a"} | where).entries]


def test_an_ambiguous_target_is_refused_with_the_candidates(call, ids):
    with pytest.raises(HelixError) as refusal:
        call("edit", action="delete", topic="a", match_str="fox")
    assert ids_in(str(refusal.value)) == ids[:2]


def test_append_with_a_topic_alone_goes_to_its_last_entry(call, ids):
    call("edit", action="append", topic="a", text="hoots")
    assert texts(call) == ["red fox", "blue fox", "owl\nhoots"]


def test_a_deleted_entry_is_restored_by_its_words_to_its_place(call, ids):
    call("edit", action="delete", id=ids[1])
    assert call("edit", action="restore", match_str="blue").text.startswith(f"restored #{ids[1]}")
    assert texts(call) == ["red fox", "blue fox", "owl"]


def test_a_deleted_topic_is_restored_whole(call, ids):
    call("edit", action="delete", topic="a", all=True)
    call("edit", action="restore", topic="a", all=True)
    assert ids_in(call("read", topic="a").text) == ids


def test_an_entry_deleted_after_a_move_is_restored_where_it_last_was(call, ids):
    call("edit", action="move", id=ids[2], into="global")
    with pytest.raises(HelixError, match="moved"):
        call("edit", action="restore", id=ids[2], scope="project")
    call("edit", action="revise", id=ids[2], text="barn owl")
    call("edit", action="delete", id=ids[2])
    call("edit", action="restore", id=ids[2])
    assert (texts(call), texts(call, scope="global")) == (["red fox", "blue fox"], ["barn owl"])


def test_a_topic_means_the_projects_before_the_global_one(call, ids):
    call("store", text="shared", topic="a", scope="global")
    call("edit", action="delete", topic="a", all=True)
    assert texts(call) == ["shared"]


def test_a_whole_topic_moves(call, ids):
    call("edit", action="move", topic="a", into="global")
    assert ids_in(call("read", topic="a", scope="global").text) == ids
    assert call("topics", scope="project").data["topics"] == []


def test_the_originals_links_keep_their_targets_when_positions_shift(tmp_path):
    shutil.copy(ORIGINAL_LOG, tmp_path)
    reader = open_reader(str(tmp_path))
    linking = next(entry for entry in reader.view().entries() if entry.links)
    topic, index = linking.links[0].split(":")
    target = call_tool(Writer(reader), "read", {"topic": topic, "index": index}).entries[0].entry
    call_tool(Writer(reader), "edit", {"action": "rename", "topic": topic, "new_name": "elsewhere"})
    assert reader.find(linking.id).entry.links[0] == f"#{target.id}"


@pytest.mark.parametrize("action", ["revise", "append"])
def test_new_text_is_anchored_to_the_code_as_it_is_now(call, project, action):
    (project / "a.py").write_text("LIMIT = 1\n")
    before = call("store", text="the limit", source="a.py:1").entries[0].entry
    (project / "a.py").write_text("LIMIT = 2\n")
    after = call("edit", action=action, id=before.id, text="is two").entries[0].entry
    assert before.anchor not in ("", after.anchor)


def test_deleting_the_middle_of_a_chain_does_not_revive_the_oldest_fact(call, reader):
    ids = [""]
    for text in ("Jobs run in cron", "We moved to Redis", "SQLite does it now"):
        ids.append(call("store", text=text, supersedes=ids[-1], terse=True).entries[0].entry.id)
    call("edit", action="delete", id=ids[2])
    assert reader.successor(ids[1]).entry.id == ids[3]


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "delete", "tags": "old", "all": True},
        {"action": "merge", "index": 0, "into": "b"},
        {"action": "rename", "match_str": "one", "new_name": "c"},
    ],
)
def test_an_argument_that_cannot_narrow_an_action_is_refused(call, arguments):
    call("batch", entries=[{"text": t, "topic": topic} for t in ("one", "two") for topic in "ab"])
    with pytest.raises(HelixError, match="takes"):
        call("edit", topic="a", **arguments)
    assert len(call("read", topic="a").entries) == 2
