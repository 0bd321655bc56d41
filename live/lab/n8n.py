"""n8n from npm, with everything that calls out switched off."""

import socket

from lab.n8n_workflows import seed
from lab.recipe import Recipe, ask, named_after, only_with
from service import LIVE_DIR, LOOPBACK, Instance, conda_create, install_once, run

FOLDER = LIVE_DIR / "n8n/program"
NODE = FOLDER / "node"
PINS = ["nodejs=24.16.0", "n8n@2.41.1"]
ONLINE_MODULES = "mcp-registry,community-packages,instance-ai,agents,chat-hub,otel"
ONLINE_FEATURES = [
    "AI_GATEWAY",
    "COMMUNITY_PACKAGES",
    "DIAGNOSTICS",
    "DYNAMIC_BANNERS",
    "HIRING_BANNER",
    "LICENSE_AUTO_RENEW",
    "PERSONALIZATION",
    "PYTHON",
    "TEMPLATES",
    "UNVERIFIED_PACKAGES",
    "VERIFIED_PACKAGES",
    "VERSION_NOTIFICATIONS",
    "VERSION_NOTIFICATIONS_WHATS_NEW",
]
PATH = f"{NODE}/bin:/usr/bin:/bin"


def _install() -> None:
    conda_create(NODE, PINS[:1])
    with_node = ("env", f"PATH={PATH}")
    # Install scripts would download binaries. The one that is needed, sqlite3, is built below.
    lean = ("--ignore-scripts", "--legacy-peer-deps", "--omit=dev", "--no-audit", "--no-fund")
    quiet = ("--no-update-notifier", "--loglevel=error")
    run(*with_node, "npm", "install", "--prefix", FOLDER, *lean, *quiet, PINS[1])
    # conda-forge keeps libuv's headers where node-gyp does not look.
    flags = ("CFLAGS=-O0 -w", "CXXFLAGS=-O0 -w", "MAKEFLAGS=-s")
    gyp = NODE / "lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js"
    where = (f"--directory={FOLDER}/node_modules/sqlite3", f"--nodedir={NODE}")
    headers = f"CPLUS_INCLUDE_PATH={NODE}/include"
    run(*with_node, *flags, headers, "node", gyp, "rebuild", "-j", "2", "--loglevel=error", *where)


def _launch(instance: Instance) -> None:
    with socket.create_server((LOOPBACK, 0)) as spare:
        broker_port = spare.getsockname()[1]
    variables = {
        "PATH": PATH,
        "HOME": instance.folder,
        "GENERIC_TIMEZONE": "UTC",
        "N8N_USER_FOLDER": instance.folder,
        "N8N_HOST": LOOPBACK,
        "N8N_LISTEN_ADDRESS": LOOPBACK,
        "N8N_PORT": instance.port,
        "N8N_RUNNERS_BROKER_LISTEN_ADDRESS": LOOPBACK,
        "N8N_RUNNERS_BROKER_PORT": broker_port,
        "N8N_SECURE_COOKIE": "false",
        "N8N_DISABLE_UI": "true",
        "N8N_DISABLED_MODULES": ONLINE_MODULES,
        **{f"N8N_{feature}_ENABLED": "false" for feature in ONLINE_FEATURES},
    }
    program = (NODE / "bin/node", FOLDER / "node_modules/n8n/bin/n8n", "start")
    instance.launch(*only_with(variables), *named_after(instance), *program)


RECIPE = Recipe(
    service="n8n",
    default_port=15678,
    install=lambda: install_once(FOLDER, PINS, _install),
    launch=_launch,
    is_ready=lambda instance: ask("GET", f"{instance.url}/healthz/readiness"),
    seed=seed,
)
