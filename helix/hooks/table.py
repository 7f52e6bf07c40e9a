"""The hooks: the event that each answers, and the fields of it that each reads."""

from __future__ import annotations

# As the plugin names them, and as a server that was added by hand does.
TOOL_PREFIXES = ("mcp__plugin_helix_helix__", "mcp__helix__")
_OWN = f"({'|'.join(TOOL_PREFIXES)})"
_EVERY_EVENT = ("hook_event_name", "session_id", "agent_id", "cwd")

# How Claude Code takes a hook's answer.
CONTEXT = "context"
PLAIN = "plain"
DECISION = "decision"


class Hook:
    """Its handler is the module of the same name in `handlers`."""

    __slots__ = ("answer", "event", "fields", "matcher", "name")

    def __init__(
        self, name: str, event: str, fields: str = "", matcher: str = "", answer: str = CONTEXT
    ) -> None:
        self.name = name
        self.event = event
        self.fields = (*_EVERY_EVENT, *fields.split())
        self.matcher = matcher
        self.answer = answer


_HOOKS = (
    Hook("session", "SessionStart", "source"),
    Hook("prompt", "UserPromptSubmit", "prompt"),
    Hook(
        "ambient",
        "PreToolUse",
        "tool_name tool_input",
        matcher="Read|Edit|Write|NotebookEdit|Glob|Grep|Bash",
    ),
    Hook(
        "post-build",
        "PostToolUse",
        "tool_name tool_input tool_response",
        matcher=f"^(Bash|{_OWN}(store|batch))$",
    ),
    Hook("error-context", "PostToolUseFailure", "tool_name tool_input error is_interrupt"),
    Hook("pre-compact", "PreCompact", answer=PLAIN),
    Hook("stop", "Stop", "stop_hook_active"),
    Hook("subagent", "SubagentStart"),
    Hook(
        "approve-mcp",
        "PermissionRequest",
        "tool_name tool_input",
        matcher=f"^{_OWN}.*",
        answer=DECISION,
    ),
)
HOOKS = {hook.name: hook for hook in _HOOKS}
HOOKS_BY_EVENT = {hook.event: hook for hook in _HOOKS}


def own_tool(tool_name: str) -> str:
    """`search` for the client's name of Helix's search, and "" for any other server's tool."""
    for prefix in TOOL_PREFIXES:
        if tool_name.startswith(prefix):
            return tool_name.removeprefix(prefix)
    return ""
