from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Commit
from helix.search.spiral.insights import open_insights
from helix.store.layout import INSIGHTS, JUDGEMENTS
from tests.support.spiral import Jobs, put

REFUND = (
    "def refund(order):\n    cents = floor(order.total * 100)\n    return ledger.credit(cents)\n"
)
RETRIES = "Failed webhook deliveries are retried by the worker with exponential backoff"
ALERTS = "An alert fires when the worker has retried failed webhook deliveries with backoff"


@pytest.fixture
def store(call):
    return lambda text, **more: call("store", text=text, terse=True, **more).entries[0].entry.id


@pytest.fixture(params=[["embed"], []], ids=["with vectors", "without"])
def look(request, reader):
    """Runs the jobs, and gives the open insights."""
    jobs = Jobs(reader)
    return lambda: jobs(*request.param, "anchor", "relate", "insights") or open_insights(reader)


@pytest.fixture
def resolve(reader, call, look):
    """Makes the call of the one open insight, and checks that this settles it for good."""

    def resolve(kind, *ids):
        [insight] = look()
        assert (insight.kind, insight.ids) == (kind, ids)
        before = reader.view().arrays.count + reader.view("global").arrays.count
        call(insight.tool, **insight.arguments)
        assert open_insights(reader) == []
        assert look() == []
        assert reader.view().arrays.count + reader.view("global").arrays.count <= before
        return insight

    return resolve


@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_contradiction_is_resolved_by_superseding_the_older(reader, store, resolve, scope):
    new = store("The mail timeout is 60 seconds", topic="mail", scope=scope)
    old = store("The mail timeout is 30 seconds", topic="ops", scope=scope, date="2025-02-01")
    assert '"30" became "60"' in resolve("contradiction", old, new).message
    assert reader.successor(old).entry.id == new


@pytest.mark.parametrize(
    "again", ["Refunds round down to the cent", "Refunds round down to a cent."]
)
def test_a_duplicate_is_resolved_and_nothing_is_deleted(reader, store, resolve, again):
    old, new = store("Refunds round down to the cent"), store(again, force=True)
    resolve("duplicate", old, new)
    assert reader.find(old)


def test_a_missing_link_is_resolved_by_adding_it(reader, store, resolve):
    first, second = store(RETRIES, topic="webhooks"), store(ALERTS, topic="monitoring")
    resolve("link", first, second)
    assert reader.find(first).entry.links == (f"#{second}",)


def test_linking_a_pair_says_that_both_hold(store, look):
    old = store("Uploads may be 10 MB")
    store("Uploads may be 50 MB")
    assert len(look()) == 1
    store("Uploads may be 50 MB", links=old)
    assert look() == []


def test_two_spellings_of_a_topic_are_resolved_by_a_merge(reader, store, resolve):
    first = store("Orders are paged by cursor", topic="orders-api")
    store("A cancelled order keeps its number", topic="orders-api")
    stray = store("Clients must send an idempotency key", topic="api/order")
    resolve("merge", stray, first)
    assert reader.find(stray).entry.topic == "orders-api"


@pytest.mark.parametrize(("topic", "merges"), [("callbacks", 1), ("webhooks/outgoing", 0)])
def test_a_topic_that_mostly_repeats_another_should_merge_unless_it_is_a_subtopic(
    store, look, topic, merges
):
    facts = [RETRIES, "Each payload is signed with the endpoint's secret", "Events come unordered"]
    for fact in [*facts, "Endpoints are registered in the dashboard"]:
        store(fact, topic="webhooks")
    for fact in facts:
        store(f"{fact}, as agreed", topic=topic)
    calls = [insight.arguments for insight in look() if insight.kind == "merge"]
    assert calls == [{"action": "merge", "topic": topic, "into": "webhooks"}] * merges


def test_a_stale_entry_is_resolved_by_revising_it(reader, project, store, resolve):
    (project / "pay.py").write_text(REFUND)
    stale = store("`refund` rounds down", source="pay.py:1")
    (project / "pay.py").write_text("def refund(order):\n    raise Unsupported('ask finance')\n")
    assert resolve("stale", stale).arguments["action"] == "revise"


def test_an_entry_whose_file_is_gone_is_resolved_by_deleting_it(project, store, resolve):
    (project / "pay.py").write_text(REFUND)
    stale = store("`refund` rounds down", source="pay.py:1")
    (project / "pay.py").unlink()
    assert resolve("stale", stale).arguments["action"] == "delete"


def test_an_insight_goes_when_its_entry_is_corrected(reader, call, store, look):
    old = store("The mail timeout is 30 seconds")
    store("The mail timeout is 60 seconds")
    assert len(look()) == 1
    call("edit", action="revise", id=old, text="Invoices are numbered by year")
    assert open_insights(reader) == look() == []


def test_fed_entries_and_notes_on_two_files_need_no_tidying(reader, store, look):
    put(reader, [Entry("history", f"Bump ruff to 0.{n}", 0, kind=Commit("1a2b")) for n in range(3)])
    store("This module is not thread safe", topic="shop", source="cart.py")
    store("This module is thread safe", topic="shop", source="mail.py")
    assert look() == []


def test_no_word_of_an_entry_is_copied(reader, store, look):
    store("Sessions are stored in Zanzibar", topic="quokka")
    store("Sessions are stored in Timbuktu", topic="quokkas")
    assert [insight.kind for insight in look()] == ["contradiction", "merge"]
    for name in (INSIGHTS, JUDGEMENTS):
        data = Path(reader.view().store.file(name)).read_bytes().lower()
        assert not any(word in data for word in (b"zanzibar", b"timbuktu", b"quokka"))
