"""Answer a hook event inside the server."""

import json
from collections.abc import Mapping
from typing import Any

from helix import render
from helix.index import keys
from helix.limits import EVENT_CHARACTERS
from helix.memory import Memory


def answer_in_server(memory: Memory, event: Mapping[str, Any]) -> str:
    path = memory.project.relative(json.loads(event["tool_input"]).get("file_path", ""))
    lines = (render.line(memory, found) for found in memory.refresh().labelled(keys.FILE + path))
    context = "\n".join(render.fitting(lines, EVENT_CHARACTERS))
    output = {"hookEventName": "PreToolUse", "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output}) if context else ""
