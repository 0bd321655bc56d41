# mypy: disable-error-code="import-not-found, misc, call-arg"
"""The integration's one config entry."""

from typing import Any

from homeassistant.config_entries import ConfigFlow

from .entity import DOMAIN


class Flow(ConfigFlow, domain=DOMAIN):
    """Asks nothing."""

    async def async_step_import(self, _data: None) -> Any:
        """Create the entry."""
        return self.async_create_entry(title="Test house", data={})
