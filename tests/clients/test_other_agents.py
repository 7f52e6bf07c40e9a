"""The real Codex and Gemini CLI, connected by `helix hooks install`, against a scripted model."""

import json
import re
import tomllib

import pytest

from helix.agent.tools.table import INSTRUCTIONS
from helix.clients import transcript_at
from helix.clients.exchange import Command, Outcome
from helix.git import Git
from helix.inject.errorlog import recent_errors
from tests.support.claude import drive, find_client
from tests.support.other_agents import codex_hooks, converse, scripted
from tests.support.processes import helix, helix_bg
from tests.support.repository import commit, write
from tests.support.transcripts import ENDING, REQUEST, Chat, episodes_in

WORKER = "def deliver(job):\n    send(job)\n"
CHECK = "[ $MODE ] || { echo 'it went badly'; exit 1; }\n"
PATCH = """*** Begin Patch
*** Update File: worker.py
@@
-    send(job)
+    record(job)
*** End Patch"""
REPORT = "Customers get the same invoice mailed twice after we restart the worker"


class Codex:
    def __init__(self):
        self.name = "codex"
        self.edit = scripted("apply_patch", PATCH)
        self.store = scripted("mcp__helix__store", {"text": "Sent from here"})

    def run(self, command):
        return scripted("exec_command", {"cmd": command})

    def read(self, path):
        return self.run(f"cat {path}")


class Gemini:
    def __init__(self):
        self.name = "gemini"
        change = {"old_string": "send", "new_string": "record", "instruction": "Fix"}
        self.edit = {"name": "replace", "input": {"file_path": "worker.py", **change}}
        self.store = {"name": "mcp_helix_store", "input": {"text": "Sent from here"}}

    def run(self, command):
        return {"name": "run_shell_command", "input": {"command": command}}

    def read(self, path):
        return {"name": "read_file", "input": {"file_path": path}}


@pytest.fixture(params=[Codex(), Gemini()], ids=lambda agent: agent.name)
def agent(request, user_home, project, reader):
    # On a busy machine the server may need longer than the wait that Helix asks Codex for.
    write(user_home, ".codex/config.toml", "mcp_optional_startup_grace_ms = 60_000\n")
    helix("hooks", "install", "--agent", request.param.name)
    write(project, "worker.py", WORKER)
    write(project, "check.sh", CHECK)
    commit(project)
    yield request.param
    assert recent_errors(reader.home) == []


def first_with(requests, text):
    return next((number for number, request in enumerate(requests) if text in request), None)


def test_notes_rules_and_traps_reach_its_model_and_it_can_store(
    agent, user_home, project, call, reader
):
    call("store", text="Jobs may arrive twice", source="worker.py:1", date="2020-01-01")
    call("store", text="Deploy from a clean tree", when="run:touch deployed", hold=True)
    deploy, check = agent.run("touch deployed"), agent.run("sh check.sh")
    stumbles = [check, agent.run("MODE=local sh check.sh")]
    script = [agent.read("worker.py"), deploy, *stumbles, agent.store]
    requests = converse(agent.name, user_home, project, script, "hello")
    assert first_with(requests, INSTRUCTIONS.strip()) == 0
    assert all(re.search(f"mcp_+helix_+{tool}", requests[0]) for tool in ("store", "search"))
    assert first_with(requests, "Deploy from a clean tree") == 0
    assert first_with(requests, "Jobs may arrive twice") == 1
    assert first_with(requests, "This call has not run") == 2
    assert not (project / "deployed").exists()
    assert "Sent from here" in call("search", query="sent from here").text
    converse(agent.name, user_home, project, [*stumbles, deploy, deploy], "hello")
    assert (project / "deployed").exists()
    helix("feed", "--conversations")
    requests = converse(agent.name, user_home, project, [], "hello")
    assert first_with(requests, "`MODE=local sh check.sh` worked") == 0


def test_its_decision_reaches_claude_code_and_the_other_way_round(
    agent, user_home, project, reader
):
    helix("config", "capture.headless", "true")
    helix("store", "Use bun, never npm", "--when", "always")
    committing = agent.run("git -c user.name=A -c user.email=a@example.com commit -am Record")
    converse(agent.name, user_home, project, [agent.edit, committing, {"text": ENDING}], REQUEST)
    helix_bg("one-shot")
    [episode] = episodes_in(reader)
    assert (episode.request, episode.conclusion, *episode.edited) == (REQUEST, ENDING, "worker.py")
    assert [Git(str(project)).head()[:7]] == [each[:7] for each in episode.commits]
    assert "1 unchanged" in helix("feed", "--conversations").stdout

    helix("hooks", "install")
    options = {"prompts": [REPORT], "env": {"HELIX_AUTOSTART": "0"}}
    assert drive(find_client(), user_home, project, [], **options).reached_model(ENDING)
    decided = "We keep thumbnails in S3 and not in Postgres, because backups had grown to 400 GB."
    Chat(reader).work("Decide where the image thumbnails are stored", decided, "images.py").feed()
    helix_bg("one-shot")
    asked = "Where should image thumbnails be stored, in Postgres?"
    assert first_with(converse(agent.name, user_home, project, [], asked), decided) == 0


def test_a_patch_through_the_shell_meets_the_files_notes_and_rules(user_home, project, call):
    helix("hooks", "install", "--agent", "codex")
    write(project, "jobs/worker.py", WORKER)
    call("store", text="Jobs may arrive twice", source="jobs/worker.py:1", date="2020-01-01")
    call("store", text="Ask before you touch a job", when="edit:jobs/*.py", hold=True)
    patch = Codex().run(f"cd jobs && apply_patch <<'EOF'\n{PATCH}\nEOF")
    requests = converse("codex", user_home, project, [patch, patch], "hello")
    assert first_with(requests, "This call has not run") == 1
    assert requests[2].count("Jobs may arrive twice") == 1
    assert "record" in (project / "jobs/worker.py").read_text()
    [exchange] = transcript_at(str(*user_home.glob(".codex/sessions/*/*/*/*"))).exchanges
    assert [each.outcome for each in exchange.each(Command)] == [Outcome.REFUSED, Outcome.PASSED]


@pytest.mark.parametrize(
    ("server", "is_shown"),
    [('sleep 1.5; exec "$0" serve', True), ("exit 1", False), ("cat > /dev/null", False)],
    ids=["slow", "broken", "mute"],
)
def test_codex_waits_for_a_slow_server_and_goes_on_without_a_broken_one(
    user_home, project, server, is_shown
):
    helix("hooks", "install", "--agent", "codex")
    config = tomllib.loads((user_home / ".codex/config.toml").read_text())
    arguments = json.dumps(["-c", server, config["mcp_servers"]["helix"]["command"]])
    options = ["-c", "mcp_servers.helix.command='sh'", "-c", f"mcp_servers.helix.args={arguments}"]
    [request] = converse("codex", user_home, project, [], "hello", False, options)
    assert ("mcp__helix__store" in request) == is_shown


def test_the_doctor_says_that_codex_does_not_trust_the_hooks_until_it_does(user_home, project):
    def problems():
        return json.loads(helix("hooks", "status", "--agent", "codex", "--json").stdout)["problems"]

    helix("hooks", "install", "--agent", "codex")
    helix("store", "Use bun, never npm", "--when", "always")
    assert "trust" in problems()[0]
    assert "never npm" not in converse("codex", user_home, project, [], "hello", trusting=False)[0]
    with open(user_home / ".codex/config.toml", "a") as config:
        for hook in codex_hooks(user_home, project):
            config.write(
                f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            )
    assert problems() == []
    assert "never npm" in converse("codex", user_home, project, [], "hello", trusting=False)[0]
