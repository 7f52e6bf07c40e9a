"""Answer MCP requests, one at a time, from one `Memory`."""

import asyncio
import contextlib
import gc
import os
import signal
import time
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from helix import __version__
from helix.daemon.launch import ensure_daemon
from helix.daemon.status import SERVERS_LOCK
from helix.disk.lock import hold_shared
from helix.embedding.loader import ModelLoader
from helix.errors import BusyError, HelixError
from helix.hooks.dispatch import answer_in_server
from helix.memory import LOCK_PATIENCE_SECONDS, Memory, open_memory
from helix.render import printable
from helix.server.pipes import Pipes
from helix.tools.parameters import input_schema
from helix.tools.table import INSTRUCTIONS, TOOLS, Tool, call_tool

HOOK_TOOL = "hook"  # answered, but not listed
# A write waits for the lock in turns this short, so that reads and hooks go on meanwhile.
LOCK_TURN_SECONDS = 0.02
WARM_UP_DELAY_SECONDS = 0.05


def serve(folder: str | None) -> None:
    memory = open_memory(folder)
    memory.patience = LOCK_TURN_SECONDS
    memory.loader = ModelLoader(lambda: memory.config.embedding, background=True, download=True)
    # Every acknowledged write is on disk already, and the client allows no time to tidy up.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    gc.freeze()  # or every full collection would walk the SDK's models, in the middle of a call
    asyncio.run(_run(memory))
    os._exit(0)  # a model that is still loading would hold up a normal exit, or crash it


async def _run(memory: Memory) -> None:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in TOOLS.values()])

    async def call(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, refused = await _answer(memory, params.name, params.arguments or {}), False
        except HelixError as error:
            text, refused = printable(str(error)), True
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        return types.CallToolResult(content=content, is_error=refused)

    server: Server[Any] = Server(
        "helix",
        version=__version__,
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call,
    )
    asyncio.get_running_loop().call_later(WARM_UP_DELAY_SECONDS, _warm_up, memory)
    pipes: Any = Pipes()
    async with stdio_server(pipes, pipes) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


async def _answer(memory: Memory, name: str, arguments: Mapping[str, Any]) -> str:
    if name == HOOK_TOOL:
        return answer_in_server(memory, arguments)
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    while True:
        try:
            return call_tool(memory, name, arguments).full_text()
        except BusyError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(LOCK_TURN_SECONDS / 4)


def _warm_up(memory: Memory) -> None:
    """Start what takes time, once the client has had its first answer."""
    memory.loader.get(wait=False)
    with contextlib.suppress(OSError):  # a read-only home can still be searched
        hold_shared(memory.home.file(SERVERS_LOCK))  # keeps the daemon from going idle
        ensure_daemon(memory.home)


def _listed(tool: Tool) -> types.Tool:
    listed = types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=input_schema(tool.arguments),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only, destructive_hint=tool.destructive
        ),
    )
    if tool.always_loaded:
        listed.meta = {"anthropic/alwaysLoad": True}
    return listed
