# mypy: disable-error-code="import-not-found, misc"
"""Covers that move at once."""

from typing import Any

from homeassistant.components.cover import CoverEntity, CoverEntityFeature

from .entity import Virtual, platform


class Cover(Virtual, CoverEntity):
    def set_up(self) -> None:
        self.assign(
            is_closed=self.row["state"] == "closed",
            supported_features=CoverEntityFeature(self.given["supported_features"]),
        )

    async def async_open_cover(self, **_data: Any) -> None:
        self.report(is_closed=False)

    async def async_close_cover(self, **_data: Any) -> None:
        self.report(is_closed=True)


async_setup_entry = platform("cover", Cover)
