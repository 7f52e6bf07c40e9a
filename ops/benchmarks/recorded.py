"""The hook events that Claude Code would have sent during a recorded conversation."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

Row = dict[str, Any]
HOOKED = ("Read", "Edit", "Write", "Glob", "Grep", "Bash", "Agent")
NOT_TYPED = ("<command", "<local", "[Request")


class Recorded(Struct, frozen=True):
    at: str  # as the transcript spells it, and "" for the start
    name: str  # of a hook's event, or "Said" for the agent's prose
    fields: Row


def events_of(transcript: str) -> Iterator[Recorded]:
    """Every event in order, those of subagents included."""
    calls: dict[str, Row] = {}
    agents, at = set[str](), ""
    yield Recorded(at, "SessionStart", {"source": "startup"})
    for row in _rows(transcript):
        at, progress = row.get("timestamp", at), row.get("data") or {}
        who: Row = {}
        if progress.get("type") == "agent_progress":
            row, who = progress["message"], {"agent_id": progress.get("agentId") or "a"}
            if who["agent_id"] not in agents:
                agents.add(who["agent_id"])
                yield Recorded(at, "SubagentStart", who)
        if row.get("subtype") == "compact_boundary":
            yield Recorded(at, "SessionStart", {"source": "compact"})
        content = row.get("message", {}).get("content")
        if not who and (prompt := _prompt_in(row, content)):
            yield from [Recorded(at, "Stop", {})] if calls else []
            yield Recorded(at, "UserPromptSubmit", {"prompt": prompt})
        if row.get("type") == "assistant" and (said := _text_of(content).strip()):
            yield Recorded(at, "Said", {"text": said})
        for block in content if isinstance(content, list) else ():
            yield from (Recorded(at, *each) for each in _tool_events(block, who, calls))


def _rows(transcript: str) -> Iterator[Row]:
    for line in transcript.split("\n"):
        with contextlib.suppress(ValueError):
            yield json.loads(line)


def _prompt_in(row: Row, content: Any) -> str:
    if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return ""
    text = _text_of(content)
    return text if text.strip() and not text.startswith(NOT_TYPED) else ""


def _tool_events(block: Row, who: Row, calls: dict[str, Row]) -> Iterator[tuple[str, Row]]:
    if block.get("type") == "tool_use" and block["id"] not in calls:
        tool = "Agent" if block["name"] == "Task" else block["name"]
        calls[block["id"]] = who | {"tool_name": tool, "tool_input": block["input"]}
        if tool in HOOKED:
            yield "PreToolUse", calls[block["id"]]
    elif (call := calls.get(block.get("tool_use_id", ""), {})).get("tool_name") == "Bash":
        output = _text_of(block.get("content"))
        if not block.get("is_error"):
            yield "PostToolUse", call | {"tool_response": {"stdout": output, "stderr": ""}}
        elif output.startswith("Exit code"):
            yield "PostToolUseFailure", call | {"error": output}


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content or ())
