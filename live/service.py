"""What every live service shares: a state folder, conda packages, and one process per port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
LIVE_DIR = Path(os.environ.get("HOMEAI_LIVE_DIR") or CHECKOUT / "target/live").resolve()
LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.1


class LiveError(Exception):
    """A failure that is explained to the user, without a traceback."""


def say(text: str) -> None:
    """Report progress on stderr, as stdout is for `env`."""
    print(f"{Path(sys.argv[0]).name}: {text}", file=sys.stderr, flush=True)


def run(*argv: str | Path) -> None:
    """Run an installer, keeping its caches in the state folder."""
    caches = {"MAMBA_ROOT_PREFIX": str(LIVE_DIR / "mamba"), "UV_CACHE_DIR": str(LIVE_DIR / "uv")}
    if subprocess.run(argv, env=os.environ | caches, stdout=sys.stderr, check=False).returncode:
        raise LiveError(f"{Path(argv[0]).name} failed; its output is above")


def conda_create(prefix: Path, packages: Sequence[str]) -> None:
    """Install conda-forge packages into a new prefix."""
    if not shutil.which("micromamba"):
        raise LiveError("micromamba is not on PATH; install it, then run this again")
    run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages)


def install_once(folder: Path, pins: Sequence[str], install: Callable[[], None]) -> None:
    """Fill `folder` by calling `install`, unless it already holds exactly these versions."""
    stamp, wanted = folder / "installed", "\n".join(pins)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    install()
    stamp.write_text(wanted)
    say(f"installed in {folder}")


@dataclass(frozen=True)
class Instance:
    """One server process, with a folder and a loopback port of its own."""

    service: str
    port: int

    @property
    def folder(self) -> Path:
        """Where its configuration, data and log are."""
        return LIVE_DIR / self.service / f"port-{self.port}"

    @property
    def url(self) -> str:
        """Its base address, without a trailing slash."""
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def log(self) -> Path:
        """The file that takes its output."""
        return self.folder / "server.log"

    def pid(self) -> int | None:
        """The running process. Ids get reused, so its command line must name our folder."""
        try:
            pid = int((self.folder / "pid").read_text())
            argv = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return pid if bytes(self.folder) in argv else None

    def launch(self, *argv: str | Path) -> None:
        """Start the server detached. One of the arguments must be `self.folder`."""
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((LOOPBACK, self.port))
            except OSError as error:
                raise LiveError(f"port {self.port} is taken; pick another with --port") from error
        with self.log.open("wb") as log:
            child = subprocess.Popen(
                argv,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.folder / "pid").write_text(str(child.pid))

    def wait_until(self, what: str, ready: Callable[[], object], seconds: float = 240) -> None:
        """Poll until `ready` is true. A refused connection or request means "not yet"."""
        deadline, last = time.monotonic() + seconds, "it never became ready"
        while time.monotonic() < deadline:
            try:
                if ready():
                    return
            except (OSError, LiveError) as error:
                last = str(error)
            time.sleep(POLL_SECONDS)
            if self.pid() is None:
                raise LiveError(f"the server ended before {what}")
        raise LiveError(f"gave up waiting for {what}: {last}")

    def stop(self) -> None:
        """End the server if it runs: politely, then by force."""
        for how in (signal.SIGTERM, signal.SIGKILL):
            if pid := self.pid():
                os.kill(pid, how)
            deadline = time.monotonic() + 30
            while self.pid() and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
