# mypy: disable-error-code="import-not-found, misc"
"""What all stand-ins share: hardware whose values are kept apart from the entity's state."""

from collections.abc import Callable
from typing import Any, ClassVar

from homeassistant.helpers.entity import Entity, EntityCategory

from ..entity import DOMAIN, Json

# How many seconds after the answer to a call a device's report arrives.
REPORT_DELAY = 0.2


class StandIn(Entity):
    """An entity that shows only what its hardware has reported, or what it has assumed."""

    DEFAULTS: ClassVar[Json] = {}
    _attr_should_poll = False

    def __init__(self, row: Json) -> None:
        self.entity_id = self._attr_unique_id = row["id"]
        self._attr_name = row.get("name", row["id"].split(".")[1].replace("_", " ").title())
        self._attr_device_class = row.get("device_class")
        self._attr_translation_key = row.get("translation_key")
        self._attr_assumed_state = row.get("assumed_state", False)
        if category := row.get("entity_category"):
            self._attr_entity_category = EntityCategory(category)
        if device := row.get("device"):
            identifiers = {(DOMAIN, f"stand-in {device}")}
            self._attr_device_info = {"identifiers": identifiers, "name": device}
        self.loses_commands = row.get("loses_commands", False)
        self.commands: list[str] = []
        self.hardware: Json = self.DEFAULTS | row.get("hardware", {})
        self.reported: Json = self.hardware | row.get("reported", {})

    def deliver(self, command: str) -> bool:
        """Pass a command to the hardware, and return whether it has arrived."""
        if not self.loses_commands:
            self.commands.append(command)
        return not self.loses_commands

    def execute(self, command: str, **values: Any) -> None:
        """Change the hardware now, and have it report shortly after the call is answered."""
        if self.deliver(command):
            self.hardware.update(values)
            self.after(REPORT_DELAY, self.report)

    def report(self, **values: Any) -> None:
        """Change the hardware, and show all its values."""
        self.hardware.update(values)
        self.assume(**self.hardware)

    def assume(self, **values: Any) -> None:
        """Show values, whatever the hardware does."""
        self.reported.update(values)
        self.async_write_ha_state()

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        """Run `action` later, unless the stand-in has been removed by then."""
        self.async_on_remove(self.hass.loop.call_later(seconds, action).cancel)
