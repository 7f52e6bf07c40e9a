"""The record of when each client last ran each hook."""

import json

import pytest

from helix.clients import NAMES, client_named
from helix.clients.activity import activity_of
from tests.support.processes import helix
from tests.support.repository import write


@pytest.mark.parametrize("name", NAMES)
def test_a_run_counts_for_its_own_client_in_the_home_that_it_is_connected_to(name, tmp_path):
    for each in NAMES:
        client_named(each).install(home := str(tmp_path / "one store"))
    helix("hook", "prompt", home, "--agent", name, input='{"session_id": "a", "prompt": "hi"}')
    ran = {each: list(activity_of(client_named(each)).runs) for each in NAMES}
    assert ran == {each: ["prompt"] if each == name else [] for each in NAMES}
    status = json.loads(helix("hooks", "status", "--json", "--agent", name).stdout)
    assert list(status["last_ran"]) == ["prompt"]


def test_neither_the_doctors_trial_nor_an_event_typed_by_hand_counts_as_a_run(project):
    client_named("claude").install("")
    helix("hook", "ambient", input='{"tool_name": "Read", "tool_input": {"file_path": "a.py"}}')
    write(project, ".claude/settings.json", '{"disableAllHooks": true}')
    said = helix("doctor").stdout
    assert "the hook injects" in said and "all is well" not in said
    assert activity_of(client_named("claude")).runs == {}
