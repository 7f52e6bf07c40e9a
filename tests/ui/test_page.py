import json
import resource
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.store.lock import hold
from helix.store.writer_state import writer_state
from helix.ui.answers import Question, changes
from helix.writer.writer import Writer
from tests.support.chat import chat_server, use_model
from tests.support.old_notes import FONTS, store_old
from tests.support.page import control, press, run_jobs, said
from tests.support.processes import HELIX, helix
from tests.support.repository import commit, repository, tool, write
from tests.support.transcripts import ENDING, Chat, entries_in
from tests.support.writers import corrected


def test_an_entry_is_found_edited_superseded_deleted_and_restored(page, address, call):
    page.goto(address)
    expect(page.locator("#hits")).to_contain_text("helix init")
    call("store", text="Prices are whole cents", topic="db", date="2020-01-01")
    call("store", text="The mail timeout is 30 seconds", source="mail.py:3", links="db:0")

    expect(page.locator(".ring")).to_have_count(6)
    expect(page.locator(".dot.level-1")).to_have_count(1)
    expect(page.locator(".dot.level-5")).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("mail timeout")
    expect(page.locator("#hits .score").first).to_contain_text("keywords")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    entry = page.locator("#entry")
    expect(entry).to_contain_text("mail.py:3")
    expect(page.locator(".relation")).to_have_count(1)

    press(page, "Edit")
    page.locator("textarea").fill("The mail timeout is 45 seconds")
    page.keyboard.press("Control+Enter")
    expect(entry).to_contain_text("History")
    press(page, "Supersede")
    page.locator("textarea").fill("Mail is sent through a queue now")
    press(page, "Save")
    expect(entry).to_contain_text("supersedes")
    press(page, "Delete")
    expect(entry.locator("mark").first).to_have_text("deleted")
    assert "queue" not in call("search", query="mail", mode="or").text
    press(page, "Restore")
    expect(page.locator("#message")).to_contain_text("restored")
    found = [hit.entry.text for hit in call("search", query="mail timeout", mode="or").entries]
    assert found[:2] == ["Mail is sent through a queue now", "The mail timeout is 45 seconds"]


def note(call, text, **more):
    return call("store", text=text, terse=True, **more).entries[0].entry.id


def texts(reader):
    return sorted(entry.text for entry in reader.refresh().view().entries())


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
    press(page, "Change the source")
    page.get_by_label("Source").fill("rates.py:1")
    press(page, "Save")
    said(page, "holds for rates.py:1")
    press(page, "Undo")
    press(page, "Drop the source")
    expect(view).to_contain_text("Every note still matches its code")
    assert call("search", query="tax", mode="or").entries[0].entry.source == ""


@pytest.mark.parametrize(
    ("choice", "superseded"), [("Keep the older", [1]), ("Keep the newer", [0]), ("Both hold", [])]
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
    expect(page.locator("#insights")).to_contain_text("nothing to tidy")
    assert [n for n in (0, 1) if reader.refresh().is_superseded(pair[n])] == superseded
    assert len(texts(reader)) == 2
    press(page, "Undo")
    said(page, "undone")
    run_jobs(reader)
    expect(page.locator("#insights .card")).to_contain_text(pair)


def test_a_double_click_acts_once(page, address, call, reader):
    for text in ("One", "Two"):
        call("edit", action="delete", id=note(call, text))
    page.goto(f"{address}#view=deleted")
    expect(page.locator("#warnings")).to_be_visible()  # they come last, and push the list down
    control(page, "Restore").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#deleted article")).to_have_count(1)
    page.keyboard.press("Enter")
    press(page, "Memory")
    expect(page.locator("#hits .card")).to_have_count(1)
    assert texts(reader) == ["Two"]


def test_a_draft_outlives_escape_another_entry_another_project_and_a_reload(page, address, call):
    wanted, other = note(call, "The first"), note(call, "The second")
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    page.locator("textarea").fill("Half a thou")
    note(call, "A write that redraws the page")
    expect(page.locator("#hits .card")).to_have_count(3)
    page.keyboard.type("ght")
    page.keyboard.press("Escape")
    page.locator(f"#hits [name='{other}']").click()
    page.locator("#project").select_option(label="global")
    page.locator("#project").select_option(label="shop")
    page.locator(f"#hits [name='{wanted}']").click()
    page.reload()
    expect(page.locator("textarea")).to_have_value("Half a thought")


def test_any_version_can_be_restored_and_undo_goes_back_step_by_step(page, address, call, reader):
    wanted = note(call, "Version 1")
    page.goto(f"{address}#entry={wanted}")
    shown = page.locator("#entry .text").first
    for number in (2, 3):
        press(page, "Edit")
        page.locator("textarea").fill(f"Version {number}")
        press(page, "Save")
        expect(shown).to_have_text(f"Version {number}")
    for number in (2, 1):
        press(page, "Undo")
        expect(shown).to_have_text(f"Version {number}")
    page.locator("#entry article", has_text="Version 3").get_by_role("button").click()
    expect(shown).to_have_text("Version 3")
    assert texts(reader) == ["Version 3"]


def test_proposals_conversations_and_sharing(page, address, reader, project):
    write(project, "AGENTS.md", "Never push to main.\n\nNever run `npm install` here.\n")
    Chat(reader).work().feed()
    page.goto(f"{address}#view=rules")
    expect(page.locator("#rules article")).to_have_count(2)
    press(page, "Dismiss")
    expect(page.locator("#rules article")).to_have_count(1)
    press(page, "Undo")
    expect(page.locator("#rules article")).to_have_count(2)
    press(page, "Edit")
    page.get_by_label("Text").fill("Push only to a branch of your own")
    press(page, "Save")
    expect(page.locator("#rules .card")).to_contain_text("Push only")

    press(page, "Conversations")
    press(page, "Make a note")
    expect(page.get_by_label("Text")).to_have_value(ENDING)
    press(page, "Save")
    press(page, "Share")
    press(page, "Write the file")
    said(page, "commit it")
    assert ENDING in next(project.glob(".helix/*.md")).read_text()
    press(page, "Undo")
    said(page, "undone")
    assert not (project / ".helix").exists()
    press(page, "Forget")
    expect(page.locator("#conversations")).to_contain_text("None is captured")
    press(page, "Undo")
    expect(page.locator("#conversations .card")).to_have_count(1)
    assert len(entries_in(reader)) == 1


def test_activity_counts_every_character_here_and_for_the_global_store(
    page, address, call, project
):
    note(call, "Tax is a fifth of the total", source="tax.py")
    read = {"tool_name": "Read", "tool_input": {"file_path": "tax.py"}, "cwd": str(project)}
    answers = [helix("hook", "ambient", input=json.dumps(read | {"session_id": s})) for s in "abcd"]
    added = [json.loads(each.stdout)["hookSpecificOutput"]["additionalContext"] for each in answers]
    page.goto(f"{address}#view=activity")
    cost = f"{-(-len(''.join(added)) // 4)} tokens in 4 conversations"
    expect(page.locator("#cost")).to_contain_text(cost)
    expect(page.locator(".chart li")).to_have_count(7)
    press(page, "Mute")
    expect(control(page, "Unmute")).to_be_focused()
    page.locator("#project").select_option(label="global")
    expect(page.locator("#cost")).to_contain_text(cost)


def test_the_writers_bill_and_its_failure_are_shown(page, address, reader, endpoint):
    corrected(reader)
    helix("learn", "--force")
    page.goto(f"{address}#view=activity")
    expect(page.locator("#writer-cost")).to_contain_text("1,000 tokens in 1 request: 1 lesson")
    endpoint.find = lambda _: (429, b"slow down")
    corrected(reader)
    helix("learn", "--force", check=False)
    expect(page.locator("#warnings .problem")).to_contain_text("answered 429")


def test_the_page_is_drawn_anew_when_only_the_writers_state_has_changed(reader):
    before = changes(reader, Question())
    writer_state(reader.home).save(reader.home)
    assert changes(reader, Question()) != before


def test_a_failing_job_or_language_model_is_at_the_top_with_its_fix(page, address, call, reader):
    store_old(call, FONTS)
    page.goto(address)
    with chat_server(lambda _: (401, b"no")) as endpoint:
        use_model(reader.home, url=endpoint.url)
        run_jobs(reader)
    expect(page.locator("#warnings .problem")).to_contain_text("answered 401")
    helix("config", "sync.folder", "/no/such/disk")
    subprocess.run([f"{HELIX}-bg", "one-shot"], capture_output=True)
    expect(page.locator("#warnings .problem").first).to_contain_text("the sync job fails")
    expect(page.locator("#warnings .problem").first).to_contain_text("Fix:")


def test_projects_of_one_name_are_told_apart_kept_in_the_address_and_searched_together(
    page, address, call, reader, tmp_path
):
    wanted = note(call, "Of the shop")
    for folder in ("one/api", "two/api"):
        tool(repository(tmp_path / folder), "store", text=f"Of {folder}")
    page.goto(f"{address}#entry={wanted}")
    with hold(reader.view().store.lock):
        press(page, "Delete")
        page.locator("#project").select_option(label=f"api ({tmp_path / 'two/api'})")
        expect(page.locator("#hits .card")).to_contain_text(["Of two/api"])
    said(page, "deleted")
    page.get_by_label("Search").fill("api")
    page.locator("#hits .card").click()
    press(page, "Theme")
    press(page, "Rules")
    page.reload()
    expect(page.locator("#entry")).to_contain_text("Of two/api")
    expect(page.locator("#rules")).to_be_visible()
    expect(page.locator("#query")).to_have_value("api")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")

    page.keyboard.press("/")
    page.keyboard.type("one")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_label("All projects")).to_be_checked()
    first = page.locator("#hits .card").first
    expect(first).to_contain_text(f"project api ({tmp_path / 'one/api'})")
    first.press("Enter")
    expect(page.locator("#entry")).to_contain_text("Of one/api")
    expect(page.locator("#project option:checked")).to_have_text(f"api ({tmp_path / 'one/api'})")


def test_many_projects_fit_in_a_macs_256_open_files(tmp_path, reader):
    for number in range(25):
        tool(repository(tmp_path / f"p{number}"), "store", text=f"Of {number}", source="README")
    run_jobs(reader)

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    command = [HELIX, "ui", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=limit) as ui:
        try:
            with httpx2.Client(base_url=ui.stdout.readline().strip(), trust_env=False) as client:
                for path in client.post("api/projects").json():
                    for name in ("overview", "search", "insights", "activity"):
                        reply = client.post(f"api/{name}", json={"project": path, "query": "of"})
                        assert reply.is_success, reply.text
                assert "Too many" not in client.post("api/warnings", timeout=60).text
        finally:
            ui.terminate()


def test_markup_stays_text_in_every_project_and_theme(page, address, call, tmp_path):
    hostile = '<img src=x onerror="alert(1)"><script>alert(2)</script> \x1b[31mred'
    subprocess.run(["git", "init", "-q", tmp_path / "blog"], check=True)
    call_tool(Writer(open_reader(start=str(tmp_path / "blog"))), "store", {"text": hostile})
    call("batch", entries=[{"text": f"Shop note {n}"} for n in range(300)])

    page.goto(address)
    expect(page.locator("#picture")).to_contain_text("of the 300 entries")
    page.locator("#project").select_option(label="blog")
    expect(page.locator(".dot")).to_have_count(1)
    page.locator(".dot").click()
    expect(page.locator("#entry .text")).to_have_text(hostile)
    assert page.locator("main img, main script").count() == 0

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    press(page, "Theme")
    assert background() != light
