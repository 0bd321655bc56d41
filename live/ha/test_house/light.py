# mypy: disable-error-code="import-not-found, misc"
"""Lights with one colour mode: sound ones, deaf ones, and ones that report late."""

from typing import Any

from homeassistant.components.light import ColorMode, LightEntity

from .entity import Json, Virtual, platform

LATE_SECONDS = 0.3


class Light(Virtual, LightEntity):
    def set_up(self) -> None:
        (mode,) = map(ColorMode, self.given["supported_color_modes"])
        self.assign(
            is_on=self.row["state"] == "on",
            color_mode=mode,
            supported_color_modes={mode},
            brightness=255,
            color_temp_kelvin=2700,
            min_color_temp_kelvin=self.given.get("min_color_temp_kelvin"),
            max_color_temp_kelvin=self.given.get("max_color_temp_kelvin"),
        )

    async def async_turn_on(self, **data: Any) -> None:
        self._obey(data | {"is_on": True})

    async def async_turn_off(self, **_data: Any) -> None:
        self._obey({"is_on": False})

    def _obey(self, properties: Json) -> None:
        quirk = self.row.get("quirk")
        if quirk == "late":
            self.hass.loop.call_later(LATE_SECONDS, lambda: self.report(**properties))
        elif quirk != "deaf":
            self.report(**properties)


async_setup_entry = platform("light", Light)
