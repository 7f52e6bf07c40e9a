import json
import subprocess

from playwright.sync_api import expect

from helix.agent.tools.calls import call_tool
from helix.index.memory import open_memory
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.processes import helix


def run_jobs(memory):
    assert Runner(memory.home).run_all(JOBS.values(), memory.home.all_stores(), force=True) == {}


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def test_an_entry_is_found_edited_superseded_deleted_and_restored(page, address, call):
    page.goto(address)
    expect(page.locator("#hits")).to_contain_text("helix init")
    call("store", text="Prices are whole cents", topic="db", date="2020-01-01")
    call("store", text="The mail timeout is 30 seconds", source="mail.py:3", links="db:0")

    page.reload()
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


def test_insights_are_resolved_and_activity_is_shown(page, address, call, memory, project):
    (project / "tax.py").write_text("def tax(total):\n    return total * 0.2\n")
    call("store", text="Tax is a fifth of the total", source="tax.py:2")
    for _ in range(2):
        call("store", text="Releases go to one canary node first", topic="deploy", force=True)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project / "tax.py")}}
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project), **read}
    helix("hook", "ambient", input=json.dumps(event))
    (project / "tax.py").write_text("def tax(total):\n    raise NotImplementedError\n")
    run_jobs(memory)

    page.goto(address)
    press(page, "Insights")
    press(page, "Still true")
    expect(page.locator("#insights")).to_contain_text("Every entry still matches its code")
    press(page, "Resolve")
    expect(page.locator("#insights")).to_contain_text("Nothing needs tidying")
    page.keyboard.press("3")
    expect(page.locator("#activity table").first).to_contain_text("Tax is a fifth")
    expect(page.locator("#activity table").last).to_contain_text("reindex")


def test_markup_stays_text_in_every_project_and_theme(page, address, call, tmp_path):
    hostile = '<img src=x onerror="alert(1)"><script>alert(2)</script> \x1b[31mred'
    subprocess.run(["git", "init", "-q", tmp_path / "blog"], check=True)
    call_tool(open_memory(start=str(tmp_path / "blog")), "store", {"text": hostile})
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
