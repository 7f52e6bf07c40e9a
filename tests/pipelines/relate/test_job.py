import os

import pytest

from helix.entry.entry import Entry
from helix.index.derived import RELATIONS
from helix.index.view import View
from helix.store.layout import DATABASE
from tests.support.spiral import Jobs, put

RETRY = "Failed webhook deliveries are retried five times with exponential backoff"
RETRY_TOO = "The worker retries failed webhook deliveries with exponential backoff and jitter"
OTHER = "Product images are resized to squares when they are uploaded"


@pytest.fixture
def store(call):
    return lambda text, **more: call("store", text=text, terse=True, **more).entries[0].entry.id


@pytest.fixture
def jobs(reader):
    return Jobs(reader)


@pytest.fixture
def related(reader):
    return reader.view().related


def test_links_supersession_and_a_shared_source_relate_both_ways(store, jobs, related):
    cents = store("Amounts are in cents", source="money.py:3")
    linking = store("Coupons never stack", links=cents)
    beside = store("Formatting follows the locale", source="money.py:90")
    successor = store("Discounts may be combined", supersedes=linking)
    jobs("relate")
    assert related(cents) == [("linked", linking), ("source", beside)]
    assert related(linking) == [("link", cents), ("superseded", successor)]
    assert related(successor) == [("supersedes", linking)]


@pytest.mark.parametrize("before", [["embed"], []], ids=["by meaning", "with no vectors"])
def test_similar_entries_are_related_until_one_changes(store, call, jobs, related, before):
    first, other = store(RETRY), store(OTHER)
    jobs(*before, "relate")
    second = store(RETRY_TOO)
    jobs(*before, "relate")
    assert (related(first), related(other)) == ([("similar", second)], [])

    call("edit", action="revise", id=first, text="Invoices are numbered by year")
    jobs(*before, "relate")
    assert related(first) == related(second) == []


def test_entries_are_compared_again_when_their_vectors_come(store, jobs, related):
    first = store("Customers log in with a single-use code sent by email")
    second = store("Customer login works with an emailed one-time passcode")
    jobs("relate")
    assert related(first) == []
    jobs("embed", "relate")
    assert related(first) == [("similar", second)]


def test_a_deleted_entry_leaves_every_relation(store, call, jobs, related):
    gone = store(RETRY, source="hooks.py")
    kept = store(RETRY_TOO, source="hooks.py", links=gone)
    jobs("relate")
    call("edit", action="delete", id=gone)
    jobs("relate")
    assert related(kept) == related(gone) == []


def test_a_related_entry_comes_along_with_a_search_hit(store, call, jobs):
    store(f"{RETRY}, says Marzipan")
    second = store(RETRY_TOO)
    jobs("relate")
    assert second in call("search", query="marzipan", mode="or").text


def test_only_what_is_new_is_read(reader, store, jobs, monkeypatch):
    put(reader, [Entry("notes", f"Shelf {n} holds crate {n * 7}", 0) for n in range(300)])
    jobs("reindex", "relate", "insights")
    store(RETRY)
    read, entry = [], View.entry
    monkeypatch.setattr(View, "entry", lambda view, row: read.append(row) or entry(view, row))
    jobs("relate")
    assert set(read) == {300}


def test_a_long_backlog_is_worked_off_in_turns(reader, jobs, related, monkeypatch):
    monkeypatch.setattr("pipelines.runtime.runner.TURN_SECONDS", 0)
    monkeypatch.setattr("pipelines.relate.ROWS_PER_STEP", 4)
    ids = put(reader, [Entry("notes", f"w{n}x", 0, source="a.py") for n in range(10)])
    jobs("relate")
    assert all(related(entry_id) for entry_id in ids)


@pytest.mark.parametrize("lost", [DATABASE, RELATIONS.name])
def test_a_lost_file_is_made_again(reader, store, call, jobs, related, lost):
    first, second, gone = store(RETRY), store(RETRY_TOO), store(f"{RETRY}, always")
    jobs("evolve", "relate")
    os.remove(reader.view().store.file(lost))
    call("edit", action="delete", id=gone)
    jobs("relate")
    assert (related(first), related(gone)) == ([("similar", second)], [])
