import pytest

from helix.agent.tools.table import TOPICS_ACTIONS
from helix.store.log.reader import LogReader
from tests.support.processes import ids_in


@pytest.mark.parametrize("detail", ["default", "tags", "index"])
def test_an_empty_store_has_stats(call, detail):
    assert call("topics", action="stats", detail=detail).text.count("0 ")


def test_every_action_that_needs_no_argument_answers_on_an_empty_store(call):
    for action in TOPICS_ACTIONS.keys() - {"entries", "xref", "import", "checkpoint"}:
        assert call("topics", action=action).text
    assert (
        call("topics", action="compact", apply=True, log=True).text == "merged 0 exact duplicates"
    )


def test_overviews_read_no_entry(call, monkeypatch):
    call("batch", entries=[{"text": f"see t{n % 7} {n}", "topic": f"t{n % 5}"} for n in range(50)])
    monkeypatch.setattr(LogReader, "entry_at", None)
    for action in ("list", "stats", "prune", "graph", "compact"):
        assert call("topics", action=action).text


def test_a_topic_that_was_emptied_is_not_listed(call):
    call("batch", entries=[{"text": "x", "topic": topic} for topic in ("a", "a/b", "c")])
    call("edit", action="delete", topic="c")
    assert [row["topic"] for row in call("topics").data["topics"]] == ["a", "a/b"]
    assert [row["topic"] for row in call("topics", topic="*/b").data["topics"]] == ["a/b"]


def test_recent_lists_the_newest_first_and_prune_the_rest(call, clock):
    ids = []
    for topic, days in (("old", 40), ("earlier", 2), ("later", 1)):
        ids += ids_in(call("store", text=topic, topic=topic, terse=True).text)
        clock.advance(days=days)
    assert ids_in(call("topics", action="recent").text) == [ids[2], ids[1]]
    assert [row["topic"] for row in call("topics", action="prune").data["topics"]] == ["old"]


def test_topics_refer_to_each_other_by_links_and_by_name(call):
    call("store", text="Cents everywhere", topic="shop/db")
    notes = [
        {"text": "Totals are summed in the db", "topic": "shop/api"},
        {"text": "Rounds down", "topic": "shop/api", "links": "shop/db:0"},
        {"text": "The db of the blog is another", "topic": "blog"},
        {"text": "Migrations of the shop db", "topic": "shop/db/migrations"},
        {"text": "[links: blog:0]\nis only text", "topic": "shop/api"},
    ]
    mention, link, *_ = ids_in(call("batch", entries=notes, verbose=True).text)
    xref = call("topics", action="xref", topic="shop/db")
    assert [found.entry.id for found in xref.entries] == [link, mention]
    assert call("topics", action="graph", focus="shop/db").data["edges"] == [
        {"from": "shop/api", "to": "shop/db", "links": 1, "mentions": 1}
    ]


def test_merging_copies_keeps_their_tags_and_the_links_to_them(call):
    copies = [{"text": "fact", "topic": "a", "tags": tag} for tag in "xy"]
    first, second = ids_in(call("batch", entries=copies, force=True, verbose=True).text)
    [linking] = ids_in(call("store", text="see", links=second, scope="global", terse=True).text)
    assert call("topics", action="compact").data["copies"] == [[first, second]]
    call("topics", action="compact", apply=True)
    [kept] = call("read", topic="a").entries
    assert (kept.entry.id, kept.entry.tags) == (first, ("x", "y"))
    assert call("read", id=linking).entries[0].entry.links == (f"#{first}",)


def test_the_same_words_in_other_topics_or_about_other_code_are_not_copies(call):
    places = [{"topic": "a", "source": "a.py"}, {"topic": "a", "source": "b.py"}, {"topic": "b"}]
    call("batch", entries=[place | {"text": "fact"} for place in places], force=True)
    assert call("topics", action="compact", apply=True).data["merged"] == 0
