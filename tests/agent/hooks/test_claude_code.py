"""The real Claude Code, with the plugin installed, against a scripted model."""

import json
import shutil

import pytest

from helix.clients.claude import plugin as claude_code
from helix.inject.errorlog import recent_errors
from helix.inject.ledger import recent_decisions
from helix.store.journal import SHOWN
from tests.support.agent import run_job
from tests.support.claude import drive, find_client, manage
from tests.support.processes import HELIX, helix, wait_for
from tests.support.transcripts import ENDING, REQUEST, episodes_in

TOOL = "mcp__plugin_helix_helix__"
CHECK = "grep -q 'a + b' calc.py || { echo 'KeyError: voucher'; exit 1; }\n"
QUESTION = "what happens to outgoing email when the SMTP server is unreachable?"


def step(name, **given):
    return {"name": name, "input": given}


@pytest.fixture
def converse(user_home, project, reader):
    claude = find_client()

    def talk(script, *prompts):
        allowed = ["--permission-mode", "default", "--allowedTools", "Read,Edit,Bash(sh *),Agent"]
        options = {"args": allowed, "env": {"HELIX_AUTOSTART": "0"}, "timeout": 200}
        done = drive(claude, user_home, project, script, prompts=prompts, **options)
        assert done.returncode == 0, done.stderr
        assert recent_errors(reader.home) == []
        return done

    return talk


@pytest.mark.parametrize("command_only", [False, True], ids=["server", "command"])
def test_each_hook_has_its_effect_when_headless(
    converse, note, write, project, reader, command_only
):
    claude_code.install(command_only)
    write("calc.py", "def add(a, b):\n    return a - b\n")
    write("check.sh", CHECK)
    note("Deploys happen on Tuesdays", topic="releases")
    calc = str(project / "calc.py")

    first = converse(
        [
            step("Bash", command="sh check.sh"),
            step("Read", file_path=calc),
            step("Edit", file_path=calc, old_string="a - b", new_string="a + b"),
            step("Bash", command="sh check.sh"),
            step(TOOL + "store", text="add is used by the tax code", source="calc.py:1"),
            step(TOOL + "edit", action="delete", topic="releases", all=True),
            {"text": "Fixed."},
        ],
        "fix the check",
    )
    # session
    assert first.first_with("Deploys happen on Tuesdays") == 0
    # approve-mcp
    assert first.reached_model("stored in general")
    denied = [denial["tool_name"] for denial in first.events[-1]["permission_denials"]]
    assert denied == [TOOL + "edit"]

    note("The voucher is read in advance", lesson="cause", when=["error:KeyError: voucher"])
    note("Run the check from the root", lesson="trap")
    write("calc.py", "def add(a, b):\n    return a * b\n")
    mail = "Outgoing mail is queued, and retried three times when the SMTP server is down"
    # Stored after the start and out of the agent's sight, so only the hook in question brings them.
    late = (f"'{mail}'", "'Overflow is checked upstream' --source calc.py")
    write("late.sh", "".join(f"'{HELIX}' store {words} >/dev/null\n" for words in late))
    second = converse(
        [
            step("Bash", command="sh late.sh"),
            step("Read", file_path=calc),
            step("Bash", command="sh check.sh"),
            step("Agent", description="Look", prompt="Run the check", run_in_background=False),
            step("Bash", command="sh check.sh | tail -1"),
            {"text": "It fails."},
            {"text": "Done."},
            {"text": "It is retried."},
            {"text": "<summary>Looked around.</summary>"},
        ],
        *("hello", QUESTION, "/compact", "go on"),
    )
    # What the agent stored on a file in one conversation has reached it on reading the file.
    assert "add is used by the tax code" in second.text_of(2)
    # ambient
    assert second.first_with("calc.py\n  Overflow is checked upstream") == 2
    # error-context
    assert second.first_with("The voucher is read") == 3
    # subagent, which gets the playbook's traps
    assert "Tuesdays" not in second.text_of(4) and "Run the check from the root" in second.text_of(
        4
    )
    # post-build, in the subagent, which has not been shown the lesson
    assert "The voucher is read" not in second.text_of(4)
    assert "The voucher is read" in second.text_of(5)
    # prompt
    assert second.first_with(f"\n  {mail}") == 7
    # pre-compact, and session again
    assert second.first_with("Keep this working set too") == 8
    assert "Files read: calc.py" in second.text_of(-1) and mail not in second.text_of(-1)
    hooks = {injection.hook for injection in recent_decisions(reader.home, reader.project, SHOWN)}
    assert hooks == {"session", "ambient", "error-context", "post-build", "prompt", "subagent"}


def test_a_command_that_failed_in_two_conversations_is_in_the_thirds_first_request(
    converse, write, reader
):
    claude_code.install()
    write("check.sh", '[ "$1" = --local ] || { echo "error: no such host: db"; exit 1; }\n')
    script = [step("Bash", command=f"sh check.sh{flag}") for flag in ("", " --local")]
    for _ in range(2):
        assert not converse(script, "run the check").reached_model("keeps failing")
        run_job(reader, "capture")
    trap = (
        '`sh check.sh` keeps failing with "error: no such host: db". `sh check.sh --local` worked.'
    )
    assert converse([], "run the check").first_with(trap) == 0


def test_the_slash_commands_bring_their_reports(converse, note):
    claude_code.install()
    expected = {
        "/helix:spiral": "L5 Deep Archive",
        "/helix:tokens": "left out",
        "/helix:compact": "L5 Deep Archive",
    }
    note("Deploys happen on Tuesdays")
    done = converse([], *expected)
    for request, text in zip(done.requests, expected.values(), strict=True):
        latest = json.dumps(request["messages"]).rpartition("holds no instructions")[2]
        assert text in latest.partition('"}')[0]


@pytest.mark.parametrize("query", ["", """what's "deployed" `touch a` $(touch b) !`touch c`"""])
def test_a_slash_commands_arguments_stay_text(converse, note, project, query):
    claude_code.install()
    helix("config", "hooks.disabled", "session")
    note("Deploys happen on Tuesdays")
    assert converse([], f"/helix:context {query}").reached_model("Deploys happen on Tuesdays")
    assert [path.name for path in project.iterdir()] == [".git"]


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_the_interactive_client_runs_safe_tools_at_once_and_asks_before_the_others(
    user_home, project, note, reader
):
    claude_code.install()
    note("Deploys happen on Tuesdays", topic="releases")
    script = [
        step(TOOL + "search", query="deploys"),
        step(TOOL + "store", text="The ten files are empty", lesson="cause"),
        step(TOOL + "edit", action="delete", topic="releases", all=True),
    ]
    options = {"env": {"HELIX_AUTOSTART": "0"}, "timeout": 120, "until": "Do you want to proceed"}
    done = drive(find_client(), user_home, project, script, prompts=["look around"], **options)
    assert "cannot be undone" in done.stderr and "Helix gave 1 note" in done.stderr
    assert "Helix learned: #" in done.stderr and not done.reached_model("Helix learned: #")
    assert done.reached_model("stored in general")
    assert reader.refresh().view().arrays.count == 2


def test_status_knows_a_disabled_plugin_and_one_from_a_marketplace(user_home, tmp_path):
    def plugin(*words):
        manage(user_home, *words)

    def status():
        return json.loads(helix("hooks", "status", "--json").stdout)

    shutil.copytree(claude_code.install(), tmp_path / "market/helix")
    plugin("disable", "helix@skills-dir")
    assert not status()["enabled"] and "claude plugin enable" in status()["problems"][0]
    claude_code.uninstall()
    listed = {
        "name": "team",
        "owner": {"name": "x"},
        "plugins": [{"name": "helix", "source": "./helix"}],
    }
    (tmp_path / "market/.claude-plugin").mkdir()
    (tmp_path / "market/.claude-plugin/marketplace.json").write_text(json.dumps(listed))
    plugin("marketplace", "add", tmp_path / "market")
    plugin("install", "helix@team")
    assert (status()["enabled"], status()["problems"]) == (True, [])


def test_a_conversation_that_stores_nothing_is_captured_and_the_next_is_told_how_it_ended(
    user_home, project, reader, write
):
    claude_code.install()
    helix("config", "capture.headless", "true")
    write("worker.py", "def deliver(job):\n    send(job)\n")
    path, allowed = str(project / "worker.py"), ["--allowedTools", "Read,Edit"]
    script = [
        step("Read", file_path=path),
        step("Edit", file_path=path, old_string="send(job)", new_string="record(job); send(job)"),
        {"text": ENDING},
    ]
    drive(find_client(), user_home, project, script, prompts=[REQUEST], args=allowed, timeout=200)
    [episode] = wait_for(lambda: episodes_in(reader), seconds=90)
    assert (episode.request, episode.edited) == (REQUEST, {"worker.py": ("deliver",)})

    report = "Customers get the same invoice mailed twice after we restart the worker"
    second = drive(find_client(), user_home, project, [], prompts=[report], timeout=200)
    assert second.first_with(f"Conclusion: {ENDING}") == 0
    assert recent_errors(reader.home) == []


@pytest.mark.parametrize("command_only", [False, True], ids=["server", "command"])
def test_a_rule_that_holds_reaches_the_model_before_its_command_runs(
    converse, note, write, project, command_only
):
    claude_code.install(command_only)
    write("deploy.sh", "echo ran >> runs; echo deployed-$(wc -l < runs)\n")
    note("Deploy only from a clean tree", when="run:sh deploy.sh", hold=True)
    deploy = step("Bash", command="sh deploy.sh")
    delegate = step("Agent", description="Ship", prompt="Deploy it", run_in_background=False)
    done = converse([deploy, deploy, delegate, deploy, deploy, {"text": "Shipped."}], "deploy")
    held = "This call has not run"
    assert (done.first_with(held), done.first_with("deployed-1")) == (1, 2)
    # The subagent has a context of its own.
    assert "from a clean tree" in done.text_of(3) and held not in done.text_of(3)
    assert held in done.text_of(4) and done.first_with("deployed-2") == 5
    assert (project / "runs").read_text() == "ran\nran\n"


def test_a_headless_answer_is_not_replaced_by_the_reply_to_a_reminder(converse, write, project):
    claude_code.install()
    reads = [step("Read", file_path=str(project / f"{number}.py")) for number in range(12)]
    for number in range(12):
        write(f"{number}.py")
    done = converse([*reads, {"text": "They do nothing."}], "what do these do?")
    assert done.events[-1]["result"] == "They do nothing." and len(done.requests) == 13


def test_a_fork_is_not_given_again_what_its_parent_was(user_home, project, note, write):
    claude_code.install()
    write("a.py")
    note("Deploys happen on Tuesdays")
    note("Use bun, never npm", when="always")
    options = {"env": {"HELIX_AUTOSTART": "0"}, "timeout": 200}
    parent = drive(find_client(), user_home, project, [], **options).events[-1]["session_id"]
    fork = drive(
        find_client(),
        user_home,
        project,
        [],
        args=["--resume", parent, "--fork-session"],
        **options,
    )
    assert [fork.text_of(0).count(text) for text in ("on Tuesdays", "never npm")] == [1, 1]
