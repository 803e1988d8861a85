"""Lists the tools, saves and searches with the official Python MCP client."""

import asyncio
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main() -> None:
    server = StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        print(*(tool.name for tool in (await session.list_tools()).tools))
        await session.call_tool("memory_ingest", {"text": "The spare key is with Noor"})
        found = await session.call_tool("memory_search", {"query": "spare key"})
        print(found.model_dump(by_alias=True)["structuredContent"]["results"][0]["text"])


asyncio.run(main())
