"""Other people's programs that tests run as clients of ours. They listen on no port."""

import argparse
import shlex
import sys

from lab.recipe import only_with
from service import LIVE_DIR, LiveError, conda_create, install_once, run, say

NODE = LIVE_DIR / "clients/node"
PYTHON = LIVE_DIR / "clients/python"
OPENCLAW = LIVE_DIR / "clients/openclaw"
OPENCLAW_PACKAGE = OPENCLAW / "node_modules/openclaw"
NODE_PINS = ["nodejs=24.16.0"]
PYTHON_PINS = ["mcp==2.4.1", "skills-ref==0.1.1"]
OPENCLAW_PINS = ["openclaw@2026.9.6"]
PATH = f"{NODE}/env/bin:/usr/bin:/bin"


def _install_python() -> None:
    run(sys.executable, "-m", "venv", PYTHON)
    quick = ("-q", "--disable-pip-version-check", "--no-compile")
    run(PYTHON / "bin/python", "-m", "pip", "install", *quick, *PYTHON_PINS)


def _install_openclaw() -> None:
    lean = ("--ignore-scripts", "--no-audit", "--no-fund")
    quiet = ("--no-update-notifier", "--loglevel=error")
    npm = ("env", f"PATH={PATH}", "npm", "install", "--prefix", OPENCLAW)
    run(*npm, *lean, *quiet, *OPENCLAW_PINS)
    # Of the install scripts only OpenClaw's own is needed. It works inside its package.
    script = OPENCLAW_PACKAGE / "scripts/postinstall-bundled-plugins.mjs"
    run(*only_with({"HOME": OPENCLAW, "PATH": PATH}), "node", script)


def main(description: str | None) -> None:
    """Install what is missing, and print the variables that lead to it."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--openclaw", action="store_true", help="OpenClaw too, which takes 820 MB")
    wants_openclaw = parser.parse_args().openclaw
    variables = {"NODE": NODE / "env/bin/node", "PYTHON": PYTHON / "bin/python"}
    try:
        install_once(NODE, NODE_PINS, lambda: conda_create(NODE / "env", NODE_PINS))
        install_once(PYTHON, PYTHON_PINS, _install_python)
        if wants_openclaw:
            install_once(OPENCLAW, OPENCLAW_PINS, _install_openclaw)
            variables["OPENCLAW"] = OPENCLAW_PACKAGE / "openclaw.mjs"
    except LiveError as error:
        say(str(error))
        sys.exit(1)
    for name, path in variables.items():
        print(f"export HOMEAI_LIVE_{name}={shlex.quote(str(path))}")
