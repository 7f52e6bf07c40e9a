"""Stale notes, pairs of notes, conflicts and the team's files."""

import pytest
from playwright.sync_api import expect

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.page import (
    control,
    current_texts,
    field,
    look_away,
    note,
    press,
    rows,
    run_jobs,
    said,
    serving,
)
from tests.support.processes import helix
from tests.support.repository import commit, write
from tests.support.traces import files_holding


def test_a_stale_note_shows_its_code_then_and_now_and_can_lose_or_change_its_source(
    page, address, call, reader, project
):
    write(project, "tax.py", "def tax(total):\n    return total * 0.2\n")
    write(project, "guide.md", "# Guide\n\nRead it.\n")
    commit(project)
    helix("feed", "guide.md")
    note(call, "Tax is a fifth of the total", source="tax.py:2")
    write(project, "tax.py", "def tax(total):\n    return total * 0.3\n")
    (project / "guide.md").unlink()
    run_jobs(reader)
    page.goto(f"{address}#view=insights")
    view = page.locator("#insights")
    expect(view.locator("pre")).to_contain_text(["2      return total * 0.2", "total * 0.3"])
    expect(view).to_contain_text("tax.py:2")
    expect(view.locator("article")).to_have_count(1)

    def overtake(route):  # any earlier, and the page might draw the change before the click
        write(project, "tax.py", "def tax(total):\n    return total * 0.4\n")
        route.continue_()

    page.route("**/api/act", overtake, times=1)
    press(page, "Still true")
    said(page, "changed again")
    expect(view).to_contain_text("total * 0.4")
    press(page, "Still true")
    expect(view).to_contain_text("Every note still matches its code")

    (project / "tax.py").unlink()
    write(project, "rates.py", "RATE = 3\n")
    run_jobs(reader)
    look_away(page)
    press(page, "Change the source")
    field(page, "Source").fill("rates.py:1")
    press(page, "Save")
    said(page, "tied to rates.py:1")
    press(page, "Close")
    press(page, "Undo")
    press(page, "Drop the source")
    expect(view).to_contain_text("Every note still matches its code")
    assert call("search", query="tax", mode="or").entries[0].entry.source == ""


def test_still_true_asks_where_deleted_code_is_and_refuses_a_line_past_the_end(
    page, address, call, reader, project
):
    kept = "def fee(total):\n    return total + 3\n"
    write(project, "tax.py", f"def tax(total):\n    return total * 0.2\n\n\n{kept}")
    commit(project)
    wanted = note(call, "Tax is a fifth of the total", source="tax.py:1")
    write(project, "tax.py", kept)
    page.goto(f"{address}#view=insights")
    size = reader.refresh().view().size
    press(page, "Still true")
    expect(page.locator("#entry")).to_contain_text("Its code is gone")
    expect(field(page, "Source")).to_have_value("tax.py")
    page.keyboard.type(":3\n")
    said(page, "tax.py has 2 lines, so there is no line 3")
    assert reader.refresh().view().size == size

    # A correction of its text does not tie it to the function that has taken its line.
    press(page, "Discard")
    press(page, "Edit")
    page.keyboard.type(", as a rule")
    press(page, "Save")
    said(page, "Saved")
    assert [each.entry.id for each in call("topics", action="stale").entries] == [wanted]


@pytest.mark.parametrize(
    ("choice", "superseded"), [("Keep the older", [1]), ("Keep the newer", [0]), ("Keep both", [])]
)
def test_a_pair_is_settled_either_way_and_keeps_its_order(
    page, address, call, reader, choice, superseded
):
    pair = [
        note(call, f"The mail timeout is {seconds} seconds", date=date)
        for seconds, date in ((30, "2025-01-01"), (60, "2025-02-01"))
    ]
    call("edit", action="revise", id=pair[0], text="The mail timeout is 30 seconds.")
    run_jobs(reader)
    page.goto(f"{address}#view=insights")
    expect(page.locator("#insights .card")).to_contain_text(pair)
    control(page, choice).dblclick()
    look_away(page)
    expect(page.locator("#insights")).to_contain_text("nothing to tidy")
    assert [n for n in (0, 1) if reader.refresh().is_superseded(pair[n])] == superseded
    assert len(list(reader.view().entries())) == 2
    press(page, "Undo")
    said(page, "Undone")
    run_jobs(reader)
    expect(page.locator("#insights .card")).to_contain_text(pair)


def test_a_conflict_of_long_notes_shows_the_difference_and_each_machines_side(
    page, address, call, reader, tmp_path
):
    common, folder = "The deploy script checks every service in turn. " * 30, tmp_path / "sync"
    homes = [str(tmp_path / name) for name in ("desk", "laptop")]
    desk, laptop = (open_reader(home) for home in homes)

    def sync():
        for home in (*homes, *homes):
            helix("sync", folder, "--dir", home)

    wanted = call_tool(Writer(desk), "store", {"text": f"{common}It waits. {common}"}).stored[0]
    sync()
    for here, seconds in ((desk, "thirty"), (laptop, "ninety")):
        text = f"{common}It waits {seconds} seconds. {common}"
        call_tool(Writer(here), "edit", {"action": "revise", "id": wanted, "text": text})
    sync()

    for home, ours, theirs in ((homes[0], "thirty", "ninety"), (homes[1], "ninety", "thirty")):
        with serving("--dir", home) as there:
            page.goto(f"{there}#view=shared")
            sides = rows(page, "conflicts").locator(".pair > div")
            expect(sides.filter(has_text="This machine's").locator("ins")).to_have_text(ours)
            expect(sides.filter(has_text="The other machine's").locator("ins")).to_have_text(theirs)
            assert len(sides.first.inner_text()) < len(common)
            if home == homes[1]:
                press(page, "Keep this machine's")
                said(page, "supersedes")
    [kept] = current_texts(laptop)
    assert "ninety" in kept


def test_a_shared_note_shows_its_true_state_and_a_button_ends_the_difference(
    page, address, call, project
):
    wanted = note(call, "Fonts are subset")
    helix("share", wanted, "--yes")
    [file] = project.glob(".helix/*.md")
    page.goto(f"{address}#view=shared")
    row = rows(page, "shared")
    expect(row).to_contain_text("Fonts are subset")
    expect(row).not_to_contain_text("You changed")

    for change, published in (
        ({"action": "revise", "text": "Fonts are inlined"}, "inlined"),
        ({"action": "tag", "tags": "typography"}, "typography"),
    ):
        call("edit", id=wanted, **change)
        look_away(page)
        expect(row).to_contain_text("You changed this here")
        assert published not in file.read_text()
        press(row, "Publish the change")
        press(page, "Write the file")
        expect(row).not_to_contain_text("You changed")
        assert published in file.read_text()
        expect(page.locator("#message").get_by_role("button")).to_have_text(["OK"])

    call("edit", action="delete", id=wanted)
    look_away(page)
    expect(row).to_contain_text("The team still has its file")
    press(row, "Remove the file")
    expect(row).to_have_count(0)
    assert not file.exists()


def test_a_shared_file_can_still_be_removed_once_its_topic_is_deleted_and_erased(
    page, address, call, reader, project, user_home
):
    wanted = note(call, "Fonts are subset", topic="fonts")
    note(call, "A private remark", topic="fonts")
    helix("share", wanted, "--yes")
    page.goto(f"{address}#view=deleted&entry={wanted}")
    page.get_by_text("More actions").click()
    press(page, "Delete its topic…")
    press(page, "Delete them")
    expect(rows(page, "deleted")).to_have_count(2)
    press(page, "Erase for good…")
    press(page, "Erase them")
    press(page.get_by_role("dialog"), "Close")
    expect(rows(page, "deleted")).to_have_count(0)
    assert not files_holding(user_home / ".helix-kb", "private remark")

    press(page, "Shared")
    expect(rows(page, "shared")).to_contain_text("Fonts are subset")
    press(page, "Remove the file")
    expect(rows(page, "shared")).to_have_count(0)
    assert not (project / ".helix").exists()


def test_a_fed_entry_that_is_deleted_here_stays_gone(page, address, reader, project):
    write(project, "docs/guide.md", "# Tax\n\nVAT is 19 per cent, on every order.\n")
    commit(project)
    helix("init")
    page.goto(f"{address}#view=memory&query=source:docs/guide.md")
    page.locator("#hits .card").click()
    press(page, "Delete")
    said(page, "Deleted")
    helix("init")
    assert not any("VAT" in text for text in current_texts(reader))
