"""Where the last conversation stopped."""

import pytest

from helix.clock import DAY
from tests.support.agent import Agent
from tests.support.processes import helix
from tests.support.transcripts import ENDING, REQUEST, Chat

CONTINUE = "Continue the work from the last session"
REFUNDS = "Unrelated: add refunds to the ledger"


@pytest.mark.parametrize("prompt", [CONTINUE, "pick up where we left off", "where were we?"])
def test_it_tells_the_last_request_the_last_words_and_what_they_left_open(agent, reader, prompt):
    Chat(reader, at=reader.now() - DAY).work(REFUNDS, "Refunds are in.").feed()
    closing = f"{ENDING} I have not run the mail tests.\n\nNext steps:\n- Backfill the sends"
    Chat(reader).work(ending=closing).feed()
    text = agent("prompt", prompt=prompt)
    assert f"Request: {REQUEST}" in text and ENDING in text and "efunds" not in text
    assert "Left open: I have not run the mail tests.\n  Left open: Backfill the sends" in text


def test_work_that_was_cut_off_has_no_episode_and_is_told_all_the_same(agent, reader, call):
    chat = Chat(reader).work().user(REFUNDS)
    for subject in ("Add the table", "Write the migration"):
        chat.tool("TaskCreate", {"subject": subject})
    chat.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    chat.agent("Now the tests.").fail("pytest -q", "KeyError: 'refund'").feed()
    for text in (agent("prompt", prompt=CONTINUE), call("topics", action="resume").text):
        assert REFUNDS in text and "was cut off" in text and "`pytest -q` still failed" in text
        assert "Left open: Write the migration" in text and "Add the table" not in text


def test_it_is_of_this_branch_and_of_another_conversation(reader, call):
    Chat(reader, at=reader.now() - DAY).work().feed()
    Chat(reader, gitBranch="refunds").work(REFUNDS, "Refunds are in.").feed()
    (own := Chat(reader)).work("Unrelated: rename the shop", "It is renamed.").feed()
    assert REQUEST in Agent(reader, own.session)("prompt", prompt=CONTINUE)
    assert REFUNDS in call("topics", action="resume", topic="refunds").text


def test_a_checkpoint_comes_in_its_place(reader, call):
    Chat(reader).work().feed()
    call("topics", action="checkpoint", task="Ship refunds")
    assert REQUEST not in call("topics", action="resume").text


def test_after_a_compaction_the_episode_tells_and_after_forgetting_nothing(reader, call):
    (chat := Chat(reader)).work().feed()
    call("topics", action="compact", log=True)
    assert ENDING in call("topics", action="resume").text
    chat.feed()
    helix("forget", chat.session)
    assert call("topics", action="resume").text == "no checkpoint"


def test_a_private_passage_keeps_the_last_words_out(reader, call):
    chat = Chat(reader).work().user("Bill <private>Kranich Ltd</private>").edit("bill.py")
    chat.agent("The crane firm is billed.").feed()
    assert "crane" not in call("topics", action="resume").text
