"""PostToolUseFailure: what fixed this error last time, and the notes that bear on it."""

from helix.hooks import fixes, state
from helix.hooks.failures import find_error, parse_run
from helix.hooks.table import own_tool
from helix.hooks.visit import Visit

_EDITING = ("Edit", "Write", "NotebookEdit")
_LOOKING = ("Read", "Glob", "Grep")


def handle(visit: Visit) -> str:
    event = visit.event
    tool, given = event.text("tool_name"), event.part("tool_input")
    if tool in _EDITING:
        path = given.text("file_path") or given.text("notebook_path")
        visit.record(state.REJECTED, visit.locate(path)[1])
        return ""
    run = parse_run(given.text("command")) if tool == "Bash" else None
    only_looked = tool in _LOOKING or (tool == "Bash" and run is None)
    if only_looked or own_tool(tool) or event.flag("is_interrupt"):
        return ""
    error = find_error(event.text("error"), known_to_fail=True)
    return fixes.failed(visit, run, error) if error else ""
