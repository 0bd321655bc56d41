# mypy: disable-error-code="import-not-found, misc"
"""Locks that turn at once."""

from typing import Any

from homeassistant.components.lock import LockEntity

from .entity import Virtual, platform


class Lock(Virtual, LockEntity):
    def set_up(self) -> None:
        self.assign(is_locked=self.row["state"] == "locked")

    async def async_lock(self, **_data: Any) -> None:
        self.report(is_locked=True)

    async def async_unlock(self, **_data: Any) -> None:
        self.report(is_locked=False)


async_setup_entry = platform("lock", Lock)
