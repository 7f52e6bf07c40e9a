"""PreToolUse: the rules for a call, and the notes on its file or the name that it searches for."""

import os

from helix.agent.hooks import approve_mcp
from helix.clients.event import Event, Permission
from helix.code.source_file import read_source
from helix.code.trails import touch_code
from helix.hook_list import own_tool
from helix.inject.candidate import Candidate
from helix.inject.context import HookContext
from helix.inject.frame import joined
from helix.inject.packer import give
from helix.inject.rules import reminders
from helix.inject.shell.targets import Targets, targets_of
from helix.inject.sources import tool_calls
from helix.inject.sources.file_notes import notes_on
from helix.inject.sources.matching import FETCHED, OWN, Ranking
from helix.search.spiral.uses import record_uses
from helix.store import journal
from helix.text.matter import matter_of

LONGEST_TASK = 20_000


def handle(context: HookContext) -> str | Permission:
    tool, given = context.event.text("tool_name"), context.tool_input
    if own_tool(tool):
        return approve_mcp.before_call(context)
    if tool == "Agent":
        _note_task(context, given.text("prompt"))
        return ""
    only_holding = context.event.flag("only_holding")  # the client would drop anything else
    ruled = reminders.at_moment(context, only_holding)
    if isinstance(ruled, Permission) or only_holding:
        return ruled
    room = context.room - len(ruled) - 1
    return joined(ruled, _notes(context, tool, given, room))


def _note_task(context: HookContext, task: str) -> None:
    """Record what matches a subagent's task, since the event of its start does not name that."""
    ranking = Ranking(context.reader, matter_of(task[:LONGEST_TASK]).prose, OWN, FETCHED)
    field = journal.task_field(ranking.strengths())
    context.record(journal.DELEGATED, str(context.reader.now()), field)


def _notes(context: HookContext, tool: str, given: Event, room: int) -> str:
    reader, targets = context.reader, _targets(context, tool, given)
    candidates: list[Candidate] = []
    if not reader.is_empty:
        candidates += tool_calls.on_command(context, targets)
    more = 0
    for named in (*targets.edited, *targets.read)[: tool_calls.MOST_FILES]:
        absolute, is_edited = context.absolute(named), named in targets.edited
        if tool in ("Bash", "Grep") and not os.path.isfile(absolute):
            continue
        owners = context.owners_of(named)
        path = owners[reader][0]
        if is_edited:
            context.record(journal.EDITED, path)
        elif path not in context.conversation.read:
            context.record(journal.READ, path)
        for owner, paths in owners.items():
            if owner.is_empty:
                continue
            notes, source = notes_on(owner, paths), read_source(absolute, always=is_edited)
            candidates += tool_calls.on_file(context, notes, source)
            more += notes.more
            if is_edited:
                record_uses(notes.describing(source, given.text("old_string")), reader.now())
                if notes.own:
                    touch_code(owner.view().store)
    return give(context, candidates, room, more)


def _targets(context: HookContext, tool: str, given: Event) -> Targets:
    targets = targets_of(context.trace.calls)
    targets.edited += context.edited
    if tool == "Grep":
        targets.text_patterns.append(given.text("pattern"))
        targets.read += filter(None, [given.text("path")])
    elif tool == "Glob":
        targets.name_patterns.append(given.text("pattern"))
    elif tool == "Read":
        targets.read += filter(None, [given.text("file_path")])
    return targets
