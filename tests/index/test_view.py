import random

import pytest

from helix.entry.entry import Entry
from helix.errors import NewerFormatError
from helix.index import keys, view
from helix.index.published import VERSION
from helix.index.view import View
from helix.store.layout import INDEX
from helix.writer.compaction import compact_log
from helix.writer.writer import Writer

WORDS = ["cart", "price", "tax", "queue", "retry", "cache", "token"]


def contents(seen):
    """All that a reader can learn from a view."""
    seen.refresh()
    postings = {w: [a.tolist() for a in seen.arrays.postings(keys.key_of(w))] for w in WORDS}
    return (
        list(seen.entries()),
        postings,
        seen.counts(keys.TOPIC),
        seen.arrays.population(episodes=False).total_length,
    )


def fresh_scan(store):
    scanned = View(store)
    scanned.rescan()
    return scanned


@pytest.mark.parametrize("seed", range(4))
def test_an_index_with_its_tail_equals_a_scan_of_the_log(reader, monkeypatch, seed):
    monkeypatch.setattr(view, "LONGEST_TAIL", 7)
    dice, writer = random.Random(seed), reader.view()
    follower = View(writer.store)
    for _ in range(80):
        live, action = list(writer.entries()), dice.random()
        text = " ".join(dice.choices(WORDS, k=dice.randint(1, 6)))
        with Writer(reader).changing(writer) as change:
            if action < 0.6 or not live:
                change.add(Entry(dice.choice("abc"), text, 0))
            elif action < 0.8:
                change.revise(dice.choice(live), text)
            else:
                change.delete(dice.choice(live).id)
        if dice.random() < 0.15:
            writer.publish()
        elif dice.random() < 0.04:
            compact_log(Writer(reader), writer)
        assert contents(follower) == contents(fresh_scan(writer.store))


def test_a_reader_reads_only_the_records_beyond_the_index(reader, call):
    call("batch", entries=[{"text": word} for word in WORDS])
    reader.view().publish()
    call("store", text="one more", terse=True)
    opened = View(reader.view().store)
    opened.refresh()
    assert (opened.tail.index.size, len(opened.tail.row_keys)) == (len(WORDS), 1)


def test_an_index_of_another_log_is_not_used(reader, call):
    call("store", text="first text", terse=True)
    store = reader.view().store
    reader.view().publish()
    call("store", text="other text", scope="global", terse=True)
    with open(reader.view("global").store.log, "rb") as other, open(store.log, "wb") as log:
        log.write(other.read())
    assert call("search", query="first", mode="or").text == "no matches"
    assert "other text" in call("search", query="other", mode="or", scope="project").text


def test_an_index_from_a_newer_helix_is_passed_over_and_left_untouched(reader, call):
    call("store", text="cart", terse=True)
    reader.view().publish()
    with open(reader.view().store.file(INDEX), "r+b") as index:
        index.seek(4)
        index.write(bytes([VERSION + 1]))
        index.seek(0)
        written = index.read()
    assert "cart" in call("search", query="cart", mode="or").text
    with pytest.raises(NewerFormatError, match="newer Helix"):
        fresh_scan(reader.view().store).publish()
    with open(reader.view().store.file(INDEX), "rb") as index:
        assert index.read() == written


def test_a_compacted_log_that_ends_as_the_old_one_did_is_not_taken_for_it(reader, call):
    [first] = call("store", text="The host is alpha").entries
    call("batch", entries=[{"text": word * 50} for word in WORDS])
    idle = View(reader.view().store)
    for host in ("delta", "gamma"):
        idle.refresh()
        call("edit", action="revise", id=first.entry.id, text=f"The host is {host}")
        compact_log(Writer(reader), reader.view())
    for each in (idle, View(reader.view().store)):
        each.refresh()
        assert (each.labelled("gamma"), each.labelled("delta")) == ([0], [])
