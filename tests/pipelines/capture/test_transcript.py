import json

import pytest

from helix.limits import TRANSCRIPT_LINE_BYTES
from tests.support.repository import write
from tests.support.transcripts import ENDING, REQUEST

SAID = "Keep the ledger table as it is"
REJECTED = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
NOTICES = [
    {"content": "CANARY", "isMeta": True},
    {"content": "CANARY", "isCompactSummary": True},
    {"content": "CANARY, says a subagent's prompt", "isSidechain": True},
    {"content": "<task-notification>\n<result>CANARY</result>\n</task-notification>\nRead CANARY"},
    {"content": '<teammate-message teammate_id="a">CANARY</teammate-message>'},
    {"content": "<local-command-stdout>CANARY</local-command-stdout>"},
    {"content": "<bash-input>CANARY</bash-input>"},
    {"content": "<bash-stdout>CANARY</bash-stdout><bash-stderr></bash-stderr>"},
    {"content": "<some-future-notice>CANARY</some-future-notice>"},
    {"content": "<command-name>/model</command-name><command-args>CANARY</command-args>"},
    {"content": "CANARY, says a peer", "origin": {"kind": "peer", "from": "another"}},
    {"content": "CANARY, says a timer", "turnOrigin": "scheduled", "isMeta": True},
    {"content": '<channel source="chat">CANARY</channel>'},
    {"content": "Stop hook feedback:\nCANARY"},
    {"content": [{"type": "text", "text": "[Request interrupted by user] CANARY"}]},
]


def test_an_episode_has_the_request_the_ending_and_what_was_changed(chat, project):
    write(project, "mail/worker.py", "def other(): ...\n\ndef send(job):\n    record(job)\n")
    chat.user(REQUEST).agent("It may be the retry loop.").tool("Read", {}, "CANARY")
    chat.edit("mail/worker.py", "    record(job)").edit("mail/never.py", error=True).agent(ENDING)
    chat.user("commit this").tool("Bash", {"command": "git commit"}, "[main 1a2b3c4] Send once")
    [episode] = chat.agent("Committed.").episodes()
    assert (episode.request, episode.conclusion) == (REQUEST, ENDING)
    assert episode.edited == {"mail/worker.py": ("send",)}
    assert (episode.branch, episode.commits) == ("main", ("1a2b3c4",))
    assert "CANARY" not in episode.text() and "retry loop" not in episode.text()


@pytest.mark.parametrize("notice", NOTICES)
def test_no_notice_of_the_client_is_kept(chat, notice):
    chat.user(**notice).work().user(**notice)
    [episode] = chat.agent("Noted.", model="<synthetic>").episodes()
    assert (episode.request, episode.conclusion) == (REQUEST, ENDING)
    assert "CANARY" not in episode.text()


def test_nor_is_what_stands_beside_typed_text_or_comes_from_helix(chat):
    beside = [
        "<ide_opened_file>CANARY</ide_opened_file>",
        "<system-reminder>CANARY</system-reminder>",
    ]
    typed = f"{REQUEST} <system-reminder>CANARY</system-reminder><helix-notes>CANARY</helix-notes>"
    chat.user([{"type": "text", "text": text} for text in (*beside, typed)])
    chat.row("attachment", attachment={"type": "hook_additional_context", "content": ["CANARY"]})
    [episode] = chat.edit("a.py").agent(ENDING).episodes()
    assert episode.request == REQUEST and "CANARY" not in episode.text()


@pytest.mark.parametrize(
    "say",
    [
        lambda chat: chat.row("queue-operation", operation="enqueue", content=SAID),
        lambda chat: chat.row("attachment", attachment={"type": "queued_command", "prompt": SAID}),
        lambda chat: chat.edit("ledger.py", result=REJECTED + SAID, error=True),
        lambda chat: chat.tool("AskUserQuestion", {}, toolUseResult={"answers": {"Which?": SAID}}),
    ],
)
def test_what_the_user_typed_outside_a_prompt_is_kept_once(chat, say):
    say(say(chat.user(REQUEST)))
    [episode] = chat.edit("a.py").agent(ENDING).episodes()
    assert [said.partition(" (")[0] for said in episode.steering] == [SAID]
    assert list(episode.edited) == ["a.py"]


def test_a_queued_prompt_that_gets_a_row_of_its_own_is_said_once(chat):
    said = "No, record the send in the same transaction"
    chat.user(REQUEST).row("queue-operation", operation="enqueue", content=said).agent("Done.")
    [episode] = chat.work(said).episodes()
    assert episode.steering == (said,)


@pytest.mark.parametrize(
    ("content", "request_"),
    [
        (
            "<command-name>/fix</command-name>\n<command-args>double mail</command-args>",
            "/fix double mail",
        ),
        (
            "Implement the following plan:\n\n# Send invoices once\n\nIn two steps",
            "Send invoices once",
        ),
    ],
)
def test_a_command_or_a_plan_is_the_request(chat, content, request_):
    assert [episode.request for episode in chat.work(content).episodes()] == [request_]


def test_the_reply_to_a_stop_hook_is_not_the_conclusion(chat):
    chat.work().row(
        "attachment", attachment={"type": "hook_additional_context", "hookEvent": "Stop"}
    )
    [episode] = chat.tool("store", {}).agent("Stored.").episodes()
    assert episode.conclusion == ENDING


def test_what_a_rewind_undid_is_not_kept(chat):
    fork = chat.work().last
    chat.work("No, drop the CANARY queue instead", "I dropped the CANARY queue.").last = fork
    [episode] = chat.work("No, keep a sent flag", "A sent flag now guards each invoice.").episodes()
    assert "CANARY" not in episode.text() and "sent flag now" in episode.conclusion


def test_unknown_rows_are_ignored_and_broken_lines_counted(chat):
    chat.user(REQUEST).raw('{"type": "future", "message": 7}').raw("[1]").raw("").raw(
        '{"type": "us'
    )
    chat.raw(json.dumps({"type": "user", "text": "x" * TRANSCRIPT_LINE_BYTES}))
    report = chat.edit("a.py").agent(f"{ENDING} \ud83d").feed()
    assert report.left_out == {"lines that are broken or too long": 2}
    assert chat.episodes()[0].conclusion.startswith(ENDING)


@pytest.mark.parametrize(
    "said", ["The `<error-message>` element is empty", "<date-picker> is empty"]
)
def test_the_users_own_tags_are_text(chat, said):
    [episode] = chat.work(said, f"{said} no more.").episodes()
    assert (episode.request, episode.conclusion) == (said, f"{said} no more.")


def test_narration_does_not_replace_the_conclusion(chat):
    chat.work().tool("TodoWrite", {}).agent("All done.")
    chat.user("no, check the retries too").agent("Let me check the retries.")
    [episode] = chat.user("[Request interrupted by user]").episodes()
    assert episode.conclusion == ENDING
