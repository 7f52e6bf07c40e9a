"""PostToolUseFailure: what fixed this error last time, and the notes that bear on it."""

from helix.hook_list import own_tool
from helix.inject.context import HookContext
from helix.inject.fixes import remedies
from helix.inject.fixes.runs import changes_in, parse_run
from helix.inject.fixes.signatures import find_error
from helix.store import journal

_EDITING = ("Edit", "Write", "NotebookEdit")
_LOOKING = ("Read", "Glob", "Grep")


def handle(context: HookContext) -> str:
    event = context.event
    tool, given = event.text("tool_name"), event.part("tool_input")
    if tool in _EDITING:
        path = given.text("file_path") or given.text("notebook_path")
        context.record(journal.REJECTED, context.relative(path))
        return ""
    run = parse_run(given.text("command")) if tool == "Bash" else None
    if run and not changes_in(run.command):  # what prepared it has run, and it failed even so
        remedies.changed(context, given.text("command"))
    only_looked = tool in _LOOKING or (tool == "Bash" and run is None)
    if only_looked or own_tool(tool) or event.flag("is_interrupt"):
        return ""
    error = find_error(event.text("error"), known_to_fail=True)
    return remedies.failed(context, run, error) if error else ""
