"""The page as a whole: its views, its projects, its theme and its server."""

import json
import resource
import subprocess

import httpx2
from playwright.sync_api import expect

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.store.lock import hold
from helix.writer.writer import Writer
from tests.support.chat import chat_server, use_model
from tests.support.old_notes import FONTS, store_old
from tests.support.page import (
    control,
    drawn,
    note,
    press,
    rows,
    run_jobs,
    said,
    serving,
)
from tests.support.processes import HELIX, free_port, helix
from tests.support.repository import repository, tool


def test_an_entry_is_found_edited_superseded_deleted_and_restored(page, address, call):
    page.goto(f"{address}#view=memory")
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
    entry.get_by_text("More actions").click()
    press(page, "Supersede")
    page.locator("textarea").fill("Mail is sent through a queue now")
    press(page, "Save")
    expect(entry).to_contain_text("supersedes")
    press(page, "Delete")
    expect(entry.locator("mark").first).to_have_text("deleted")
    assert "queue" not in call("search", query="mail", mode="or").text
    press(page, "Restore")
    expect(page.locator("#message")).to_contain_text("Restored")
    found = [hit.entry.text for hit in call("search", query="mail timeout", mode="or").entries]
    assert found[:2] == ["Mail is sent through a queue now", "The mail timeout is 45 seconds"]


def test_projects_of_one_name_are_told_apart_kept_in_the_address_and_searched_together(
    page, address, call, reader, tmp_path
):
    wanted = note(call, "Of the shop")
    for folder in ("one/api", "two/api"):
        tool(repository(tmp_path / folder), "store", text=f"Of {folder}")
    page.goto(f"{address}#view=memory&entry={wanted}")
    with hold(reader.view().store.lock):
        press(page, "Delete")
        page.locator("#project").select_option(label=f"api ({tmp_path / 'two/api'})")
        expect(page.locator("#hits .card")).to_contain_text(["Of two/api"])
    said(page, "(project shop)")
    page.get_by_label("Search").fill("api")
    page.locator("#hits .card").click()
    press(page, "Theme")
    press(page, "Rules")
    page.reload()
    expect(page.locator("#entry")).to_contain_text("Of two/api")
    expect(page.locator("#rules")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")

    page.keyboard.press("/")
    expect(page.locator("#query")).to_have_value("api")
    page.keyboard.type("one")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_label("All projects")).to_be_checked()
    first = page.locator("#hits .card").first
    expect(first).to_contain_text(f"project api ({tmp_path / 'one/api'})")
    first.press("Enter")
    expect(page.locator("#entry")).to_contain_text("Of one/api")
    expect(page.locator("#project option:checked")).to_have_text(f"api ({tmp_path / 'one/api'})")


def test_a_search_of_all_projects_follows_a_write_in_another(page, address, call, tmp_path):
    note(call, "Of the shop")
    tool(other := repository(tmp_path / "blog"), "store", text="Of the blog")
    page.goto(f"{address}#view=memory&scope=everywhere")
    expect(page.locator("#hits .card")).to_have_count(2)
    tool(other, "store", text="Of the blog, later")
    expect(page.locator("#hits .card")).to_have_count(3)


def test_a_project_whose_folder_is_gone_keeps_its_name(page, address, tmp_path):
    tool(gone := repository(tmp_path / "gone"), "store", text="Of a project that was removed")
    gone.rename(tmp_path / "elsewhere")
    page.goto(address)
    expect(page.locator("#project option")).to_have_text(["shop", "global", "gone"])


def test_a_new_project_gets_its_first_steps_although_a_global_note_is_listed(page, address, call):
    note(call, "I prefer tabs", scope="global")
    page.goto(address)
    expect(page.locator("#lessons")).to_contain_text("helix init")
    press(page, "Memory")
    expect(page.locator("#hits")).to_contain_text("I prefer tabs")
    expect(page.locator("#hits")).to_contain_text("helix init")
    note(call, "Of the shop")
    expect(page.locator("#hits")).not_to_contain_text("helix init")


def test_after_a_restart_the_old_tab_says_so_and_the_new_one_has_the_theme_and_draft(page, call):
    note(call, "Of the shop")
    port = str(free_port())  # another test could take the usual one between the two runs
    with serving("--port", port) as old:
        page.goto(f"{old}#view=memory")
        press(page, "Theme")
        press(page, "New note")
        page.keyboard.type("Half a thought")
    expect(page.get_by_role("alert")).to_contain_text("Helix does not answer")
    with serving("--port", port) as new:
        expect(page.get_by_role("alert")).to_contain_text("This tab is out of date")
        expect(page.locator("main")).not_to_contain_text("Of the shop")
        press(page, "Save")
        said(page, "not saved")
        page.goto(f"{new}#view=drafts")
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        expect(rows(page, "drafts")).to_contain_text("Half a thought")


def test_problems_are_counted_in_the_menu_and_move_nothing(page, address, call, reader):
    store_old(call, FONTS)
    page.goto(f"{address}#view=memory")
    drawn(page)
    before = page.locator("#query").bounding_box()
    with chat_server(lambda _: (401, b"no")) as endpoint:
        use_model(reader.home, url=endpoint.url)
        run_jobs(reader)
    expect(page.locator("[name=problems] .badge")).to_have_text("1")
    assert page.locator("#query").bounding_box() == before
    press(page, "Problems")
    expect(page.locator("#problems .problem")).to_contain_text("answered 401")
    helix("config", "sync.folder", "/no/such/disk")
    subprocess.run([f"{HELIX}-bg", "one-shot"], capture_output=True)
    expect(page.locator("#problems .problem").first).to_contain_text("the sync job fails")
    expect(page.locator("#problems .problem").first).to_contain_text("Fix:")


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


def test_many_projects_fit_in_a_macs_256_open_files(tmp_path, reader):
    for number in range(25):
        tool(repository(tmp_path / f"p{number}"), "store", text=f"Of {number}", source="README")
    run_jobs(reader)

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    with (
        serving(preexec_fn=limit) as address,
        httpx2.Client(base_url=address, trust_env=False) as client,
    ):
        for path in client.post("api/projects").json()["names"]:
            for name in ("playbook", "spiral", "search", "stale", "insights", "activity"):
                reply = client.post(f"api/{name}", json={"project": path, "query": "of"})
                assert reply.is_success, reply.text
        assert "Too many" not in client.post("api/problems", timeout=60).text


def test_markup_stays_text_in_every_project_and_theme(page, address, call, tmp_path):
    hostile = '<img src=x onerror="alert(1)"><script>alert(2)</script> \x1b[31mred'
    subprocess.run(["git", "init", "-q", tmp_path / "blog"], check=True)
    call_tool(Writer(open_reader(start=str(tmp_path / "blog"))), "store", {"text": hostile})
    call("batch", entries=[{"text": f"Shop note {n}"} for n in range(300)])

    page.goto(f"{address}#view=memory")
    expect(page.locator("#picture")).to_contain_text("of the 300 entries")
    page.locator("#project").select_option(label="blog")
    expect(page.locator(".dot")).to_have_count(1)
    page.locator(".dot").click()
    expect(page.locator("#entry .text")).to_have_text(hostile)
    assert page.locator("main img, aside img, body script").count() == 0

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    press(page, "Theme")
    assert background() != light
