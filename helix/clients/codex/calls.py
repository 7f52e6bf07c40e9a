"""Translate Codex's tool calls, and what came of them, into an exchange's steps.

A command's end is told by an event, or only by the output that the model was given. A rollout may
have either or both, and a script's command shares no id with its event.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from helix.clients.answers import Option, remark_of
from helix.clients.codex.patches import FileChange, change_of, changes_by_shell, changes_in
from helix.clients.codex.requests import Request, requests_in, shell_text
from helix.clients.codex.results import Result, result_in
from helix.clients.codex.rows import Item, Payload, text_of, texts_of
from helix.clients.exchange import (
    ACTIONS,
    LONGEST_TEXT,
    Call,
    Command,
    Edit,
    Exchange,
    Outcome,
    Remark,
    command_of,
    edit_of,
)
from helix.clients.lines import decoded

SHELLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell_call")
PATCHED = "Success. Updated the following files:"
TYPED_NOTE = "user_note: "
_BOOKKEEPING = re.compile(r"update_plan|wait|(?:update|get)_goal|mcp__helix_+\w+")


class _Run(Struct):
    """A command, and what has been read of it so far."""

    exchange: Exchange
    text: str
    folder: str
    step: Command
    output: str = ""
    has_ended: bool = False


class _OpenCall(Struct, frozen=True):
    """A call that waits for its output."""

    exchange: Exchange
    start: int  # the place of its first step
    requests: list[Request]
    runs: list[_Run | None]  # for each request that begins a command, or asks after one


class _Change(Struct):
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class _Answer(Struct):
    answers: list[str] = []


class _Answers(Struct):
    answers: dict[str, _Answer] = {}


class Calls:
    """Follows the calls of one rollout."""

    def __init__(self) -> None:
        self.offered: list[Option] = []  # with the agent's questions
        self._open: dict[str | None, _OpenCall] = {}
        self._without_event: dict[str, list[_Run]] = defaultdict(list)  # by their texts
        self._running: dict[int | None, _Run] = {}  # by the ids that the agent asks after

    def begin(self, exchange: Exchange, call: Payload) -> None:
        opened = _OpenCall(exchange, len(exchange.steps), requests_in(call), [])
        self._open[call.call_id] = opened
        for request in opened.requests:
            self.offered += (option for each in request.questions for option in each.offered)
            if request.tool in SHELLS and (text := request.shell_text):
                folder = request.workdir or request.working_directory or ""
                opened.runs.append(run := _start(exchange, text, folder, len(exchange.steps)))
                self._without_event[text].append(run)
                continue
            if request.tool in SHELLS or request.tool == "write_stdin":
                opened.runs.append(self._running.get(request.session_id))
            if not _BOOKKEEPING.fullmatch(request.tool):
                exchange.steps.append(Call(tuple(filter(None, [request.path]))))

    def take_output(self, output: Payload) -> None:
        if not (call := self._open.pop(output.call_id, None)):
            return
        texts = texts_of(output.output)
        results = list(filter(None, map(result_in, texts))) if call.runs else []
        # A script prints what it likes, so results count only if each command has one.
        for run, result in zip(call.runs, results, strict=False):
            if run and not run.has_ended and len(results) == len(call.runs):
                self._advance(run, result)
        for request in call.requests:
            if request.tool == "apply_patch" and any(PATCHED in text[:400] for text in texts):
                _edit(call.exchange, changes_in(request.input), call.start)
            elif request.tool == "request_user_input":
                call.exchange.steps.extend(_answers(request, "".join(texts)))

    def command_ended(self, exchange: Exchange, item: Item) -> None:
        if item.source in ("user_shell", "unified_exec_interaction"):
            return  # the user's own `!command`, or a look at one that still runs
        text = shell_text(decoded(item.command, list[str]) or "")
        folder = item.cwd or ""
        if folder.startswith("file://"):
            folder = unquote(folder.removeprefix("file://"))
        waiting = self._without_event[text]
        if waiting and waiting[-1].step.outcome is not Outcome.REFUSED:
            run = waiting.pop()
        else:
            run = _start(exchange, text, folder, _after_last_action(exchange))
        run.output = ""
        output = text_of(item.aggregated_output)
        self._advance(run, Result(output, item.exit_code, is_refusal=item.status == "declined"))

    def patch_ended(self, exchange: Exchange, item: Item) -> None:
        if not (item.success or item.status == "completed"):
            return
        changes = []
        for path, change in (decoded(item.changes, dict[str, _Change]) or {}).items():
            for name in filter(None, (path, change.move_path)):
                added = FileChange(name, "", change.content)
                changes.append(added if change.content else change_of(name, change.unified_diff))
        _edit(exchange, changes, len(exchange.steps))

    def _advance(self, run: _Run, result: Result) -> None:
        """Take a command's result, which is the whole or the next part of it."""
        run.output = run.output[-LONGEST_TEXT:] + result.output
        place = run.exchange.place_of(run.step)
        run.exchange.steps[place] = run.step = command_of(run.text, result.outcome, run.output)
        if result.session_id is not None:
            self._running[result.session_id] = run
            return
        if PATCHED in run.output:
            _edit(run.exchange, changes_by_shell(run.text, run.folder), place)
        run.output, run.has_ended = "", True


def _start(exchange: Exchange, text: str, folder: str, place: int) -> _Run:
    folder = _absolute(exchange.folder, folder) if folder else exchange.folder
    if folder not in (exchange.folder, *exchange.visited):
        exchange.visited.append(folder)
    run = _Run(exchange, text, folder, Command(text[:LONGEST_TEXT]))
    exchange.steps.insert(place, run.step)
    return run


def _edit(exchange: Exchange, changes: list[FileChange], since: int) -> None:
    """Add the edits, but for those that an event has told of since the step at a place."""
    told = {step.path for step in exchange.steps[since:] if isinstance(step, Edit)}
    edits = (edit_of(_absolute(exchange.folder, each.path), each.old, each.new) for each in changes)
    place = _after_last_action(exchange)
    exchange.steps[place:place] = (edit for edit in edits if edit.path not in told)


def _after_last_action(exchange: Exchange) -> int:
    """Where a step belongs whose event may have come after the agent's last words."""
    steps = exchange.steps
    places = (n for n in reversed(range(len(steps))) if isinstance(steps[n], ACTIONS))
    return next(places, len(steps) - 1) + 1


def _absolute(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path.replace("\0", "")))


def _answers(request: Request, output: str) -> Iterator[Remark]:
    given = (decoded(output, _Answers) or _Answers()).answers
    for each in request.questions:
        for answer in given.get(each.id, _Answer()).answers:
            if answer.startswith(TYPED_NOTE):
                yield Remark(answer.removeprefix(TYPED_NOTE)[:LONGEST_TEXT], each.question)
            elif answer not in ("", "None of the above"):
                yield remark_of(answer, each.question, each.offered)
