# mypy: disable-error-code="import-not-found, misc"
"""Devices that behave as real integrations make them behave. A test adds those that it needs.

The service `test_house.add_stand_in` takes one row, and `test_house.remove_stand_ins` removes all.
`GET /api/stand_ins/ENTITY` tells what the hardware did. `live/README.md` describes a row.
"""

import logging
from datetime import timedelta

from aiohttp import web
from homeassistant.components.group.cover import CoverGroup
from homeassistant.components.group.light import LightGroup
from homeassistant.components.http import HomeAssistantView
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.setup import async_setup_component

from ..entity import DOMAIN, Json
from . import comfort, entrances
from .hardware import StandIn

KINDS: dict[str, type[StandIn]] = entrances.KINDS | comfort.KINDS


class StandIns(HomeAssistantView):
    """The stand-ins that are in the house now."""

    url = "/api/stand_ins/{entity_id}"
    name = "api:stand_ins"

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self._hass = hass
        self._entry = entry
        self._entities: dict[str, Entity] = {}

    async def get(self, _request: web.Request, entity_id: str) -> web.Response:
        """The values of the hardware, and the commands that have reached it."""
        stand_in = self._entities[entity_id]
        return self.json(stand_in.hardware | {"commands": stand_in.commands})

    async def add(self, call: ServiceCall) -> None:
        """Add one entity. The registry takes its `platform` from the platform's name."""
        row = dict(call.data)
        domain = row["id"].split(".")[0]
        await async_setup_component(self._hass, domain, {})
        platform = EntityPlatform(
            hass=self._hass,
            logger=logging.getLogger(__name__),
            domain=domain,
            platform_name=row.get("platform", DOMAIN),
            platform=None,
            scan_interval=timedelta(minutes=1),
            entity_namespace=None,
        )
        # Only the entities of a config entry can belong to devices.
        platform.config_entry = self._entry
        entity = _group(row, domain) if "members" in row else KINDS[row.get("kind", domain)](row)
        await platform.async_add_entities([entity])
        self._entities[row["id"]] = entity

    async def remove_all(self, _call: ServiceCall) -> None:
        """Remove every stand-in with its registry entry and its device."""
        entities, devices = entity_registry.async_get(self._hass), set()
        while self._entities:
            entity_id, entity = self._entities.popitem()
            devices.add(entity.registry_entry.device_id)
            await entity.async_remove(force_remove=True)
            entities.async_remove(entity_id)
        for device in devices - {None}:
            device_registry.async_get(self._hass).async_remove_device(device)


def _group(row: Json, domain: str) -> Entity:
    """Home Assistant's own group of lights or covers."""
    if domain == "light":
        group = LightGroup(row["id"], row["id"], row["members"], mode=False)
    else:
        group = CoverGroup(row["id"], row["id"], row["members"])
    group.entity_id = row["id"]
    return group


def register(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Offer the two services and the view."""
    stand_ins = StandIns(hass, entry)
    hass.http.register_view(stand_ins)
    hass.services.async_register(DOMAIN, "add_stand_in", stand_ins.add)
    hass.services.async_register(DOMAIN, "remove_stand_ins", stand_ins.remove_all)
