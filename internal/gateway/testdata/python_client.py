"""Signs in to a gateway with the official Python MCP client, recalls, refreshes and recalls again.

Usage: python_client.py MCP_URL REDIRECT_URI

It prints the address to open, and then each reply. Between the two recalls it
waits for a line, which lets the test expire the access token.
"""

import asyncio
import sys

import httpx2
from mcp import ClientSession
from mcp.client.oauth import BrowserAuth, ServerSettings
from mcp.client.streamable_http import streamable_http_client


async def show(url: str) -> None:
    print(url, flush=True)


async def main(url: str, redirect: str) -> None:
    settings = {url: ServerSettings(redirect_uri=redirect, allow_fixed_redirect_uri=True)}
    async with (
        httpx2.AsyncClient(auth=BrowserAuth("Python", server_settings=settings, open_url=show)) as http,
        streamable_http_client(url, http_client=http) as (read, write),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        for _ in range(2):
            found = await session.call_tool("recall_memory", {"query": "peanuts"})
            print(found.model_dump_json(), flush=True)
            await asyncio.to_thread(sys.stdin.readline)


asyncio.run(main(sys.argv[1], sys.argv[2]))
