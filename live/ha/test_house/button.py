# mypy: disable-error-code="import-not-found, misc"
"""Buttons that only note when they were pressed."""

from homeassistant.components.button import ButtonEntity

from .entity import Virtual, platform


class Button(Virtual, ButtonEntity):
    async def async_press(self) -> None:
        """The base class records the time."""


async_setup_entry = platform("button", Button)
