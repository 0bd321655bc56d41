"""Calls a skill's `execute(action, params)`. The request is on stdin, and the reply comes last."""

import json
import runpy
import sys
from collections.abc import Coroutine
from pathlib import Path


def call(script: Path, action: str, params: object) -> object:
    """Load the script, without running its main block, and call it."""
    sys.path.insert(0, str(script.parent))
    result = runpy.run_path(str(script), run_name=script.stem + "_skill")["execute"](action, params)
    if isinstance(result, Coroutine):
        import asyncio  # It takes longer to load than most skills take to run.

        return asyncio.run(result)
    return result


def failed(message: str) -> str:
    """The reply for a failure."""
    return json.dumps({"error": {"code": "failed", "message": message, "candidates": []}})


request = json.load(sys.stdin)
try:
    value = call(Path(sys.argv[1]), request["action"], request["params"])
    reply = json.dumps({"value": value}, default=str, allow_nan=False)
except ModuleNotFoundError as error:
    reply = failed(f"it lacks the Python module {error.name}")
except Exception as error:  # Whatever the skill raises is its answer.
    reply = failed(f"{type(error).__name__}: {error}")
sys.stdout.write("\n" + reply)
