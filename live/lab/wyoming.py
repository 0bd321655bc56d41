"""The `wyoming` package's own server, describing itself as a speech-to-text service."""

import socket
import sys

from lab.recipe import Recipe, only_with
from service import LIVE_DIR, LOOPBACK, Instance, install_once, run

FOLDER = LIVE_DIR / "wyoming/program"
PINS = ["wyoming==1.11.0"]
# The accent makes the reply longer in bytes than in characters.
SERVER = """
import asyncio, sys
from wyoming.info import AsrProgram, Attribution, Describe, Info
from wyoming.server import AsyncEventHandler, AsyncServer

credit = Attribution(name="homeai", url="")
ear = AsrProgram(
    name="écoute", attribution=credit, installed=True, description=None, version="2.5.0", models=[]
)

class Handler(AsyncEventHandler):
    async def handle_event(self, event):
        if Describe.is_type(event.type):
            await self.write_event(Info(asr=[ear]).event())
        return True

asyncio.run(AsyncServer.from_uri(sys.argv[1]).run(Handler))
"""


def _address(instance: Instance) -> str:
    return f"tcp://{LOOPBACK}:{instance.port}"


def _install() -> None:
    pip = (sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check")
    run(*pip, "--root-user-action=ignore", "--target", FOLDER, *PINS)


def _launch(instance: Instance) -> None:
    python = (*only_with({"PYTHONPATH": FOLDER, "PYTHONUTF8": 1}), sys.executable)
    instance.launch(*python, "-c", SERVER, _address(instance), instance.folder)


def _is_ready(instance: Instance) -> bool:
    socket.create_connection((LOOPBACK, instance.port), timeout=5).close()
    return True


RECIPE = Recipe(
    service="wyoming",
    default_port=20300,
    install=lambda: install_once(FOLDER, PINS, _install),
    launch=_launch,
    is_ready=_is_ready,
    seed=lambda instance: {"URL": _address(instance)},
)
