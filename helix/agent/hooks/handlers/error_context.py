"""PostToolUseFailure: what fixed this error last time, and the notes that bear on it."""

from helix.agent.hooks import fixes
from helix.agent.hooks.context import HookContext
from helix.agent.hooks.runs import changes_in, parse_run
from helix.agent.hooks.signatures import find_error
from helix.hook_list import own_tool
from helix.store import conversations

_EDITING = ("Edit", "Write", "NotebookEdit")
_LOOKING = ("Read", "Glob", "Grep")


def handle(context: HookContext) -> str:
    event = context.event
    tool, given = event.text("tool_name"), event.part("tool_input")
    if tool in _EDITING:
        path = given.text("file_path") or given.text("notebook_path")
        context.record(conversations.REJECTED, context.locate(path)[1])
        return ""
    run = parse_run(given.text("command")) if tool == "Bash" else None
    if run and not changes_in(run.command):  # what prepared it has run, and it failed even so
        fixes.changed(context, given.text("command"))
    only_looked = tool in _LOOKING or (tool == "Bash" and run is None)
    if only_looked or own_tool(tool) or event.flag("is_interrupt"):
        return ""
    error = find_error(event.text("error"), known_to_fail=True)
    return fixes.failed(context, run, error) if error else ""
