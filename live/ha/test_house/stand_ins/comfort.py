# mypy: disable-error-code="import-not-found, misc"
"""Lights, slats, fans, thermostats and players."""

import asyncio
import math
from typing import Any, ClassVar

from homeassistant.components.climate import ClimateEntity, ClimateEntityFeature, HVACMode
from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.fan import FanEntity, FanEntityFeature
from homeassistant.components.light import ColorMode, LightEntity, LightEntityFeature
from homeassistant.components.media_player import MediaPlayerEntity, MediaPlayerEntityFeature

from ..climate import NATIVE
from ..entity import Json
from .hardware import StandIn


class Light(StandIn, LightEntity):
    """Has 99 levels and one colour mode. It reports nothing until a transition has ended."""

    DEFAULTS: ClassVar[Json] = {"level": 99, "mode": "brightness", "hs": [0, 0], "kelvin": 2700}
    _attr_is_on = True
    _attr_supported_features = LightEntityFeature.TRANSITION
    _attr_min_color_temp_kelvin = 2200
    _attr_max_color_temp_kelvin = 4000

    @property
    def color_mode(self) -> ColorMode:
        return ColorMode(self.hardware["mode"])

    @property
    def supported_color_modes(self) -> set[ColorMode]:
        return {self.color_mode}

    @property
    def brightness(self) -> int:
        return round(float(self.reported["level"]) / 99 * 255)

    @property
    def hs_color(self) -> tuple[float, ...]:
        return tuple(self.reported["hs"])

    @property
    def color_temp_kelvin(self) -> int:
        return int(self.reported["kelvin"])

    async def async_turn_on(self, **data: Any) -> None:
        values = {
            "level": round(data.get("brightness", self.brightness) / 255 * 99),
            "hs": data.get("hs_color", self.hardware["hs"]),
            "kelvin": data.get("color_temp_kelvin", self.hardware["kelvin"]),
        }
        if "transition" not in data:
            self.execute("on", **values)
        elif self.deliver("fade"):
            self.after(data["transition"], lambda: self.report(**values))


class Slats(StandIn, CoverEntity):
    """Is open when the slats are level, at a tilt of 50."""

    DEFAULTS: ClassVar[Json] = {"tilt": 0}
    _attr_supported_features = CoverEntityFeature.OPEN_TILT | CoverEntityFeature.CLOSE_TILT

    @property
    def is_closed(self) -> bool:
        return bool(self.reported["tilt"] % 100 == 0)

    @property
    def current_cover_tilt_position(self) -> int:
        return int(self.reported["tilt"])

    async def async_open_cover_tilt(self, **_data: Any) -> None:
        self.execute("open", tilt=50)

    async def async_close_cover_tilt(self, **_data: Any) -> None:
        self.execute("close", tilt=100)


class Fan(StandIn, FanEntity):
    """Rounds a percentage up to the next of four speeds."""

    DEFAULTS: ClassVar[Json] = {"speed": 1}
    _attr_speed_count = 4
    _attr_supported_features = FanEntityFeature.SET_SPEED

    @property
    def percentage(self) -> int:
        return int(self.reported["speed"] * 25)

    async def async_set_percentage(self, percentage: int) -> None:
        self.execute("speed", speed=math.ceil(percentage / 25))


class Thermostat(StandIn, ClimateEntity):
    """Shows a new mode late, and applies a set point to the mode that it shows."""

    DEFAULTS: ClassVar[Json] = {"mode": "off", "heat": 17, "cool": 25}
    _attr_supported_features = (
        ClimateEntityFeature.TARGET_TEMPERATURE | ClimateEntityFeature.TARGET_TEMPERATURE_RANGE
    )

    def __init__(self, row: Json) -> None:
        super().__init__(row)
        self._attr_hvac_modes = [HVACMode.OFF, HVACMode.HEAT, HVACMode.COOL, HVACMode.HEAT_COOL]
        self._show_set_points()

    def assume(self, **values: Any) -> None:
        self.reported.update(values)
        self._show_set_points()
        self.async_write_ha_state()

    def _show_set_points(self) -> None:
        mode = self.reported["mode"]
        self._attr_hvac_mode = HVACMode(mode)
        shown = {
            "temperature_unit": "°C",
            "target_temperature": self.reported.get(mode),
            "target_temperature_low": self.reported["heat"] if mode == "heat_cool" else None,
            "target_temperature_high": self.reported["cool"] if mode == "heat_cool" else None,
        }
        for name, value in shown.items():
            setattr(self, f"_attr_{NATIVE}{name}", value)

    async def async_set_hvac_mode(self, hvac_mode: HVACMode) -> None:
        self.execute("mode", mode=hvac_mode.value)

    async def async_set_temperature(self, **data: Any) -> None:
        self.set_point(self.reported["mode"], data)

    def set_point(self, mode: str, data: Json) -> None:
        """Apply the set point that fits `mode`, and drop any other."""
        if mode == "heat_cool" and "target_temp_low" in data:
            self.execute("range", heat=data["target_temp_low"], cool=data["target_temp_high"])
        elif mode in ("heat", "cool") and "temperature" in data:
            self.execute("set point", **{mode: data["temperature"]})


class OneCallThermostat(Thermostat):
    """Also takes a mode beside a set point."""

    async def async_set_temperature(self, **data: Any) -> None:
        if "hvac_mode" in data:
            await self.async_set_hvac_mode(data["hvac_mode"])
        self.set_point(self.hardware["mode"], data)


class Player(StandIn, MediaPlayerEntity):
    """Has ten volume steps, leaves the network when off, and answers only after it has spoken."""

    DEFAULTS: ClassVar[Json] = {"state": "idle", "volume": 2, "seconds": 30}
    _attr_supported_features = (
        MediaPlayerEntityFeature.TURN_OFF
        | MediaPlayerEntityFeature.VOLUME_SET
        | MediaPlayerEntityFeature.PLAY_MEDIA
        | MediaPlayerEntityFeature.MEDIA_ANNOUNCE
    )

    @property
    def available(self) -> bool:
        return bool(self.reported["state"] != "off")

    @property
    def state(self) -> str:
        return str(self.reported["state"])

    @property
    def volume_level(self) -> float:
        return float(self.reported["volume"] / 10)

    async def async_turn_off(self) -> None:
        self.execute("off", state="off")

    async def async_set_volume_level(self, volume: float) -> None:
        self.execute("volume", volume=round(volume * 10))

    async def async_play_media(self, *_media: str, **_data: Any) -> None:
        self.execute("announce", state="playing")
        await asyncio.sleep(self.hardware["seconds"])


KINDS: dict[str, type[StandIn]] = {
    "climate": Thermostat,
    "fan": Fan,
    "light": Light,
    "media_player": Player,
    "one_call_thermostat": OneCallThermostat,
    "slats": Slats,
}
