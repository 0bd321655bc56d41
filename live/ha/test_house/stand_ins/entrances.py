# mypy: disable-error-code="import-not-found, misc"
"""Doors, locks, alarms, and the plain entities through which some integrations open a door."""

import asyncio
from typing import Any, ClassVar

from homeassistant.components import alarm_control_panel as alarm
from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.components.button import ButtonEntity
from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.lock import LockEntity
from homeassistant.components.remote import RemoteEntity
from homeassistant.components.select import SelectEntity
from homeassistant.components.switch import SwitchEntity
from homeassistant.exceptions import HomeAssistantError

from ..entity import Json
from .hardware import REPORT_DELAY, StandIn


class PulseDoor(StandIn, CoverEntity):
    """Every command is the same pulse, and a contact tells only `open` from `closed`."""

    DEFAULTS: ClassVar[Json] = {"door": "closed", "seconds": REPORT_DELAY}
    _attr_supported_features = (
        CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE | CoverEntityFeature.STOP
    )

    @property
    def is_closed(self) -> bool:
        return bool(self.reported["door"] == "closed")

    @property
    def is_opening(self) -> bool:
        return bool(self.reported["door"] == "opening")

    async def async_open_cover(self, **_data: Any) -> None:
        if self.deliver("pulse"):
            other_end = "open" if self.hardware["door"] == "closed" else "closed"
            self.after(self.hardware["seconds"], lambda: self.report(door=other_end))

    async_close_cover = async_stop_cover = async_open_cover


class RefusingDoor(PulseDoor):
    """Shows `opening` before it asks the controller, and keeps that when the controller refuses."""

    async def async_open_cover(self, **_data: Any) -> None:
        self.assume(door="opening")
        await asyncio.sleep(REPORT_DELAY)
        raise HomeAssistantError("The controller has disabled this door")


class Lock(StandIn, LockEntity):
    """Shows `locking` as soon as it is asked, whether or not the command arrives."""

    DEFAULTS: ClassVar[Json] = {"bolt": "unlocked"}

    @property
    def is_locked(self) -> bool:
        return bool(self.reported["bolt"] == "locked")

    @property
    def is_locking(self) -> bool:
        return bool(self.reported["bolt"] == "locking")

    async def async_lock(self, **_data: Any) -> None:
        self.assume(bolt="locking")
        self.execute("lock", bolt="locked")


class AssumingLock(Lock):
    """Shows `locked` as soon as it is asked."""

    async def async_lock(self, **_data: Any) -> None:
        self.execute("lock", bolt="locked")
        self.assume(bolt="locked")


class Alarm(StandIn, alarm.AlarmControlPanelEntity):
    """Shows `arming` before its provider has checked the code, which is 1234."""

    DEFAULTS: ClassVar[Json] = {"mode": "disarmed"}
    _attr_supported_features = alarm.AlarmControlPanelEntityFeature.ARM_AWAY

    @property
    def alarm_state(self) -> alarm.AlarmControlPanelState:
        return alarm.AlarmControlPanelState(self.reported["mode"])

    async def async_alarm_arm_away(self, code: str | None = None) -> None:
        self.assume(mode="arming")
        await asyncio.sleep(REPORT_DELAY)
        is_accepted = code == "1234" and self.deliver("arm")
        self.report(mode="armed_away" if is_accepted else "disarmed")
        if not is_accepted:
            raise HomeAssistantError("The provider refused the code")


class Button(StandIn, ButtonEntity):
    async def async_press(self) -> None:
        self.deliver("press")


class Contact(StandIn, BinarySensorEntity):
    _attr_is_on = False


class Switch(StandIn, SwitchEntity):
    DEFAULTS: ClassVar[Json] = {"on": False}

    @property
    def is_on(self) -> bool:
        return bool(self.reported["on"])

    async def async_turn_on(self, **_data: Any) -> None:
        self.execute("on", on=True)

    async def async_turn_off(self, **_data: Any) -> None:
        self.execute("off", on=False)


class Select(StandIn, SelectEntity):
    DEFAULTS: ClassVar[Json] = {"options": [], "option": None}

    @property
    def options(self) -> list[str]:
        return list(self.hardware["options"])

    @property
    def current_option(self) -> Any:
        return self.reported["option"]

    async def async_select_option(self, option: str) -> None:
        self.execute(option, option=option)


class Remote(StandIn, RemoteEntity):
    _attr_is_on = True

    async def async_send_command(self, command: list[str], **_data: Any) -> None:
        self.deliver(" ".join(command))


KINDS: dict[str, type[StandIn]] = {
    "alarm_control_panel": Alarm,
    "assuming_lock": AssumingLock,
    "binary_sensor": Contact,
    "button": Button,
    "cover": PulseDoor,
    "lock": Lock,
    "refusing_door": RefusingDoor,
    "remote": Remote,
    "select": Select,
    "switch": Switch,
}
