import pytest

from helix.agent.tools.calls import call_tool
from helix.entry.entry import Entry
from helix.entry.kinds import Document
from helix.index.reader import open_reader
from helix.search.query import Query
from helix.search.search import search
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner

SHOP = [
    "Every money column is an integer count of cents",
    "Releases go to one canary node for ten minutes",
    "Five failed logins lock the account",
    "Product pages are cached for two minutes",
]


@pytest.fixture
def embed(reader):
    return lambda: [Runner(reader.home).run(JOBS["embed"], s) for s in reader.home.all_stores()]


@pytest.fixture
def shop(call, embed):
    call("batch", entries=[{"text": text, "topic": f"shop/{n}"} for n, text in enumerate(SHOP)])
    embed()


def texts(reply):
    return [hit.entry.text for hit in reply.entries]


def test_a_note_is_found_by_other_words(shop, call):
    assert texts(call("search", query="wrong password too often, user blocked"))[0] == SHOP[2]


def test_an_unrelated_query_has_no_matches(shop, call):
    assert call("search", query="giraffe savanna migration").text == "no matches"


def test_the_end_of_a_long_note_is_found_by_meaning(shop, call, embed):
    ending = "Customers who cancel get their payment returned within a week." * 12
    long_note = "The compiler allocates registers by colouring a graph. " * 70 + ending
    call("batch", entries=[{"text": long_note}])
    embed()
    assert texts(call("search", query="refund policy", mode="semantic"))[0] == long_note


def test_a_note_in_a_long_backlog_is_not_beaten_for_lacking_a_vector(shop, call):
    backlog = [{"text": f"Unrelated filler number {n}"} for n in range(100)]
    call("batch", entries=[*backlog, {"text": "The canary node is named tweety"}])
    reply = call_tool(Writer(open_reader()), "search", {"query": "canary node name"})
    assert texts(reply)[0] == "The canary node is named tweety"
    assert reply.notices == ["101 entries are not embedded yet, and match by their words"]


def test_scores_are_scaled_over_both_stores(call):
    call("store", text="The deploy script needs a region and a profile")
    call("store", text="A region of the map", scope="global")
    hits = call("search", query="deploy script region", mode="or").entries
    assert [hit.keyword < 0.5 for hit in hits] == [False, True]


def test_age_settles_a_tie_and_never_buries_a_better_match(call):
    call("store", text="Webhook retries back off exponentially", date="2019-01-01")
    call("store", text="Webhook payloads hold signatures")
    assert "back off" in texts(call("search", query="webhook retries"))[0]
    assert "payloads" in texts(call("search", query="webhook", mode="or"))[0]


@pytest.mark.parametrize("mode", ["hybrid", "or"])
def test_the_newest_of_near_identical_notes_comes_first_even_with_room_for_one(call, mode):
    for seconds, date in ((30, "2025-01-01"), (90, "2025-03-01"), (60, "2025-02-01")):
        call("store", text=f"The mail timeout is {seconds} seconds", date=date)
    hits = call("search", query="mail timeout", mode=mode).entries
    assert [hit.entry.text.split()[4] for hit in hits] == ["90", "60", "30"]
    assert [hit.newer for hit in hits] == ["", hits[0].entry.id, hits[0].entry.id]
    assert texts(call("search", query="mail timeout", mode=mode, limit=1)) == [hits[0].entry.text]


def test_an_older_look_alike_stays_first_when_the_query_names_it(call):
    call("store", text="The billing service listens on port 8080", date="2025-01-01")
    call("store", text="The search service listens on port 8080")
    assert "billing" in texts(call("search", query="billing service port"))[0]


def test_a_successor_comes_first_though_only_the_old_note_matches(call):
    [old] = call("store", text="Jobs are queued in Redis").entries
    [middle] = call("store", text="We moved to RabbitMQ", supersedes=old.entry.id).entries
    call("store", text="SQLite does it all now", supersedes=middle.entry.id)
    reply = call("search", query="redis", mode="or")
    assert texts(reply)[0] == "SQLite does it all now"
    assert f"superseded by #{middle.entry.id}" in reply.text


def test_a_linked_note_comes_along(shop, call):
    call("store", text="Webhooks arrive twice", links="shop/0:0")
    reply = call("search", query="webhooks", mode="or")
    assert texts(reply) == ["Webhooks arrive twice", SHOP[0]]
    assert "related to #" in reply.text


def test_the_file_at_hand_settles_a_close_call(call, reader):
    call("store", text="Parsing needs a buffer", source="a.py")
    call("store", text="Parsing has a limit", source="b.py")
    for file in ("a.py", "b.py"):
        assert (
            search(reader, Query("parsing", "or", active_files=(file,))).hits[0].entry.file == file
        )


@pytest.mark.parametrize(("filler", "lifted"), [(0, True), (150, False)])
def test_a_match_lifts_its_neighbour_unless_they_were_imported(call, embed, filler, lifted):
    padding = [f"Line {n}" for n in range(filler)]
    train = [
        *padding,
        "Why does the export time out?",
        "The export read one row at a time",
        *padding,
    ]
    call("batch", entries=[{"text": text} for text in train], force=True)
    embed()
    first, second = call("search", query="why does the export time out").entries[:2]
    assert first.entry.text.startswith("Why")
    assert (second.neighbours > 0) == lifted


def test_a_note_stored_behind_a_backlog_of_fed_entries_is_found_by_meaning(reader, call):
    with Writer(reader).changing(reader.view()) as change:
        for number in range(100):
            change.add(Entry("docs", f"Section {number}", reader.now(), kind=Document("README.md")))
    call("store", text=SHOP[2], terse=True)
    assert texts(call("search", query="wrong password too often, user blocked")) == [SHOP[2]]


def test_one_search_embeds_only_a_little_and_the_next_goes_on(call):
    call("batch", entries=[{"text": f"{n} " + "word " * 450} for n in range(5)])
    waiting = [call("search", query="word").notices for _ in range(3)]
    assert [notices and notices[0][0] for notices in waiting] == ["3", "1", []]


@pytest.mark.parametrize("asked", ["3.12.1", "10.0.3.7", "PAY-1432"])
def test_a_version_an_address_or_a_ticket_matches_whole(call, asked):
    others = ("Poetry 1.12.3 is pinned", "The proxy is 10.0.7.3", "PAY-1423 and OPS-1432 are open")
    call("batch", entries=[{"text": text} for text in (f"We are stuck on {asked}", *others)])
    assert asked in call("search", query=asked).entries[0].entry.text


@pytest.mark.parametrize("prefix", ["", "#"])
def test_a_query_that_is_an_id_finds_that_entry(call, prefix):
    wanted = call("store", text="Deploys happen on Tuesdays").entries[0].entry.id
    assert [hit.entry.id for hit in call("search", query=prefix + wanted).entries] == [wanted]
