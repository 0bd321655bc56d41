"""ha-ctl's everyday commands, beside the other Home Assistant clients."""

from case import Comparison, Group, Peer
from places import ALL_STATES, HOUSES
from stage import Stage

LIGHT = "light.bed_light"
HA_TOGGLE = f"ha service call light.toggle --entity {LIGHT} --yes"
HA_SET = f"""ha service call light.turn_on --entity {LIGHT} --data '{{"brightness_pct":$NUMBER}}'"""


def set_up(stage: Stage) -> None:
    """moltbot-ha does not start without a settings file. ha-ctl reads the same one."""
    settings = stage.home / ".config/moltbot-ha/config.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text(f'[server]\nurl = "{stage.env["HA_URL"]}"\n')


def read(words: str, ha: str, goal: float) -> Comparison:
    """moltbot-ha takes the same words as ha-ctl."""
    peers = [Peer("ha", ha, goal), Peer("moltbot-ha", f"moltbot-ha {words}")]
    return Comparison(f"ha-ctl {words}", peers)


def write(words: str, ha: str, goal: float | None) -> Comparison:
    """By default, moltbot-ha wants even a light confirmed."""
    peers = [Peer("ha", ha, goal), Peer("moltbot-ha", f"moltbot-ha {words} --force")]
    return Comparison(f"ha-ctl {words}", peers)


GROUP = Group(
    places=HOUSES,
    set_up=set_up,
    comparisons=[
        read(f"state {LIGHT}", f"ha entity get {LIGHT}", 0.5),
        read("list light", "ha entity list --domain light", 0.5),
        write(f"toggle {LIGHT}", HA_TOGGLE, 0.75),
        Comparison('ha-ctl toggle "Reading Light"', [Peer("ha, by id", HA_TOGGLE, 1.0)]),
        write(f"set {LIGHT} brightness_pct=$NUMBER", f"{HA_SET} --yes", None),
        Comparison("ha-ctl list", [ALL_STATES]),
        Comparison("ha-ctl list --json", [ALL_STATES]),
    ],
)
