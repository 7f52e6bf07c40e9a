"""What passes the gate in mid-work, and what the user can do about it."""

import uuid
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import WebPage
from helix.inject.gate import WEIGHTS
from helix.inject.ledger import recent_decisions
from helix.store.journal import REFUSED, SHOWN
from helix.writer.writer import Writer
from tests.support.agent import Agent, run_job, shown
from tests.support.processes import helix
from tests.support.traces import files_holding
from tests.support.transcripts import REQUEST, Chat

BILLING = "def charge_card(card):\n    return 1\n"
MAIL = "Outgoing mail is queued in Redis, and retried three times when the SMTP server is down"
ON_MAIL = "is outgoing mail queued in Redis and retried when SMTP is down?"
NEAR_MAIL = "Make the mail retries configurable, with a longer wait for a slow server"
ELSEWHERE = "Add a dark theme to the page header"


def conversation(reader, prompt=""):
    agent = Agent(reader, uuid.uuid4().hex)
    if prompt:
        assert agent("prompt", prompt=prompt) == ""
    return agent


@pytest.mark.parametrize("source", ["src/a.py", "src/a.py:1", "src", "src/*.py"])
def test_a_note_that_is_tied_to_a_file_comes_whatever_the_task_and_however_often(
    reader, note, write, source
):
    write("src/a.py", BILLING)
    wanted = note("Amounts are in cents", source=source)
    for _ in range(12):
        assert shown(conversation(reader, ELSEWHERE).read("src/a.py")) == [wanted]


def test_a_lesson_comes_with_its_file_only_if_it_bears_on_the_task(reader, note):
    wanted = note(MAIL, source="mail.py", lesson="cause")
    assert conversation(reader, ELSEWHERE).read("mail.py") == ""
    assert shown(conversation(reader, NEAR_MAIL).read("mail.py")) == [wanted]


def test_a_short_reply_keeps_the_task(reader, note):
    wanted = note(MAIL, source="mail.py", lesson="cause")
    agent = conversation(reader, NEAR_MAIL)
    for reply in ("yes", "go ahead", "ok, continue", "commit and push"):
        assert agent("prompt", prompt=reply) == ""
    assert shown(agent.read("mail.py")) == [wanted]


def test_a_subagent_is_weighed_by_its_own_task(reader, note):
    note(MAIL, source="mail.py", lesson="cause")
    main = conversation(reader, NEAR_MAIL)
    main.use("Agent", prompt=ELSEWHERE)
    helper = Agent(reader, main.identity["session_id"], subagent="helper")
    assert helper("subagent") == helper.read("mail.py") == ""


def test_a_mere_mention_is_not_enough_but_a_removal_is(reader, note, write):
    write("billing.py", BILLING)
    wanted = note("The cron job calls charge_card in billing by name")
    agent = conversation(reader, ELSEWHERE)
    assert agent.read("billing.py") == agent.use("Grep", pattern="charge_card") == ""
    assert shown(agent.edit("billing.py", "def charge_card(card):", "")) == [wanted]


def test_a_removal_is_not_crowded_out_by_the_files_own_notes(reader, note, call, write):
    write("a.py", BILLING)
    call("batch", entries=[{"text": f"Fact {n} " * 30, "source": "a.py"} for n in range(20)])
    wanted = note("The cron job calls charge_card by name")
    said = conversation(reader, ELSEWHERE).edit("a.py", "def charge_card(card):", "")
    assert shown(said)[0] == wanted


def test_a_preference_comes_at_its_command_and_a_trap_when_that_fails(reader, note):
    when = ["run:bun test"]
    preference = note("Run `bun verify` for all checks at once", lesson="preference", when=when)
    trap = note("A stale dist makes `bun test` load old code", lesson="trap", when=when)
    note("Install first", lesson="trap", when=[*when, "error:tsc: not found"])
    agent = conversation(reader, ELSEWHERE)
    assert shown(agent.use("Bash", command="bun test")) == [preference]
    assert agent.succeed("bun test") == agent.fail("make", "KeyError: 'vat'") == ""
    assert shown(agent.fail("bun test", "TypeError: total is not a function")) == [trap]


def test_a_task_that_is_spelt_out_needs_a_closer_match(reader, note):
    wanted = note(MAIL)
    assert shown(conversation(reader)("prompt", prompt=NEAR_MAIL)) == [wanted]
    conversation(reader, f"{NEAR_MAIL}.\n" * 40)


def test_a_long_note_comes_whole_under_little_frame(agent, note):
    text = "The ledger balances. " * 70 + "So never round."
    note(text, source="a.py", topic="shop/ledger", tags=["money"])
    said = agent.read("a.py")
    assert text in said and len(said) - len(text) < 90


def test_a_note_too_long_for_the_start_waits_for_its_file_and_comes_whole(agent, note):
    text = "invariant: " + "The ledger balances. " * 75 + "So never round."
    wanted = note(text, source="a.py")
    assert wanted not in agent("session", source="startup")
    assert text in agent.read("a.py")


def test_one_that_is_never_followed_up_comes_less_often_until_it_is(reader, note, call, clock):
    lesson = note("It waits for a key, so pipe it to cat", lesson="cause", when=["run:git log"])

    def times_given(conversations):
        clock.advance(minutes=5)
        agents = (conversation(reader, ELSEWHERE) for _ in range(conversations))
        return sum(shown(agent.use("Bash", command="git log")) == [lesson] for agent in agents)

    assert times_given(3) == 3 and times_given(10) < 4
    call("read", id=lesson)
    run_job(reader, "evolve")
    assert times_given(3) == 3 and times_given(10) < 4
    clock.advance(days=15)
    assert times_given(1) == 1


def test_a_correction_comes_for_as_long_as_the_call_needs_it(reader, note, clock):
    lesson = note("Run `bun verify` in its place", lesson="preference", when=["run:bun test"])
    for _ in range(10):
        clock.advance(minutes=5)
        assert shown(conversation(reader, ELSEWHERE).use("Bash", command="bun test")) == [lesson]


@pytest.fixture
def one_of_each(reader, note, fed):
    """By each kind's name in the setting: what an agent is given of it."""
    note("Build first", lesson="trap")
    Chat(reader).work().feed()
    fed(MAIL, "mail.md")
    passage = "Vouchers expire at midnight in the time zone of the shop that issued them"
    with Writer(reader).changing(reader.view()) as change:
        change.add(Entry("web", passage, reader.now(), kind=WebPage("https://docs.example/v")))
    return {
        "lessons": lambda: conversation(reader)("session", source="startup"),
        "episodes": lambda: conversation(reader)("prompt", prompt=REQUEST),
        "fed": lambda: conversation(reader)("prompt", prompt=ON_MAIL),
        "web": lambda: conversation(reader)("prompt", prompt=passage),
    }


@pytest.mark.parametrize("muted", ["lessons", "episodes", "fed", "web"])
def test_the_user_can_mute_a_kind(one_of_each, muted):
    helix("config", "hooks.muted", muted)
    assert {kind for kind, given in one_of_each.items() if not given()} == {muted}


def test_muted_kinds_still_answer_a_question_and_leave_rules_alone(agent, reader, note):
    Chat(reader).work().feed()
    rule = note("Never push to main", when=["run:git push"])
    helix("config", "hooks.muted", "lessons,episodes,fed,web")
    assert REQUEST in agent("prompt", prompt="Continue the work from the last session")
    assert shown(agent.use("Bash", command="git push")) == [rule]


def test_the_journal_has_both_verdicts_once_and_no_word_of_the_prompt(reader, note):
    given, refused = note("Keep it", source="a.py"), note(MAIL, source="a.py", lesson="cause")
    agent = conversation(reader, ELSEWHERE)
    for _ in range(3):
        agent.read("a.py")
    [passed], [failed] = (
        recent_decisions(reader.home, reader.project, kind) for kind in (SHOWN, REFUSED)
    )
    assert (passed.entry_id, failed.entry_id) == (given, refused) and failed.score < passed.score
    assert failed.score == pytest.approx(sum(WEIGHTS[k] * v for k, v in failed.features.items()))
    assert files_holding(Path(reader.home.path), "theme") == []
