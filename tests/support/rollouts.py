"""Write a Codex rollout, row by row, as its older versions do."""

import json
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from helix.clients import transcript_at
from tests.support.transcripts import ENDING, REQUEST

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Rollout:
    def __init__(self, folder, place="sessions/2026/01/10", **about):
        self.session, self.folder = str(uuid.uuid4()), folder
        self.path = Path.home() / f".codex/{place}/rollout-2026-01-10T10-00-00-{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._time = datetime(2026, 1, 10, 10, tzinfo=UTC)
        self.row("session_meta", id=self.session, cwd=str(folder), **about)

    def row(self, kind, **payload):
        self._time += timedelta(seconds=1)
        row = {"timestamp": self._time.isoformat(), "type": kind, "payload": payload}
        with open(self.path, "a") as file:
            print(json.dumps(row), file=file)
        return self

    def begin(self, trigger=None):
        return self.row(
            "event_msg", type="task_started", turn_attribution={"turn_trigger": trigger}
        )

    def user(self, message):
        return self.row("event_msg", type="user_message", message=message)

    def agent(self, text):
        content = [{"type": "output_text", "text": text}]
        return self.row("response_item", type="message", role="assistant", content=content)

    def tool(self, name, given, output):
        call = {"name": name, "call_id": uuid.uuid4().hex}
        if isinstance(given, str):
            self.row("response_item", type="custom_tool_call", input=given, **call)
        else:
            self.row("response_item", type="function_call", arguments=json.dumps(given), **call)
        return self.row("response_item", type="function_call_output", output=output, **call)

    def work(self, request=REQUEST, ending=ENDING):
        patch = f"*** Begin Patch\n*** Add File: {self.folder}/mail/worker.py\n+x\n*** End Patch"
        self.begin().user(request)
        self.tool("apply_patch", patch, "Success. Updated the following files:\nA mail/worker.py")
        return self.agent(ending)

    def compress(self):
        plain, self.path = self.path, self.path.with_suffix(".jsonl.zst")
        self.path.write_bytes(zstd.compress(plain.read_bytes()))
        plain.unlink()
        return self

    def exchanges(self):
        return transcript_at(str(self.path)).exchanges
