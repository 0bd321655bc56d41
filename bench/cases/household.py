"""A household's questions, beside one curl of all states; and a routine beside its steps."""

import json

from case import Comparison, Group, Peer
from places import ALL_STATES, HOUSES
from stage import Stage

LIGHTS = ["bed_light", "ceiling_lights", "kitchen_lights", "porch", "office_lamp"]
STEPS = [f"toggle light.{light}" for light in LIGHTS * 2]
READS = [
    "ha-ctl overview",
    "ha-ctl history light.bed_light",
    "ha-ctl why lock.front_door",
    "ha-ctl todo list",
    "routine-ctl list-scenes",
    "music-ctl now-playing",
    "calendar-ctl upcoming",
    "calendar-ctl reminders",
]


def set_up(stage: Stage) -> None:
    """Saves the routine, and lets the recorder catch up with the start of the server."""
    steps = json.dumps([{"type": "ha", "cmd": step} for step in STEPS])
    stage.run(f"routine-ctl create-routine ten --steps '{steps}'\nha-ctl why lock.front_door")


GROUP = Group(
    places=HOUSES,
    set_up=set_up,
    comparisons=[
        *(Comparison(read, [ALL_STATES]) for read in READS),
        Comparison("calendar-ctl remind Tea --at 'tomorrow 9am'", [ALL_STATES]),
        Comparison(
            "routine-ctl run ten",
            [Peer("ten calls", "\n".join(f"ha-ctl {step}" for step in STEPS), 1 / 3)],
        ),
    ],
)
