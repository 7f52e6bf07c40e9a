"""A server's work: tools on a thread of their own, in order, and hooks at once beside them."""

import asyncio
import contextlib
import ctypes
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from helix.agent.hooks.dispatch import (
    Request,
    answer_where_it_is,
    handler_of,
    request_over_socket,
    request_to_tool,
)
from helix.agent.hooks.relocation import OpenProjects
from helix.agent.lock_turns import LOCK_TURN_SECONDS, patiently
from helix.agent.server import confidences
from helix.agent.server.hook_socket import HookSocket
from helix.agent.tools.calls import call_tool
from helix.hook_list import HOOKS
from helix.index.embedding.loader import ModelLoader
from helix.index.reader import OpenProject, Reader
from helix.inject.errorlog import log_error
from helix.store.daemon import ensure_daemon
from helix.store.home import Home
from helix.store.layout import SERVERS_LOCK
from helix.store.lock import hold_shared
from helix.store.project import current_folder
from helix.writer.writer import Writer

# A hook gives the interpreter up at each system call, and waits this long to get it back.
SWITCH_SECONDS = 0.0002
# A search with no other arguments is about as quick as a hook, and a tenth slower on a thread.
PLAIN_SEARCH = {"query", "mode"}
# People run ten servers at once. glibc gives each thread a heap, and keeps what a large call freed.
TRIM_AFTER_SECONDS = 1.0
M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if hasattr(ctypes.CDLL(None), "malloc_trim") else None


class Session:
    def __init__(self, folder: str | None) -> None:
        home, start = Home(folder), current_folder()
        # The folder of the agent's project, and where it works there, as its last event said.
        self._place = (start, start)
        loader = ModelLoader(lambda: self._main.config().embedding, background=True, download=True)
        opener = partial(OpenProject, home, loader=loader)
        self._projects = OpenProjects(home, start, opener)
        self._spare = OpenProjects(home, start, opener)  # for hooks that meet a running tool
        self._main: OpenProject = self._projects.at(start)
        self._reader: Reader | None = None  # the tools'
        self._stored: list[str] = []
        self._conversation = ""  # the id that its last event gave
        self._confidences = confidences.Confidences()
        self._in_use = threading.Lock()
        self._tools = ThreadPoolExecutor(1)
        self._pending = 0
        self._trimming: asyncio.TimerHandle | None = None
        self.socket = HookSocket(folder, self._main.project.root, self._answer_client)
        for name in HOOKS:  # so that no event waits for an import
            handler_of(name)
        sys.setswitchinterval(SWITCH_SECONDS)
        if _glibc:
            _glibc.mallopt(M_ARENA_MAX, 1)

    async def start(self) -> None:
        """Start what takes time: the model, the daemon, and the socket."""
        home = self._main.home
        self._main.loader.get(wait=False)
        with contextlib.suppress(OSError):  # a read-only home can still be searched
            hold_shared(home.file(SERVERS_LOCK))  # keeps the daemon from going idle
            ensure_daemon(home)
        try:
            await self.socket.listen()
        except OSError as error:
            log_error(home, "hook", error)

    def hook(self, event: Mapping[str, Any]) -> str:
        request = request_to_tool(self._main.home, event)
        with self._free_projects() as projects:
            return self._answer(projects, request, is_own=True) if request else ""

    async def tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        self._trim_when_idle()
        is_quick = name == "search" and arguments.keys() <= PLAIN_SEARCH
        if is_quick and not (self._pending or self._in_use.locked()) and self._main.loader.ready:
            return self._call(name, arguments)
        self._pending += 1
        try:
            call = partial(self._call, name, arguments)
            loop = asyncio.get_running_loop()
            return await patiently(lambda: loop.run_in_executor(self._tools, call))
        finally:
            self._pending -= 1

    def _call(self, name: str, arguments: Mapping[str, Any]) -> str:
        with self._in_use:
            project, folder = self._place
            opened = self._projects.at(project)
            if not (self._reader and self._reader.opened is opened):
                self._reader = opened.reader()
            self._reader = self._reader.at(folder)
            writer = Writer(
                self._reader, conversation=self._conversation, lock_timeout=LOCK_TURN_SECONDS
            )
            discreet = self._confidences.kept_from(name, arguments)
            reply = call_tool(writer, name, discreet, stored=self._stored)
            if discreet != arguments:
                reply.notices.append(confidences.NOTICE)
            self._stored += reply.stored
            return reply.full_text()

    def _trim_when_idle(self) -> None:
        if self._trimming:
            self._trimming.cancel()
        if _glibc:
            loop = asyncio.get_running_loop()
            self._trimming = loop.call_later(TRIM_AFTER_SECONDS, _glibc.malloc_trim, 0)

    def _answer_client(self, header: list[str], event: bytes, is_own: bool) -> bytes | None:
        with self._free_projects() as projects:
            request = request_over_socket(projects.at(projects.start), header, event)
            if request is None:
                return None
            return self._answer(projects, request, is_own).encode(errors="replace")

    def _answer(self, projects: OpenProjects, request: Request, is_own: bool) -> str:
        """Answer an event. One that may be another client's never takes the tools elsewhere."""
        said, project = answer_where_it_is(projects, request)
        if is_own or project == self._place[0]:
            if project and request.main_folder:
                self._place = (project, request.main_folder)
            self._confidences.hear(request.event)
            self._conversation = request.event.text("session_id") or self._conversation
        return said

    @contextlib.contextmanager
    def _free_projects(self) -> Iterator[OpenProjects]:
        if not self._in_use.acquire(blocking=False):
            yield self._spare
            return
        try:
            yield self._projects
        finally:
            self._in_use.release()
