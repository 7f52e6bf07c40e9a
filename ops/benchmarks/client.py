"""A bare MCP client over stdio. It costs every server the same, and next to nothing."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Self

import psutil

SAMPLE_SECONDS = 0.1
HELIX = str(Path(sys.executable).with_name("helix"))
HELIX_BG = str(Path(sys.executable).with_name("helix-bg"))


def compact_json(value: object) -> bytes:
    """The original reads neither spaces after colons nor escaped emoji."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


class PeakMemory:
    """The most that a process has held since now, mapped pages included, by sampling."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        threading.Thread(target=self._watch, args=(psutil.Process(pid),), daemon=True).start()

    def _watch(self, process: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE:
                self.megabytes = max(self.megabytes, process.memory_info().rss / 2**20)
                time.sleep(SAMPLE_SECONDS)


class Server:
    """Started and greeted on construction."""

    def __init__(self, *command: str | Path, cwd: Path | None = None) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(command, cwd=cwd, stdin=pipe, stdout=pipe, stderr=nowhere)
        self._requests = 0
        self._passed_over: set[int | None] = set()
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self.process.wait()

    def request(self, method: str, /, **params: object) -> dict[str, Any]:
        assert self.process.stdout
        number = self.begin(method, **params)
        while (reply := json.loads(self.process.stdout.readline())).get("id") != number:
            self._passed_over.add(reply.get("id"))
        return dict(reply)

    def begin(self, method: str, /, **params: object) -> int:
        """Send a request without waiting for it, and give its number."""
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        return self._requests

    def has_answered(self, number: int) -> bool:
        """Whether its reply came while a later request was waited for."""
        return number in self._passed_over

    def call(self, tool: str, /, **arguments: object) -> str:
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return str(result["content"][0]["text"])

    def wait_for_model(self) -> None:
        while "keyword only" in (reply := self.call("search", query="ready", detail="count")):
            if "is still" not in reply:
                raise RuntimeError(reply)

    def empty_call(self) -> str:
        """A call that goes the whole way and does no work: there is no such tool."""
        return str(self.request("tools/call", name="nothing", arguments={}))

    def _send(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        self.process.stdin.write(compact_json({"jsonrpc": "2.0", **message}) + b"\n")
        self.process.stdin.flush()
