"""What is read from Gemini CLI's chats, here in the older form of one document."""

import hashlib
import json
import uuid

import pytest

from helix.clients import transcript_at
from helix.clients.exchange import Command, Outcome, Plan, Remark
from helix.writer.writer import Writer
from pipelines.capture.past import feed_conversations
from tests.support.processes import helix
from tests.support.transcripts import ENDING, REQUEST, episodes_in


def tool(name, given, output="", shown=None, status="success"):
    response = {"output" if status == "success" else "error": output}
    result = [{"functionResponse": {"response": response}}]
    return {"name": name, "args": given, "status": status, "result": result, "resultDisplay": shown}


def says(text, *calls):
    return {"type": "gemini", "content": text, "toolCalls": calls}


EDIT = says("", tool("replace", {"file_path": "worker.py", "old_string": "a", "new_string": "b"}))


def chat(user_home, folder, *answers, request=REQUEST):
    session, digest = str(uuid.uuid4()), hashlib.sha256(bytes(folder)).hexdigest()
    path = user_home / f".gemini/tmp/{digest}/chats/session-2026-01-10T10-00-{session[:8]}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    messages = [
        {"id": str(uuid.uuid4()), "timestamp": "2026-01-10T10:00:00Z", **each}
        for each in ({"type": "user", "content": request}, *answers)
    ]
    document = {"sessionId": session, "projectHash": digest, "messages": messages}
    path.write_text(json.dumps(document, indent=2))
    return path


def exchange_in(path):
    [exchange] = transcript_at(str(path)).exchanges
    return exchange


@pytest.mark.parametrize(
    ("text", "summary", "closing", "conclusion"),
    [
        (ENDING, "Wrapping up. " * 40, "All done.", ENDING),
        ("", ENDING, "All done.", ENDING),
        ("", "Wrapping up. " * 40, ENDING, ENDING),
        ("", ENDING, "", ""),
    ],
    ids=["in its text", "in its summary", "after it", "cut off"],
)
def test_the_explanation_around_a_last_change_of_topic_is_the_conclusion(
    user_home, project, text, summary, closing, conclusion
):
    topic = says(text, tool("update_topic", {"summary": summary}))
    assert (
        exchange_in(chat(user_home, project, EDIT, topic, says(closing))).conclusion == conclusion
    )


def test_commands_have_their_outcomes(user_home, project):
    reports = {
        "make": "<untrusted_context>\nOutput: bad\nExit Code: 2\n</untrusted_context>",
        "git commit": "Command: git commit\nDirectory: .\nOutput: [main 1234abc] A\nExit Code: 0",
        "serve": "Command moved to background (PID: 1).",
    }
    calls = [tool("run_shell_command", {"command": c}, report) for c, report in reports.items()]
    held = tool(
        "run_shell_command", {"command": "rm"}, "Tool execution blocked: no", status="error"
    )
    assert exchange_in(chat(user_home, project, says("", *calls, held))).each(Command) == [
        Command("make", Outcome.FAILED, "bad"),
        Command("git commit", Outcome.PASSED, commits=("1234abc",)),
        Command("serve"),
        Command("rm", Outcome.REFUSED),
    ]


def test_answers_and_only_the_approved_plan_are_read(user_home, project):
    def writing(text):
        return tool(
            "write_file", {"file_path": "p.md"}, "", {"filePath": "/p.md", "newContent": text}
        )

    options = [{"label": "SQLite", "description": "Small"}]
    questions = [{"question": "Which?", "options": options}, {"question": "Why?"}]
    calls = [
        tool("ask_user", {"questions": questions}, '{"answers":{"0":"SQLite","1":"Cost"}}'),
        writing("# One"),
        tool("exit_plan_mode", {}, "Plan rejected. User feedback: Less\n\nThe plan is stored at"),
        writing("# Two"),
        tool("exit_plan_mode", {}, "Plan approved.", "Plan approved: /p.md"),
    ]
    exchange = exchange_in(chat(user_home, project, says("", *calls)))
    assert exchange.each(Plan) == [Plan("# Two")]
    assert exchange.each(Remark) == [
        Remark("SQLite: Small", "Which?", is_typed=False),
        Remark("Cost", "Why?"),
        Remark("Less", is_refusal=True),
    ]


def test_an_older_chat_is_captured_or_named_and_can_be_forgotten(user_home, project, reader):
    path = chat(user_home, project, EDIT, says(ENDING))
    chat(user_home, project.parent, EDIT, says(ENDING), request="Another project's long request")
    bad = chat(user_home, project)
    bad.write_text(bad.read_text()[:-9])
    report = feed_conversations(Writer(reader))
    assert [(each.request, *each.edited) for each in episodes_in(reader)] == [
        (REQUEST, "worker.py")
    ]
    assert report.left_out == {"transcripts that could not be read": 1}
    assert str(bad) in report.problems[0]
    assert path.name in helix("forget", path.stem[-8:]).stdout.replace("\n", "")
    assert episodes_in(reader) == []
