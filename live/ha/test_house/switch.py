# mypy: disable-error-code="import-not-found, misc"
"""Switches that report their true state."""

from typing import Any

from homeassistant.components.switch import SwitchEntity

from .entity import Virtual, platform


class Switch(Virtual, SwitchEntity):
    def set_up(self) -> None:
        self.assign(is_on=self.row["state"] == "on")

    async def async_turn_on(self, **_data: Any) -> None:
        self.report(is_on=True)

    async def async_turn_off(self, **_data: Any) -> None:
        self.report(is_on=False)


async_setup_entry = platform("switch", Switch)
