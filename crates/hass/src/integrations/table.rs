//! The findings, from the source of Home Assistant 2026.11. `docs/reference/devices.md` describes the method.

use super::finding::Behaviour::*;
use super::finding::{Behaviour, Quirk};

const fn row(
    platform: &'static str,
    domain: &'static str,
    translation_key: Option<&'static str>,
    behaviour: Behaviour,
    source: &'static str,
) -> Quirk {
    Quirk { platform, domain, translation_key, behaviour, source }
}

/// Every finding.
#[rustfmt::skip]
pub const TABLE: &[Quirk] = &[
    row("opengarage", "cover", None, OnePulse, "opengarage/cover.py"),
    row("yolink", "cover", None, OnePulse, "yolink/cover.py"),

    row("opengarage", "cover", None, AssumesMotion, "opengarage/cover.py"),
    row("tailwind", "cover", None, AssumesMotion, "tailwind/cover.py"),

    row("netatmo", "cover", None, AssumesResult, "netatmo/cover.py"),
    row("netatmo", "switch", None, AssumesResult, "netatmo/switch.py"),
    row("simplisafe", "lock", None, AssumesResult, "simplisafe/lock.py"),
    row("switchbot_cloud", "lock", None, AssumesResult, "switchbot_cloud/lock.py"),
    row("switchbot_cloud", "switch", None, AssumesResult, "switchbot_cloud/switch.py"),

    row("lifx", "light", None, ReportsAfterFade, "lifx/light.py"),

    row("music_assistant", "media_player", None, AnswersAfterSpeech, "music_assistant/media_player.py"),

    row("lutron_caseta", "cover", None, OpenAtHalfTilt, "lutron_caseta/cover.py"),
    row("switchbot", "cover", Some("cover"), OpenAtHalfTilt, "switchbot/cover.py"),

    row("shelly", "media_player", None, VolumeSteps(10), "shelly/media_player.py"),

    row("nest", "climate", None, TakesModeWithSetPoint, "nest/climate.py"),

    row("broadlink", "climate", None, IgnoresModeWithSetPoint, "broadlink/climate.py"),
    row("deconz", "climate", None, IgnoresModeWithSetPoint, "deconz/climate.py"),
    row("ecobee", "climate", None, IgnoresModeWithSetPoint, "ecobee/climate.py"),
    row("hive", "climate", None, IgnoresModeWithSetPoint, "hive/climate.py"),
    row("home_connect", "climate", None, IgnoresModeWithSetPoint, "home_connect/climate.py"),
    row("homematicip_cloud", "climate", None, IgnoresModeWithSetPoint, "homematicip_cloud/climate.py"),
    row("honeywell", "climate", None, IgnoresModeWithSetPoint, "honeywell/climate.py"),
    row("knx", "climate", None, IgnoresModeWithSetPoint, "knx/climate.py"),
    row("miele", "climate", None, IgnoresModeWithSetPoint, "miele/climate.py"),
    row("modbus", "climate", None, IgnoresModeWithSetPoint, "modbus/climate.py"),
    row("netatmo", "climate", None, IgnoresModeWithSetPoint, "netatmo/climate.py"),
    row("shelly", "climate", None, IgnoresModeWithSetPoint, "shelly/climate.py"),
    row("switchbot", "climate", None, IgnoresModeWithSetPoint, "switchbot/climate.py"),
    row("tado", "climate", None, IgnoresModeWithSetPoint, "tado/climate.py"),
    row("tplink", "climate", None, IgnoresModeWithSetPoint, "tplink/climate.py"),
    row("tuya", "climate", None, IgnoresModeWithSetPoint, "tuya/climate.py"),
    row("yolink", "climate", None, IgnoresModeWithSetPoint, "yolink/climate.py"),

    row("bosch_alarm", "switch", Some("cycling"), OpensEntrance, "bosch_alarm/switch.py"),
    row("bosch_alarm", "switch", Some("locked"), OpensEntrance, "bosch_alarm/switch.py"),
    row("bosch_alarm", "switch", Some("secured"), OpensEntrance, "bosch_alarm/switch.py"),
    row("doorbird", "button", None, OpensEntrance, "doorbird/button.py"),
    row("homee", "button", Some("impulse"), OpensEntrance, "homee/button.py"),
    row("homee", "button", Some("open_partial"), OpensEntrance, "homee/button.py"),
    row("homematicip_cloud", "button", None, OpensEntrance, "homematicip_cloud/button.py"),
    row("matter", "select", Some("door_lock_operating_mode"), OpensEntrance, "matter/select.py"),
    row("microbees", "button", Some("button_gate"), OpensEntrance, "microbees/button.py"),
    row("overkiz", "button", Some("go_to_alias_partial"), OpensEntrance, "overkiz/button.py"),
    row("overkiz", "button", Some("go_to_alias_pedestrian"), OpensEntrance, "overkiz/button.py"),
    row("overkiz", "select", Some("open_closed_partial"), OpensEntrance, "overkiz/select.py"),
    row("overkiz", "select", Some("open_closed_pedestrian"), OpensEntrance, "overkiz/select.py"),
    row("ring", "button", Some("open_door"), OpensEntrance, "ring/button.py"),
    row("switchbot", "button", Some("half_lock"), OpensEntrance, "switchbot/button.py"),
    row("tesla_fleet", "button", Some("homelink"), OpensEntrance, "tesla_fleet/button.py"),
    row("teslemetry", "button", Some("homelink"), OpensEntrance, "teslemetry/button.py"),
    row("tessie", "button", Some("trigger_homelink"), OpensEntrance, "tessie/button.py"),
    row("unifi_access", "button", Some("unlock"), OpensEntrance, "unifi_access/button.py"),
    row("unifi_access", "select", Some("door_lock_rule"), OpensEntrance, "unifi_access/select.py"),
    row("unifi_access", "switch", Some("evacuation"), OpensEntrance, "unifi_access/switch.py"),

    row("doorbird", "button", Some("ir"), NoEntrance, "doorbird/button.py"),
    row("doorbird", "button", Some("reset_favorites"), NoEntrance, "doorbird/button.py"),
    row("home_connect", "button", None, NoEntrance, "home_connect/button.py"),
    row("home_connect", "switch", None, NoEntrance, "home_connect/switch.py"),
    row("peblar", "button", Some("socket_unlock"), NoEntrance, "peblar/button.py"),

    row("bosch_shc", "switch", Some("bypass"), WeakensProtection, "bosch_shc/switch.py"),
    row("bosch_shc", "switch", Some("bypass_infinite"), WeakensProtection, "bosch_shc/switch.py"),
    row("envisalink", "switch", None, WeakensProtection, "envisalink/switch.py"),
    row("matter", "number", Some("auto_relock_timer"), WeakensProtection, "matter/number.py"),
    row("overkiz", "select", Some("active_zones"), WeakensProtection, "overkiz/select.py"),
    row("risco", "switch", Some("bypassed"), WeakensProtection, "risco/switch.py"),
    row("schlage", "select", Some("auto_lock_time"), WeakensProtection, "schlage/select.py"),
    row("totalconnect", "button", Some("bypass"), WeakensProtection, "totalconnect/button.py"),
    row("totalconnect", "button", Some("bypass_all"), WeakensProtection, "totalconnect/button.py"),
    row("unifi_access", "switch", Some("lockdown"), WeakensProtection, "unifi_access/switch.py"),
    row("yale_smart_alarm", "switch", Some("autolock"), WeakensProtection, "yale_smart_alarm/switch.py"),

    row("broadlink", "remote", None, SendsRadioCodes, "broadlink/remote.py"),

    row("generic_hygrostat", "humidifier", None, DrivesSwitch("humidifier"), "generic_hygrostat/humidifier.py"),
    row("generic_thermostat", "climate", None, DrivesSwitch("heater"), "generic_thermostat/climate.py"),

    row("lifx_cloud", "scene", None, SetsEntitiesOf("lifx"), "lifx_cloud/scene.py"),

    // This one is a custom integration, github.com/basnijholt/adaptive-lighting.
    row("adaptive_lighting", "light", None, ServicesStayInDomain, "adaptive_lighting/switch.py"),
    row("androidtv", "media_player", None, ServicesStayInDomain, "androidtv/services.py"),
    row("cast", "media_player", None, ServicesStayInDomain, "cast/services.py"),
    row("ecobee", "climate", None, ServicesStayInDomain, "ecobee/services.py"),
    row("hue", "light", None, ServicesStayInDomain, "hue/services.py"),
    row("lifx", "light", None, ServicesStayInDomain, "lifx/services.py"),
    row("local_file", "camera", None, ServicesStayInDomain, "local_file/services.py"),
    row("media_extractor", "media_player", None, ServicesStayInDomain, "media_extractor/services.py"),
    row("sonos", "media_player", None, ServicesStayInDomain, "sonos/services.py"),
    row("webostv", "media_player", None, ServicesStayInDomain, "webostv/services.py"),
    row("yeelight", "light", None, ServicesStayInDomain, "yeelight/services.py"),
];
