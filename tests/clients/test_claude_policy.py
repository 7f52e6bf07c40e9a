"""What the doctor says of each setting that bars Helix, held against the real Claude Code."""

import json
import plistlib
import re
import sys
from pathlib import Path

import pytest

from helix.clients import client_named
from helix.clients.claude import plugin, policy, settings
from helix.doctor.connection import check_claude_code
from helix.store.hook_runs import last_runs
from helix.store.layout import HOOK_RUNS
from tests.support.claude import drive, find_client, manage
from tests.support.marketplace import ADDRESS, install_from, publish
from tests.support.processes import HELIX, helix
from tests.support.repository import write

MANAGED = "claude-code/managed-settings.json"
SKILLS, MARKET = {"source": "skills-dir"}, {"source": "git", "url": ADDRESS}


@pytest.fixture(autouse=True)
def etc(tmp_path, monkeypatch):
    """The folder that stands in for /etc, here and in the client."""
    (folder := tmp_path / "etc").mkdir()
    monkeypatch.setattr(settings, "MANAGED_FOLDER", folder / "claude-code")
    monkeypatch.setattr(settings, "MAC_PROFILES", folder / "profiles")
    return folder


@pytest.fixture
def works(user_home, project, reader, etc):
    """Hold a conversation, and give whether both a command hook and the server ran in it."""

    def converse():
        for record in Path(reader.home.file(HOOK_RUNS)).glob("*"):
            record.unlink()
        done = drive(find_client(), user_home, project, [], env={"HELIX_AUTOSTART": "0"}, etc=etc)
        assert done.returncode == 0, done.stderr
        return {"session", "prompt"} <= last_runs(reader.home, "claude").keys()

    return converse


@pytest.fixture
def from_marketplace(user_home, tmp_path):
    """Install the marketplace's plugin. The tests' own environment stands in for its build."""
    install_from(publish(tmp_path / "repository"), user_home)
    installed = user_home / ".local/share/helix-kb"
    for name, target in (("venv/bin/helix", HELIX), ("current/bin/python", sys.executable)):
        (installed / name).parent.mkdir(parents=True)
        (installed / name).symlink_to(target)
    (installed / "current/sources").touch()


def follow(advice):
    """Change the file that the advice names, by adding to a setting or removing one as it says."""
    path = Path(advice.split()[0])
    values = json.loads(path.read_text())
    if found := re.search(r'add (\{.*\}) to "(\w+)"$', advice):
        entry, key = json.loads(found[1]), found[2]
        is_list = isinstance(values.get(key), list)
        values[key] = [*values[key], entry] if is_list else values.get(key, {}) | entry
    elif found := re.search(r'remove (\{.*\}) from "(\w+)"$', advice):
        values[found[2]].remove(json.loads(found[1]))
    else:
        del values[re.search(r'remove "(\w+)"$', advice)[1]]
    path.write_text(json.dumps(values))


def bar_and_cure(works, etc, policies):
    """Each policy alone stops Helix. With all the advice on all of them followed, it works."""
    cured = {}
    for name, values in policies:
        write(etc, name, json.dumps(values))
        [advice] = plugin.problems()
        assert not works(), advice
        follow(advice)
        cured[name] = cured.get(name, {}) | json.loads((etc / name).read_text())
        (etc / name).unlink()
    for name, values in cured.items():
        write(etc, name, json.dumps(values))
    assert plugin.problems() == [] and works()


def test_following_the_advice_lets_the_copy_in_the_skills_folder_work(works, etc):
    plugin.install()
    policies = [
        (MANAGED, {"strictKnownMarketplaces": [MARKET]}),
        ("claude-code/managed-settings.d/10-plugins.json", {"blockedMarketplaces": [SKILLS]}),
        (MANAGED, {"disableAllHooks": True}),
        (MANAGED, {"allowedMcpServers": [{"serverName": "helix"}]}),
        (MANAGED, {"deniedMcpServers": [{"serverName": "plugin:helix:helix"}]}),
    ]
    bar_and_cure(works, etc, policies)
    (etc / MANAGED).unlink()
    bar_and_cure(works, etc, [("claude-code/managed-mcp.json", {"mcpServers": {}})])


def test_following_the_advice_lets_the_marketplaces_copy_work(works, etc, from_marketplace):
    policies = [
        (MANAGED, {"strictKnownMarketplaces": [SKILLS]}),
        (MANAGED, {"blockedMarketplaces": [{"source": "hostPattern", "hostPattern": "^127"}]}),
        (MANAGED, {"allowManagedHooksOnly": True}),
        (MANAGED, {"allowedMcpServers": [], "allowManagedMcpServersOnly": True}),
    ]
    bar_and_cure(works, etc, policies)


def test_of_two_copies_the_doctor_knows_which_one_runs(
    works, etc, user_home, project, from_marketplace
):
    plugin.install()
    write(etc, MANAGED, json.dumps({"strictKnownMarketplaces": [MARKET]}))
    assert (plugin.copy_in_use().name, plugin.problems(), works()) == ("helix@helix", [], True)
    write(etc, MANAGED, json.dumps({"strictKnownMarketplaces": [SKILLS]}))
    assert (plugin.copy_in_use().name, plugin.problems(), works()) == (policy.OWN_NAME, [], True)
    (etc / MANAGED).unlink()
    write(project, ".claude/settings.json", '{"enabledPlugins": {"helix@skills-dir": false}}')
    assert plugin.problems() == [] and works()
    (project / ".claude/settings.json").unlink()
    manage(user_home, "disable", "helix@helix")
    assert "`claude plugin uninstall helix@helix`" in plugin.problems()[1] and not works()
    manage(user_home, "uninstall", "helix@helix")
    assert plugin.problems() == [] and works()


@pytest.mark.parametrize(
    "values",
    [
        {"allowManagedHooksOnly": True},
        {"strictPluginOnlyCustomization": ["agents"]},
        {"enabledPlugins": {"helix@skills-dir": True}},
        {"enabledPlugins": {"helix@elsewhere": False}},
    ],
)
def test_some_policies_leave_only_the_marketplace(works, etc, values):
    plugin.install()
    write(etc, MANAGED, json.dumps(values))
    [advice] = plugin.problems()
    assert "install Helix from its marketplace" in advice and not works()


def test_a_policy_that_helix_cannot_read_shows_as_conversations_without_hooks(
    user_home, project, reader
):
    def converse(**values):
        args = ["--managed-settings", json.dumps(values)]
        drive(find_client(), user_home, project, [], args=args, env={"HELIX_AUTOSTART": "0"})
        return "\n".join(found.message for found in check_claude_code(reader))

    assert "conversations" not in converse()
    plugin.install()
    assert "has not run any hook yet" in helix("hooks", "status").stdout
    said = converse(allowManagedHooksOnly=True)
    assert "since Helix was connected, the latest" in said and "but no hook ran" in said
    assert "installed and current" not in said
    assert "only these hooks ran: session" in converse(allowedMcpServers=[])
    said = converse()
    assert "installed and current" in said and "last ran these hooks: session" in said
    status = json.loads(helix("hooks", "status", "--json").stdout)
    assert (list(status["last_ran"]), status["problems"]) == (["session", "prompt", "stop"], [])


@pytest.mark.parametrize(
    ("name", "values", "cure"),
    [
        (".claude/remote-settings.json", {"allowedMarketplaces": []}, '"skills-dir"'),
        (".claude/settings.json", {"allowedMcpServers": []}, "serverCommand"),
        (".claude/settings.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, "CLAUDE_CODE_SIMPLE"),
        (".claude/settings.json", {"permissions": {"deny": ["mcp__*"]}}, "permissions.deny"),
        ("../shop/.claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
    ],
)
def test_each_other_file_that_bars_helix_is_named(user_home, name, values, cure):
    plugin.install()
    write(user_home, name, json.dumps(values))
    [advice] = plugin.problems()
    assert advice.startswith(str((user_home / name).resolve())) and cure in advice


def test_a_server_that_was_disabled_in_the_project_is_noticed(user_home, project):
    plugin.install()
    disabled = {str(project): {"disabledMcpServers": ["plugin:helix:helix"]}}
    write(user_home, ".claude.json", json.dumps({"projects": disabled}))
    assert "/mcp" in plugin.problems()[0]


def test_only_the_highest_source_of_policy_holds_unless_it_merges(etc):
    plugin.install()
    write(etc, MANAGED, '{"disableAllHooks": true}')
    write(etc, f"profiles/{settings.MAC_PROFILE}", plistlib.dumps({"model": "x"}).decode())
    assert plugin.problems() == []
    merging = plistlib.dumps({"managedSourcesBehavior": "merge", "blockedMarketplaces": [SKILLS]})
    write(etc, f"profiles/{settings.MAC_PROFILE}", merging.decode())
    assert [Path(advice.split()[0]).suffix for advice in plugin.problems()] == [".plist", ".json"]


@pytest.mark.parametrize(
    ("key", "entry", "is_barred"),
    [
        ("strictKnownMarketplaces", {"source": "github", "repo": "acme/*"}, False),
        ("strictKnownMarketplaces", {"source": "github", "repo": "acme/helix"}, True),
        ("strictKnownMarketplaces", {"source": "hostPattern", "hostPattern": "("}, True),
        ("strictKnownMarketplaces", {"source": "hostPattern", "hostPattern": "^github"}, False),
        ("blockedMarketplaces", {"source": "git", "url": "git@github.com:acme/helix.git"}, True),
        ("blockedMarketplaces", {"source": "github", "repo": "acme/helix", "ref": "v2"}, False),
    ],
)
def test_the_forms_of_a_marketplaces_source(user_home, etc, key, entry, is_barred):
    known = {"helix": {"source": {"source": "github", "repo": "acme/helix", "ref": "v1"}}}
    write(user_home, ".claude/plugins/known_marketplaces.json", json.dumps(known))
    write(etc, MANAGED, json.dumps({key: [entry]}))
    assert bool(policy.against_source(settings.read_settings(), "helix@helix")) == is_barred


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"enabledPlugins": 1, "blockedMarketplaces": [1], "permissions": []}']
)
def test_settings_of_a_wrong_shape_bar_nothing(user_home, etc, text):
    plugin.install()
    write(etc, MANAGED, text)
    write(user_home, ".claude/settings.json", text)
    assert client_named("claude").problems() == []
