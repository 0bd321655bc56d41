"""ha-ctl's everyday commands in their own processes, beside the other Home Assistant clients."""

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


def beside_ha(words: str, ha: str, goal: float | None) -> Comparison:
    """One command beside the fastest peer."""
    return Comparison(f"ha-ctl {words}", [Peer("ha", ha, goal)])


def beside_command(sentence: str, words: str) -> Comparison:
    """A sentence beside the command that it stands for."""
    return Comparison(f'ha-ctl do "{sentence}"', [Peer("the command", f"ha-ctl {words}", 1.5)])


def beside_moltbot(words: str, extra: str = "") -> Comparison:
    """It gets rounds of its own, as it leaves the caches cold for whatever follows it."""
    return Comparison(f"ha-ctl {words}", [Peer("moltbot-ha", f"moltbot-ha {words} {extra}")])


SENTENCES = [
    beside_command("toggle the reading light", 'toggle "Reading Light"'),
    beside_command("set the reading light to 40%", 'set "Reading Light" brightness_pct=40'),
    beside_command("is the porch light on", 'state "Porch Light"'),
]

GROUP = Group(
    places=HOUSES,
    set_up=set_up,
    comparisons=[
        beside_ha(f"state {LIGHT}", f"ha entity get {LIGHT}", 0.7),
        beside_ha("list light", "ha entity list --domain light", 0.7),
        beside_ha(f"toggle {LIGHT}", HA_TOGGLE, 1.0),
        Comparison('ha-ctl toggle "Reading Light"', [Peer("ha, by id", HA_TOGGLE, 1.35)]),
        beside_ha(f"set {LIGHT} brightness_pct=$NUMBER", f"{HA_SET} --yes", None),
        *SENTENCES,
        Comparison("ha-ctl list", [ALL_STATES]),
        Comparison("ha-ctl list --json", [ALL_STATES]),
        beside_moltbot(f"state {LIGHT}"),
        # By default, moltbot-ha wants even a light confirmed.
        beside_moltbot(f"toggle {LIGHT}", "--force"),
    ],
)
