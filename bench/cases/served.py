"""ha-ctl's everyday commands while the daemon runs, beside the fastest peer's by id."""

from case import Comparison, Group, Peer
from cases.house import HA_SET, HA_TOGGLE, LIGHT, SENTENCES, beside_ha
from places import ALL_STATES, HOUSES

HA_STATE = f"ha entity get {LIGHT}"

GROUP = Group(
    places=HOUSES,
    is_served=True,
    comparisons=[
        beside_ha(f"state {LIGHT}", HA_STATE, 0.4),
        beside_ha('state "Reading Light"', HA_STATE, 0.4),
        beside_ha('state "lamp in the office"', HA_STATE, 0.4),
        beside_ha("list light", "ha entity list --domain light", 0.4),
        beside_ha(f"toggle {LIGHT}", HA_TOGGLE, 0.6),
        Comparison('ha-ctl toggle "Reading Light"', [Peer("ha, by id", HA_TOGGLE, 0.6)]),
        beside_ha(f"set {LIGHT} brightness_pct=$NUMBER", f"{HA_SET} --yes", None),
        *SENTENCES,
        Comparison("ha-ctl list", [ALL_STATES]),
        Comparison("ha-ctl list --json", [ALL_STATES]),
    ],
)
