"""A server's work: tools on a thread of their own, in order, and hooks at once beside them."""

import asyncio
import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from helix.agent.hooks.dispatch import answer_for_client, answer_in_server
from helix.agent.hooks.errorlog import log_error
from helix.agent.server.hook_socket import HookSocket
from helix.agent.tools.calls import call_tool
from helix.errors import BusyError
from helix.index.embedding.loader import ModelLoader
from helix.index.memory import LOCK_TIMEOUT_SECONDS, Memory, open_memory
from helix.store.daemon import ensure_daemon
from helix.store.layout import SERVERS_LOCK
from helix.store.lock import hold_shared

# A write waits for the lock in turns this short, so that other calls go on meanwhile.
LOCK_TURN_SECONDS = 0.02
# A hook gives the interpreter up at each system call, and waits this long to get it back.
SWITCH_SECONDS = 0.0002
# People run ten servers at once. glibc gives each thread a heap, and keeps what a large call freed.
LARGE_CALL_SECONDS = 0.02
M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if hasattr(ctypes.CDLL(None), "malloc_trim") else None


class Session:
    def __init__(self, folder: str | None) -> None:
        self._memory = memory = open_memory(folder)
        memory.lock_timeout = LOCK_TURN_SECONDS
        memory.loader = ModelLoader(lambda: memory.config.embedding, background=True, download=True)
        self._in_use = threading.Lock()
        self._tools = ThreadPoolExecutor(1)
        self.socket = HookSocket(folder, memory.project.root, self._answer_client)
        sys.setswitchinterval(SWITCH_SECONDS)
        if _glibc:
            _glibc.mallopt(M_ARENA_MAX, 1)

    async def start(self) -> None:
        """Start what takes time: the model, the daemon, and the socket."""
        home = self._memory.home
        self._memory.loader.get(wait=False)
        with contextlib.suppress(OSError):  # a read-only home can still be searched
            hold_shared(home.file(SERVERS_LOCK))  # keeps the daemon from going idle
            ensure_daemon(home)
        try:
            await self.socket.listen()
        except OSError as error:
            log_error(home, "hook", error)

    def hook(self, event: Mapping[str, Any]) -> str:
        with self._free_memory() as memory:
            return answer_in_server(memory, event)

    async def tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        loop, deadline = asyncio.get_running_loop(), time.monotonic() + LOCK_TIMEOUT_SECONDS
        while True:
            try:
                return await loop.run_in_executor(self._tools, self._call, name, arguments)
            except BusyError:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(LOCK_TURN_SECONDS / 4)

    def _call(self, name: str, arguments: Mapping[str, Any]) -> str:
        started = time.monotonic()
        with self._in_use:
            text = call_tool(self._memory, name, arguments).full_text()
        if _glibc and time.monotonic() - started > LARGE_CALL_SECONDS:
            _glibc.malloc_trim(0)
        return text

    def _answer_client(self, header: list[str], event: bytes) -> bytes | None:
        with self._free_memory() as memory:
            return answer_for_client(memory, header, event)

    @contextlib.contextmanager
    def _free_memory(self) -> Iterator[Memory]:
        if not self._in_use.acquire(blocking=False):
            yield self._spare
            return
        try:
            yield self._memory
        finally:
            self._in_use.release()

    @cached_property
    def _spare(self) -> Memory:
        """Readers of their own, for the hooks that come while a tool is running."""
        main = self._memory
        spare = Memory(main.home, main.project, [view.store for view in main.views])
        spare.lock_timeout, spare.loader = main.lock_timeout, main.loader
        return spare
