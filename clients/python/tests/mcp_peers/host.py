"""An MCP host for the gateway's tests: `host.py auto|legacy CALLS (URL | COMMAND...)`. It prints what it saw."""

import asyncio
import json
import os
import sys
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from mcp.types import ElicitResult

mode, calls, *target = sys.argv[1:]


class Browser:
    """Signs in at an authorization server that asks nothing, and keeps what it gets."""

    tokens = client = redirect = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def visit(self, url):
        async with httpx2.AsyncClient() as http:
            self.redirect = (await http.get(url)).headers["location"]

    async def code(self):
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(self.redirect).query)))


def server():
    if not target[0].startswith("http"):
        return StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ))
    browser, metadata = Browser(), OAuthClientMetadata(redirect_uris=["http://127.0.0.1/callback"])
    auth = OAuthClientProvider(target[0], metadata, browser, browser.visit, browser.code)
    return streamable_http_client(target[0], http_client=httpx2.AsyncClient(auth=auth, timeout=60))


async def approve_only_60(_context, params):
    return (
        ElicitResult(action="accept", content={"approve": True})
        if "60" in params.message
        else ElicitResult(action="decline")
    )


def ask(client, name, arguments):
    if name == "resources/read":
        return client.read_resource(arguments["uri"])
    if name == "prompts/get":
        return client.get_prompt(arguments["name"])
    return client.call_tool(name, arguments)


async def main():
    async with Client(server(), mode=mode, elicitation_callback=approve_only_60) as client:
        tools = {tool.name: tool.description for tool in (await client.list_tools()).tools}
        results = []
        for name, arguments in json.loads(calls):
            try:
                results.append((await ask(client, name, arguments)).model_dump_json(by_alias=True))
            except MCPError as error:
                results.append(f"error {error.code} {error}")
        print(json.dumps({"version": client.protocol_version, "tools": tools, "results": results}))


asyncio.run(main())
