"""Finds the programs that are timed. A peer is installed when a case first names it."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from service import CHECKOUT, LIVE_DIR, LiveError, install_once, run

PEERS = LIVE_DIR / "peers"
HA = "homeassistant-cli@0.2.5"
MOLTBOT = "moltbot-ha==0.1.1"


def build() -> Path:
    """Build our own binary, as the installer does."""
    built = subprocess.run([CHECKOUT / "scripts/build-static"], stdout=subprocess.PIPE, check=False)
    if built.returncode:
        raise LiveError("the build failed; its output is above")
    return Path(os.fsdecode(built.stdout.strip()))


@functools.cache
def find(name: str) -> Path:
    """Where a program that is not ours is. `moltbot-ha` is the original, not our link."""
    if name == "ha":
        return _ha()
    if name == "moltbot-ha":
        return _moltbot()
    if path := shutil.which(name):
        return Path(path)
    raise LiveError(f"{name} is not on PATH; install it, then run this again")


def _ha() -> Path:
    if given := os.environ.get("HOMEAI_BENCH_HA"):
        return Path(given).resolve()
    folder = PEERS / "ha"
    install_once(folder, [HA], lambda: run("cargo", "install", "--root", folder, HA))
    return folder / "bin/ha"


def _moltbot() -> Path:
    folder = PEERS / "moltbot-ha"

    def install() -> None:
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/python", "-m", "pip", "install", "-q", MOLTBOT)

    install_once(folder, [MOLTBOT], install)
    return folder / "bin/moltbot-ha"
