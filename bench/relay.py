"""A relay that holds every chunk back, as a distant network would.

It also counts the round trips that a command waits for, one after another: whatever is sent without
waiting for an answer travels together. A request is one trip deeper than the deepest answer that
the client had when it sent it, and an answer is as deep as the last request that the server had.
Opening a connection is a trip too. No time is read, so a busy machine counts the same.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from urllib.parse import urlsplit

from certificates import Identity
from service import LOOPBACK

COUNTING_SECONDS = 0.1
CHUNK_BYTES = 1 << 20

T = TypeVar("T")
Env = Mapping[str, str]
Step = Callable[[dict[str, str]], object]


def delayed(
    env: Env, seconds: float, run: Callable[[dict[str, str]], T], tls: Identity | None = None
) -> T:
    """Call `run` with a copy of `env` in which each loopback address is a round trip away."""
    return asyncio.run(_Relay(seconds, tls).serve(env, run))


def round_trips(env: Env, prepare: Step, run: Step) -> int:
    """The round trips of `run`, after `prepare`. Both are called as by `delayed`.

    The second of two calls is counted, as a cache that is kept by address is empty in the first.
    """
    relay = _Relay(COUNTING_SECONDS)

    def count(relayed: dict[str, str]) -> int:
        for step in (prepare, run, prepare):
            step(relayed)
        time.sleep(2 * COUNTING_SECONDS)
        relay.start_counting()
        run(relayed)
        return relay.answered

    return asyncio.run(relay.serve(env, count))


@dataclass
class _Depths:
    """How deep one connection's handshake and its last request are."""

    handshake: int
    asked: int


class _Relay:
    def __init__(self, round_trip: float, tls: Identity | None = None) -> None:
        self.answered = 0
        self._round_trip = round_trip
        self._tls = tls
        self._connections: list[_Depths] = []

    def start_counting(self) -> None:
        """Begin at zero. A connection that is open already, as a daemon's is, costs nothing."""
        self.answered = 0
        for depths in self._connections:
            depths.handshake = depths.asked = 0

    async def serve(self, env: Env, run: Callable[[dict[str, str]], T]) -> T:
        relayed = dict(env) | ({"SSL_CERT_FILE": str(self._tls.authority)} if self._tls else {})
        scheme, context = ("https", self._tls.server) if self._tls else ("", None)
        async with AsyncExitStack() as servers:
            for name, value in env.items():
                if (url := urlsplit(value)).hostname == LOOPBACK:
                    join = partial(self._join, url.port)
                    server = await asyncio.start_server(join, LOOPBACK, 0, ssl=context)
                    servers.callback(server.close)
                    address = f"{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
                    url = url._replace(scheme=scheme or url.scheme, netloc=address)
                    relayed[name] = url.geturl()
            return await asyncio.to_thread(run, relayed)

    async def _join(
        self, port: int | None, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter
    ) -> None:
        depths = _Depths(self.answered + 1, self.answered + 1)
        self._connections.append(depths)

        def next_request() -> int:
            return max(depths.handshake, self.answered) + 1

        def ask(depth: int) -> None:
            depths.asked = depth

        def answer(depth: int) -> None:
            self.answered = max(self.answered, depth)

        # The count is taken when the command ends, and whatever is still under way is dropped.
        with suppress(asyncio.CancelledError):
            # The kernel has answered the client's handshake at once, so that trip is made up here.
            await asyncio.sleep(self._round_trip)
            from_server, to_server = await asyncio.open_connection(LOOPBACK, port)
            await asyncio.gather(
                self._carry(from_client, to_server, next_request, ask),
                self._carry(from_server, to_client, lambda: depths.asked, answer),
            )

    async def _carry(
        self,
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        depth_now: Callable[[], int],
        arrive: Callable[[int], None],
    ) -> None:
        """Pass chunks on late, each marked with its depth when it set out."""
        one_way = self._round_trip / 2

        def deliver(chunk: bytes, depth: int) -> None:
            if not sink.is_closing():
                arrive(depth)
                sink.write(chunk)

        try:
            with suppress(OSError):
                while chunk := await source.read(CHUNK_BYTES):
                    asyncio.get_running_loop().call_later(one_way, deliver, chunk, depth_now())
            await asyncio.sleep(one_way)
        finally:
            sink.close()
