"""Translate Gemini CLI's tool calls, each with its result, into an exchange's steps."""

import re
from collections.abc import Iterator

from msgspec import Raw, Struct

from helix.clients.answers import Question, remark_of
from helix.clients.exchange import (
    LONGEST_TEXT,
    Call,
    Command,
    Outcome,
    Plan,
    Remark,
    Step,
    command_of,
    edit_of,
)
from helix.clients.lines import NULL, decoded

_EDITING = ("replace", "write_file")
_BOOKKEEPING = re.compile(r"write_todos|update_topic|tracker_\w+|mcp_helix_\w+")
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)
_SHELL_REPORT = re.compile(
    r"</?untrusted_context>|<hook_context>.*?</hook_context>|\ACommand: .*?\n(?=Output: )|^Output: "
    r"|^(?:Exit Code|Process Group PGID|Background PIDs|Signal): [^\n]*|^Error: \(none\)",
    re.MULTILINE | re.DOTALL,
)
_UNFINISHED = re.compile(
    r"\A(?:<untrusted_context>\s*)?Command (?:was (?:automatically )?cancelled|moved to|is running)"
    r"|^Signal: (?!\(none\))",
    re.MULTILINE,
)
_NEVER_RAN = re.compile(r"Tool execution (?:blocked|denied)|User (?:denied|did not allow)")
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)\n\nThe plan is stored", re.DOTALL)


class ToolCall(Struct, rename="camel"):
    name: str = ""
    status: str = ""
    args: Raw = NULL
    result: Raw = NULL
    result_display: Raw = NULL


class _Arguments(Struct):
    file_path: str = ""
    absolute_path: str = ""
    old_string: str = ""
    new_string: str = ""
    content: str = ""
    dir_path: str = ""
    command: str = ""
    summary: str = ""
    questions: list[Question] = []


class _Response(Struct):
    output: str = ""
    error: str = ""


class _FunctionResponse(Struct):
    response: _Response | None = None


class _ResultPart(Struct, rename="camel"):
    function_response: _FunctionResponse | None = None


class _Diff(Struct, rename="camel"):
    file_path: str = ""
    new_content: str = ""


class _Answers(Struct):
    answers: dict[int, str] = {}


def shell_result(report: str) -> tuple[Outcome, str]:
    """How a command ended and what it printed, by the report that the model was given."""
    codes = _EXIT_CODE.findall(report)
    outcome = Outcome.FAILED if codes and int(codes[-1]) else Outcome.PASSED
    return Outcome.UNKNOWN if _UNFINISHED.search(report) else outcome, _SHELL_REPORT.sub("", report)


def recap_in(call: ToolCall) -> str:
    """The account of its work that the agent gives when it changes the topic."""
    return _arguments(call).summary[:LONGEST_TEXT].strip() if call.name == "update_topic" else ""


class Calls:
    """Follows the calls of one chat, since a plan is a file that earlier calls wrote."""

    def __init__(self) -> None:
        self._documents: dict[str, str] = {}  # by their paths

    def steps_of(self, call: ToolCall) -> Iterator[Step]:
        if _BOOKKEEPING.fullmatch(call.name):
            return
        given = _arguments(call)
        if call.name == "run_shell_command":
            yield from [Call((given.dir_path,))] if given.dir_path else []
            yield _command(given.command, call)
        elif call.name in _EDITING and given.file_path and call.status == "success":
            if given.file_path.endswith(".md") and (diff := decoded(call.result_display, _Diff)):
                self._documents[diff.file_path] = diff.new_content[:LONGEST_TEXT]
            yield edit_of(given.file_path, given.old_string, given.new_string or given.content)
        else:
            yield Call(tuple(filter(None, (given.file_path, given.absolute_path, given.dir_path))))
            if call.name == "ask_user":
                yield from _answers(given.questions, _response(call).output)
            elif call.name == "exit_plan_mode":
                yield from self._verdict(call)

    def _verdict(self, call: ToolCall) -> Iterator[Plan | Remark]:
        _, is_approved, path = _shown(call).partition("Plan approved: ")
        if is_approved and (plan := self._documents.get(path, "").strip()):
            yield Plan(plan)
        elif feedback := _FEEDBACK.search(_response(call).output):
            yield Remark(feedback[1][:LONGEST_TEXT], is_refusal=True)


def _arguments(call: ToolCall) -> _Arguments:
    return decoded(call.args, _Arguments) or _Arguments()


def _response(call: ToolCall) -> _Response:
    parts = (part.function_response for part in decoded(call.result, list[_ResultPart]) or ())
    return next((part.response for part in parts if part and part.response), _Response())


def _command(text: str, call: ToolCall) -> Command:
    response = _response(call)
    if call.status == "success":
        return command_of(text, *shell_result(response.output or _shown(call)))
    if _NEVER_RAN.search(response.error[:200]):
        return command_of(text, Outcome.REFUSED, "")
    outcome = Outcome.FAILED if call.status == "error" else Outcome.UNKNOWN
    return command_of(text, outcome, response.error)


def _shown(call: ToolCall) -> str:
    return decoded(call.result_display, str) or ""


def _answers(questions: list[Question], output: str) -> Iterator[Remark]:
    # The client may have put the JSON between tags.
    given = decoded(output[output.find("{") : output.rfind("}") + 1], _Answers) or _Answers()
    for place, each in enumerate(questions):
        if answer := given.answers.get(place):
            yield remark_of(answer, each.question, each.options)
