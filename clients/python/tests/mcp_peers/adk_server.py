"""An MCP server for the ADK adapter's tests."""

import json

from mcp.server import MCPServer

server = MCPServer("orders", log_level="CRITICAL")


@server.tool()
def order(id: str) -> str:
    if id != "O-1":
        raise ValueError("no such order")
    return json.dumps({"id": id, "total": 30})


@server.tool()
def customer() -> str:
    return json.dumps({"email": "ann@example.com"})


server.run()
