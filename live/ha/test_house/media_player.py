# mypy: disable-error-code="import-not-found, misc"
"""Players that search, browse and play the house's `tracks`. No demo player does all three."""

from typing import Any

from homeassistant.components.media_player import (
    BrowseMedia,
    MediaPlayerEntity,
    MediaPlayerEntityFeature,
    SearchMedia,
    SearchMediaQuery,
)

from .entity import DOMAIN, Json, Virtual, platform


class Player(Virtual, MediaPlayerEntity):
    def set_up(self) -> None:
        self._playing = 0
        self.assign(
            state=self.row["state"],
            supported_features=MediaPlayerEntityFeature(self.given["supported_features"]),
            volume_level=self.given["volume_level"],
            is_volume_muted=False,
            shuffle=False,
            repeat="off",
        )

    @property
    def _tracks(self) -> list[Json]:
        return list(self.hass.data[DOMAIN]["tracks"])

    async def async_search_media(self, query: SearchMediaQuery) -> SearchMedia:
        wanted = query.search_query.lower()
        hits = [t for t in self._tracks if wanted in f"{t['title']} {t['artist']}".lower()]
        return SearchMedia(result=[_item(track) for track in hits])

    async def async_browse_media(self, *_place: str | None, **_named: str | None) -> BrowseMedia:
        return BrowseMedia(
            title="Library",
            media_class="directory",
            media_content_type="library",
            media_content_id="library",
            can_play=False,
            can_expand=True,
            children=[_item(track) for track in self._tracks],
        )

    async def async_play_media(self, media_type: str, media_id: str, **_options: Any) -> None:
        ids = [track["id"] for track in self._tracks]
        if media_id in ids:
            self._play(ids.index(media_id))
            return
        self.assign(media_title=None, media_artist=None)
        self.report(state="playing", media_content_type=media_type, media_content_id=media_id)

    def _play(self, position: int) -> None:
        self._playing = position % len(self._tracks)
        track = self._tracks[self._playing]
        self.assign(media_title=track["title"], media_artist=track["artist"])
        self.report(state="playing", media_content_type="music", media_content_id=track["id"])

    async def async_media_next_track(self) -> None:
        self._play(self._playing + 1)

    async def async_media_previous_track(self) -> None:
        self._play(self._playing - 1)

    async def async_media_play(self) -> None:
        self.report(state="playing")

    async def async_media_pause(self) -> None:
        self.report(state="paused")

    async def async_media_stop(self) -> None:
        self.report(state="idle")

    async def async_set_volume_level(self, volume: float) -> None:
        self.report(volume_level=volume)

    async def async_mute_volume(self, mute: bool) -> None:
        self.report(is_volume_muted=mute)

    async def async_set_shuffle(self, shuffle: bool) -> None:
        self.report(shuffle=shuffle)

    async def async_set_repeat(self, repeat: str) -> None:
        self.report(repeat=repeat)


def _item(track: Json) -> BrowseMedia:
    return BrowseMedia(
        title=track["title"],
        media_class="track",
        media_content_type="music",
        media_content_id=track["id"],
        can_play=True,
        can_expand=False,
    )


async_setup_entry = platform("media_player", Player)
