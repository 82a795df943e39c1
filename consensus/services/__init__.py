"""The processes that serve beside the web server: workers and MCP."""
