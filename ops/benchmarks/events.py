"""Hook events as Claude Code sends them. Each is of a new conversation, so none is skipped."""

import json
import shlex
import subprocess
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from helix.agent.hooks.dispatch import answer, request_to_tool
from helix.index.reader import Reader
from ops.benchmarks.client import Server, compact_json


def event(name: str, project: Path, **fields: object) -> dict[str, object]:
    return {"session_id": str(uuid.uuid4()), "cwd": str(project), "hook_event_name": name, **fields}


def read_event(project: Path, file: Path) -> dict[str, object]:
    return event("PreToolUse", project, tool_name="Read", tool_input={"file_path": str(file)})


def to_server(server: Server, fields: dict[str, object]) -> str:
    strings = {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}
    return server.call("hook", **strings)


def to_program(command: list[str | Path], fields: dict[str, object], shell: bool = False) -> bytes:
    line = ["sh", "-c", shlex.join(map(str, command))] if shell else command
    folder = str(fields["cwd"])
    return subprocess.run(line, input=compact_json(fields), capture_output=True, cwd=folder).stdout


def answer_in_process(reader: Reader, fields: Mapping[str, Any]) -> str:
    """What the server's `hook` tool would answer."""
    request = request_to_tool(reader.home, fields)
    return answer(reader.opened, request) if request else ""
