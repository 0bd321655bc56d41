"""A household's commands, beside one curl of all states; and a routine beside its steps."""

import json

from case import Comparison, Group, Peer
from places import ALL_STATES, HOUSES
from stage import Stage

LIGHTS = ["bed_light", "ceiling_lights", "kitchen_lights", "porch", "office_lamp"]
STEPS = [f"toggle light.{light}" for light in LIGHTS * 2]
ROUTINE = json.dumps([{"type": "ha", "cmd": step} for step in STEPS])

# Pairs of commands, each of which gives the other something to do.
OPPOSITES = [
    ("ha-ctl on 'bedroom lights'", "ha-ctl off 'bedroom lights'"),
    ("ha-ctl open cover.bedroom_blinds", "ha-ctl close cover.bedroom_blinds"),
    ("ha-ctl unlock lock.side_door --force", "ha-ctl lock lock.side_door --force"),
    ("music-ctl pause", "music-ctl play"),
    ("music-ctl next --player walkman", "music-ctl prev --player walkman"),
    ("music-ctl mute on", "music-ctl mute off"),
    ("music-ctl group kitchen --player walkman", "music-ctl ungroup walkman"),
]
ADD_EVENT = "calendar-ctl add Optician --start 2035-03-18T14:00:00"
REMIND = "calendar-ctl remind Coffee --at 'tomorrow 9am'"
SAVE_SCENE = """routine-ctl create-scene cozy --entities '{"light.porch": "on"}' --force"""
SAVE_ROUTINE = f"routine-ctl create-routine spare --steps '{ROUTINE}' --force"
# Each command, with what has to come before it.
PREPARED = {
    "ha-ctl undo": "ha-ctl toggle light.porch",
    "ha-ctl todo done Tea": "ha-ctl todo add Tea",
    "ha-ctl stop media_player.walkman": "music-ctl play --player walkman",
    "music-ctl stop --player walkman": "music-ctl play --player walkman",
    "music-ctl volume $NUMBER% --player walkman": "music-ctl play --player walkman",
    "music-ctl shuffle on --player walkman": "music-ctl play --player walkman",
    "music-ctl repeat all --player walkman": "music-ctl play --player walkman",
    "routine-ctl delete-scene cozy": SAVE_SCENE,
    "routine-ctl delete-routine spare": SAVE_ROUTINE,
    "calendar-ctl delete Optician --on 2035-03-18": ADD_EVENT,
    "calendar-ctl cancel-reminder Coffee": REMIND,
}
PLAIN = [
    "ha-ctl overview",
    "ha-ctl state 'bedroom temperature'",
    "ha-ctl find 'lamp in the study'",
    "ha-ctl list light --area upstairs",
    "ha-ctl areas",
    "ha-ctl services light.turn_on",
    "ha-ctl history light.bed_light",
    "ha-ctl why lock.front_door",
    "ha-ctl log",
    "ha-ctl guard",
    "ha-ctl wait switch.main_breaker on",
    "ha-ctl camera snapshot camera.demo_camera",
    "ha-ctl test",
    "ha-ctl call light.toggle area_id=bedroom",
    "ha-ctl say Dinner --player media_player.jukebox",
    "ha-ctl notify Dinner",
    "ha-ctl todo list",
    "ha-ctl todo add 'Milk $NUMBER'",
    "routine-ctl list-scenes",
    "routine-ctl list-scripts",
    "routine-ctl list-routines",
    "routine-ctl show ten",
    "routine-ctl trigger 'movie mode'",
    "routine-ctl trigger 'workbench on'",
    SAVE_SCENE,
    "music-ctl players",
    "music-ctl now-playing",
    "music-ctl search jazz --player jukebox",
    "music-ctl play jazz --player jukebox",
    "calendar-ctl today",
    "calendar-ctl upcoming",
    "calendar-ctl calendars",
    "calendar-ctl when 'tomorrow 7pm'",
    "calendar-ctl add Choir --start 2035-04-18T19:00:00",
    "calendar-ctl snooze Oven --for 1m",
    "calendar-ctl reminders",
    "calendar-ctl remind Tea --at 'tomorrow 9am'",
]


def set_up(stage: Stage) -> None:
    """Saves what the commands need, and lets the recorder catch up with the start of the server."""
    stage.run(f"routine-ctl create-routine ten --steps '{ROUTINE}'")
    stage.run("calendar-ctl remind Oven --at 'tomorrow 9am'\nha-ctl on media_player.kitchen")
    stage.run("ha-ctl call media_player.media_pause entity_id=all\nmusic-ctl play --player walkman")
    stage.run("music-ctl next --player walkman")
    stage.run("music-ctl volume 50 --player walkman\nha-ctl why lock.front_door")


GROUP = Group(
    places=HOUSES,
    set_up=set_up,
    comparisons=[
        *(Comparison(command, [ALL_STATES], before) for before, command in OPPOSITES),
        *(Comparison(command, [ALL_STATES], before) for command, before in OPPOSITES),
        *(Comparison(command, [ALL_STATES], before) for command, before in PREPARED.items()),
        *(Comparison(command, [ALL_STATES]) for command in PLAIN),
        Comparison(
            "routine-ctl run ten",
            [Peer("ten calls", "\n".join(f"ha-ctl {step}" for step in STEPS), 1 / 3)],
        ),
    ],
)
