"""Drives the daemon's /mcp with the official SDK, and prints what it saw as JSON."""

import asyncio
import json
import os

from mcp import ClientSession, types
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def main() -> None:
    asked = []

    async def agree(_context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"confirm": True})

    http = create_mcp_http_client({"Authorization": f"Bearer {os.environ['HOMEAI_KEY']}"})
    async with (
        http,
        streamable_http_client(f"{os.environ['HOMEAI_URL']}/mcp", http_client=http) as streams,
        ClientSession(*streams, elicitation_callback=agree) as session,
    ):
        await session.initialize()
        tools = [tool.name for tool in (await session.list_tools()).tools]
        picture = await session.call_tool("ha_camera_snapshot", {})
        unlocked = await session.call_tool("ha_unlock", {"target": ["lock.front_door"]})
    seen = {"tools": tools, "picture": [part.type for part in picture.content], "asked": asked}
    print(json.dumps(seen | {"unlocked": unlocked.content[0].text}))


asyncio.run(main())
