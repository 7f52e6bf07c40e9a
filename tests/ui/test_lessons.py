"""The first view, and the writer's."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.store.layout import CONVERSATIONS, LAST_SWEEP
from helix.store.writer_state import writer_state
from helix.ui.questions import Question
from helix.ui.views import ANSWERS
from helix.writer.writer import Writer
from tests.support.agent import Agent
from tests.support.page import field, note, press, rows, run_jobs, said, stored
from tests.support.processes import helix
from tests.support.repository import repository
from tests.support.transcripts import Chat
from tests.support.writers import corrected, writer_server

MISSING = "ModuleNotFoundError: No module named 'shop'"
PNPM = "Install packages with pnpm, since npm breaks the lockfile."


def start(reader, **options):
    """A new conversation, with what the agent is told at its start."""
    chat = Chat(reader.refresh(), **options)
    return chat, Agent(reader.refresh(), chat.session)("session", source="startup")


def in_conversation(reader, chat, name, **arguments):
    return call_tool(Writer(reader.refresh(), conversation=chat.session), name, arguments)


def test_the_first_view_has_the_playbook_as_told_and_each_lessons_record(page, address, reader):
    for _ in range(2):
        start(reader)[0].stumble("pytest -q", MISSING, "uv run pytest -q").feed()
    chat, _ = start(reader)
    chat.work().user("No, install packages with pnpm here.").edit("a.json").agent("Done.").feed()
    lesson = {"text": PNPM, "lesson": "preference", "when": "run:npm install"}
    [wanted] = in_conversation(reader, chat, "store", **lesson).stored
    chat, _ = start(reader)
    in_conversation(reader, chat, "edit", action="repeat", id=wanted)

    page.goto(address)
    exact = page.locator("[data-list=playbook] pre").text_content()
    assert PNPM in exact and exact in start(reader)[1]
    trap, ignored = (rows(page, "playbook").filter(has_text=each) for each in ("pytest", "pnpm"))
    expect(trap.locator("blockquote")).to_have_text(f"$ pytest -q\n{MISSING}\n$ uv run pytest -q")
    expect(trap).to_contain_text("It came up in 2 conversations")
    expect(trap).to_contain_text("told in 3 recent conversations, and it did not come up again")
    expect(ignored.locator("blockquote")).to_have_text("No, install packages with pnpm here.")
    expect(ignored).to_contain_text("1 time although the agent had been told")
    expect(page.locator("#weeks")).to_contain_text(
        "again 2 times, and in 1 of those the agent had been told"
    )

    press(ignored, "Make it a rule")
    expect(page.get_by_label("Hold")).to_be_checked()
    press(page, "Save")
    said(page, f"Made the rule #{wanted}")
    assert stored(reader, wanted).is_binding
    assert stored(reader, wanted).wording == (PNPM, ("run:npm install",), True)


def test_a_lesson_is_corrected_muted_and_shared(page, address, reader, project):
    for _ in range(2):
        Chat(reader).stumble("pytest -q", MISSING, "uv run pytest -q").feed()
    page.goto(address)
    press(page, "Correct")
    field(page, "Text").fill("Run the tests with uv run pytest.")
    press(page, "Save")
    said(page, "Saved the lesson")
    assert "Run the tests with uv run pytest." in start(reader)[1]

    press(rows(page, "playbook"), "Mute")
    expect(rows(page, "other_lessons")).to_contain_text("It is muted")
    assert "pytest" not in start(reader)[1]
    press(rows(page, "other_lessons"), "Unmute")

    press(rows(page, "playbook"), "Share")
    press(page, "Save")
    said(page, "in place of")
    expect(rows(page, "playbook")).not_to_contain_text("from a failure")
    press(page.locator("#entry"), "Share")
    press(page, "Write the file")
    said(page, "commit it")
    assert "uv run pytest" in next(project.glob(".helix/*.md")).read_text()
    expect(rows(page, "playbook")).to_contain_text("It came up in 2 conversations")
    expect(rows(page, "playbook").locator("blockquote")).to_contain_text(MISSING)


def test_a_weeks_tokens_outlast_its_journals(reader, call, clock):
    def weeks():
        return [week["hooks"] for week in ANSWERS["weeks"](reader.refresh(), Question())["weeks"]]

    note(call, PNPM, lesson="preference")
    told = [start(reader)[1] for _ in range(2)]
    clock.advance(days=21)
    for path in (*Path(reader.home.file(CONVERSATIONS)).glob("*/*"), reader.home.file(LAST_SWEEP)):
        os.utime(path, (0, 0))
    later = start(reader)[1]
    assert len(list(Path(reader.home.file(CONVERSATIONS)).glob("*/*"))) == 1
    assert weeks() == [-(-len("".join(told)) // 4), 0, 0, -(-len(later) // 4)]


def test_a_writer_is_chosen_and_shows_its_trial_its_bill_and_its_failure(page, address, reader):
    with writer_server(reader.home) as endpoint:
        helix("config", "learn.writer", "none")
        corrected(reader).feed()
        page.goto(address)
        press(page, "Choose a writer")
        page.get_by_role("radio", name="endpoint").check()
        field(page, "Most tokens in a day").fill("90000")
        press(page, "Use this writer")
        expect(page.locator("#trial")).to_contain_text("before it reads its first")
        assert reader.refresh().config.learn.daily_tokens == 90_000
        run_jobs(reader)
        assert not endpoint.digests

        press(page, "Read the earlier conversations")
        said(page, "will read 1 conversation")
        run_jobs(reader)
        expect(page.locator("#trial")).to_contain_text(
            "It passed, with 10 right answers to 10 cases"
        )
        expect(page.locator("#writer-cost")).to_contain_text("1 lesson")
        press(page, "Lessons")
        expect(rows(page, "playbook").locator("blockquote")).to_contain_text("pnpm")

        endpoint.find = lambda _: (429, b"slow down")
        corrected(reader)
        helix("learn", check=False)
        for view in ("Lessons", "Writer", "Problems", "Activity"):
            press(page, view)
            expect(page.locator("main")).to_contain_text("answered 429")


def test_the_page_is_drawn_anew_when_only_the_writers_state_has_changed(reader):
    before = ANSWERS["changes"](reader, Question())
    writer_state(reader.home).save(reader.home)
    assert ANSWERS["changes"](reader, Question()) != before


def test_a_cure_that_came_after_the_error_does_not_count_as_told(reader):
    Chat(reader).stumble("pytest -q", MISSING, "uv sync", "pytest -q").feed()
    chat, _ = start(reader)
    assert "uv sync" in Agent(reader.refresh(), chat.session).fail("pytest -q", MISSING)
    chat.stumble("pytest -q", MISSING, "uv sync", "pytest -q").feed()
    [lesson] = ANSWERS["playbook"](reader.refresh(), Question())["items"]
    assert (lesson["told"], lesson["after_told"], len(lesson["occurrences"])) == (0, 0, 2)


def test_a_global_lessons_repeats_count_only_in_their_own_project(reader, call, tmp_path):
    note(call, "Of the shop")
    wanted = note(call, PNPM, lesson="preference", scope="global", date="1 day ago")
    chat, _ = start(reader)
    Agent(reader.refresh(), chat.session)("prompt", prompt="Add a date picker")
    in_conversation(reader, chat, "edit", action="repeat", id=wanted)
    unused = open_reader(start=str(repository(tmp_path / "blog")))
    weeks = (ANSWERS["weeks"](each.refresh(), Question())["weeks"] for each in (reader, unused))
    assert [sum(week["told"] + week["untold"] for week in each) for each in weeks] == [1, 0]


@pytest.mark.parametrize(
    ("key", "value"),
    [("hooks.disabled", "session"), ("hooks.disabled", "all"), ("hooks.muted", "lessons")],
)
def test_the_first_view_names_a_setting_that_keeps_the_playbook_back(reader, call, key, value):
    note(call, PNPM, lesson="preference")
    helix("config", key, value)
    assert PNPM not in start(reader)[1]
    assert key in ANSWERS["playbook"](reader.refresh(), Question())["silence"]
