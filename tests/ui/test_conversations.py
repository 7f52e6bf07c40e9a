"""Episodes by day, notes made of them, and forgetting."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from helix import clock
from tests.support.page import (
    control,
    field,
    press,
    run_jobs,
    said,
)
from tests.support.traces import files_holding
from tests.support.transcripts import Chat, entries_in, lessons_in

MISSING = "ModuleNotFoundError: No module named 'shop'"
SUBJECTS = [f"{first}{second}" for first in ("tax", "mail", "cart") for second in "abcdefghij"]


def work(chat, subject):
    """A piece of work whose request shares too few words with another's to continue it."""
    request = f"Repair the {subject} page: {subject}list, {subject}form and {subject}view fail."
    ending = f"The {subject} cache was read before it was filled, so the page was blank."
    return chat.work(request, ending, f"{subject}/view.py")


def test_a_note_is_made_of_the_episode_that_was_chosen_and_can_be_shared(
    page, address, reader, project
):
    work(work(Chat(reader), "cart"), "search").feed()
    page.goto(f"{address}#view=conversations")
    for subject in ("cart", "search"):
        page.keyboard.press("Escape")
        press(page.locator("article", has_text=f"the {subject} page"), "Make a note")
        expect(field(page, "Text")).to_have_value(re.compile(f"The {subject} cache"))
        page.keyboard.type(" Mind that.")
    press(page, "Save")
    press(page, "Share")
    press(page, "Write the file")
    said(page, "commit it")
    assert "The search cache" in next(project.glob(".helix/*.md")).read_text()
    press(page, "Undo")
    said(page, "Undone")
    assert not (project / ".helix").exists()


def test_one_episode_is_forgotten_or_all_when_asked_and_undo_is_whole(page, address, reader):
    def known():
        run_jobs(reader)
        lessons = [(each.id, each.text, each.lesson) for each in lessons_in(reader)]
        return sorted(each.id for each in entries_in(reader)), lessons

    Chat(reader, at=reader.now() - clock.DAY).stumble("pytest", MISSING, "uv run pytest").feed()
    chat = Chat(reader).stumble("pytest", MISSING, "uv run pytest")
    for number in range(12):
        work(chat, SUBJECTS[number])
    chat.feed()
    before = known()
    assert len(before[0]) == 12 and before[1]

    page.goto(f"{address}#view=conversations")
    episodes = page.locator("#conversations article")
    press(page, "Forget this episode")
    expect(episodes).to_have_count(11)
    press(page, "Undo")
    expect(episodes).to_have_count(12)

    press(page, "Forget the conversation…")
    expect(page.get_by_role("dialog")).to_contain_text("12 episodes and 1 lesson")
    assert known() == before
    press(page, "Forget it")
    expect(episodes).to_have_count(0)
    assert known()[0] == []
    press(page, "Undo")
    expect(episodes).to_have_count(12)
    assert known() == before
    work(chat, SUBJECTS[12]).feed()
    assert len(entries_in(reader)) == 13


def test_a_conversation_is_erased_for_good_with_its_open_episode(page, address, reader, user_home):
    work(Chat(reader), "payroll").feed()
    page.goto(f"{address}#view=conversations")
    press(page, "Make a note")
    page.keyboard.type(" Mind that.")
    page.locator("#conversations .card").click()
    press(page, "Forget the conversation…")
    press(page, "Erase it for good")
    expect(page.get_by_role("dialog")).to_contain_text("erased 1 episode")
    expect(page.locator("#entry, article")).to_have_count(0)
    expect(control(page, "Undo")).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0
    assert not files_holding(user_home / ".helix-kb", "payroll")


def test_each_episode_stands_under_its_own_day_and_any_day_can_be_reached(page, address, reader):
    chat = Chat(reader, at=clock.from_unix(datetime(2026, 3, 1, 20, tzinfo=UTC).timestamp()))
    for number in range(30):
        work(chat, SUBJECTS[number]).seconds += 2 * 24 * 3600
    chat.feed()
    page.goto(f"{address}#view=conversations")
    expect(page.locator(".day")).to_have_count(25)
    page.get_by_label("Go to a day").fill("2026-03-04")
    # The browser is in Tokyo, where the evening of the first is the morning of the second.
    days = page.locator(".day")
    expect(days.locator("h2")).to_have_text(
        [re.compile("4 March 2026"), re.compile("2 March 2026")]
    )
    expect(days).to_contain_text([SUBJECTS[1], SUBJECTS[0]])
