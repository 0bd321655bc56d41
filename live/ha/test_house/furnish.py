# mypy: disable-error-code="import-not-found, misc"
"""Does what an owner would do in the user interface of a new server."""

import json
import re
from datetime import date, datetime, time, timedelta
from pathlib import Path

from homeassistant.components import calendar, person
from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry,
    device_registry,
    entity_registry,
    floor_registry,
    label_registry,
)
from homeassistant.util import dt

from .entity import Json

House = dict[str, list[Json]]


async def furnish(hass: HomeAssistant, house: House) -> None:
    """Furnish the house. The tokens come last: their file says that it is ready."""
    for row in house["entities"]:
        await _add_config_entry(hass, row)
    await _load_behaviour(hass, house)
    _add_areas(hass, house["areas"])
    for row in house["entities"]:
        _place(hass, row)
        await _fill(hass, row)
    tokens = {
        "admin": await _add_user(hass, "Owner", "system-admin"),
        "user": await _add_user(hass, "Resident", "system-users"),
    }
    await _write(hass, "tokens.json", json.dumps(tokens))


async def _write(hass: HomeAssistant, name: str, text: str) -> None:
    def replace() -> None:
        draft = Path(hass.config.path(f"{name}.new"))
        draft.touch(mode=0o600)
        draft.write_text(text)
        draft.replace(draft.with_suffix(""))

    await hass.async_add_executor_job(replace)


async def _add_config_entry(hass: HomeAssistant, row: Json) -> None:
    domain = row["entity_id"].split(".")[0]
    answers = {
        "local_calendar": {"calendar_name": row["name"]},
        "local_todo": {"todo_list_name": row["name"]},
        "switch_as_x": {"entity_id": row.get("wraps"), "target_domain": domain},
    }.get(row.get("platform", ""))
    if answers:
        flows = hass.config_entries.flow
        flow = await flows.async_init(row["platform"], context={"source": "user"})
        await flows.async_configure(flow["flow_id"], answers)


async def _load_behaviour(hass: HomeAssistant, house: House) -> None:
    """Load scenes, scripts and automations, with `@entry:ID` and `@device:ID` filled in."""
    registry = entity_registry.async_get(hass)

    def registry_id(reference: re.Match[str]) -> str:
        entry = registry.async_get(reference[2])
        return str(entry.id if reference[1] == "entry" else entry.device_id)

    scripts = {
        script["id"]: {key: script[key] for key in script if key not in ("id", "renamed_to")}
        for script in house["scripts"]
    }
    configs = {"scene": house["scenes"], "script": scripts, "automation": house["automations"]}
    for domain, config in configs.items():
        text = re.sub(r"@(entry|device):([\w.]+)", registry_id, json.dumps(config))
        await _write(hass, f"{domain}s.yaml", text)
        await hass.services.async_call(domain, "reload", blocking=True)
    for script in house["scripts"]:
        if new_id := script.get("renamed_to"):
            registry.async_update_entity(f"script.{script['id']}", new_entity_id=new_id)


def _label_ids(hass: HomeAssistant, row: Json) -> set[str]:
    labels = label_registry.async_get(hass)
    return {
        (labels.async_get_label_by_name(name) or labels.async_create(name)).label_id
        for name in row.get("labels", [])
    }


def _add_areas(hass: HomeAssistant, rows: list[Json]) -> None:
    names = dict.fromkeys(row["floor"] for row in rows if row.get("floor"))
    floor_ids = {
        name: floor_registry.async_get(hass).async_create(name, level=level).floor_id
        for level, name in enumerate(names)
    }
    areas = area_registry.async_get(hass)
    for row in rows:
        areas.async_update(
            areas.async_get_or_create(row["name"]).id,
            floor_id=floor_ids.get(row.get("floor")),
            aliases=set(row.get("aliases", [])),
            labels=_label_ids(hass, row),
        )


def _place(hass: HomeAssistant, row: Json) -> None:
    """Set area, aliases and labels. An entity on a device takes its area from the device."""
    entity_id, registry = row["entity_id"], entity_registry.async_get(hass)
    if row.get("unregistered"):
        return
    if (entry := registry.async_get(entity_id)) is None:
        raise LookupError(f"{entity_id} is in the house files, but not in the registry")
    aliases = [*entry.aliases, *row.get("aliases", [])]
    registry.async_update_entity(entity_id, aliases=aliases, labels=_label_ids(hass, row))
    if area_id := row.get("area_id"):
        if entry.device_id:
            device_registry.async_get(hass).async_update_device(entry.device_id, area_id=area_id)
        else:
            registry.async_update_entity(entity_id, area_id=area_id)


async def _fill(hass: HomeAssistant, row: Json) -> None:
    target = {"entity_id": row["entity_id"]}
    for item in row.get("items", []):
        await hass.services.async_call("todo", "add_item", target | {"item": item}, blocking=True)
    for event in row.get("events", []):
        entity = hass.data[calendar.DATA_COMPONENT].get_entity(row["entity_id"])
        start, end = _span(event)
        rule = {"rrule": event["rrule"]} if "rrule" in event else {}
        await entity.async_create_event(summary=event["summary"], dtstart=start, dtend=end, **rule)


def _span(event: Json) -> tuple[date, date]:
    day = dt.now().date() + timedelta(days=event["in_days"])
    if "at" not in event:
        return day, day + timedelta(days=1)
    start = datetime.combine(day, time.fromisoformat(event["at"]), dt.get_default_time_zone())
    return start, start + timedelta(minutes=event["minutes"])


async def _add_user(hass: HomeAssistant, name: str, group: str) -> str:
    """Add a user with a person, and return a long-lived token. The first user is the owner."""
    user = await hass.auth.async_create_user(name, group_ids=[group])
    await person.async_create_person(hass, name, user_id=user.id)
    refresh_token = await hass.auth.async_create_refresh_token(
        user,
        client_name="live tests",
        token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=3650),
    )
    return str(hass.auth.async_create_access_token(refresh_token))
