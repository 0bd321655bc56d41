"""The ntfy server, with the three users that the guide to approval asks for."""

import secrets
import subprocess

from lab.recipe import Recipe, ask, only_with
from service import LIVE_DIR, LOOPBACK, Instance, conda_create, install_once

FOLDER = LIVE_DIR / "ntfy/program"
PINS = ["ntfy=2.21.0"]
TOPIC = "home"
RIGHTS = {
    "daemon": {TOPIC: "write-only", f"{TOPIC}-answers": "read-only"},
    "phone": {TOPIC: "read-only"},
    "button": {f"{TOPIC}-answers": "write-only"},
}


def _ntfy(instance: Instance) -> list[str]:
    """The start of a command line. The server and its tools read the same variables."""
    variables = {
        "HOME": instance.folder,
        "NTFY_BASE_URL": instance.url,
        "NTFY_AUTH_FILE": instance.folder / "users.db",
        "NTFY_AUTH_DEFAULT_ACCESS": "deny-all",
        "NTFY_PASSWORD": secrets.token_hex(12),
    }
    return [*only_with(variables), str(FOLDER / "conda/bin/ntfy")]


def _launch(instance: Instance) -> None:
    address = ("--listen-http", f"{LOOPBACK}:{instance.port}")
    instance.launch(*_ntfy(instance), "serve", *address, "--template-dir", instance.folder)


def _seed(instance: Instance) -> dict[str, str]:
    def ntfy(*words: str) -> str:
        ran = subprocess.run([*_ntfy(instance), *words], capture_output=True, text=True, check=True)
        return ran.stdout + ran.stderr

    variables = {"URL": f"{instance.url}/{TOPIC}"}
    for user, rights in RIGHTS.items():
        ntfy("user", "add", user)
        for topic, right in rights.items():
            ntfy("access", user, topic, right)
        words = ntfy("token", "add", user).split()
        variables[f"{user.upper()}_TOKEN"] = next(it for it in words if it.startswith("tk_"))
    return variables


RECIPE = Recipe(
    service="ntfy",
    default_port=2586,
    install=lambda: install_once(FOLDER, PINS, lambda: conda_create(FOLDER / "conda", PINS)),
    launch=_launch,
    is_ready=lambda instance: ask("GET", f"{instance.url}/v1/health")["healthy"],
    seed=_seed,
)
