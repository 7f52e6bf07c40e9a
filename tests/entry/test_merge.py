"""The same edits give the same result by every route."""

import os
import random
import shutil

import pytest

from helix.entry.entry import Entry
from helix.entry.ids import revision_name
from helix.entry.kinds import Episode
from helix.entry.masking import Masking
from helix.entry.merge import CONFLICT_TAG
from helix.index.reader import open_reader
from helix.inject.rules.rulebook import rulebook
from helix.search.spiral.insights import open_insights
from helix.transfer.team import intake, publisher
from helix.ui.writes import act
from helix.ui.writes.orders import Order
from helix.writer.relink import relink
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation
from tests.support.homes import ROUTES, LoneHome

SEEDS = int(os.environ.get("HELIX_MERGE_SEEDS", "30"))
RULE = {"when": "run:git push", "hold": True}
EDITS = {
    "text": lambda side: [("revise", {"text": f"The text of {side}"})],
    "same text": lambda _: [("append", {"text": "Both wrote this."})],
    "tags": lambda side: [("tag", {"tags": [side]})],
    "no tags": lambda _: [("tag", {"remove": ["first"]})],
    "when": lambda _: [("revise", {"when": "run:npm", "hold": True})],
    "mute": lambda _: [("mute", {})],
    "delete": lambda _: [("delete", {})],
}


@pytest.fixture(autouse=True)
def seeded_and_quick(monkeypatch, request):
    monkeypatch.setattr(os, "urandom", random.Random(request.node.name).randbytes)
    monkeypatch.setattr(os, "fsync", lambda fd: None)


def by_relink(ours, theirs):
    """In the real home, the project's store is `ours`, and a lost project's store is `theirs`."""
    reader = open_reader(now=ours.clock)
    lost = ours.path.with_name("home") / ".helix-kb/projects/lost"
    for folder, home in ((reader.view().store.path, ours), (lost, theirs)):
        shutil.rmtree(folder, ignore_errors=True)
        os.makedirs(folder)
        shutil.copy(home.view.store.log, folder)
    (lost / "roots").write_text("/gone/lost\n")
    relink(Writer(reader), "lost")
    os.replace(reader.refresh().view().store.log, ours.view.store.log)


def edit_at_random(home, entry_id, side, rng, choices):
    for name in sorted(rng.sample(choices, rng.randrange(4)), key=list(EDITS).index):
        for action, arguments in EDITS[name](side):
            home.edit(action, entry_id, **arguments)
        if rng.random() < 0.3:
            home("topics", action="compact", log=True)


def revise_as_format_1_did(home, entry_id, **fields):
    """Such a version names its ancestors, but not which of them changed what."""
    old = home.view.get(entry_id)
    revisions = (revision_name((old.revision, fields)), *old.lineage)
    with home.writer.changing(home.view) as change:
        change.put(old.changed(revisions=revisions, **fields))


def apart(tmp_path, has_older_past=False, **note):
    ours = LoneHome(tmp_path.resolve() / "ours")
    entry_id = ours.store("Prices are cents.", topic="shop", tags=["first"], **note)
    if has_older_past:
        revise_as_format_1_did(ours, entry_id, text="Prices are in cents.", modified="2026-01-01")
    return ours, ours.copy("theirs"), entry_id


@pytest.mark.parametrize("has_older_past", [False, True])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_same_edits_give_the_same_entries_by_every_route(tmp_path, seed, has_older_past):
    rng = random.Random(seed)
    ours, theirs, entry_id = apart(tmp_path, has_older_past)
    edit_at_random(ours, entry_id, "ours", rng, list(EDITS))
    edit_at_random(theirs, entry_id, "theirs", rng, list(EDITS))
    routes = ROUTES | {"relink": by_relink, "sync from there": by_sync_from_there}
    results = {}
    for name, route in routes.items():
        if theirs.entries() or name not in ("json", "markdown"):
            home, other = ours.copy(f"ours by {name}"), theirs.copy(f"theirs by {name}")
            route(home, other)
            results[name] = home.entries()
            route(home, other)
            assert home.entries() == results[name], f"{name} changed something the second time"
    assert results == dict.fromkeys(results, results["sync"])


def by_sync_from_there(ours, theirs):
    folder = ours.path.with_name(f"{ours.path.name}-folder")
    for home in (ours, theirs, ours):
        home.sync(folder)


def said(home):
    """What the entries say. Which text stays in the shared one is the file's to decide."""
    return [(e.text, set(e.tags) - {CONFLICT_TAG}, e.when, e.hold) for e in home.entries()]


def publish(home, entry_id):
    publisher.share(
        home.writer, [publisher.as_shared(home.reader.refresh(), entry_id, [], Masking())]
    )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_same_edits_give_the_same_by_a_teams_file(tmp_path, seed, monkeypatch):
    rng, choices = random.Random(seed), ["text", "tags", "when"]
    ours = LoneHome(tmp_path.resolve() / "ours")
    entry_id = ours.store("Prices are cents.", topic="shop", tags=["first"])
    publish(ours, entry_id)
    theirs = ours.copy("theirs")
    shutil.copy(ours.path / "team.json", theirs.path)
    edit_at_random(ours, entry_id, "ours", rng, choices)
    edit_at_random(theirs, entry_id, "theirs", rng, choices)
    synced = ours.copy("synced")
    ROUTES["sync"](synced, theirs.copy("sender"))

    publish(theirs, entry_id)
    intake.catch_up(ours.writer.refresh())
    assert said(ours) == said(synced)


def test_an_undo_leaves_what_was_changed_after_it(tmp_path):
    home, _, entry_id = apart(tmp_path)
    before = home.view.get(entry_id)
    undone = home.edit("revise", entry_id, text="Prices are euros.").entries[0].entry.revision
    home.edit("tag", entry_id, tags=["later"])
    with home.writer.changing(home.view) as change:
        change.undo(before, undone)
    assert [(e.text, e.tags) for e in home.entries()] == [("Prices are cents.", ("first", "later"))]


@pytest.mark.parametrize("route", ROUTES)
def test_a_revised_text_does_not_bring_back_a_tag_that_was_removed_here(tmp_path, route):
    ours, theirs, entry_id = apart(tmp_path)
    theirs.edit("revise", entry_id, text="Prices are whole cents.")
    ours.edit("tag", entry_id, remove=["first"])
    ROUTES[route](ours, theirs)
    assert [(e.text, e.tags) for e in ours.entries()] == [("Prices are whole cents.", ())]


def in_conflict(tmp_path, route="sync", **note):
    ours, theirs, entry_id = apart(tmp_path, **note)
    ours.edit("revise", entry_id, text="Our wording.")
    theirs.edit("revise", entry_id, text="Their wording.")
    ROUTES[route](ours, theirs)
    [conflict] = open_insights(ours.reader.refresh())
    assert conflict.kind == "conflict"
    return ours, theirs, conflict.ids


def keep(home, kept, other):
    act(home.writer.refresh(), Order("keep", id=kept, other=other))


@pytest.mark.parametrize("route", ROUTES)
def test_two_texts_raise_a_conflict_and_the_one_kept_still_holds(tmp_path, route):
    ours, _, (first, second) = in_conflict(tmp_path, route, **RULE)
    assert [entry.text for entry in ours.entries()] == ["Our wording.", "Their wording."]
    keep(ours, second, first)
    [rule] = rulebook(ours.reader.refresh()).rules
    assert (rule.entry.id, rule.entry.when, rule.entry.hold) == (second, ("run:git push",), True)


def test_a_private_wording_of_a_shared_rule_still_holds(tmp_path):
    ours = LoneHome(tmp_path.resolve() / "ours")
    publish(ours, entry_id := ours.store("Never push.", **RULE))
    ours.edit("revise", entry_id, text="Our wording.")
    [file] = tmp_path.glob("shop/.helix/*.md")
    file.write_text(file.read_text().replace("Never push.", "Their wording."))
    intake.catch_up(ours.writer.refresh())
    [conflict] = open_insights(ours.reader.refresh())
    keep(ours, *reversed(conflict.ids))
    [rule] = rulebook(ours.reader.refresh()).rules
    assert (rule.entry.text, rule.entry.hold) == ("Our wording.", True)


@pytest.mark.parametrize("by_the_page", [True, False])
def test_a_note_that_is_kept_over_a_rule_takes_its_place(tmp_path, by_the_page):
    home = LoneHome(tmp_path / "ours")
    rule = home.store("Never push to main.", topic="git", **RULE)
    note = home.store("Do not push to main; open a pull request.", topic="git")
    if by_the_page:
        keep(home, note, rule)
    else:  # the call that an insight gives
        home.store(home.view.get(note).text, topic="git", supersedes=rule)
    [kept] = rulebook(home.reader.refresh()).rules
    assert (kept.entry.id, kept.entry.when, kept.entry.hold) == (note, ("run:git push",), True)


def test_what_supersedes_a_muted_rule_stays_muted(tmp_path):
    home = LoneHome(tmp_path / "ours")
    home.edit("mute", rule := home.store("Never push to main.", **RULE))
    reply = home("store", text="Never push to trunk.", supersedes=rule, **RULE)
    book = rulebook(home.reader.refresh())
    assert (book.rules, [each.entry.text for each in book.muted]) == ([], ["Never push to trunk."])
    assert "it is muted" in reply.full_text()


def delete_the_other(home, kept, other):
    home.edit("delete", other)


@pytest.mark.parametrize("route", ["sync", "log"])
@pytest.mark.parametrize("their_way", [keep, delete_the_other])
@pytest.mark.parametrize("our_way", [keep, delete_the_other])
def test_opposite_choices_leave_one_winner_or_the_conflict(tmp_path, route, our_way, their_way):
    ours, _, pair = in_conflict(tmp_path, "log")
    theirs = ours.copy("second")
    our_way(ours, *pair)
    their_way(theirs, *reversed(pair))
    for _ in range(3):
        if route == "sync":
            ours.sync(tmp_path / "folder"), theirs.sync(tmp_path / "folder")
        else:
            ROUTES[route](ours, theirs), ROUTES[route](theirs, ours)
    assert ours.entries() == theirs.entries()
    reader = ours.reader.refresh()
    standing = [entry for entry in ours.entries() if not reader.is_superseded(entry.id)]
    assert len(standing) == 1 + len(open_insights(reader))


def test_both_texts_of_a_conflict_can_be_deleted(tmp_path):
    ours, theirs, pair = in_conflict(tmp_path, "log")
    ROUTES["log"](theirs, ours)
    for entry_id in pair:
        ours.edit("delete", entry_id)
    ROUTES["sync"](theirs, ours)
    assert theirs.entries() == []


def test_a_longer_circle_of_successors_is_broken_too(tmp_path):
    ours = LoneHome(tmp_path / "ours")
    first, second, third = (ours.store(f"Wording {number}") for number in range(3))
    theirs = ours.copy("theirs")
    keep(ours, first, second)
    keep(ours, second, third)
    keep(theirs, third, first)
    ROUTES["log"](ours, theirs)
    assert sum(not ours.reader.refresh().is_superseded(e.id) for e in ours.entries()) == 1


def texts(home):
    return [entry.text for entry in home.entries()]


@pytest.mark.parametrize("route", ROUTES)
def test_an_older_releases_edit_whose_past_is_gone_neither_wins_nor_loses_a_text(tmp_path, route):
    ours, theirs, entry_id = apart(tmp_path, has_older_past=True)
    ours("topics", action="compact", log=True)
    rival = ours.copy("rival")
    revise_as_format_1_did(rival, entry_id, text="Our wording.", modified="2026-01-02")
    rival("topics", action="compact", log=True)
    theirs.edit("revise", entry_id, text="Their wording.")
    ROUTES[route](ours, theirs)
    ROUTES[route](rival, theirs)
    assert texts(ours) == ["Their wording."]
    assert texts(rival) == ["Our wording.", "Their wording."]


@pytest.mark.parametrize("route", ["log", "json"])
def test_an_older_releases_tag_does_not_bring_back_an_erased_text(tmp_path, route):
    ours, theirs, entry_id = apart(tmp_path, has_older_past=True)
    revise_as_format_1_did(theirs, entry_id, tags=("second",))
    ours.edit("delete", entry_id)
    ours("topics", action="compact", log=True)
    ROUTES[route](ours, theirs)
    assert texts(ours) == []


@pytest.mark.parametrize("seed", range(12))
def test_a_replaced_text_stays_away_when_two_merges_cross(tmp_path, seed):
    ours, theirs, entry_id = apart(tmp_path)
    ours.edit("revise", entry_id, text=f"Replaced {seed}.")
    ours.sync(folder := tmp_path / "folder")
    ours.edit("revise", entry_id, text="Our wording.")
    theirs.edit("revise", entry_id, text="Their wording.")
    ROUTES["log"](ours, theirs)
    for home in (theirs, ours, theirs, ours):
        home.sync(folder)
    assert texts(ours) == texts(theirs) == ["Our wording.", "Their wording."]


@pytest.mark.parametrize("route", ROUTES)
def test_a_text_that_was_kept_unmasked_stays_so_when_a_tag_arrives(tmp_path, route):
    ours, text = LoneHome(tmp_path / "ours"), "The fixture's token is ghp_" + "a1B2c3D4e5F6" * 3
    with ours.writer.changing(ours.view) as change:
        entry_id = change.add(Entry("shop", text, 0)).id
    (theirs := ours.copy("theirs")).edit("tag", entry_id, tags=["fixture"])
    ROUTES[route](ours, theirs)
    assert [(entry.text, entry.tags) for entry in ours.entries()] == [(text, ("fixture",))]


@pytest.mark.parametrize("route", ["sync", "log"])
def test_a_forgotten_episode_stays_away_though_it_was_edited_elsewhere(tmp_path, route):
    ours, episode = LoneHome(tmp_path / "ours"), Episode("talk", request="Go", conclusion="Done.")
    with ours.writer.changing(ours.view) as change:
        entry_id = change.add(Entry("episodes", episode.text(), 0, kind=episode)).id
    (theirs := ours.copy("theirs")).edit("append", entry_id, text="And more.")
    forget_conversation(ours.writer.refresh(), entry_id)
    ROUTES[route](ours, theirs)
    assert texts(ours) == [] and b"Done." not in (ours.path / "data.log").read_bytes()


def test_an_edited_markdown_export_is_a_later_version_in_any_home(tmp_path):
    ours, _, _ = apart(tmp_path)
    page = ours.as_markdown() / "shop.md"
    page.write_text(page.read_text().replace("cents", "euros").replace(": first", ": second"))
    (fresh := LoneHome(tmp_path / "fresh")).import_(page)
    ROUTES["sync"](ours, fresh)
    assert [(e.text, e.tags) for e in ours.entries()] == [("Prices are euros.", ("second",))]
