"""`topics action=spiral` and `action=insights`, through the official client."""

import json
import re

from tests.support.processes import helix_bg, ids_in, server


def test_an_agent_sees_the_levels_and_resolves_an_insight():
    with server() as call:
        assert call("topics", action="insights") == "no insights: nothing needs tidying"
        old = call("store", text="The mail timeout is 30 seconds", topic="mail", date="2024-03-01")
        new = call("store", text="The mail timeout is 60 seconds", topic="mail")
        old, new = ids_in(old)[0], ids_in(new)[0]
        assert call("topics", action="insights").startswith("no insights yet")

        levels = call("topics", action="spiral").splitlines()
        assert levels[0] == "2 entries, 0 used, 0 summaries"
        assert {"L1 Focus: 1", "L2 Active: 0", "L5 Deep Archive: 1"} < set(levels)
        assert call("topics", action="spiral", scope="global").startswith("0 entries")

        helix_bg("one-shot")
        listed = call("topics", action="insights")
        assert listed.startswith("1 likely contradiction\n")
        assert set(ids_in(listed)) == {old, new}
        assert call("topics", action="insights", topic="mail") == listed
        assert call("topics", action="insights", topic="orders").startswith("no insights")

        tool, arguments = re.search(r"to resolve: (\w+) (.*)", listed).groups()
        call(tool, **json.loads(arguments))
        assert call("topics", action="insights") == "no insights: nothing needs tidying"
        assert f"superseded by #{new}" in call("read", id=old)
