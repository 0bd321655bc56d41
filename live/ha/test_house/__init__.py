# mypy: disable-error-code="import-not-found, misc"
"""An integration that provides the house's `virtual` entities and furnishes a new server."""

import json
import logging
from pathlib import Path

from homeassistant.config_entries import SOURCE_IMPORT, ConfigEntry
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.helpers.start import async_at_started

from . import stand_ins
from .entity import DOMAIN, Json
from .furnish import furnish

PLATFORMS = [
    "binary_sensor",
    "button",
    "climate",
    "cover",
    "light",
    "lock",
    "media_player",
    "sensor",
    "switch",
    "tts",
]


async def async_setup(hass: HomeAssistant, _config: Json) -> bool:
    """Read the house. On the first start, furnish it once every entity exists."""
    house_file = Path(hass.config.path("house.json"))
    hass.data[DOMAIN] = json.loads(await hass.async_add_executor_job(house_file.read_bytes))
    if not hass.config_entries.async_entries(DOMAIN):
        # Only the entities of a config entry can belong to devices.
        flow = hass.config_entries.flow.async_init(DOMAIN, context={"source": SOURCE_IMPORT})
        hass.async_create_task(flow)
        async_at_started(hass, _furnish_or_stop)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    """Add the virtual entities, and let tests add stand-ins."""
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    stand_ins.register(hass, entry)
    hass.services.async_register(DOMAIN, "flood", _flood)
    return True


async def _flood(call: ServiceCall) -> None:
    """Count an entity's state up to `count` in one step, so that all its events come at once."""
    for number in range(1, call.data["count"] + 1):
        call.hass.states.async_set(call.data["entity_id"], str(number))


async def _furnish_or_stop(hass: HomeAssistant) -> None:
    try:
        await furnish(hass, hass.data[DOMAIN])
    except Exception:
        logging.getLogger(__name__).exception("The house could not be furnished")
        hass.async_create_background_task(hass.async_stop(1), "stop")
