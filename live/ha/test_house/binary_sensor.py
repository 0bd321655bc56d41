# mypy: disable-error-code="import-not-found, misc"
"""Contacts and detectors with a fixed reading."""

from homeassistant.components.binary_sensor import BinarySensorEntity

from .entity import Virtual, platform


class BinarySensor(Virtual, BinarySensorEntity):
    def set_up(self) -> None:
        self.assign(is_on=self.row["state"] == "on")


async_setup_entry = platform("binary_sensor", BinarySensor)
