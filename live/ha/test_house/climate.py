# mypy: disable-error-code="import-not-found, misc"
"""Radiator thermostats."""

from typing import Any

from homeassistant.components.climate import ClimateEntity, ClimateEntityFeature, HVACMode

from .entity import Virtual, platform


class Thermostat(Virtual, ClimateEntity):
    def set_up(self) -> None:
        self.assign(
            hvac_mode=HVACMode(self.row["state"]),
            hvac_modes=[HVACMode(mode) for mode in self.given["hvac_modes"]],
            supported_features=ClimateEntityFeature(self.given["supported_features"]),
            native_current_temperature=self.given["current_temperature"],
            native_target_temperature=self.given["temperature"],
            native_temperature_unit="°C",
        )

    async def async_set_temperature(self, **data: Any) -> None:
        mode = data.get("hvac_mode", self.hvac_mode)
        self.report(native_target_temperature=data["temperature"], hvac_mode=mode)

    async def async_set_hvac_mode(self, hvac_mode: str) -> None:
        self.report(hvac_mode=hvac_mode)


async_setup_entry = platform("climate", Thermostat)
