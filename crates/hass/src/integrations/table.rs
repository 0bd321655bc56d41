//! The findings, from the source of Home Assistant 2026.11. `docs/devices.md` describes the method.

use super::Behaviour::{
    AnswersAfterSpeech, AssumesMotion, AssumesResult, IgnoresModeWithSetPoint, OnePulse, OpenAtHalfTilt,
    ReportsAfterFade, TakesModeWithSetPoint, VolumeSteps,
};
use super::{Behaviour, Finding};

const fn row(
    platform: &'static str,
    domain: &'static str,
    translation_key: Option<&'static str>,
    behaviour: Behaviour,
    source: &'static str,
) -> Finding {
    Finding { platform, domain, translation_key, behaviour, source }
}

/// Every finding.
#[rustfmt::skip]
pub const TABLE: &[Finding] = &[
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
];
