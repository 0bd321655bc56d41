"""A served read and write beside curl's, for `--tls`. `ha` trusts no private authority."""

from case import Comparison, Group, Peer
from cases.house import LIGHT
from places import SMALL_HOUSE

CURL = "curl -sSf -H 'Authorization: Bearer $HA_TOKEN' $HA_URL/api"
TOGGLE = f"""{CURL}/services/light/toggle -d '{{"entity_id":"{LIGHT}"}}'"""

GROUP = Group(
    places=[SMALL_HOUSE],
    is_served=True,
    comparisons=[
        Comparison('ha-ctl state "Reading Light"', [Peer("curl", f"{CURL}/states/{LIGHT}", 1.0)]),
        Comparison('ha-ctl toggle "Reading Light"', [Peer("curl", TOGGLE, 1.0)]),
    ],
)
