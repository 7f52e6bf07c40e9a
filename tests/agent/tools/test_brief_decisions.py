import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Document, Episode
from helix.search.briefing.decisions import decision_in
from helix.transfer.feed.files import feed_project
from helix.writer.writer import Writer
from tests.support.transcripts import Chat

CHOICE = "We chose Postgres over SQLite for invoices, because two workers write at once."
ASKED = [{"query": "decisions"}, {"query": "Decision"}, {"focus": "decisions"}]


def add(reader, *entries):
    with Writer(reader).changing(reader.view()) as change:
        return [change.add(entry).id for entry in entries]


def episode(conclusion, date):
    kind = Episode(f"talk-{date}", request="Look into the storage", conclusion=conclusion)
    return Entry("conversations", kind.text(), date, kind=kind)


@pytest.mark.parametrize("asked", ASKED)
def test_the_decisions_are_what_was_decided_and_no_demo_post(call, reader, project, asked):
    files = {
        "content/posts/demo.md": "# Design decisions\n```js\nconst decisions = []\n```\n",
        "docs/adr/1-queue.md": "# Queue\n## Decision\nMail goes through one queue.\n",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True)
        (project / name).write_text(text)
    feed_project(Writer(reader))
    chat = Chat(reader).user("Where should the invoices be stored, with our two workers?")
    chat.agent(f"I read the schema.\n```sql\nselect 1\n```\n{CHOICE}").edit("db.py")
    chat.agent("Done.").feed()
    call("store", topic="shop", text="Prices are whole cents", tags="architecture,decision")
    call("store", topic="shop", text="Carts live in cookies", lesson="decision")
    call("store", topic="decisions", text="The logo stays green")
    call("store", topic="shop", text="The office is upstairs")
    text = call("brief", **asked).text
    for wanted in (CHOICE, "one queue", "whole cents", "in cookies", "stays green"):
        assert wanted in text
    for unwanted in ("```", "const", "select", "Done.", "upstairs"):
        assert unwanted not in text


def test_any_category_is_briefed_by_its_name(call):
    call("store", topic="shop", text="The cache outlives a deploy", tags="gotcha")
    call("store", topic="shop", text="Prices are whole cents", tags="decision")
    text = call("brief", query="gotchas").text
    assert "outlives" in text and "cents" not in text


def test_of_equal_decisions_the_newest_comes_first(call, reader):
    dates = (reader.now() - 10, reader.now() - 5_000, reader.now() - 100)
    ids = add(reader, *(episode(CHOICE.replace("two", str(date)), date) for date in dates))
    shown = [found.entry.id for found in call("brief", query="decisions").entries]
    assert shown == [ids[0], ids[2], ids[1]]


def test_many_records_leave_room_for_episodes(call, reader):
    texts = (f"Decision\nService {name} has a port of its own." for name in "abcdefghijklmnopq")
    kind, now = Document("docs/decisions.md"), reader.now()
    add(reader, *(Entry("docs", text, now, tags=("decision",), kind=kind) for text in texts))
    add(reader, episode(CHOICE, now))
    assert CHOICE in call("brief", query="decisions").text


def test_fed_code_is_no_decision(call, reader):
    text, kind = "Demo\n~~~js\nconst decision = decide()\n~~~", Document("demo.md")
    add(reader, Entry("demo", text, reader.now(), kind=kind), episode(CHOICE, reader.now()))
    assert "const" not in call("brief", query="decisions").text


def test_episodes_join_only_a_briefing_that_asks_for_decisions(call, reader):
    add(reader, episode(CHOICE, reader.now()))
    call("store", topic="shop", text="Invoices are mailed at night")
    for asked in ({}, {"query": "invoices"}, {"query": "conversations"}, {"focus": "gotchas"}):
        assert "Postgres" not in call("brief", **asked).text
    assert "Postgres" in call("brief", query="invoices", focus="decisions").text


@pytest.mark.parametrize(
    "conclusion",
    [
        "Done.",
        "Should we go with Postgres for the invoice tables?",
        "I recommend Postgres for the invoice tables, because two workers write at once.",
        "The export failed because the worker read the cache instead of the table.",
        "```\n# we chose Postgres for the invoice tables, because it locks rows\n```",
    ],
)
def test_a_receipt_a_question_advice_a_diagnosis_or_code_decides_nothing(conclusion):
    assert not decision_in(Episode(conclusion=conclusion)).text


def test_a_reason_in_the_next_sentence_is_quoted_too():
    said = "We went with Postgres for invoices. It lets two workers write at once."
    assert decision_in(Episode(conclusion=f"Tests pass. {said} Bye.")).text == said


def test_a_decision_that_was_taken_back_later_is_left_out(call, reader):
    cache = "We chose Redis for the thumbnail cache, because the web servers share it."
    earlier, later = "I removed Postgres from the old image.", "I removed Redis."
    add(reader, *map(episode, (earlier, CHOICE, cache, later), range(1, 5)))
    text = call("brief", query="decisions").text
    assert CHOICE in text and cache not in text
