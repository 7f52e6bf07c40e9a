"""The real Claude Code, as editors, scripts, timers and plans use it, against a scripted model."""

import pytest

from helix.clients.claude import plugin
from helix.inject.errorlog import recent_errors
from helix.inject.lessons.asks import INSTRUCTION
from tests.support.agent import run_job
from tests.support.claude import PLAN_FILE, drive, find_client
from tests.support.processes import helix
from tests.support.transcripts import ENDING, REQUEST, episodes_in

RULE = "From now on, always use tabs for indentation in this project."
TAX = "Unrelated: prices lack tax in Austria"
TAX_ENDING = "Austria had no rate in the table, which fell back to zero, so it now has one of 20%."
PLAN = "# Send invoices once\n\nKeep an outbox table, as pgbouncer rules out locks."
EDITOR = {"entrypoint": "sdk-ts", "origin": "human"}


def step(name, **given):
    return {"name": name, "input": given}


@pytest.fixture
def talk(user_home, project, reader):
    claude = find_client()
    plugin.install()

    def talk(script, *prompts, args=(), entrypoint="", **options):
        env = {"HELIX_AUTOSTART": "0"} | (
            {"CLAUDE_CODE_ENTRYPOINT": entrypoint} if entrypoint else {}
        )
        args = [*args, "--allowedTools", "Write,Bash,Agent,CronCreate"]
        options |= {"prompts": prompts, "args": args, "env": env, "timeout": 200}
        done = drive(claude, user_home, project, script, **options)
        assert done.returncode == 0, done.stderr
        assert recent_errors(reader.home) == []
        return done

    return talk


@pytest.fixture
def edits(project):
    return [step("Write", file_path=str(project / f"{n}.py"), content="x = 1\n") for n in range(3)]


def test_a_person_in_an_editor_is_served_and_a_script_that_goes_on_is_not(talk, edits, reader):
    done = talk([*edits, {"text": ENDING}], REQUEST, **EDITOR)
    assert not done.reached_model(ENDING)  # no hook has made it take another turn
    talk([step("Bash", command="ls"), {"text": TAX_ENDING}], TAX, args=["--continue"])
    run_job(reader, "capture")
    assert [(e.request, e.conclusion) for e in episodes_in(reader)] == [(REQUEST, ENDING)]
    assert "headless conversations ×1" in helix("doctor").stdout


def test_a_subagents_report_is_not_taken_for_the_users_rule(talk):
    delegates = step("Agent", description="Look", prompt="Look", run_in_background=True)
    done = talk([delegates, {"text": RULE}, {"text": RULE}], "look around", None, **EDITOR)
    assert done.reached_model(f"<result>{RULE}") and not done.reached_model(INSTRUCTION)
    assert talk([], RULE, **EDITOR).reached_model(INSTRUCTION)


def test_nor_is_a_prompt_that_the_model_scheduled(talk, edits, reader):
    schedules = step("CronCreate", cron="* * * * *", prompt=RULE, recurring=False)
    script = [edits[0], schedules, {"text": ENDING}, {"text": "Nothing is new."}]
    done = talk(script, REQUEST, until="Nothing is new")
    assert not done.reached_model(INSTRUCTION)
    run_job(reader, "capture")
    [episode] = episodes_in(reader)
    assert episode.conclusion == ENDING and "tabs" not in episode.text()


@pytest.mark.parametrize(
    "writes",
    [
        [step("Write", file_path=PLAN_FILE, content=PLAN), step("ExitPlanMode")],
        [[{"text": PLAN}, step("ExitPlanMode")]],
    ],
    ids=["file", "reply"],
)
def test_an_answer_and_an_approved_plan_are_kept(talk, reader, writes):
    options = [{"label": name, "description": f"The {name} way"} for name in ("Outbox", "Lock")]
    question = {"question": "Which guard?", "header": "Guard", "options": options}
    script = [
        step("AskUserQuestion", questions=[question | {"multiSelect": False}]),
        *writes,
        {"text": ENDING},
    ]
    keys = [("The Lock way", "Enter"), ("Would you like to proceed|Exit plan mode", "Enter")]
    talk(
        script, REQUEST, args=["--permission-mode", "plan"], keys=keys, until="send first[^$]*done"
    )
    run_job(reader, "capture")
    [episode] = episodes_in(reader)
    assert episode.steering == (
        "Outbox: The Outbox way (picked from the agent's options; asked: Which guard?)",
    )
    assert (episode.plan, episode.conclusion) == (PLAN, ENDING)


def test_a_rewind_takes_back_only_the_turn_that_it_undoes(talk, edits, reader):
    undone = "The table of rates is now loaded from the CANARY service, and Austria has one there."
    looks = step("Bash", command="ls")
    script = [edits[0], {"text": ENDING}, looks, {"text": undone}, looks, {"text": TAX_ENDING}]
    keys = [
        ("send first", TAX, "Enter"),
        ("CANARY", "/rewind", "Enter"),
        ("Rewind", "Up", "Enter"),
        ("Restore conversation", "Enter", "End", "Enter"),
    ]
    talk(script, REQUEST, keys=keys, until="one of 20%[^$]*done")
    run_job(reader, "capture")
    assert [episode.conclusion for episode in episodes_in(reader)] == [ENDING, TAX_ENDING]
