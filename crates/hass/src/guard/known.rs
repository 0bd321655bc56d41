//! What the source of Home Assistant's integrations says of their entities and services.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It opens a gate or door.
    OpensEntrance,
    /// It takes a zone of an alarm, or a lock's own locking, out of service.
    WeakensProtection,
    /// It sends any radio code that it has learnt or is given.
    SendsRadioCodes,
    /// It opens no entrance, whatever its name says.
    NoEntrance,
    /// It is a helper that turns the switch in this field of its options on and off.
    DrivesSwitch(&'static str),
    /// It is a scene for the entities of this other integration.
    SetsEntitiesOf(&'static str),
    /// The integration's own services move only entities of these domains.
    ServicesMove(&'static [&'static str]),
}

use Kind::*;

#[rustfmt::skip]
const ROWS: &[(&str, &str, Option<&str>, Kind, &str)] = &[
    ("ring", "button", Some("open_door"), OpensEntrance, "ring/button.py"),
    ("unifi_access", "button", Some("unlock"), OpensEntrance, "unifi_access/button.py"),
    ("unifi_access", "select", Some("door_lock_rule"), OpensEntrance, "unifi_access/select.py"),
    ("unifi_access", "switch", Some("evacuation"), OpensEntrance, "unifi_access/switch.py"),
    ("unifi_access", "switch", Some("lockdown"), WeakensProtection, "unifi_access/switch.py"),
    ("doorbird", "button", Some("ir"), NoEntrance, "doorbird/button.py"),
    ("doorbird", "button", Some("reset_favorites"), NoEntrance, "doorbird/button.py"),
    ("doorbird", "button", None, OpensEntrance, "doorbird/button.py"),
    ("bosch_alarm", "switch", Some("locked"), OpensEntrance, "bosch_alarm/switch.py"),
    ("bosch_alarm", "switch", Some("secured"), OpensEntrance, "bosch_alarm/switch.py"),
    ("bosch_alarm", "switch", Some("cycling"), OpensEntrance, "bosch_alarm/switch.py"),
    ("homematicip_cloud", "button", None, OpensEntrance, "homematicip_cloud/button.py"),
    ("microbees", "button", Some("button_gate"), OpensEntrance, "microbees/button.py"),
    ("overkiz", "select", Some("open_closed_pedestrian"), OpensEntrance, "overkiz/select.py"),
    ("overkiz", "select", Some("open_closed_partial"), OpensEntrance, "overkiz/select.py"),
    ("overkiz", "button", Some("go_to_alias_pedestrian"), OpensEntrance, "overkiz/button.py"),
    ("overkiz", "button", Some("go_to_alias_partial"), OpensEntrance, "overkiz/button.py"),
    ("homee", "button", Some("open_partial"), OpensEntrance, "homee/button.py"),
    ("homee", "button", Some("impulse"), OpensEntrance, "homee/button.py"),
    ("switchbot", "button", Some("half_lock"), OpensEntrance, "switchbot/button.py"),
    ("matter", "select", Some("door_lock_operating_mode"), OpensEntrance, "matter/select.py"),
    ("tesla_fleet", "button", Some("homelink"), OpensEntrance, "tesla_fleet/button.py"),
    ("teslemetry", "button", Some("homelink"), OpensEntrance, "teslemetry/button.py"),
    ("tessie", "button", Some("trigger_homelink"), OpensEntrance, "tessie/button.py"),
    ("overkiz", "select", Some("active_zones"), WeakensProtection, "overkiz/select.py"),
    ("bosch_shc", "switch", Some("bypass"), WeakensProtection, "bosch_shc/switch.py"),
    ("bosch_shc", "switch", Some("bypass_infinite"), WeakensProtection, "bosch_shc/switch.py"),
    ("envisalink", "switch", None, WeakensProtection, "envisalink/switch.py"),
    ("risco", "switch", Some("bypassed"), WeakensProtection, "risco/switch.py"),
    ("totalconnect", "button", Some("bypass"), WeakensProtection, "totalconnect/button.py"),
    ("totalconnect", "button", Some("bypass_all"), WeakensProtection, "totalconnect/button.py"),
    ("matter", "number", Some("auto_relock_timer"), WeakensProtection, "matter/number.py"),
    ("schlage", "select", Some("auto_lock_time"), WeakensProtection, "schlage/select.py"),
    ("yale_smart_alarm", "switch", Some("autolock"), WeakensProtection, "yale_smart_alarm/switch.py"),
    ("zha", "switch", Some("auto_relock"), WeakensProtection, "zha/strings.json"),
    ("broadlink", "remote", None, SendsRadioCodes, "broadlink/remote.py"),
    ("home_connect", "button", None, NoEntrance, "home_connect/button.py"),
    ("home_connect", "switch", None, NoEntrance, "home_connect/switch.py"),
    ("peblar", "button", Some("socket_unlock"), NoEntrance, "peblar/button.py"),
    ("generic_thermostat", "climate", None, DrivesSwitch("heater"), "generic_thermostat/climate.py"),
    ("generic_hygrostat", "humidifier", None, DrivesSwitch("humidifier"), "generic_hygrostat/humidifier.py"),
    ("lifx_cloud", "scene", None, SetsEntitiesOf("lifx"), "lifx_cloud/scene.py"),
    ("ecobee", "", None, ServicesMove(&["climate"]), "ecobee/services.yaml"),
    ("sonos", "", None, ServicesMove(&["media_player"]), "sonos/services.yaml"),
    ("webostv", "", None, ServicesMove(&["media_player"]), "webostv/services.yaml"),
    ("androidtv", "", None, ServicesMove(&["media_player"]), "androidtv/services.yaml"),
    ("cast", "", None, ServicesMove(&["media_player"]), "cast/services.yaml"),
    ("media_extractor", "", None, ServicesMove(&["media_player"]), "media_extractor/services.yaml"),
    ("lifx", "", None, ServicesMove(&["light"]), "lifx/services.yaml"),
    ("yeelight", "", None, ServicesMove(&["light"]), "yeelight/services.yaml"),
    ("local_file", "", None, ServicesMove(&["camera"]), "local_file/services.yaml"),
    ("utility_meter", "", None, ServicesMove(&["select"]), "utility_meter/services.yaml"),
    ("wake_on_lan", "", None, ServicesMove(&[]), "wake_on_lan/services.yaml"),
];

pub(super) fn kind(platform: &str, domain: &str, key: Option<&str>) -> Option<Kind> {
    ROWS.iter().find(|row| row.0 == platform && row.1 == domain && (row.2.is_none() || row.2 == key)).map(|row| row.3)
}

pub(super) fn moved_by_services_of(platform: &str) -> Option<&'static [&'static str]> {
    match kind(platform, "", None)? {
        ServicesMove(domains) => Some(domains),
        _ => None,
    }
}
