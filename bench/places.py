"""Real servers, started by the scripts in live/."""

import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from case import Peer, Place
from service import CHECKOUT, LOOPBACK, Instance, run


@contextmanager
def live(service: str, *options: str) -> Iterator[dict[str, str]]:
    """Run live/SERVICE on a free port, and yield what its `env` prints. Nothing of it is kept."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
    script, at = CHECKOUT / "live" / service, f"--port={port}"
    try:
        run(script, "start", at, *options)
        exports = subprocess.check_output([script, "env", at], text=True)
        yield dict(line.removeprefix("export ").split("=", 1) for line in exports.splitlines())
    finally:
        run(script, "stop", at)
    # Not reached after a failure, when its log is wanted.
    shutil.rmtree(Instance(service, port).folder, ignore_errors=True)


@contextmanager
def _house(extra_sensors: int) -> Iterator[dict[str, str]]:
    with live("home-assistant", f"--entities={extra_sensors}") as house:
        yield {"HA_URL": house["HOMEAI_LIVE_URL"], "HA_TOKEN": house["HOMEAI_LIVE_TOKEN"]}


SMALL_HOUSE = Place("small house", lambda: _house(0), megabytes=15)
LARGE_HOUSE = Place("large house", lambda: _house(4800), megabytes=50)
HOUSES = (SMALL_HOUSE, LARGE_HOUSE)

ALL_STATES = Peer(
    "curl", "curl -sSf -H 'Authorization: Bearer $HA_TOKEN' $HA_URL/api/states", goal=1.0
)
"""The yardstick for an everyday read of a house."""
