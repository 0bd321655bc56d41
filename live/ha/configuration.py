"""Turns the house files into a Home Assistant configuration folder. JSON is valid YAML."""

import json
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from ha.install import Release
from service import CHECKOUT, LOOPBACK, Instance

Json = dict[str, Any]

HOUSE_FILES = [
    CHECKOUT / f"crates/demo-house/house/{name}.json" for name in ("home", "moltbot", "oddities")
]
# `default_config` is left out on purpose: it scans the network.
INTEGRATIONS = (
    "api assist_pipeline config conversation demo energy history intent isal logbook media_source"
    " test_house websocket_api"
)
INCLUDED = {"automation": "[]", "scene": "[]", "script": "{}"}
HELPER_SETTINGS = {"min", "max", "step", "options", "has_date", "has_time"}


def write(instance: Instance, release: Release) -> None:
    """Create the folder of a server that has never run."""
    folder, house = instance.folder, _read_house()
    shutil.copytree(Path(__file__).with_name("test_house"), folder / "custom_components/test_house")
    (folder / "house.json").write_text(json.dumps(house))
    (folder / "media").mkdir()

    sections = _base(instance.url) | _entity_sections(house["entities"])
    # A dashboard in YAML can be declared only before the start. A test writes its file.
    board = {"mode": "yaml", "title": "YAML Board", "filename": "yaml-board.yaml"}
    sections["lovelace"] = {"dashboards": {"yaml-board": board}}
    if release.stores_http_settings:
        (folder / ".storage").mkdir()
        (folder / ".storage/http").write_text(json.dumps(_http_settings(instance.port)))
    else:
        sections["http"] = {"server_host": LOOPBACK, "server_port": instance.port}
    if release.has_mobile_app:
        sections["mobile_app"] = None
    lines = [f"{key}: {json.dumps(value)}" for key, value in sections.items()]
    # These are filled on the first start, as they refer to ids that the registries hand out.
    for domain, empty in INCLUDED.items():
        (folder / f"{domain}s.yaml").write_text(empty)
        lines.append(f"{domain}: !include {domain}s.yaml")
    (folder / "configuration.yaml").write_text("\n".join(lines))


def _read_house() -> dict[str, list[Json]]:
    house: dict[str, list[Json]] = defaultdict(list)
    for path in HOUSE_FILES:
        for section, rows in json.loads(path.read_bytes()).items():
            house[section] += rows
    return house


def _http_settings(port: int) -> Json:
    """Stored, because `http:` in YAML is a trial that ends in listening on every interface."""
    stable = {
        "server_host": [LOOPBACK],
        "server_port": port,
        "cors_allowed_origins": [],
        "ip_ban_enabled": True,
        "login_attempts_threshold": -1,
        "use_x_frame_options": True,
        "ssl_profile": "modern",
    }
    data = {"stable": stable, "pending": None, "yaml_migration_done": True}
    return {"key": "http", "version": 2, "minor_version": 1, "data": data}


def _base(url: str) -> Json:
    core = {
        "name": "Demo House",
        "latitude": 52.52,
        "longitude": 13.4,
        "elevation": 34,
        "time_zone": "Europe/Berlin",
        "unit_system": "metric",
        "country": "DE",
        "currency": "EUR",
        "language": "en",
        "internal_url": url,
    }
    settings = {
        "homeassistant": core,
        "logger": {"default": "warning"},
        "recorder": {"commit_interval": 1, "exclude": {"entities": ["sensor.flood"]}},
    }
    return settings | dict.fromkeys(INTEGRATIONS.split())


def _entity_sections(entities: list[Json]) -> Json:
    """The YAML for groups, helpers and template entities. Integrations provide the others."""
    sections: Json = {}
    for entity in entities:
        domain, key = entity["entity_id"].split(".")
        platform, attributes = entity.get("platform"), entity.get("attributes", {})
        if platform == "template":
            sections.setdefault("template", []).append({domain: [_template(entity)]})
        elif platform == "group":
            group = {"name": entity["name"], "entities": attributes["entity_id"]}
            if domain == "group":
                sections.setdefault(domain, {})[key] = group
            else:
                sections.setdefault(domain, []).append(
                    group | {"platform": "group", "unique_id": key}
                )
        elif domain.startswith("input_") or domain == "counter":
            settings = {name: attributes[name] for name in HELPER_SETTINGS & attributes.keys()}
            sections.setdefault(domain, {})[key] = {"name": entity["name"], **settings}
    return sections


def _template(entity: Json) -> Json:
    entity_id = entity["entity_id"]
    identity = {"name": entity["name"], "unique_id": entity_id, "default_entity_id": entity_id}
    if "press" in entity:
        return identity | {"press": entity["press"]}
    available = entity.get("state") != "unavailable"
    return identity | {"turn_on": [], "turn_off": [], "availability": f"{{{{ {available} }}}}"}
