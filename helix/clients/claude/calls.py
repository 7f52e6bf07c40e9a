"""Translate Claude Code's tool calls, and their results, into an exchange's steps."""

import re
from collections.abc import Iterator

from msgspec import Raw, Struct

from helix.clients.answers import Question, remark_of
from helix.clients.claude.rows import ContentBlock, text_of
from helix.clients.claude.typed import reason_in
from helix.clients.exchange import (
    LONGEST_TEXT,
    WRITTEN_CHARACTERS,
    Call,
    Command,
    Edit,
    Exchange,
    Outcome,
    Plan,
    Remark,
    Step,
    command_of,
    edit_of,
    may_hide,
)
from helix.clients.lines import decoded

EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
ASKING_TOOL = "AskUserQuestion"
PLANNING_TOOL = "ExitPlanMode"
TIMERS = ("CronCreate", "ScheduleWakeup")
NO_ANSWERS = ("", "[No preference]", "(notes only)")
_BOOKKEEPING = re.compile(r"TodoWrite|Task(?:Create|Update|List)|ScheduleWakeup|mcp__\w*helix__\w+")
_NEVER_RAN = re.compile(
    r"The user doesn't want|Permission (?:to|for) |PreToolUse:|<tool_use_error>"
)


class OpenCall(Struct, frozen=True):
    """A tool call that waits for its result."""

    tool: str
    exchange: Exchange
    step: Step | None


class _Input(Struct):
    file_path: str = ""
    notebook_path: str = ""
    path: str = ""
    old_string: str = ""
    new_string: str = ""
    command: str = ""
    prompt: str = ""


class _Shell(Struct, rename="camel"):
    interrupted: bool = False
    background_task_id: str | None = None


class _Approval(Struct, rename="camel"):
    plan: str | None = None
    awaiting_leader_approval: bool = False


class _Annotation(Struct):
    notes: str = ""
    unanswered: str = ""


class _Answers(Struct, rename="camel"):
    questions: list[Question] = []
    answers: dict[str, str] = {}
    response: str = ""
    annotations: dict[str, _Annotation] = {}
    afk_timeout_ms: float | None = None  # the client answered, as nobody was there


def step_of(call: ContentBlock) -> Edit | Command | Call | None:
    """The step that a call is until its result comes, or None if it only keeps the books."""
    if _BOOKKEEPING.fullmatch(call.name):
        return None
    given = decoded(call.input, _Input) or _Input()
    path = given.file_path or given.notebook_path
    if call.name in EDITING_TOOLS and path:
        return edit_of(path, given.old_string, given.new_string)
    if given.command:
        return Command(given.command[:LONGEST_TEXT])
    return Call(tuple(filter(None, (path, given.path))))


def scheduled_by(call: ContentBlock) -> list[str]:
    """The prompt that a call gives to a timer, if it does."""
    given = decoded(call.input, _Input) if call.name in TIMERS else None
    return [given.prompt] if given else []


def ended(step: Step, result: ContentBlock, details: Raw) -> Step:
    """A call's step, now that its result has come."""
    if isinstance(step, Edit) and (result.is_error or _is_refusal(result)):
        return Call((step.path,))
    if not isinstance(step, Command):
        return step
    is_telling = result.is_error or "commit" in step.text or may_hide(step.text)
    output = text_of(result.content) if is_telling else ""
    if result.is_error and not _NEVER_RAN.match(output):
        return command_of(step.text, Outcome.FAILED, output)
    if result.is_error:
        return Command(step.text, Outcome.REFUSED)
    shell = decoded(details, _Shell) or _Shell()
    is_unfinished = shell.interrupted or shell.background_task_id
    return command_of(step.text, Outcome.UNKNOWN if is_unfinished else Outcome.PASSED, output)


def replies(call: OpenCall, result: ContentBlock, details: Raw) -> Iterator[Step]:
    """What the user said or approved in answer to a call."""
    tool, step = call.tool, call.step
    if _is_refusal(result):
        command = step.text[:WRITTEN_CHARACTERS] if isinstance(step, Command) else ""
        if reason := reason_in(text_of(result.content)[:LONGEST_TEXT]):
            yield Remark(reason, is_refusal=True, command=command)
    elif tool == ASKING_TOOL and (answers := decoded(details, _Answers)):
        yield from _answers(answers)
    elif tool == PLANNING_TOOL and not result.is_error:
        approval = decoded(details, _Approval) or _Approval()
        # An agent that cannot write the plan's file gives the plan in its message.
        plan = approval.plan or "".join(call.exchange.prose[-1:])
        if plan and not approval.awaiting_leader_approval:
            yield Plan(plan[:LONGEST_TEXT])


def _is_refusal(result: ContentBlock) -> bool:
    opening = bytes(memoryview(result.content)[:200])
    return b"The user doesn" in opening or (bool(result.is_error) and b"Permission" in opening)


def _answers(given: _Answers) -> Iterator[Remark]:
    if given.afk_timeout_ms is not None:
        return
    options = {each.question: each.options for each in given.questions}
    for question in {**given.answers, **given.annotations}:
        answer = given.answers.get(question, "")[:LONGEST_TEXT]
        annotation = given.annotations.get(question, _Annotation())
        if answer not in NO_ANSWERS and not annotation.unanswered:
            yield remark_of(answer, question, options.get(question, []))
        if annotation.notes:
            yield Remark(annotation.notes[:LONGEST_TEXT], question)
    if given.response:
        yield Remark(given.response[:LONGEST_TEXT], " ".join(options))
