import re
import tempfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helix.clock import DAY
from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Document, Fix, WebPage
from helix.index.reader import open_reader
from helix.index.view import View
from helix.search.context.page import assemble
from helix.search.spiral.levels import LEVELS
from tests.support.processes import ids_in
from tests.support.spiral import Jobs, publish_summary, put

AGES = {1: 0, 2: 5 * DAY, 3: 30 * DAY, 4: 100 * DAY, 5: 400 * DAY, 6: 0}
WEB_PAGE = WebPage("https://docs.example/page")
LONGEST_LAST_LINE = 120


def note(reader, level, text, **fields):
    fields = {"kind": WEB_PAGE} | fields if level == 6 else fields
    return Entry("shop", text, reader.now() - AGES[level], **fields)


def notes(reader, level, count, **fields):
    texts = (f"Remark {level}-{n} {fields} about one corner of the shop" for n in range(count))
    return [note(reader, level, text, **fields) for text in texts]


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
    reader = open_reader(tempfile.mkdtemp(dir=tmp_path))
    put(
        reader,
        [
            note(reader, level, f"Remark {level} {n} {fillers[n % len(fillers)]}.")
            for level, count in counts.items()
            for n in range(count)
        ],
    )
    everything = assemble(reader, query, 10_000_000)
    assert len(everything.entries) == sum(counts.values())
    available = sections(everything.text)
    longest = 20 + max(map(len, everything.text.split("\n#")))

    for budget in budgets:
        context = assemble(reader, query, budget)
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


def test_full_levels_share_the_budget_30_25_20_15_10(reader):
    put(reader, [entry for level in range(1, 6) for entry in notes(reader, level, 200)])
    sizes = sections(assemble(reader, "", 20_000).text)
    assert [sizes[level] / 200 for level in range(1, 6)] == pytest.approx(
        [30, 25, 20, 15, 10], abs=2
    )


def test_a_small_budget_keeps_the_best_whole_and_counts_the_rest(reader):
    best = [
        "Webhook retries back off for a day, and then the webhook is switched off for good.",
        "A webhook is signed with the secret of its endpoint, and retries keep that signature.",
    ]
    put(reader, [note(reader, 1, text) for text in best] + notes(reader, 1, 498))
    context = assemble(reader, "webhook retries", 400)

    assert {found.entry.text for found in context.entries[:2]} == set(best)
    assert all(found.entry.text in context.text for found in context.entries)
    assert context.text.endswith(f"({500 - len(context.entries)} more left out)")


def test_one_long_entry_does_not_cost_its_level_the_share(reader):
    long = note(reader, 5, "The ledger " + "goes on and on " * 80)
    put(reader, [*notes(reader, 1, 100), *notes(reader, 5, 20), long])
    assert sections(assemble(reader, "ledger", 4_000).text)[5] > 250


def test_a_document_is_shown_by_its_opening(reader):
    put(reader, [note(reader, 1, "The runbook begins here. " + "Then a step. " * 5_000)])
    text = assemble(reader, "", 2_000).text
    assert "The runbook begins here" in text
    assert text.endswith("(read it for the rest)")


def test_the_file_at_hand_and_what_its_entry_links_to_come_first(reader):
    [linked] = put(reader, [note(reader, 3, "Amounts are kept in cents")])
    refunds = note(reader, 3, "Round down", source="api/refund.py:4", links=(f"#{linked}",))
    [active_files, *_] = put(reader, [refunds, *notes(reader, 3, 50)])
    assert shown(assemble(reader, "", 600, ("api/refund.py",)))[:2] == [active_files, linked]


def test_with_no_query_gotchas_and_used_entries_lead_their_level(reader, call):
    warning = note(reader, 1, "Never retry a charge", tags=("gotcha",))
    ids = put(reader, [warning, *notes(reader, 1, 50)])
    call("read", id=ids[7])
    Jobs(reader)("evolve")
    assert shown(assemble(reader, "", 600))[:2] == [ids[0], ids[7]]


def test_by_meaning_it_finds_what_shares_no_word_with_the_query(reader):
    login = note(reader, 4, "Users sign in with a one-time code that is sent by email")
    [wanted, *_] = put(reader, [login, *notes(reader, 4, 20)])
    assert shown(assemble(reader, "authentication", 400, by_meaning=True))[0] == wanted
    assert wanted not in shown(assemble(reader, "authentication", 400))


def test_a_successor_stands_where_the_superseded_entry_would(reader):
    [old] = put(reader, [note(reader, 2, "Mail goes out through Postmark")])
    new = note(reader, 2, "We send with SES now", supersedes=(old,))
    [successor, *_] = put(reader, [new, *notes(reader, 2, 50)])
    assert shown(assemble(reader, "postmark", 400))[0] == successor
    assert old not in assemble(reader, "postmark", 100_000).text


def test_remembered_fixes_and_copies_are_not_shown(reader):
    fix = note(reader, 1, "KeyError was fixed in cart.py", kind=Fix(signature="0a1b"))
    put(reader, [fix, note(reader, 1, "Carts expire"), note(reader, 3, "Carts expire")])
    assert [found.entry.text for found in assemble(reader, "", 8_000).entries] == ["Carts expire"]


def test_fed_entries_get_only_the_room_that_deliberate_ones_leave(reader):
    own = put(reader, notes(reader, 3, 20))
    put(reader, [e for level in range(1, 6) for e in notes(reader, level, 60, kind=Commit("1a2b"))])
    assert set(shown(assemble(reader, "", 1_200))) < set(own)
    assert set(shown(assemble(reader, "", 8_000))) > set(own)


def test_fed_entries_that_match_the_query_take_at_most_half(reader):
    commits = [note(reader, 1, f"Fix webhook number {n}", kind=Commit("1a2b")) for n in range(60)]
    fed = put(reader, commits)
    put(reader, notes(reader, 1, 60))
    ids = shown(assemble(reader, "webhook", 4_000))
    assert 0 < len(set(ids) & set(fed)) <= len(ids) / 2


def test_the_web_is_a_quoted_bonus_for_a_query_that_it_bears_on(reader):
    put(reader, [*notes(reader, 1, 100), note(reader, 6, "Celery retries with a countdown")])
    assert "L6 Web" not in assemble(reader, "", 4_000).text
    assert "\n  > Celery retries with a countdown" in assemble(reader, "celery", 4_000).text


def test_a_summary_stands_in_for_its_originals_until_one_is_superseded(reader, call):
    originals = put(reader, notes(reader, 5, 3))
    publish_summary(reader.view(), originals, "shop", "Three remarks.")
    context = assemble(reader.refresh(), "", 2_000)
    assert ids_in(context.text) == originals
    assert "Three remarks." in context.text
    assert (context.entries, context.left_out) == ([], 0)

    call("store", text="That corner is gone", supersedes=originals[0])
    assert "Three remarks." not in assemble(reader, "", 2_000).text


def test_an_entry_that_a_newer_one_contradicts_says_so(reader):
    old, new = put(
        reader,
        [
            note(reader, 3, "The mail timeout is 30 seconds"),
            note(reader, 1, "The mail timeout is 60 seconds"),
        ],
    )
    Jobs(reader)("relate", "insights")
    assert re.search(f"#{old} .* may be outdated by #{new}", assemble(reader, "", 2_000).text)


def test_it_reads_little_more_than_it_shows(reader, monkeypatch):
    put(reader, [entry for level in range(1, 6) for entry in notes(reader, level, 400)])
    read, entry = [], View.entry
    monkeypatch.setattr(View, "entry", lambda view, row: read.append(row) or entry(view, row))
    context = assemble(reader, "corner of the shop", 8_000)
    assert 50 < len(context.entries) <= len(read) < len(context.entries) + 25


def test_an_empty_store_has_no_context(reader):
    assert assemble(reader, "anything", 8_000).text == ""


def test_unasked_only_the_notes_that_a_gate_admits_come_and_nothing_fed(reader):
    said = "Vouchers expire at midnight in Lisbon"
    put(reader, [Entry("docs", said, reader.now(), kind=Document("a.md"), source="a.md")])
    put(reader, [Entry("shop", f"{said}, {word}", reader.now()) for word in ("yes", "no")])
    page = assemble(reader, said, 8_000, admits=lambda found: not found.entry.text.endswith("no"))
    assert [found.entry.text for found in page.entries] == [f"{said}, yes"]
