# mypy: disable-error-code="import-not-found, misc"
"""A speech engine for `tts.speak`, which the demo integration lacks."""

from typing import Any

from homeassistant.components.demo.tts import DemoProvider
from homeassistant.components.tts import TextToSpeechEntity

from .entity import Json, Virtual, platform


class Voice(Virtual, TextToSpeechEntity):
    def set_up(self) -> None:
        self.assign(default_language="en", supported_languages=["en", "de"])

    def get_tts_audio(self, message: str, language: str, options: Json) -> Any:
        return DemoProvider(language).get_tts_audio(message, language, options)


async_setup_entry = platform("tts", Voice)
