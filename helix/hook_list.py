"""The nine hooks: the event that each answers, and the fields of it that each reads.

The settings, the plugin, the commands and the dispatcher all take their list from here.
"""

from typing import Literal

from msgspec import Struct

# As the plugin names them, and as a server that was added by hand does.
TOOL_PREFIXES = ("mcp__plugin_helix_helix__", "mcp__helix__")
_OWN = f"({'|'.join(TOOL_PREFIXES)})"
_TOOL_CALL = ("tool_name", "tool_input")
ALL_HOOKS = "all"  # in the setting that turns hooks off
TRANSCRIPT = "transcript_path"  # a hook that reads it points the workers to it


class Hook(Struct, frozen=True):
    """A hook. Its handler is the module of the same name in `agent/hooks/handlers`."""

    name: str
    event: str
    reads: tuple[str, ...] = ()
    matcher: str = ""
    answer: Literal["context", "plain", "decision"] = "context"  # how Claude Code takes it

    @property
    def fields(self) -> tuple[str, ...]:
        """What the client is to send. The folder and the transcript tell the project."""
        always = ("hook_event_name", "session_id", "agent_id", "cwd", TRANSCRIPT)
        return tuple(dict.fromkeys((*always, *self.reads)))


_HOOKS = (
    Hook("session", "SessionStart", ("source", "seconds_since_last_response", TRANSCRIPT)),
    Hook("prompt", "UserPromptSubmit", ("prompt", "source", TRANSCRIPT)),
    Hook(
        "ambient",
        "PreToolUse",
        (*_TOOL_CALL, "permission_mode"),
        f"^(Read|Edit|Write|NotebookEdit|Glob|Grep|Bash|Agent|{_OWN}.*)$",
    ),
    Hook(
        "post-build",
        "PostToolUse",
        (*_TOOL_CALL, "tool_response"),
        f"^(Bash|{_OWN}(store|batch))$",
    ),
    Hook("error-context", "PostToolUseFailure", (*_TOOL_CALL, "error", "is_interrupt")),
    Hook("pre-compact", "PreCompact", (TRANSCRIPT,), answer="plain"),
    Hook("stop", "Stop", (TRANSCRIPT,)),
    Hook("subagent", "SubagentStart"),
    Hook("approve-mcp", "PermissionRequest", _TOOL_CALL, f"^{_OWN}.*", "decision"),
)
HOOKS = {hook.name: hook for hook in _HOOKS}
HOOKS_BY_EVENT = {hook.event: hook for hook in _HOOKS}


def own_tool(tool_name: str) -> str:
    """`search` for the client's name of Helix's search, and "" for any other server's tool."""
    for prefix in TOOL_PREFIXES:
        if tool_name.startswith(prefix):
            return tool_name.removeprefix(prefix)
    return ""
