"""A scratch home in which command lines run as whole processes, with no shell."""

import json
import os
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

import programs
from service import LiveError

PASSED_ON = ("HOMEAI_MODEL_DIR",)
# No daemon is started, and no service of this machine is looked for at its usual port.
FIXED = {"HOMEAI_AUTOSTART": "0", "HOMEAI_DEFAULT_ADDRESSES": "0", "LANG": "C.UTF-8"}
START_POLLS = 400


class Stage:
    """The home, and the only variables that commands see. A set-up may add to both."""

    def __init__(self, home: Path, binary: Path, servers: Mapping[str, str]) -> None:
        self.home = home
        self.env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.env |= {"HOME": str(home), **FIXED, **servers}
        self._binary = binary
        self._number = 0
        self.is_served = False
        """Whether each command finds a daemon that has our present variables."""
        self._daemon: subprocess.Popen[bytes] | None = None
        self._daemon_env: dict[str, str] = {}

    def serve(self) -> int:
        """Have a daemon run with our present variables, wait for its mirror, and return its id."""
        if self._daemon and self._daemon_env == self.env:
            return self._daemon.pid
        self.stop_daemon()
        homeai, self._daemon_env = str(self._program("homeai")), dict(self.env)
        quiet = subprocess.DEVNULL
        self._daemon = subprocess.Popen(
            [homeai, "daemon"], env=self.env, stdout=quiet, stderr=quiet
        )
        for _ in range(START_POLLS):
            time.sleep(0.05)
            words = [homeai, "daemon", "status", "--json"]
            status = subprocess.run(words, env=self.env, capture_output=True, check=False)
            mirror = json.loads(status.stdout)["mirror"]
            if mirror and (mirror["connected"] or "HA_URL" not in self.env):
                # This waits for the names that the daemon fetches when it has connected.
                words = [homeai, "ha", "find", "lamp"]
                subprocess.run(words, env=self.env, capture_output=True, check=False)
                return self._daemon.pid
        raise LiveError("the daemon has not built its mirror")

    def stop_daemon(self) -> None:
        """End the daemon, if one runs."""
        if self._daemon:
            self._daemon.terminate()
            self._daemon.wait()
        self._daemon = None

    def expand(self, command: str) -> list[list[str]]:
        """Split a command into processes, one for each line.

        Words are quoted as in a shell. `$NAME` is one of our variables, and `$NUMBER` is from 1 to
        100 and far from its last value, so that a repeated write always has something to change.
        """
        processes = []
        for line in command.splitlines():
            self._number = (self._number + 37) % 100
            values = self.env | {"NUMBER": str(self._number + 1)}
            name, *words = (Template(word).substitute(values) for word in shlex.split(line))
            processes.append([str(self._program(name)), *words])
        return processes

    def run(self, command: str, *, under: Sequence[str] = ()) -> float:
        """Run a command, which must succeed, and return the seconds that it took."""
        if self.is_served:
            self.serve()
        return sum(self._spawn([*under, *argv], command) for argv in self.expand(command))

    def _program(self, name: str) -> Path:
        if name != "homeai" and not name.endswith("-ctl"):
            return programs.find(name)
        link = self.home / name
        if not link.exists():
            link.symlink_to(self._binary)
        return link

    def _spawn(self, argv: list[str], command: str) -> float:
        errors = self.home / "stderr"
        with errors.open("wb") as stderr:
            streams = [
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, stderr.fileno(), 2),
            ]
            began = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(argv[0], argv, self.env, file_actions=streams), 0)
            seconds = time.perf_counter() - began
        if code := os.waitstatus_to_exitcode(status):
            raise LiveError(f"`{command}` exited with {code}: {errors.read_text().strip()}")
        return seconds
