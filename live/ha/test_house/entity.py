# mypy: disable-error-code="import-not-found, misc"
"""What all virtual entities share: they are built from a row of the house file."""

from collections.abc import Awaitable, Callable
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity, EntityCategory

DOMAIN = "test_house"

Json = dict[str, Any]


class Virtual(Entity):
    """An entity whose device exists only in memory."""

    _attr_should_poll = False

    def __init__(self, row: Json) -> None:
        self.row = row
        self.given: Json = row.get("attributes", {})
        self.entity_id = self._attr_unique_id = row["entity_id"]
        self._attr_name = row["name"]
        self._attr_device_class = row.get("device_class")
        if category := row.get("entity_category"):
            self._attr_entity_category = EntityCategory(category)
        if device := row.get("device"):
            self._attr_device_info = {"identifiers": {(DOMAIN, device)}, "name": device}
        self.set_up()

    def set_up(self) -> None:
        """Take the first state from `self.row`, and its attributes from `self.given`."""

    def assign(self, **properties: Any) -> None:
        """Set entity properties."""
        for name, value in properties.items():
            setattr(self, f"_attr_{name}", value)

    def report(self, **properties: Any) -> None:
        """Set entity properties and publish the new state."""
        self.assign(**properties)
        self.async_write_ha_state()


def platform(domain: str, kind: type[Virtual]) -> Callable[..., Awaitable[None]]:
    """The `async_setup_entry` of a platform that adds a `kind` for each virtual row."""

    async def set_up(hass: HomeAssistant, _entry: object, add: Callable[..., None]) -> None:
        add(
            kind(row)
            for row in hass.data[DOMAIN]["entities"]
            if row["entity_id"].startswith(f"{domain}.") and "platform" not in row
        )

    return set_up
