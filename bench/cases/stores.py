"""The commands that work on the data folder, beside one curl of a small house's states."""

from case import Comparison, Group
from places import ALL_STATES, SMALL_HOUSE
from stage import Stage

ADD_JOB = "schedule-ctl add --every 'weekday at 7:30am' --name spare -- ha-ctl on porch"
# Each command, with what has to come before it.
PREPARED = {
    "schedule-ctl remove spare": ADD_JOB,
    "schedule-ctl enable porch": "schedule-ctl disable porch",
    "schedule-ctl resume": "schedule-ctl pause --until 'in 3 days'",
    "character-ctl switch Aria": "character-ctl switch default",
    "character-ctl unmap hall.local": "character-ctl map hall.local aria",
    "mode-ctl private": "mode-ctl auto",
    "mode-ctl clear-override coding": "mode-ctl override coding public",
    "agent-ctl delete spare": "agent-ctl ask -c spare go private",
}
PLAIN = [
    "schedule-ctl add --every 'day at 9pm' -- ha-ctl off light.porch",
    "schedule-ctl list",
    "schedule-ctl show porch",
    "schedule-ctl run porch",
    "schedule-ctl history",
    "schedule-ctl failures",
    "schedule-ctl dismiss",
    "schedule-ctl tick",
    "character-ctl list",
    "character-ctl info Aria",
    "mode-ctl status",
    "mode-ctl list-overrides",
    "memory-ctl write today 'Parcel $NUMBER has come'",
    "memory-ctl get today",
    "memory-ctl export",
    "skill-ctl describe music",
    "agent-ctl list",
    "agent-ctl show",
    "homeai policy explain ha-ctl unlock",
]


def set_up(stage: Stage) -> None:
    """Stores what the commands need."""
    stage.run("schedule-ctl add --every 1h --name porch -- ha-ctl toggle light.porch")
    stage.run("character-ctl create Aria\nagent-ctl ask -c main toggle the bed light")


GROUP = Group(
    places=[SMALL_HOUSE],
    set_up=set_up,
    comparisons=[
        *(Comparison(command, [ALL_STATES], before) for command, before in PREPARED.items()),
        *(Comparison(command, [ALL_STATES]) for command in PLAIN),
    ],
)
