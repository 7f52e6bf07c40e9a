"""Keep several servers busy from one thread, which a process that forks has to stay at."""

import contextlib
import json
import os
import random
import select
import time
from collections.abc import Callable
from typing import Any

from helix.store.files import write_all
from ops.proofs.ledger import Call, Ledger

MIX = {"store": 50, "edit": 25, "search": 14, "batch": 10, "move": 5, "import": 2, "compaction": 1}
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "faults", "version": "1"},
}
TIMEOUT_SECONDS = 120


class Client:
    """One server's pipes, with at most one call under way."""

    def __init__(self, pid: int, requests: int, replies: int, ledger: Ledger) -> None:
        self.pid = pid
        self.call: Call | None = None
        self.only = ""  # the one kind of call to make, instead of the mix
        self.greeted = self.ended = False
        self.idle_since = 0.0
        self._requests, self._replies, self._ledger = requests, replies, ledger
        self._unread = b""
        self._sent = 0
        self._send("initialize", HELLO)

    def fileno(self) -> int:
        return self._replies

    def start(self, call: Call) -> None:
        self.call = call
        self._send("tools/call", {"name": call.tool, "arguments": call.arguments})

    def receive(self) -> None:
        """Read what has come. A reply that a server wrote before it died counts."""
        data = os.read(self._replies, 1 << 16)
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            self._take(json.loads(line))
        if not data:
            self.ended = True
            if self.call:
                self._ledger.abandoned(self.call)

    def close(self) -> None:
        os.close(self._requests)
        os.close(self._replies)

    def _take(self, reply: dict[str, Any]) -> None:
        if self.call:
            refused = "error" in reply or reply["result"].get("isError")
            self._ledger.answered(self.call, json.dumps(reply) if refused else None)
        else:
            self._write({"method": "notifications/initialized"})
        self.call, self.greeted, self.idle_since = None, True, time.monotonic()

    def _send(self, method: str, params: dict[str, Any]) -> None:
        self._sent += 1
        self._write({"id": self._sent, "method": method, "params": params})

    def _write(self, message: dict[str, Any]) -> None:
        with contextlib.suppress(BrokenPipeError):  # `receive` is about to see the end
            write_all(self._requests, json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")


class Load:
    """Gives each client its next call, `pause` seconds after its last."""

    def __init__(self, ledger: Ledger, chance: random.Random, pause: float) -> None:
        self.clients: list[Client] = []
        self._ledger, self._chance, self._pause = ledger, chance, pause

    def run_until(self, done: Callable[[], object], *, calling: bool = True) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError("a server or a worker hangs")
            alive = [client for client in self.clients if not client.ended]
            for client in alive if calling else ():
                rested = client.only or time.monotonic() - client.idle_since >= self._pause
                if client.greeted and not client.call and rested:
                    [kind] = self._chance.choices(list(MIX), list(MIX.values()))
                    client.start(self._ledger.call(client.only or kind))
            for client in select.select(alive, [], [], max(0.002, self._pause / 20))[0]:
                client.receive()

    def run_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.run_until(lambda: time.monotonic() >= end)

    def drain(self) -> None:
        def quiet() -> bool:
            return all(c.ended or (c.greeted and not c.call) for c in self.clients)

        self.run_until(quiet, calling=False)
