"""What a coding agent talks to: the MCP server, its tools, the hooks and the client's plugin."""
