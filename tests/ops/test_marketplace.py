"""Helix installed by `claude plugin install`, in the real Claude Code.

The client has no network, so the packages that its installer needs are in uv's cache beforehand.
"""

import json
import os
import re
import runpy
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from helix.agent.tools.table import INSTRUCTIONS
from helix.store.lock import is_held
from tests.support.claude import drive, find_client, manage
from tests.support.marketplace import CHECKOUT, commit, install_from, publish
from tests.support.processes import BIN, run, wait_for
from tests.support.repository import write

TOOL = "mcp__plugin_helix_helix__"
NOTE = "Deploys happen on Tuesdays, after the backup has finished"
# It records who called it, waits until the test lets it go, and saves the time for bytecode.
SLOW_UV = f"""#!/bin/sh
[ "$1" = venv ] && env > "$HOME/installer.$PPID"
until [ -e "$HOME/go" ]; do sleep 0.1; done
for word; do shift; [ "$word" = --compile-bytecode ] || set -- "$@" "$word"; done
exec '{BIN}/uv' "$@"
"""
pytestmark = pytest.mark.timeout(900)


class User:
    """Someone who has installed the plugin, and has had no conversation yet."""

    def __init__(self, home, project, tmp_path):
        self.claude, self.home, self.project = find_client(), home, project
        self.repository = publish(tmp_path / "repository")
        self.installed = home / ".local/share/helix-kb"
        self.helix = home / ".local/bin/helix"
        self.go = home / "go"
        (programs := tmp_path / "bin").mkdir()
        (programs / "python3").symlink_to(Path(sys.executable).resolve())
        (programs / "claude").symlink_to(self.claude)
        (programs / "uv").write_text(SLOW_UV)
        (programs / "uv").chmod(0o755)
        self.env = {"PATH": f"{programs}:{os.defpath}", "HELIX_AUTOSTART": "0", "UV_OFFLINE": "1"}
        install_from(self.repository, home)

    def converse(self, *script, prompts=("go",)):
        args = ["--include-hook-events", "--permission-mode", "default", "--allowedTools", "Bash"]
        options = {"prompts": prompts, "args": args, "env": self.env, "timeout": 400}
        done = drive(self.claude, self.home, self.project, script, **options)
        assert done.returncode == 0, done.stderr
        assert {each["outcome"] for each in done.hook_answers} == {"success"}, done.hook_answers
        return done

    def installers(self):
        """The environment of each installer that has started, by its process id."""
        return {int(path.suffix[1:]): path.read_text() for path in self.home.glob("installer.*")}

    def wait_for_installer(self):
        wait_for(lambda: not is_held(str(self.installed / "setup.log")), 400)

    def build(self):
        return (self.installed / "current").resolve()

    def problems(self):
        return json.loads(run(self.helix, "hooks", "status", "--json").stdout)["problems"]


@pytest.fixture
def user(user_home, project, tmp_path):
    yield (user := User(user_home, project, tmp_path))
    user.go.touch()
    user.wait_for_installer()


def step(name, **given):
    return {"name": name, "input": given}


def until(condition):
    return step(
        "Bash",
        command=f"touch ~/go; for _ in $(seq 4000); do {condition} && break; sleep 0.1; done",
        timeout=400000,
    )


def set_up_in_the_background(user):
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(user.converse, [step("Bash", command="true")] * 2))
    assert [done.told_user("Helix is setting itself up") for done in both] == [1, 1]
    assert both[0].told_user(str(user.installed / "setup.log"))
    [environment] = wait_for(user.installers).values()
    assert "UV_OFFLINE" in environment and not re.search("ANTHROPIC|CLAUDE|TMPDIR", environment)

    # Those two have ended. A third lasts until the server has started, and gets Helix's tools.
    third = user.converse(
        until("[ -e ~/.helix-kb/servers-2.lock ]"),
        step("Bash", command="true"),
        step(TOOL + "store", text=NOTE),
    )
    assert third.told_user(f"Helix is ready, and its command is {user.helix}") == 1
    assert third.reached_model("stored in general") and third.reached_model(INSTRUCTIONS)
    assert len(user.installers()) == 1
    assert "384 dimensions" in (user.installed / "setup.log").read_text()


def update_while_the_earlier_build_serves(user):
    earlier = user.build()
    user.go.unlink()
    with open(user.repository / "helix/__init__.py", "a") as source:
        source.write("# the next build\n")
    commit(user.repository)
    manage(user.home, "marketplace", "update", "helix")
    manage(user.home, "update", "helix@helix")
    meanwhile = user.converse()
    assert meanwhile.told_user("Helix is updating") and meanwhile.reached_model(NOTE)
    assert "a new build is being made" in user.problems()[0] and user.build() == earlier
    user.go.touch()
    user.wait_for_installer()
    assert (
        "the next build" in next(user.build().rglob("site-packages/helix/__init__.py")).read_text()
    )
    run(user.installed / "install", "--tidy")
    assert not earlier.exists()
    assert user.converse().told_user("Helix has been updated") == 1


def install_from_a_checkout_as_well(user):
    (user.repository / "helix/later.py").touch()
    run(sys.executable, user.repository / "ops/install", env=os.environ | user.env)
    theirs = user.build()
    done = user.converse()
    [start] = [event for event in done.events if event.get("subtype") == "init"]
    assert [server["name"] for server in start["mcp_servers"]] == ["plugin:helix:helix"]
    hooks = [each["hook_event"] for each in done.hook_answers]
    assert hooks == ["SessionStart", "UserPromptSubmit", "Stop"] and done.reached_model(NOTE)
    assert user.build() == theirs and len(user.installers()) == 3 and user.problems() == []


def test_a_plugin_from_a_git_address_sets_itself_up_serves_updates_and_uninstalls(
    user, tmp_path, downloaded_models, monkeypatch
):
    assert "Validation passed" in manage(user.home, "validate", user.repository)
    user.env["UV_CACHE_DIR"] = str(downloaded_models.parent / "uv")
    monkeypatch.setenv("UV_CACHE_DIR", user.env["UV_CACHE_DIR"])
    fetch = ["pip", "install", "--python", sys.executable, "--target", tmp_path / "fetched"]
    run(BIN / "uv", *fetch, user.repository)

    set_up_in_the_background(user)
    later = user.converse(prompts=["when do we deploy?", "/helix:spiral"])
    assert later.reached_model(NOTE) and not later.told_user("Helix is")
    assert later.reached_model("L5 Deep Archive")
    assert user.problems() == [] and not (user.home / ".claude/skills").exists()
    update_while_the_earlier_build_serves(user)
    install_from_a_checkout_as_well(user)

    (user.home / ".cache/helix").unlink()  # the other tests' models
    offline = ["unshare", "-rn", user.installed / "install", "--uninstall"]
    run(*offline, env=os.environ | user.env)
    assert "helix@" not in manage(user.home, "list") and not user.installed.exists()
    assert NOTE.encode() in next(user.home.rglob("projects/*/data.log")).read_bytes()


def let_an_hour_pass(user):
    state = json.loads((path := user.installed / "setup.json").read_text())
    path.write_text(json.dumps(state | {"tried": state["tried"] - 3600}))


def test_a_set_up_that_is_killed_or_offline_says_so_and_is_tried_again_only_later(user):
    user.converse()
    [installer] = wait_for(user.installers)
    for process in [*psutil.Process(installer).children(), psutil.Process(installer)][::-1]:
        process.send_signal(signal.SIGKILL)
    user.wait_for_installer()
    assert user.converse(prompts=["a", "b"]).told_user("the installer was interrupted") == 1
    assert len(user.installers()) == 1

    let_an_hour_pass(user)  # uv's cache is empty, so this attempt fails for want of a network
    failure = until("flock -n ~/.local/share/helix-kb/setup.log true")
    done = user.converse(failure, prompts=["a", "b"])
    assert done.told_user("setting itself up") == done.told_user("tries again after 2 min") == 1
    assert done.told_user("was not found in the cache")
    assert user.converse().told_user("ops/plugin/helix retry") and len(user.installers()) == 2

    [launcher] = user.home.glob(".claude/plugins/cache/*/*/*/ops/plugin/helix")
    by_hand = run(launcher, "retry", env=os.environ | user.env, check=False)
    assert by_hand.returncode == 1 and "could not be set up" in by_hand.stdout
    assert len(user.installers()) == 3 and not list(user.installed.glob("builds/*"))


@pytest.mark.parametrize(
    ("version", "is_same_code", "is_built_later", "is_wanted"),
    [
        ("0.0.1", False, False, True),
        ("0.0.1", False, True, False),
        ("0.0.1", True, False, False),
        ("99.0.0", False, False, False),
    ],
)
def test_the_plugin_replaces_only_a_build_of_other_code_that_is_older_and_no_later_release(
    user_home, version, is_same_code, is_built_later, is_wanted
):
    installed = user_home / ".local/share/helix-kb"
    for program in (installed / "venv/bin/helix", installed / "current/bin/python"):
        program.parent.mkdir(parents=True)
        program.symlink_to(sys.executable)
    package = "current/lib/python3/site-packages/helix"
    write(installed, f"{package}/__init__.py", f'__version__ = "{version}"')
    digest = runpy.run_path(str(CHECKOUT / "ops/install"))["sources_digest"]()
    write(installed, "current/sources", digest if is_same_code else "other")
    if not is_built_later:
        os.utime(installed / "current/sources", (0, 0))
    ask = "import first_run; print(first_run.is_wanted())"
    assert run(sys.executable, "-Bc", ask, cwd=CHECKOUT / "ops/plugin").stdout == f"{is_wanted}\n"
