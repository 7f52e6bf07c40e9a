"""The MCP server: tools and hook events over stdio."""
