"""PostToolUse: what was stored, a failure that a pipe hid, or a pass that ends an earlier one."""

import re

from helix.code.trails import touch_code
from helix.hook_list import own_tool
from helix.index import keys
from helix.inject.context import HookContext
from helix.inject.failures import outcomes
from helix.inject.failures.runs import parse_run
from helix.inject.failures.signatures import counts_failures, find_error, shows_success
from helix.inject.lessons import news
from helix.inject.shell import split_commands
from helix.store import journal

_STORED_ID = re.compile(r"stored in \S+(?: \(global\))? #([0-9a-z]{8})")
_MOVING = ("mv", "rm", "patch")
_MOVING_GIT = {*_MOVING, "apply", "checkout", "merge", "pull", "rebase", "reset", "restore"}
_MOVING_GIT |= {"cherry-pick", "revert", "stash", "switch"}


def handle(context: HookContext) -> str:
    event = context.event
    tool = event.text("tool_name")
    if own_tool(tool) in ("store", "batch"):
        # The server cannot tell which conversation a tool call came from.
        ids = _STORED_ID.findall(str(event.fields.get("tool_response")))
        _note_stored(context, [*ids, *_batch_ids(context)])
        return ""
    if tool != "Bash":
        return ""
    given, response = context.tool_input, event.part("tool_response")
    _note_effects(context, context.command, response.text("stdout"))
    run = parse_run(context.command)
    unfinished = given.flag("run_in_background") or response.text("backgroundTaskId")
    if run is None or unfinished or response.flag("interrupted"):
        return ""
    output = f"{response.text('stderr')}\n{response.text('stdout')}"
    counted = counts_failures(output)
    # A script can swallow the code too, and some clients do not tell it.
    if run.hides_exit_code or counted or response.flag("may_have_failed"):
        if error := find_error(output, known_to_fail=False):
            return outcomes.failed(context, run, error, output)
        if counted or (run.hides_output and not shows_success(output)):
            return ""  # the error, if any, is out of sight
    return outcomes.passed(context, run)


def _note_stored(context: HookContext, ids: list[str]) -> None:
    """Record entries as the agent's own, and tell the user of the lessons that are new."""
    context.record(journal.STORED, *ids)
    found = filter(None, map(context.reader.find, ids))
    news.show(context, (each.entry.id for each in found if not each.entry.revisions))


def _batch_ids(context: HookContext) -> list[str]:
    """The ids of a batch's entries, found by their texts, since its reply has none."""
    entries = context.tool_input.fields.get("entries")
    if not isinstance(entries, list):
        return []
    texts = (str(each.get("text") if isinstance(each, dict) else each) for each in entries)
    wanted = [keys.text_key(text.strip()) for text in texts]
    views = context.reader.views
    return [view.id_at(row) for view in views for key in wanted for row in view.rows(key)]


def _note_effects(context: HookContext, command: str, output: str) -> None:
    """Record that a command stored a note, or may have moved the code under some."""
    view = context.reader.view()
    for step in split_commands(command):
        program, arguments = step.invocation()
        if program == "helix" and arguments[:1] == ["store"]:
            if ids := _STORED_ID.findall(output):
                _note_stored(context, ids)
        elif view.size and (
            program in _MOVING or (program == "git" and _MOVING_GIT.intersection(arguments[:3]))
        ):
            touch_code(view.store)
