"""What is read from Codex's rollouts: those that the real client writes, and older ones."""

import json

import pytest

from helix.agent.hooks.dispatch import Request, answer
from helix.clients import client_named, may_hold_private, transcript_at
from helix.clients.event import Event
from helix.clients.exchange import Command, Outcome, Plan, Remark, Speaker
from helix.hook_list import HOOKS
from helix.inject.lessons.asks import INSTRUCTION
from helix.writer.writer import Writer
from pipelines.capture.past import feed_conversations
from tests.support.other_agents import converse, in_editor, scripted
from tests.support.processes import helix
from tests.support.repository import commit, git, write
from tests.support.rollouts import Rollout
from tests.support.transcripts import ENDING, REQUEST, episodes_in

CODEX = client_named("codex")
RULE = "From now on, always use bun and never npm."
TIMER = (
    f"<heartbeat><automation_id>a</automation_id><instructions>{RULE}</instructions></heartbeat>"
)
SELECTION = "# Context from my IDE setup:\n\n## Active selection of the file:\nAlways use tabs.\n\n"
PATCHED = "Success. Updated the following files:\nA a.py"


def adding(path):
    return f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch"


def rollouts_in(user_home):
    return sorted(map(str, user_home.glob(".codex/**/rollout-*")), key=lambda p: p.split("/")[-1])


def directly(tool, given):
    return {"name": tool, "input": given}


@pytest.mark.parametrize("way", ["default", "direct calls", "older history"])
def test_commands_edits_and_commits_are_read(user_home, project, way):
    write(project, "sub/README", "")
    commit(project)
    git(project, "config", "user.name", "A")
    git(project, "config", "user.email", "a@example.com")
    calling = directly if way == "direct calls" else scripted
    patching = f"cd sub && apply_patch <<'EOF'\n{adding('b.py')}\nEOF"
    failing, committing = 'echo "it\'s bad"; exit 3', "git add . && git commit -m Add"
    script = [
        calling("apply_patch", adding("a.py")),
        calling("apply_patch", adding("missing.py").replace("Add", "Update")),
        *(calling("exec_command", {"cmd": each}) for each in (failing, patching, committing)),
        {"text": ENDING},
    ]
    if way == "older history":
        in_editor(user_home, project, ["start", "legacy"], ["say", REQUEST, script])
    else:
        options = ["-m", "gpt-5.5"] if way == "direct calls" else []
        converse("codex", user_home, project, script, REQUEST, options=options)
    [exchange] = transcript_at(*rollouts_in(user_home)).exchanges
    assert exchange.each(Command) == [
        Command(failing, Outcome.FAILED, "it's bad"),
        Command(patching, Outcome.PASSED),
        Command(committing, Outcome.PASSED, commits=(git(project, "rev-parse", "HEAD")[:7],)),
    ]
    assert [edit.path for edit in exchange.edits] == [f"{project}/a.py", f"{project}/sub/b.py"]
    assert (exchange.prompt, exchange.conclusion) == (REQUEST, ENDING)


def test_an_accepted_plan_and_answers_are_read_with_who_spoke(user_home, project):
    options = [
        {"label": "Redis", "description": "Fast"},
        {"label": "SQLite", "description": "Small"},
    ]
    question = {"id": "q", "header": "Queue", "question": "Which queue?", "options": options}
    reply = {"answers": {"q": {"answers": ["SQLite", "user_note: no new servers"]}}}
    asking = directly("request_user_input", {"questions": [question]})
    first, second = ({"text": f"<proposed_plan>\n# {n}\n</proposed_plan>"} for n in ("One", "Two"))
    in_editor(
        user_home,
        project,
        ["start"],
        ["say", REQUEST, [asking, first], "plan", reply],
        ["say", "No, think again", [second], "plan"],
        ["say", "Implement the plan."],
    )
    [path] = rollouts_in(user_home)
    session, event = transcript_at(path).session, Event({"transcript_path": path, "prompt": RULE})
    converse("codex", user_home, project, [], "Check it", options=["resume", session])
    assert CODEX.is_headless(event)
    in_editor(user_home, project, ["resume", session], ["say", TIMER], ["say", "Thanks"])
    assert not CODEX.is_headless(event)
    exchanges = transcript_at(path).exchanges
    assert exchanges[0].each(Remark) == [
        Remark("SQLite: Small", "Which queue?", is_typed=False),
        Remark("no new servers", "Which queue?"),
    ]
    assert [each.each(Plan) for each in exchanges[:3]] == [[], [Plan("# Two")], []]
    assert [each.speaker for each in exchanges[2:]] == ["person", "script", "client", "person"]


def test_a_rewind_and_a_fork_go_on_from_an_earlier_rollout(user_home, project, reader):
    def work(request, ending, path):
        return ["say", request, [scripted("apply_patch", adding(path)), {"text": ending}]]

    undone = work("Separate task: store thumbnails in Postgres", "They are in a blob column.", "b")
    last = work("Separate task: round Austrian tax per line", "Each line is now rounded.", "c")
    secret = ["say", "<private>Kranich</private> is the customer"]
    actions = [["start"], work(REQUEST, ENDING, "a"), secret, undone, ["rewind"], ["fork"], last]
    in_editor(user_home, project, *actions, ["archive"])
    parent, _, fork = rollouts_in(user_home)
    assert [each.prompt for each in transcript_at(parent).undone] == [undone[1]]
    assert transcript_at(fork).forked_from == [transcript_at(parent).session]
    assert [each.prompt for each in transcript_at(fork).whole] == [REQUEST, secret[1], last[1]]
    assert may_hold_private(fork, 1 << 20)
    assert feed_conversations(Writer(reader)).conversations == 2
    assert [episode.request for episode in episodes_in(reader)] == [REQUEST, last[1]]
    assert feed_conversations(Writer(reader)).added == 0
    for path, left in ((fork, [REQUEST]), (parent, [])):
        helix("forget", transcript_at(path).session)
        feed_conversations(Writer(reader))
        assert [episode.request for episode in episodes_in(reader)] == left


def test_a_command_that_ends_later_has_its_outcome_and_all_its_output(project):
    rollout = Rollout(project).user(REQUEST)
    rollout.tool(
        "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\none\n"
    )
    rollout.tool("exec_command", {"cmd": "serve"}, "Process running with session ID 8\nOutput:\n")
    rollout.tool("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\ntwo")
    rollout.tool("exec_command", {"cmd": "deploy"}, "Command blocked by PreToolUse hook: no")
    assert rollout.exchanges()[0].each(Command) == [
        Command("make", Outcome.FAILED, "one\ntwo"),
        Command("serve"),
        Command("deploy", Outcome.REFUSED),
    ]


def test_a_scripts_commands_are_found_outside_its_strings(project):
    script = """const note = "tools.exec_command({cmd: 'no'})";
    for (const r of await Promise.all([
      tools.exec_command({workdir: "/elsewhere", cmd: 'echo \\'a\\''}),
      tools.exec_command({cmd: `ls\nls`}),
    ])) text(r)"""
    output = [{"text": json.dumps({"exit_code": code, "output": "x"})} for code in (0, 1)]
    rollout = Rollout(project).user(REQUEST).tool("exec", script, output).agent(ENDING)
    rollout.tool("exec", 'await tools.mcp__helix__store({text: "x"})', "").agent("Stored.")
    [exchange] = rollout.exchanges()
    assert exchange.each(Command) == [
        Command("echo 'a'", Outcome.PASSED),
        Command("ls\nls", Outcome.FAILED, "x"),
    ]
    assert (exchange.visited, exchange.conclusion) == (["/elsewhere"], ENDING)


@pytest.mark.parametrize(
    ("command", "output", "edited"),
    [
        (
            ["bash", "-lc", f"cd 'a b'; apply_patch <<EOF\n{adding('a.py')}\nEOF"],
            PATCHED,
            "a b/a.py",
        ),
        (["bash", "-lc", f"cat <<'P' | applypatch\n{adding('a.py')}\nP\nmake"], PATCHED, "a.py"),
        (["apply_patch", adding("a.py")], PATCHED, "a.py"),
        (["apply_patch", adding("a.py")], "Invalid patch", None),
        (["bash", "-lc", f"cat <<EOF\napply_patch\n{adding('a.py')}\nEOF"], PATCHED, None),
    ],
)
def test_a_patch_through_the_shell_is_an_edit_if_it_was_applied(project, command, output, edited):
    report = json.dumps({"output": output, "metadata": {"exit_code": 0}})
    [exchange] = (
        Rollout(project).user(REQUEST).tool("shell", {"command": command}, report).exchanges()
    )
    assert [edit.path for edit in exchange.edits] == ([f"{project}/{edited}"] if edited else [])


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (f"{SELECTION}## My request:\nFix it", "Fix it"),
        (f"{SELECTION * 2000}## My request for Codex:\nFix it", "Fix it"),
        (
            "# Diff comments:\n\n## Comment 1\nFile: a\nComment:\nDrop it\n\n## My request:\n",
            "Drop it",
        ),
        ("Two parts.\n## My request:\nFix it", "Two parts.\n## My request:\nFix it"),
        ("<heartbeat>select 1</heartbeat> hangs", "<heartbeat>select 1</heartbeat> hangs"),
        (TIMER, ""),
        (f"Automation: Nightly\nAutomation ID: n\n\n{RULE}", ""),
        (f"<codex_delegation>{RULE}</codex_delegation>", ""),
        (f"PLEASE IMPLEMENT THIS PLAN:\n# Switch to bun\n{RULE}", ""),
    ],
    ids=lambda text: text[:20],
)
def test_only_the_users_words_count_as_typed(project, message, typed):
    [exchange] = Rollout(project).user(message).exchanges()
    assert "".join(each.text for each in exchange.said if each.is_typed) == typed
    assert CODEX.typed_words(Event({"prompt": message})) == typed


@pytest.mark.parametrize(
    ("source", "triggers", "speaker"),
    [
        ("exec", [None], Speaker.SCRIPT),
        ("exec", ["exec", None], Speaker.PERSON),
        ("vscode", ["automation_cron_scheduled"], Speaker.CLIENT),
        ({"subagent": "review"}, [None], Speaker.MODEL),
    ],
)
def test_a_turn_tells_who_began_it_to_hooks_too(project, source, triggers, speaker):
    rollout = Rollout(project, source=source)
    for trigger in triggers:
        rollout.begin(trigger).user(RULE).agent("Done.")
    assert rollout.exchanges()[-1].speaker is speaker
    typed = CODEX.typed_words(Event({"prompt": RULE, "transcript_path": str(rollout.path)}))
    assert typed == (RULE if speaker in (Speaker.PERSON, Speaker.SCRIPT) else "")


def hook(reader, name, **fields):
    event = Event({"session_id": "one", "cwd": reader.project.root, **fields})
    return answer(reader.opened, Request(CODEX, HOOKS[name], event))


def test_the_prompt_hook_asks_to_store_only_a_rule_that_the_user_typed(reader):
    prompts = [TIMER, f"{SELECTION}{RULE}\n## My request:\nFix it"]
    prompts.append(f"{SELECTION * 2000}## My request:\n{RULE}")
    asked = [
        json.dumps(INSTRUCTION)[1:-1] in hook(reader, "prompt", prompt=each) for each in prompts
    ]
    assert asked == [False, False, True]


def test_a_patch_amid_other_commands_is_held_by_a_rule_on_its_file(reader, call):
    call("store", text="Ask before you touch a job", when="edit:jobs/*.py", hold=True)
    command = f"ls; cd jobs\napply_patch <<EOF\n{adding('a.py')}\nEOF\nmake"
    assert "deny" in hook(reader, "ambient", tool_name="Bash", tool_input={"command": command})


def test_a_timer_with_no_message_does_not_take_over_the_users_exchange(project):
    rollout = Rollout(project).work().begin()
    rollout.row("response_item", type="function_call_output", output=TIMER)
    rollout.agent(
        "<heartbeat><decision>NOTIFY</decision><message>All is well.</message></heartbeat>"
    )
    assert [(each.speaker, each.conclusion) for each in rollout.exchanges()] == [
        (Speaker.PERSON, ENDING),
        (Speaker.CLIENT, "All is well."),
    ]


def test_a_later_answer_and_a_private_selection_are_remarks(project):
    rollout = Rollout(project).user(
        f"{SELECTION}<private>Kranich</private>\n## My request:\nFix it"
    )
    questions = [{"title": "Which?", "options": ["Tabs", "Spaces"]}]
    rollout.tool("request_user_input_async", {"questions": questions}, "")
    answers, tag = [{"question": "Which?", "answer": "Tabs"}], "send_user_message_question_reply"
    [exchange] = rollout.user(f"<{tag}>\n{json.dumps(answers)}\n</{tag}>").exchanges()
    assert exchange.each(Remark) == [
        Remark("<private>Kranich</private>"),
        Remark("Tabs", "Which?", is_typed=False),
    ]
