import re
import tempfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helix.clock import DAY
from helix.index.memory import open_memory
from helix.index.view import View
from helix.retrieval.context.page import assemble
from helix.retrieval.spiral.levels import LEVELS
from helix.store.log.entry import Entry
from tests.support.processes import ids_in
from tests.support.spiral import Jobs, publish_summary, put

AGES = {1: 0, 2: 5 * DAY, 3: 30 * DAY, 4: 100 * DAY, 5: 400 * DAY, 6: 0}
WEB_PAGE = "web:https://docs.example/page"
LONGEST_LAST_LINE = 120


def note(memory, level, text, **fields):
    fields = {"origin": WEB_PAGE} | fields if level == 6 else fields
    return Entry("shop", text, memory.now() - AGES[level], **fields)


def notes(memory, level, count, **fields):
    texts = (f"Remark {level}-{n} {fields} about one corner of the shop" for n in range(count))
    return [note(memory, level, text, **fields) for text in texts]


def shown(context):
    return [found.entry.id for found in context.entries]


def sections(text):
    """The characters under each level's heading, measured on the text itself."""
    sizes, level = dict.fromkeys(AGES, 0), None
    for line in text.split("\n"):
        if heading := re.fullmatch(r"L(\d) [A-Za-z ]+:", line):
            level = int(heading[1])
        if level and not line.startswith("("):
            sizes[level] += len(line) + 1
    return sizes


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    counts=st.fixed_dictionaries({level: st.sampled_from([0, 1, 4, 40]) for level in AGES}),
    fillers=st.lists(st.text(st.characters(codec="utf-8"), max_size=120), min_size=1, max_size=5),
    budgets=st.lists(st.integers(0, 400) | st.integers(400, 12_000), min_size=3, max_size=3),
    query=st.sampled_from(["", "remark", "3 7", "nothing like it"]),
)
def test_it_keeps_to_the_budget_and_each_level_gets_its_share(
    tmp_path, counts, fillers, budgets, query
):
    memory = open_memory(tempfile.mkdtemp(dir=tmp_path)).refresh()
    put(
        memory,
        [
            note(memory, level, f"Remark {level} {n} {fillers[n % len(fillers)]}.")
            for level, count in counts.items()
            for n in range(count)
        ],
    )
    everything = assemble(memory, query, 10_000_000)
    assert len(everything.entries) == sum(counts.values())
    available = sections(everything.text)
    longest = 20 + max(map(len, everything.text.split("\n#")))

    for budget in budgets:
        context = assemble(memory, query, budget)
        assert len(context.text) <= budget
        sizes = sections(context.text)
        assert sizes[6] <= budget // 10
        room = budget - sizes[6] - LONGEST_LAST_LINE
        for level in LEVELS[:5]:
            # Entries are whole, so a share can be short by less than one entry.
            owed = min(available[level.number], room * level.share // 100 - longest)
            assert sizes[level.number] >= owed
        if any(allocation.left_out for allocation in context.allocations[:5]):
            assert len(context.text) >= budget - longest - LONGEST_LAST_LINE
        assert context.left_out == sum(counts.values()) - len(context.entries)
        if context.left_out and context.text:
            assert context.text.rpartition("\n")[2].startswith(f"({context.left_out} more left out")


def test_full_levels_share_the_budget_30_25_20_15_10(memory):
    put(memory, [entry for level in range(1, 6) for entry in notes(memory, level, 200)])
    sizes = sections(assemble(memory, "", 20_000).text)
    assert [sizes[level] / 200 for level in range(1, 6)] == pytest.approx(
        [30, 25, 20, 15, 10], abs=2
    )


def test_a_small_budget_keeps_the_best_whole_and_counts_the_rest(memory):
    """F5"""
    best = [
        "Webhook retries back off for a day, and then the webhook is switched off for good.",
        "A webhook is signed with the secret of its endpoint, and retries keep that signature.",
    ]
    put(memory, [note(memory, 1, text) for text in best] + notes(memory, 1, 498))
    context = assemble(memory, "webhook retries", 400)

    assert {found.entry.text for found in context.entries[:2]} == set(best)
    assert all(found.entry.text in context.text for found in context.entries)
    assert context.text.endswith(f"({500 - len(context.entries)} more left out)")


def test_one_long_entry_does_not_cost_its_level_the_share(memory):
    long = note(memory, 5, "The ledger " + "goes on and on " * 80)
    put(memory, [*notes(memory, 1, 100), *notes(memory, 5, 20), long])
    assert sections(assemble(memory, "ledger", 4_000).text)[5] > 250


def test_a_document_is_shown_by_its_opening(memory):
    put(memory, [note(memory, 1, "The runbook begins here. " + "Then a step. " * 5_000)])
    text = assemble(memory, "", 2_000).text
    assert "The runbook begins here" in text
    assert text.endswith("(read it for the rest)")


def test_the_file_at_hand_and_what_its_entry_links_to_come_first(memory):
    [linked] = put(memory, [note(memory, 3, "Amounts are kept in cents")])
    refunds = note(memory, 3, "Round down", source="api/refund.py:4", links=(f"#{linked}",))
    [active_files, *_] = put(memory, [refunds, *notes(memory, 3, 50)])
    assert shown(assemble(memory, "", 600, ("api/refund.py",)))[:2] == [active_files, linked]


def test_with_no_query_gotchas_and_used_entries_lead_their_level(memory, call):
    warning = note(memory, 1, "Never retry a charge", tags=("gotcha",))
    ids = put(memory, [warning, *notes(memory, 1, 50)])
    call("read", id=ids[7])
    Jobs(memory)("evolve")
    assert shown(assemble(memory, "", 600))[:2] == [ids[0], ids[7]]


def test_by_meaning_it_finds_what_shares_no_word_with_the_query(memory):
    login = note(memory, 4, "Users sign in with a one-time code that is sent by email")
    [wanted, *_] = put(memory, [login, *notes(memory, 4, 20)])
    assert shown(assemble(memory, "authentication", 400, by_meaning=True))[0] == wanted
    assert wanted not in shown(assemble(memory, "authentication", 400))


def test_a_successor_stands_where_the_superseded_entry_would(memory):
    [old] = put(memory, [note(memory, 2, "Mail goes out through Postmark")])
    new = note(memory, 2, "We send with SES now", supersedes=(old,))
    [successor, *_] = put(memory, [new, *notes(memory, 2, 50)])
    assert shown(assemble(memory, "postmark", 400))[0] == successor
    assert old not in assemble(memory, "postmark", 100_000).text


def test_remembered_fixes_and_copies_are_not_shown(memory):
    fix = note(memory, 1, "KeyError was fixed in cart.py", origin="fix:0a1b")
    put(memory, [fix, note(memory, 1, "Carts expire"), note(memory, 3, "Carts expire")])
    assert [found.entry.text for found in assemble(memory, "", 8_000).entries] == ["Carts expire"]


def test_fed_entries_get_only_the_room_that_deliberate_ones_leave(memory):
    own = put(memory, notes(memory, 3, 20))
    put(memory, [e for level in range(1, 6) for e in notes(memory, level, 60, origin="git:1a2b")])
    assert set(shown(assemble(memory, "", 1_200))) < set(own)
    assert set(shown(assemble(memory, "", 8_000))) > set(own)


def test_fed_entries_that_match_the_query_take_at_most_half(memory):
    commits = [note(memory, 1, f"Fix webhook number {n}", origin="git:1a2b") for n in range(60)]
    fed = put(memory, commits)
    put(memory, notes(memory, 1, 60))
    ids = shown(assemble(memory, "webhook", 4_000))
    assert 0 < len(set(ids) & set(fed)) <= len(ids) / 2


def test_the_web_is_a_quoted_bonus_for_a_query_that_it_bears_on(memory):
    put(memory, [*notes(memory, 1, 100), note(memory, 6, "Celery retries with a countdown")])
    assert "L6 Web" not in assemble(memory, "", 4_000).text
    assert "\n  > Celery retries with a countdown" in assemble(memory, "celery", 4_000).text


def test_a_summary_stands_in_for_its_originals_until_one_is_superseded(memory, call):
    originals = put(memory, notes(memory, 5, 3))
    publish_summary(memory.view(), originals, "shop", "Three remarks.")
    context = assemble(memory.refresh(), "", 2_000)
    assert ids_in(context.text) == originals
    assert "Three remarks." in context.text
    assert (context.entries, context.left_out) == ([], 0)

    call("store", text="That corner is gone", supersedes=originals[0])
    assert "Three remarks." not in assemble(memory, "", 2_000).text


def test_an_entry_that_a_newer_one_contradicts_says_so(memory):
    old, new = put(
        memory,
        [
            note(memory, 3, "The mail timeout is 30 seconds"),
            note(memory, 1, "The mail timeout is 60 seconds"),
        ],
    )
    Jobs(memory)("relate", "insights")
    assert re.search(f"#{old} .* may be outdated by #{new}", assemble(memory, "", 2_000).text)


def test_it_reads_little_more_than_it_shows(memory, monkeypatch):
    put(memory, [entry for level in range(1, 6) for entry in notes(memory, level, 400)])
    read, entry = [], View.entry
    monkeypatch.setattr(View, "entry", lambda view, row: read.append(row) or entry(view, row))
    context = assemble(memory, "corner of the shop", 8_000)
    assert 50 < len(context.entries) <= len(read) < len(context.entries) + 25


def test_an_empty_store_has_no_context(memory):
    assert assemble(memory, "anything", 8_000).text == ""


def test_unasked_a_few_fed_entries_come_on_evidence_each_from_another_file(memory):
    put(memory, notes(memory, 1, 200))
    for file, text in zip("aabc", ("one", "two", "three", "four"), strict=True):
        said, name = f"Vouchers expire at midnight in Lisbon, {text}", f"{file}.md"
        put(memory, [Entry("docs", said, memory.now(), origin=f"feed:{name}", source=name)])

    def files(query):
        entries = assemble(memory, query, 8_000, unasked=True).entries
        return [found.entry.file for found in entries if found.is_fed]

    assert files("") == files("midnight") == []
    assert len(set(files("vouchers expire midnight lisbon"))) == 2
