"""Read what Codex gives the model when a command has run, or has run for a while."""

import re

from msgspec import Struct

from helix.clients.exchange import Outcome
from helix.clients.lines import decoded

_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,10})$", re.MULTILINE)
_NEVER_RAN = re.compile(r"blocked by PreToolUse hook|rejected by user|Rejected\(")


class Result(Struct, frozen=True):
    """What is known of a command."""

    output: str
    exit_code: int | None = None
    session_id: int | None = None  # by which the agent asks for the rest, if it still runs
    is_refusal: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.is_refusal:
            return Outcome.REFUSED
        if self.exit_code is None:
            return Outcome.UNKNOWN
        return Outcome.FAILED if self.exit_code else Outcome.PASSED


class _Metadata(Struct):
    exit_code: int | None = None


class _Report(Struct):
    output: str
    exit_code: int | None = None
    session_id: int | None = None
    metadata: _Metadata | None = None


def result_in(text: str) -> Result | None:
    """The result that a text reports, as JSON or under a header. None if it is neither."""
    if report := decoded(text, _Report):
        code = report.metadata.exit_code if report.metadata else report.exit_code
        if code is None and report.session_id is None:
            return _headed(report.output) or Result(report.output)
        return Result(report.output, code, report.session_id)
    return _headed(text)


def _headed(text: str) -> Result | None:
    header, _, output = text.partition("Output:\n")
    if output.startswith("Exit code: ") and "Process " not in header and "Exit " not in header:
        header, _, output = output.partition("Output:\n")  # a patch has a report of its own
    header = header[:500]
    if code := _EXIT_CODE.search(header):
        return Result(output, int(code[1]))
    if running := _RUNNING.search(header):
        return Result(output, session_id=int(running[1]))
    return Result("", is_refusal=True) if _NEVER_RAN.search(header) else None
