"""Stand-ins for Slack, VTube Studio and ComfyUI on one loopback port, for `write-sample`.

It prints the port, and answers just enough for homeai to store a file for each service.
"""

import base64
import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
PICTURE = (Path(__file__).parent.parent / "gaze/pixel.png").read_bytes()
MESSAGE = {
    "type": "message",
    "channel_type": "im",
    "channel": "D1",
    "user": "UOWNER",
    "ts": "1800000000.000001",
    "text": "turn on the bed light",
}
IMAGE = {"filename": "cat.png", "subfolder": "", "type": "output"}
DONE = {"status_str": "success", "completed": True, "messages": []}
REPLIES = {
    "/prompt": {"prompt_id": "p", "number": 1, "node_errors": {}},
    "/queue": {"queue_running": [], "queue_pending": []},
    "/history/p": {"p": {"outputs": {"9": {"images": [IMAGE]}}, "status": DONE}},
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        if self.headers["Upgrade"]:
            self.serve_websocket()
        else:
            self.do_POST()

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        socket_url = f"ws://{self.headers['Host']}/link/"
        slack = {"ok": True, "user_id": "UBOT", "ts": "9.9", "url": socket_url}
        is_picture = self.path.startswith("/view")
        body = PICTURE if is_picture else json.dumps(REPLIES.get(self.path, slack)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def serve_websocket(self) -> None:
        digest = hashlib.sha1((self.headers["Sec-WebSocket-Key"] + WEBSOCKET_GUID).encode())
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest.digest()).decode())
        self.end_headers()
        self.close_connection = True
        if self.path.startswith("/link"):
            payload = {"type": "event_callback", "event": MESSAGE}
            self.send_frame({"type": "hello"})
            self.send_frame({"envelope_id": "e1", "type": "events_api", "payload": payload})
        while request := self.read_frame():
            if "messageType" in request:
                kind = request["messageType"].replace("Request", "Response")
                data = {"authenticationToken": "sample-token", "authenticated": True}
                self.send_frame({**request, "messageType": kind, "data": data})

    def send_frame(self, message: dict[str, Any]) -> None:
        text = json.dumps(message).encode()
        self.wfile.write(b"\x81\x7e" + len(text).to_bytes(2) + text)

    def read_frame(self) -> Any:
        head = self.rfile.read(2)
        if not head.startswith(b"\x81"):
            return None
        length = head[1] & 127
        if length == 126:
            length = int.from_bytes(self.rfile.read(2))
        mask = self.rfile.read(4)
        return json.loads(bytes(b ^ mask[n % 4] for n, b in enumerate(self.rfile.read(length))))

    def log_message(self, *_: Any) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
