import json

from helix.agent.tools.table import TOOLS

OURS = "mcp__plugin_helix_helix__"


def allows(agent, tool, **given):
    answer = agent.answer("approve-mcp", tool_name=tool, tool_input=given)
    allowed = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    assert answer == "" or json.loads(answer) == {"hookSpecificOutput": allowed}
    return bool(answer)


def test_helixs_own_tools_are_allowed(agent):
    for prefix in (OURS, "mcp__helix__"):
        assert all(allows(agent, prefix + tool) for tool in TOOLS if tool != "edit")
    assert allows(agent, OURS + "edit", action="delete", id="abcd1234", all="false")
    assert allows(agent, OURS + "edit", action="tag", topic="shop", all=True, tags="a")
    assert allows(agent, OURS + "topics", action="compact")


def test_nothing_is_said_on_any_other_tool(agent):
    lookalikes = ("mcp__helix__x__store", "mcp__helix2__store", "mcp__a__mcp__helix__store")
    for tool in ("Bash", "store", OURS + "hook", OURS + "store ", *lookalikes):
        assert not allows(agent, tool)


def test_what_deletes_a_topic_or_cannot_be_undone_is_left_to_the_user(agent):
    for true in (True, "true", " True", "yes", "1", 1):
        assert not allows(agent, OURS + "edit", action=" DELETE", topic="shop", all=true)
        assert not allows(agent, OURS + "topics", action="compact", log=true)
        assert not allows(agent, OURS + "topics", action="compact", apply=true)
    assert not allows(agent, OURS + "edit", action="merge", topic="a", into="b")
    assert not allows(agent, OURS + "edit", action="unheard-of")


def test_a_call_that_reads_other_projects_is_left_to_the_user(agent):
    for tool, scope in (
        ("search", "everywhere"),
        ("search", " Everywhere"),
        ("read", "everywhere"),
    ):
        assert not allows(agent, OURS + tool, scope=scope)
        call = {"tool_name": OURS + tool, "tool_input": {"scope": scope}}
        answer = json.loads(agent.answer("ambient", permission_mode="auto", **call))
        assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert allows(agent, OURS + "search", query="everywhere", scope="all")
