"""The hooks that mark a conversation's course: session, pre-compact, subagent and stop."""

import os
from pathlib import Path

from helix.inject.frame import tokens
from helix.limits import SESSION_CHARACTERS
from helix.store.checkpoint import Checkpoint, save_checkpoint
from helix.store.journal import Conversation, recent_injections
from helix.store.layout import CONVERSATIONS, LAST_SWEEP
from tests.support.agent import Agent, shown
from tests.support.processes import run


def work(agent):
    for path in ("a.py", "b.py", "c.py"):
        agent.edit(path)


def test_with_nothing_stored_or_done_every_hook_is_silent(agent):
    for hook in ("session", "prompt", "pre-compact", "subagent", "stop"):
        assert agent.answer(hook) == ""


def test_the_start_gives_the_checkpoint_and_context_once(agent, note, reader):
    wanted = note("Amounts are in cents", source="a.py")
    save_checkpoint(
        reader.view().store.file("checkpoint.json"), Checkpoint("Move to Stripe", reader.now())
    )
    text = agent("session", source="startup")
    assert shown(text) == [wanted] and "task: Move to Stripe" in text
    assert agent.read("a.py") == ""
    assert shown(agent("session", source="resume")) == []


def test_the_start_favours_the_branch_and_keeps_its_budget(agent, call, note):
    """F5"""
    wanted = note("Vouchers expire at midnight")
    call("batch", entries=[{"text": f"Fact {n} about the ledger " * 4} for n in range(500)])
    run("git", "commit", "-q", "--allow-empty", "-m", "Start")
    run("git", "switch", "-qc", "fix/voucher-expiry")
    text = agent("session", source="startup")
    assert wanted in shown(text) and len(text) <= SESSION_CHARACTERS
    assert f"({501 - len(shown(text))} more left out" in text


def test_the_working_set_survives_compaction(agent, note, call):
    wanted = note("Amounts are in cents", source="src/pay.py", date="2020-01-01")
    call("batch", entries=[{"text": f"Fact {n} about the ledger " * 4} for n in range(200)])
    agent.edit("src/pay.py")
    agent.fail("make test", "KeyError: 'voucher'")
    advice = agent.answer("pre-compact")
    text = agent("session", source="compact")
    for said in (advice, text):
        assert "Files edited: src/pay.py" in said and "`make test`, with KeyError" in said
    assert not advice.startswith("{")
    assert shown(text).count(wanted) == 1 and len(text) <= SESSION_CHARACTERS


def test_a_subagent_is_not_told_of_the_main_agents_work(agent, note, reader):
    note("Amounts are in cents", source="a.py", topic="shop/pay")
    work(agent)
    assert Agent(reader, subagent="helper")("subagent") == ""


def test_of_two_processes_that_race_to_show_a_note_one_wins(tmp_path):
    first, second = (Conversation(str(tmp_path / "journal")).catch_up() for _ in range(2))
    records = [(entry_id, "1", "ambient", "file", "why", "9") for entry_id in ("a", "b")]
    assert first.claim("", records[:1]) == {"a"}
    assert second.claim("", records) == {"b"}


def test_old_conversations_are_cleaned_up_and_a_damaged_one_goes_on(agent, reader, note):
    Agent(reader, "old").read("a.py")
    [old] = Path(reader.home.file(CONVERSATIONS)).glob("*/*")
    for path in (old, reader.home.file(LAST_SWEEP)):
        os.utime(path, (0, 0))
    agent("session", source="startup")
    [current] = old.parent.iterdir()
    assert current != old
    current.write_bytes(b"\xff\0shown\t\nbegan\t\tx\nfailed\n")
    wanted = note("Amounts are in cents", source="a.py")
    assert shown(agent.read("a.py")) == [wanted]


def test_a_note_at_the_start_is_charged_for_its_own_lines_alone(agent, call, reader):
    call("batch", entries=[{"text": f"Fact {n} about the ledger " * 4} for n in range(200)])
    lines = agent("session", source="startup").splitlines()
    blocks = {
        line[1:9]: f"{line}\n{lines[n + 1]}" for n, line in enumerate(lines) if line[0] == "#"
    }
    charged = {
        each.entry_id: each.tokens for each in recent_injections(reader.home, reader.project)
    }
    assert blocks and charged == {key: tokens(len(block)) for key, block in blocks.items()}
