"""The life of a home-lab server: install it, start it, fill it with test data, stop it."""

import argparse
import json
import os
import shlex
import shutil
import sys
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from service import Instance, LiveError, say

_OPENER = urllib.request.build_opener(
    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
)


@dataclass(frozen=True)
class Recipe:
    """What is particular to one server."""

    service: str
    default_port: int
    install: Callable[[], None]
    launch: Callable[[Instance], None]
    is_ready: Callable[[Instance], object]
    # Fills a new server, and returns the variables that tests need to reach it.
    seed: Callable[[Instance], dict[str, str]]

    def main(self, description: str | None) -> None:
        """Carry out the verb on the command line."""
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("verb", choices=["install", "start", "stop", "env"])
        parser.add_argument("--port", type=int, default=self.default_port, help="%(default)s")
        parser.add_argument("--fresh", action="store_true", help="start with new data")
        arguments = parser.parse_args()
        instance = Instance(self.service, arguments.port)
        try:
            if arguments.verb == "install":
                self.install()
            elif arguments.verb == "start":
                self._start(instance, fresh=arguments.fresh)
            elif arguments.verb == "stop":
                instance.stop()
            else:
                _print_exports(instance)
        except LiveError as error:
            say(str(error))
            sys.exit(1)

    def _start(self, instance: Instance, *, fresh: bool) -> None:
        self.install()
        seeded = _variables_file(instance)
        if fresh or not seeded.exists():
            instance.stop()
            shutil.rmtree(instance.folder, ignore_errors=True)
            instance.folder.mkdir(parents=True)
        if instance.pid() is None:
            self.launch(instance)
        try:
            instance.wait_until("it was ready", lambda: self.is_ready(instance))
            if not seeded.exists():
                seeded.write_text(json.dumps(self.seed(instance)))
        except (LiveError, OSError) as error:
            instance.stop()
            raise LiveError(f"{error}; see {instance.log}") from error
        say(f"is at {instance.url}")


def only_with(variables: Mapping[str, object]) -> list[str]:
    """The start of a command line that gives a program these variables and no others."""
    wanted = {"PATH": os.defpath, **variables}
    return ["env", "-i", *(f"{name}={value}" for name, value in wanted.items())]


def named_after(instance: Instance) -> list[str | Path]:
    """Gives a program its folder as argv[0], for one that takes no folder as an argument."""
    return ["bash", "-c", 'exec -a "$0" "$@"', instance.folder]


def ask(
    method: str, url: str, body: object = None, headers: Mapping[str, str] | None = None
) -> Any:
    """Send JSON or bytes, keeping cookies, and return the JSON of the reply."""
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    sent = {"Content-Type": "application/json", **(headers or {})}
    request = urllib.request.Request(url, data, sent, method=method)
    try:
        with _OPENER.open(request, timeout=300) as reply:
            return json.loads(reply.read() or "null")
    except urllib.error.HTTPError as error:
        raise LiveError(f"{method} {url} answered {error.code} {error.read().decode()}") from error
    except ValueError as error:
        raise LiveError(f"{method} {url} did not answer with JSON") from error


def _variables_file(instance: Instance) -> Path:
    return instance.folder / "variables.json"


def _print_exports(instance: Instance) -> None:
    """Never GITEA_URL and its like, which may name somebody's real server."""
    if instance.pid() is None or not _variables_file(instance).exists():
        raise LiveError(f"nothing is ready on port {instance.port}; run `start` first")
    for name, value in json.loads(_variables_file(instance).read_text()).items():
        print(f"export HOMEAI_LIVE_{instance.service.upper()}_{name}={shlex.quote(value)}")
