# mypy: disable-error-code="import-not-found, misc"
"""Sensors with a fixed reading."""

from homeassistant.components.sensor import SensorEntity

from .entity import Virtual, platform


class Sensor(Virtual, SensorEntity):
    def set_up(self) -> None:
        unit = self.given["unit_of_measurement"]
        self.assign(native_value=self.row["state"], native_unit_of_measurement=unit)


async_setup_entry = platform("sensor", Sensor)
