"""PostToolUse: a failure that a pipe hid, or a pass that shows what fixed an earlier one."""

import re

from helix.hooks import fixes, state
from helix.hooks.failures import counts_failures, find_error, parse_run, shows_success
from helix.hooks.table import own_tool
from helix.hooks.visit import Visit

_STORED_ID = re.compile(r"stored in \S+ #([0-9a-z]{8})")


def handle(visit: Visit) -> str:
    event = visit.event
    tool = event.text("tool_name")
    if own_tool(tool) in ("store", "batch"):
        # For the stop hook: the server cannot tell which conversation a tool call came from.
        visit.record(state.STORED, *_STORED_ID.findall(str(event.fields.get("tool_response"))))
        return ""
    if tool != "Bash":
        return ""
    given, response = event.part("tool_input"), event.part("tool_response")
    run = parse_run(given.text("command"))
    unfinished = given.flag("run_in_background") or response.text("backgroundTaskId")
    if run is None or unfinished or response.flag("interrupted"):
        return ""
    output = f"{response.text('stderr')}\n{response.text('stdout')}"
    counted = counts_failures(output)
    if run.hides_exit_code or counted:  # a script can swallow the code too
        if error := find_error(output, known_to_fail=False):
            return fixes.failed(visit, run, error)
        if counted or (run.hides_output and not shows_success(output)):
            return ""  # the error, if any, is out of sight
    fixes.passed(visit, run)
    return ""
