"""The MCP server: list the tools, and pass their calls and the hooks' events to a `Session`."""

import asyncio
import gc
import os
import signal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from helix import __version__
from helix.agent.server.pipes import Pipes
from helix.agent.tools.parameters import input_schema
from helix.agent.tools.table import INSTRUCTIONS, TOOLS, Tool
from helix.errors import HelixError
from helix.text.formatting import printable

if TYPE_CHECKING:
    from helix.agent.server.session import Session

HOOK_TOOL = "hook"  # answered, but not listed
WARM_UP_DELAY_SECONDS = 0.05


def serve(folder: str | None) -> None:
    gc.freeze()  # or every full collection would walk the SDK's models, in the middle of a call
    asyncio.run(_Server(folder).run())


class _Server:
    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    async def run(self) -> None:
        server: Server[Any] = Server(
            "helix",
            version=__version__,
            instructions=INSTRUCTIONS,
            get_tool_input_schema=lambda name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call,
        )
        loop = asyncio.get_running_loop()
        for stopping in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stopping, lambda *_: self._exit())
        loop.call_later(WARM_UP_DELAY_SECONDS, lambda: self._session)
        pipes: Any = Pipes()
        async with stdio_server(pipes, pipes) as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())
        self._exit()

    @cached_property
    def _session(self) -> "Session":
        """The session. It is made late, so that the first answer need not wait for its imports."""
        from helix.agent.server.session import Session

        session = Session(self._folder)
        self._starting = asyncio.create_task(session.start())
        gc.freeze()
        return session

    async def _list_tools(self, context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in TOOLS.values()])

    async def _call(
        self, context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        try:
            if params.name == HOOK_TOOL:
                return _result(self._session.hook(arguments))
            return _result(await self._session.tool(params.name, arguments))
        except HelixError as error:
            return _result(printable(str(error)), is_error=True)

    def _exit(self) -> NoReturn:
        """End at once, since a model that is loading could hang an exit. All writes are on disk."""
        if "_session" in vars(self):
            self._session.socket.remove()
        os._exit(0)


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    return types.CallToolResult(content=content, is_error=is_error)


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
