import os
import time
from pathlib import Path

import pytest

from helix.store import inbox
from helix.ui.problems import Problems
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.agent import Agent
from tests.support.processes import helix
from tests.support.transcripts import ENDING, REQUEST, Chat, entries_in, episodes_in


@pytest.fixture
def chat(reader):
    chat = Chat(reader)
    Agent(reader, chat.session)("prompt", prompt=REQUEST, transcript_path=chat.path)
    return chat


@pytest.fixture
def sweep(reader, monkeypatch):
    """Run the job if it is due after some seconds, and say whether it was."""
    runner, store, now = Runner(reader.home), reader.view().store, time.time

    def after(seconds):
        monkeypatch.setattr(time, "time", lambda: now() + seconds)
        is_due = runner.has_work(JOBS["capture"], store)
        runner.run(JOBS["capture"], store)
        monkeypatch.setattr(time, "time", now)
        return is_due

    after(0)
    return after


def test_a_conversation_is_captured_once_it_is_quiet_and_not_at_each_turn(chat, reader, sweep):
    assert reader.view().store in reader.home.all_stores()
    chat.work(REQUEST, "I added a delay to the worker.")
    assert not sweep(inbox.QUIET_SECONDS / 2)
    chat.work("No, that hides it")
    assert sweep(inbox.QUIET_SECONDS) and not sweep(2 * inbox.QUIET_SECONDS)
    assert [episode.conclusion for episode in episodes_in(reader)] == [ENDING]
    assert reader.view().size == 1


def test_it_reads_on_from_its_last_piece_of_work(chat, reader, sweep):
    chat.work().work("Prices lack tax for customers in Austria", "Austria had no rate.", "tax.py")
    sweep(inbox.QUIET_SECONDS)
    [cursor] = inbox.cursors(reader.view().store)
    assert "Prices lack" in Path(chat.path).read_text()[cursor.offset :].partition("\n")[0]
    chat.work("No, it is 20 percent", "Austria's rate is now 20 percent.", "tax.py")
    sweep(inbox.KEPT_SECONDS + 1)
    assert [e.conclusion for e in episodes_in(reader)] == [
        ENDING,
        "Austria's rate is now 20 percent.",
    ]
    assert inbox.cursors(reader.view().store) == []


def test_a_new_conversation_settles_the_last_at_once(chat, reader, sweep):
    chat.work()
    time.sleep(0.02)  # a file's time is as coarse as the kernel's tick
    Agent(reader, "next")("session", source="clear", transcript_path=Chat(reader).path)
    assert sweep(0) and len(entries_in(reader)) == 1


@pytest.mark.parametrize(
    "setting", [("capture.enabled", "false"), ("--project", "capture.enabled", "no")]
)
def test_nothing_is_captured_once_it_is_turned_off(chat, reader, sweep, setting):
    helix("config", *setting)
    chat.work()
    sweep(inbox.QUIET_SECONDS)
    Agent(reader, chat.session)("stop", transcript_path=chat.path)
    assert entries_in(reader) == inbox.cursors(reader.view().store) == []


def test_a_headless_run_is_left_out_unless_it_is_wanted(reader, sweep, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    chat = Chat(reader, entrypoint="sdk-cli").work()
    for count in (0, 1):
        Agent(reader, chat.session)("stop", transcript_path=chat.path)
        sweep(inbox.QUIET_SECONDS)
        assert len(entries_in(reader)) == count
        helix("config", "capture.headless", "true")


def test_claude_codes_own_memory_is_kept_in_step_and_only_read(chat, call, sweep):
    (folder := Path(chat.path).with_name("memory")).mkdir()
    saved = folder / "deploys.md"
    for text in ("Deploys happen on Tuesdays.", "Deploys happen on Fridays."):
        saved.write_text(f"---\nname: deploys\ntype: project\n---\n{text}\n")
        assert sweep(inbox.QUIET_SECONDS)
        [found] = call("search", query="deploys").entries
        assert text in found.entry.text and os.listdir(folder) == [saved.name]
    saved.unlink()
    sweep(inbox.QUIET_SECONDS)
    assert call("search", query="deploys").text == "no matches"


def test_the_page_says_when_nothing_can_be_read(chat, reader, sweep):
    for kind in ("human", "model") * 3:
        chat.row(kind)
    sweep(inbox.QUIET_SECONDS)
    assert any("changed its format" in each["message"] for each in Problems(reader).current())


def test_private_text_is_still_known_when_the_agent_repeats_it_later(chat, reader, sweep):
    chat.work(f"{REQUEST} <private>CANARY Ltd</private>")
    chat.work("Prices lack tax for customers in Austria", "Austria had no rate.", "tax.py")
    sweep(inbox.QUIET_SECONDS)
    chat.work("No, it is 20 percent", "CANARY Ltd now pays 20 percent.", "tax.py")
    sweep(inbox.QUIET_SECONDS)
    assert episodes_in(reader)[-1].conclusion == "[masked] now pays 20 percent."
