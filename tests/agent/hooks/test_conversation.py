"""The hooks that mark a conversation's course: session, pre-compact, subagent and stop."""

import os
from pathlib import Path

from helix.inject.frame import tokens
from helix.inject.ledger import recent_decisions
from helix.limits import SESSION_CHARACTERS
from helix.store.checkpoint import Checkpoint, save_checkpoint
from helix.store.journal import SHOWN, Conversation
from helix.store.layout import CONVERSATIONS, LAST_SWEEP
from tests.support.agent import Agent, run_job, shown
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
    wanted = note("Vouchers expire at midnight")
    call("batch", entries=[{"text": f"Fact {n} about the ledger " * 4} for n in range(500)])
    run("git", "commit", "-q", "--allow-empty", "-m", "Start")
    run("git", "switch", "-qc", "fix/voucher-expiry")
    text = agent("session", source="startup")
    assert wanted in shown(text) and len(text) <= SESSION_CHARACTERS
    assert f"({501 - len(shown(text))} more left out" in text


def test_the_working_set_survives_compaction(agent, note):
    note("Amounts are in cents", source="src/pay.py")
    agent.edit("src/pay.py")
    agent.fail("make test", "KeyError: 'voucher'")
    advice = agent.answer("pre-compact")
    for said in (advice, agent("session", source="compact")):
        assert "Files edited: src/pay.py" in said and "`make test`, with KeyError" in said
    assert not advice.startswith("{")


def test_after_compaction_a_note_that_was_used_is_sent_again_and_one_only_given_is_not(
    agent, note, call, reader
):
    used, only_given = (note(f"Amounts are in {unit}", source="a.py") for unit in ("cents", "yen"))
    agent.read("a.py")
    call("read", id=used)
    run_job(reader, "evolve")
    agent.answer("pre-compact")
    assert shown(agent("session", source="compact")) == [used]
    assert shown(agent.read("a.py")) == [only_given]


def test_a_command_that_was_corrected_is_not_still_failing(agent, reader):
    agent.fail("pytest test_cart", "ERROR: file or directory not found: test_cart")
    agent.succeed("pytest tests/test_cart.py")
    assert Agent(reader, subagent="helper")("subagent") == ""
    assert "failing" not in agent.answer("pre-compact") + agent("session", source="compact")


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
        each.entry_id: each.tokens for each in recent_decisions(reader.home, reader.project, SHOWN)
    }
    assert blocks and charged == {key: tokens(len(block)) for key, block in blocks.items()}
