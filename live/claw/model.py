"""A scripted chat-completions server that keeps what it was sent."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from service import LOOPBACK


class Model:
    """Runs `command` once, if there is one, and then repeats what that printed."""

    def __init__(self, port: int) -> None:
        self.requests: list[str] = []
        # What it lists as Ollama would.
        self.tags: list[dict[str, object]] = []
        # A shell command, or the arguments of `tool_call`, which leads to OpenClaw's other tools.
        self.command: str | dict[str, object] | None = None
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self._send("application/json", json.dumps({"models": model.tags}))

            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                model.requests.append(body)
                self._send("text/event-stream", model._answer(json.loads(body)["messages"]))

            def _send(self, kind: str, text: str) -> None:
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_: Any) -> None:
                pass

        self.server = ThreadingHTTPServer((LOOPBACK, port), Handler)
        self.url = f"http://{LOOPBACK}:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    @property
    def seen(self) -> str:
        """All that it has been sent."""
        return "\n".join(self.requests)

    def _answer(self, messages: list[dict[str, Any]]) -> str:
        command, self.command = self.command, None
        if command:
            is_shell = isinstance(command, str)
            arguments = json.dumps({"command": command} if is_shell else command)
            function = {"name": "exec" if is_shell else "tool_call", "arguments": arguments}
            call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
            return _stream({"tool_calls": [call]}, "tool_calls")
        results = [message["content"] for message in messages if message["role"] == "tool"]
        return _stream({"content": f"Done. {results[-1] if results else ''}"}, "stop")


def _stream(delta: dict[str, object], reason: str) -> str:
    choices: list[dict[str, object]] = [
        {"delta": {"role": "assistant", **delta}},
        {"delta": {}, "finish_reason": reason},
    ]
    chunks = [json.dumps({"id": "1", "choices": [{"index": 0, **choice}]}) for choice in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
