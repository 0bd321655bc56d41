"""gaze-ctl's reads, beside curl making the same requests of a stand-in for both servers."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from case import Comparison, Group, Peer, Place
from service import LOOPBACK

PRESETS = [{"preset_id": n, "slug": f"look-{n}", "name": f"Look {n}"} for n in range(50)]
REPLIES = {
    "/api/v1/presets": {"presets": PRESETS},
    "/api/v1/job/7": {"status": "queued"},
    "/system_stats": {"system": {"comfyui_version": "0.3.64"}, "devices": []},
    "/queue": {"queue_running": [], "queue_pending": []},
}
GAZE = "curl -sSf -H 'X-API-Key: $GAZE_API_KEY' $GAZE_URL/api/v1"
COMFYUI = "curl -sSf $HOMEAI_COMFYUI_URL/system_stats $HOMEAI_COMFYUI_URL/queue"


class Handler(BaseHTTPRequestHandler):
    """Answers from `REPLIES`, in one packet."""

    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        body = json.dumps(REPLIES[self.path])
        self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())


@contextmanager
def stand_in() -> Iterator[dict[str, str]]:
    """Serve on a free port."""
    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://{LOOPBACK}:{server.server_port}"
        try:
            yield {"GAZE_URL": url, "GAZE_API_KEY": "key", "HOMEAI_COMFYUI_URL": url}
        finally:
            server.shutdown()


GROUP = Group(
    places=[Place("stand-in", stand_in, megabytes=20)],
    comparisons=[
        Comparison("gaze-ctl presets", [Peer("curl", f"{GAZE}/presets", 1.0)]),
        Comparison("gaze-ctl status 7", [Peer("curl", f"{GAZE}/job/7", 1.0)]),
        Comparison("gaze-ctl status --comfyui", [Peer("curl", COMFYUI, 1.0)]),
    ],
)
