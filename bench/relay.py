"""Counts the network round trips that a command waits for, one after another.

A relay holds every chunk back, as a distant network would, so that whatever is sent without waiting
for an answer travels together. A request is one trip deeper than the deepest answer that the client
had when it sent it, and an answer is as deep as the last request that the server had. Opening a
connection is a trip too. No time is read, so a busy machine counts the same.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from urllib.parse import urlsplit

from service import LOOPBACK

DELAY_SECONDS = 0.05
CHUNK_BYTES = 1 << 20


def round_trips(env: Mapping[str, str], run: Callable[[dict[str, str]], object]) -> int:
    """Call `run` with a copy of `env` in which each loopback address leads through the relay.

    The second of two calls is counted, as a cache that is kept by address is empty in the first.
    """
    return asyncio.run(_Relay().count(env, run))


class _Relay:
    def __init__(self) -> None:
        self._answered = 0

    async def count(self, env: Mapping[str, str], run: Callable[[dict[str, str]], object]) -> int:
        relayed = dict(env)
        async with AsyncExitStack() as servers:
            for name, value in env.items():
                if (url := urlsplit(value)).hostname == LOOPBACK:
                    server = await asyncio.start_server(partial(self._join, url.port), LOOPBACK, 0)
                    servers.callback(server.close)
                    port = server.sockets[0].getsockname()[1]
                    relayed[name] = url._replace(netloc=f"{LOOPBACK}:{port}").geturl()
            await asyncio.to_thread(run, relayed)
            await asyncio.sleep(4 * DELAY_SECONDS)
            self._answered = 0
            await asyncio.to_thread(run, relayed)
        return self._answered

    async def _join(
        self, port: int | None, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter
    ) -> None:
        handshake = asked = self._answered + 1

        def ask(depth: int) -> None:
            nonlocal asked
            asked = depth

        def answer(depth: int) -> None:
            self._answered = max(self._answered, depth)

        # The count is taken when the command ends, and whatever is still under way is dropped.
        with suppress(asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection(LOOPBACK, port)
            await asyncio.gather(
                _carry(from_client, to_server, lambda: max(handshake, self._answered) + 1, ask),
                _carry(from_server, to_client, lambda: asked, answer),
            )


async def _carry(
    source: asyncio.StreamReader,
    sink: asyncio.StreamWriter,
    depth_now: Callable[[], int],
    arrive: Callable[[int], None],
) -> None:
    """Pass chunks on late, each marked with its depth when it set out."""

    def deliver(chunk: bytes, depth: int) -> None:
        if not sink.is_closing():
            arrive(depth)
            sink.write(chunk)

    try:
        with suppress(ConnectionError):
            while chunk := await source.read(CHUNK_BYTES):
                asyncio.get_running_loop().call_later(DELAY_SECONDS, deliver, chunk, depth_now())
        await asyncio.sleep(DELAY_SECONDS)
    finally:
        sink.close()
