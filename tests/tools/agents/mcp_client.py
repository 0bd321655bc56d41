"""Drives `homeai mcp` with the official SDK, and prints what it saw as JSON."""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client, types


async def main() -> None:
    asked = []

    async def agree(_context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"confirm": True})

    server = StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ))
    async with (
        stdio_client(server) as streams,
        ClientSession(*streams, elicitation_callback=agree) as session,
    ):
        await session.initialize()
        tools = [tool.name for tool in (await session.list_tools()).tools]
        lights = await session.call_tool("ha_list", {"domain": "light"})
        await session.call_tool("ha_unlock", {"target": ["lock.front_door"]})
    print(json.dumps({"tools": tools, "lights": lights.content[0].text, "asked": asked}))


asyncio.run(main())
