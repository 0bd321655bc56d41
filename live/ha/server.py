"""Brings one server up and checks that it is the house we meant."""

import hashlib
import http.client
import json
import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from ha import configuration
from ha.install import Release
from service import LOOPBACK, Instance, LiveError, say

HERE = Path(__file__).parent
ONLINE_INTEGRATIONS = {
    "analytics",
    "bluetooth",
    "brands",
    "cloud",
    "default_config",
    "dhcp",
    "go2rtc",
    "google_translate",
    "homeassistant_alerts",
    "marketplace",
    "met",
    "radio_browser",
    "ssdp",
    "usb",
    "zeroconf",
}
SENSOR_UNITS = {"temperature": "°C", "humidity": "%", "power": "W", "voltage": "V", "battery": "%"}


class Api:
    """The REST API as the owner, over one connection."""

    def __init__(self, instance: Instance) -> None:
        self._connection = http.client.HTTPConnection(LOOPBACK, instance.port, timeout=60)
        self._headers = {"Authorization": f"Bearer {_tokens(instance)['admin']}"}

    def ask(self, path: str, body: object = None) -> Any:
        """GET `path`, or POST `body` to it."""
        method, payload = ("GET", None) if body is None else ("POST", json.dumps(body))
        self._connection.request(method, path, payload, self._headers)
        reply = self._connection.getresponse()
        text = reply.read().decode()
        if reply.status >= http.HTTPStatus.MULTIPLE_CHOICES:
            raise LiveError(f"{path} answered {reply.status} {text}")
        return json.loads(text)

    def close(self) -> None:
        """Drop the connection."""
        self._connection.close()


def start(instance: Instance, release: Release, *, extra_sensors: int, fresh: bool) -> None:
    """Start the server unless it runs. A house built from other sources is rebuilt."""
    release.install()
    stamp, sources = instance.folder / "built-from", release.core + _fingerprint()
    if fresh or not stamp.exists() or stamp.read_text() != sources:
        instance.stop()
        shutil.rmtree(instance.folder, ignore_errors=True)
        configuration.write(instance, release)
    if instance.pid() is None:
        launcher = HERE / "launcher.py"
        instance.launch(release.python, "-P", launcher, "--skip-pip", "-c", instance.folder)
    try:
        instance.wait_until("the house was furnished", lambda: _is_ready(instance))
        with closing(Api(instance)) as api:
            version = _check_confined(api)
            total = _add_sensors(api, extra_sensors)
    except (LiveError, OSError) as error:
        instance.stop()
        raise LiveError(f"{error}; see {instance.log}") from error
    stamp.write_text(sources)
    say(f"{version} is at {instance.url} with {total} entities")


def environment(instance: Instance) -> dict[str, str]:
    """What the live tests read. Never HA_URL, which may name somebody's real house."""
    if instance.pid() is None or not (instance.folder / "built-from").exists():
        raise LiveError(f"nothing is ready on port {instance.port}; run `start` first")
    tokens = _tokens(instance)
    return {
        "HOMEAI_LIVE_URL": instance.url,
        "HOMEAI_LIVE_PID": str(instance.pid()),
        "HOMEAI_LIVE_TOKEN": tokens["admin"],
        "HOMEAI_LIVE_USER_TOKEN": tokens["user"],
    }


def _tokens(instance: Instance) -> dict[str, str]:
    return dict(json.loads((instance.folder / "tokens.json").read_text()))


def _fingerprint() -> str:
    sources = [*configuration.HOUSE_FILES, *sorted(HERE.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _is_ready(instance: Instance) -> bool:
    with closing(Api(instance)) as api:
        return bool(api.ask("/api/core/state")["state"] == "RUNNING")


def _check_confined(api: Api) -> str:
    """Return the server's version, if it loaded nothing that goes online."""
    config = api.ask("/api/config")
    if online := ONLINE_INTEGRATIONS.intersection(config["components"]):
        raise LiveError(f"online integrations were loaded: {', '.join(sorted(online))}")
    return str(config["version"])


def _add_sensors(api: Api, count: int) -> int:
    """Add bare states, which last until a restart. Return how many entities there are."""
    known = {state["entity_id"] for state in api.ask("/api/states")}
    kinds = list(SENSOR_UNITS.items())
    for index in range(count):
        probe, position = divmod(index, len(kinds))
        kind, unit = kinds[position]
        entity_id = f"sensor.probe_{probe:04}_{kind}"
        if entity_id in known:
            continue
        attributes = {
            "friendly_name": f"Probe {probe:04} {kind.title()}",
            "device_class": kind,
            "state_class": "measurement",
            "unit_of_measurement": unit,
        }
        api.ask(f"/api/states/{entity_id}", {"state": str(index % 100), "attributes": attributes})
        known.add(entity_id)
    return len(known)
