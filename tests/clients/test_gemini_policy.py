"""What the doctor says of each setting that bars Helix in Gemini CLI."""

import json

import pytest

from helix.clients import client_named
from helix.clients.activity import activity_of
from tests.support.other_agents import GEMINI_SETTINGS, converse
from tests.support.repository import write

GEMINI = client_named("gemini")
USER, PROJECT = "home/.gemini/settings.json", "shop/.gemini/settings.json"
SYSTEM, DEFAULTS = "system/settings.json", "system/system-defaults.json"
OFF = '{ // see https://example.com\n"a": "http://b", /* "c" */ "hooksConfig": {"enabled": false}}'
ON = '{"hooksConfig": {"enabled": true}}'


@pytest.fixture(autouse=True)
def connected(tmp_path, monkeypatch, user_home):
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(tmp_path / SYSTEM))
    GEMINI.install("")


@pytest.mark.parametrize(
    ("lower", "higher"), [(DEFAULTS, USER), (USER, PROJECT), (PROJECT, SYSTEM)]
)
def test_the_file_with_the_last_word_on_hooks_is_named(tmp_path, lower, higher):
    write(tmp_path, lower, OFF)
    [advice] = GEMINI.problems()
    assert f"{lower} turns every hook off" in advice
    write(tmp_path, higher, ON)
    assert GEMINI.problems() == []
    write(tmp_path, lower, ON)
    write(tmp_path, higher, OFF)
    assert f"{higher} turns every hook off" in GEMINI.problems()[0]


@pytest.mark.parametrize(
    ("name", "values", "cure"),
    [
        (USER, {"hooksConfig": {"disabled": ["lint", "helix-prompt"]}}, 'remove "helix-prompt" '),
        (SYSTEM, {"mcp": {"allowed": ["jira"]}}, 'add "helix" to "mcp.allowed"'),
        (PROJECT, {"mcp": {"excluded": ["helix"]}}, 'remove "helix" from "mcp.excluded"'),
        (SYSTEM, {"security": {"allowedExtensions": [".*"]}}, "allowedExtensions"),
        ("home/.gemini/mcp-server-enablement.json", {"helix": {"enabled": False}}, "mcp enable"),
        (
            "home/.gemini/extensions/extension-enablement.json",
            {"helix": {"overrides": ["!/*"]}},
            "extensions enable",
        ),
    ],
)
def test_each_other_barrier_comes_with_its_cure(tmp_path, name, values, cure):
    write(tmp_path, name, json.dumps(values))
    [advice] = GEMINI.problems()
    assert cure in advice


def test_the_real_client_runs_no_hook_while_they_are_off_and_the_doctor_sees_that(
    user_home, project, tmp_path
):
    write(tmp_path, USER, json.dumps(GEMINI_SETTINGS))
    write(tmp_path, PROJECT, OFF)
    converse("gemini", user_home, project, [], "hello")
    assert "no hook ran" in activity_of(GEMINI).problems()[0]
    write(tmp_path, PROJECT, ON)
    converse("gemini", user_home, project, [], "hello")
    activity = activity_of(GEMINI)
    assert (list(activity.runs), activity.problems()) == (["session", "prompt"], [])
