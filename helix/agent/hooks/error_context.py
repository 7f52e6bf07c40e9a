"""PostToolUseFailure: the rules, lessons and notes for an error."""

from helix.hook_list import own_tool
from helix.inject.context import HookContext
from helix.inject.failures import outcomes
from helix.inject.failures.runs import parse_run
from helix.inject.failures.signatures import find_error
from helix.store import journal

_EDITING = ("Edit", "Write", "NotebookEdit")
_LOOKING = ("Read", "Glob", "Grep")


def handle(context: HookContext) -> str:
    event = context.event
    tool, given = event.text("tool_name"), context.tool_input
    if tool in _EDITING:
        path = given.text("file_path") or given.text("notebook_path")
        context.record(journal.REJECTED, context.relative(path))
        return ""
    if tool in _LOOKING or own_tool(tool) or event.flag("is_interrupt"):
        return ""
    output = event.text("error")
    run = parse_run(context.command) if tool == "Bash" else None
    only_looked = tool == "Bash" and run is None  # so its exit code may be an answer
    error = None if only_looked else find_error(output, known_to_fail=True)
    return outcomes.failed(context, run, error, output)
