"""A server on the same SDK that does nothing: the floor under Helix's own."""

import asyncio

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])


async def call(context: object, params: object) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text="nothing")])


async def main() -> None:
    server = Server(
        "empty",
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call,
    )
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
