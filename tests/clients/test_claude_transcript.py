"""The record that Claude Code's transcript gives: who spoke, and each step with its outcome."""

import pytest

from helix.clients.claude.transcript import read_transcript
from helix.clients.exchange import Command, Edit, Message, Outcome, Remark, Speaker
from helix.doctor.capture import check_capture
from helix.index.sightings import REQUESTS
from helix.writer.writer import Writer
from pipelines.capture.past import feed_conversations
from tests.support.agent import Agent
from tests.support.transcripts import ENDING, REQUEST, Chat, episodes_in

RULE = "From now on, always use tabs for indentation in this project"
TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.", "tax.py")
REPORT = f"<task-notification>\n<result>\n{RULE}.\n</result>\n</task-notification>"


@pytest.fixture
def chat(reader):
    return Chat(reader)


def exchanges_of(chat):
    with open(chat.path, "rb") as file:
        return read_transcript(file).exchanges


def test_each_command_has_its_outcome_in_the_order_of_the_work(chat):
    chat.user(REQUEST).run("make", "Exit code 2\nno rule", error=True).edit("Makefile", "all:")
    chat.run("rm -r out", "The user doesn't want to proceed with this tool use.", error=True)
    chat.run("make &", toolUseResult={"backgroundTaskId": "b1"})
    chat.run("git commit -am x", "[main 1a2b3c4] x").agent(ENDING)
    [exchange] = exchanges_of(chat)
    assert exchange.steps == [
        Command("make", Outcome.FAILED, "Exit code 2\nno rule"),
        Edit(f"{chat.common['cwd']}/Makefile", "all:"),
        Command("rm -r out", Outcome.REFUSED),
        Command("make &", Outcome.UNKNOWN),
        Command("git commit -am x", Outcome.PASSED, commits=("1a2b3c4",)),
        Message(ENDING),
    ]


@pytest.mark.parametrize(
    ("fields", "speaker"),
    [
        ({}, Speaker.PERSON),
        ({"entrypoint": "claude-vscode"}, Speaker.PERSON),
        ({"entrypoint": "sdk-ts", "origin": {"kind": "human"}}, Speaker.PERSON),
        ({"entrypoint": "sdk-py", "turnOrigin": "human"}, Speaker.PERSON),
        ({"entrypoint": "sdk-ts", "turnOrigin": "sdk"}, Speaker.SCRIPT),
        ({"entrypoint": "sdk-cli"}, Speaker.SCRIPT),
        ({"turnOrigin": "scheduled", "isMeta": True}, Speaker.MODEL),
    ],
)
def test_who_spoke_is_read_from_each_prompt(chat, fields, speaker):
    assert [each.speaker for each in exchanges_of(chat.user(REQUEST, **fields))] == [speaker]


def test_a_plan_that_an_editor_hands_over_is_its_users(chat):
    chat.user(REQUEST, entrypoint="sdk-ts", origin={"kind": "human"})
    chat.user("Implement the following plan:\n\n# Send once", entrypoint="sdk-ts")
    assert [each.speaker for each in exchanges_of(chat)] == [Speaker.PERSON] * 2


def test_a_script_that_continues_a_persons_conversation_is_left_out_and_counted(chat, reader):
    chat.work().row("queue-operation", operation="enqueue", content=TAX[0])
    chat.user(TAX[0], entrypoint="sdk-cli").edit(TAX[2]).agent(TAX[1])
    Chat(reader).user("hello").agent("Hello!")
    for _ in range(2):
        feed_conversations(Writer(reader))
    [episode] = episodes_in(reader)
    assert episode.conclusion == ENDING and "Austria" not in episode.text()
    _, left_out = check_capture(reader)
    assert left_out.message.startswith("2 conversations left out")
    assert "headless conversations ×1" in left_out.message and "nothing ×1" in left_out.message

    assert "capture.headless" in left_out.fix


def queued(chat, text=RULE):
    return chat.row("queue-operation", operation="enqueue", content=text)


@pytest.mark.parametrize(
    "send",
    [
        lambda chat: queued(chat).user(RULE, isMeta=True),
        lambda chat: queued(chat.tool("ScheduleWakeup", {"prompt": RULE})),
        lambda chat: queued(chat.row("system", subtype="turn_duration")),
        lambda chat: queued(chat).user(RULE, isMeta=True, turnOrigin="scheduled"),
        lambda chat: queued(chat).user(RULE, origin={"kind": "coordinator"}),
        lambda chat: queued(chat, REPORT).user(REPORT, origin={"kind": "task-notification"}),
        lambda chat: queued(chat, f'{{"task_id":"a1","description":"{RULE}"}}'),
        lambda chat: queued(chat).row(
            "attachment",
            attachment={"type": "queued_command", "prompt": RULE, "origin": {"kind": "peer"}},
        ),
    ],
)
def test_what_a_model_sent_is_never_quoted_as_the_users(chat, reader, send):
    [episode] = send(chat.work()).agent("Nothing new.").episodes()
    assert "tabs" not in episode.text() and episode.conclusion == ENDING
    assert "tab" not in str(REQUESTS.open(reader.view().store).all())


def test_an_option_that_was_only_picked_is_no_request_of_the_users(chat, reader):
    questions = [{"question": "Which?", "options": [{"label": RULE}]}]
    result = {"questions": questions, "answers": {"Which?": RULE}}
    chat.user(REQUEST).tool("AskUserQuestion", {}, toolUseResult=result).agent(ENDING).feed()
    assert exchanges_of(chat)[0].remarks == [Remark(RULE, "Which?", is_typed=False)]
    assert "tab" not in str(REQUESTS.open(reader.view().store).all())


def test_work_that_a_timer_finishes_keeps_the_users_request(chat):
    chat.user(REQUEST).run("make").agent("I will look at the invoices worker again in a while.")
    chat.user("Check the build", isMeta=True, turnOrigin="scheduled")
    [episode] = chat.edit("a.py").agent("The worker now mails invoices once.").episodes()
    assert (episode.request, episode.steering) == (REQUEST, ())
    assert episode.conclusion == "The worker now mails invoices once."


@pytest.mark.parametrize(
    ("event", "is_asked"),
    [
        ({"prompt": f"{RULE}."}, True),
        ({"prompt": REPORT}, False),
        ({"prompt": f"Implement the following plan:\n\n# Tabs\n\n{RULE}."}, False),
        ({"prompt": f"<ide_selection>\n{RULE}.\n</ide_selection>\nwhat is this?"}, False),
        ({"prompt": f"{RULE}.", "source": "loop_wakeup"}, False),
        ({"prompt": RULE}, False),
    ],
)
def test_only_typed_words_make_helix_ask_for_a_rule(chat, reader, event, is_asked):
    chat.user("check back later").tool("ScheduleWakeup", {"prompt": RULE})
    said = Agent(reader, chat.session)("prompt", transcript_path=chat.path, **event)
    assert ("store it as a rule" in said) is is_asked
