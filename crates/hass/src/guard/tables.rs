//! What the guard knows of Home Assistant's own services and integrations.

use crate::Service;

/// Domains whose services act on the entities that they are aimed at, and on nothing else.
#[rustfmt::skip]
pub(super) const ENTITY_DOMAINS: &[&str] = &[
    "alarm_control_panel", "alert", "assist_satellite", "automation", "button", "calendar", "camera", "climate",
    "counter", "cover", "date", "datetime", "fan", "humidifier", "image", "image_processing", "input_boolean",
    "input_button", "input_datetime", "input_number", "input_select", "input_text", "lawn_mower", "light", "lock",
    "media_player", "number", "remote", "scene", "schedule", "script", "select", "siren", "switch", "text", "time",
    "timer", "todo", "update", "vacuum", "valve", "water_heater", "weather",
];

/// Classes of cover that keep out light, not people.
pub(crate) const EVERYDAY_COVERS: &[&str] = &["blind", "shade", "curtain", "awning", "shutter"];

/// Domains whose entities a scene on a hub can set.
#[rustfmt::skip]
pub(super) const SET_BY_SCENES: &[&str] = &[
    "alarm_control_panel", "climate", "cover", "fan", "humidifier", "light", "lock", "media_player", "siren", "switch",
    "vacuum", "valve", "water_heater",
];

/// Integrations that work an entity's state out from other states, which no API names.
#[rustfmt::skip]
pub(super) const COMPUTED: &[&str] = &[
    "bayesian", "compensation", "derivative", "filter", "history_stats", "integration", "min_max", "statistics",
    "template", "threshold", "trend", "universal", "utility_meter",
];

/// Covers that people come in by.
pub(crate) const ENTRANCES: &[&str] = &["garage", "gate", "door"];

/// Fields by which an ordinary service moves entities other than its target.
pub(super) const MOVING_FIELDS: &[&str] = &["group_members", "media_player_entity_id", "media_player", "source_player"];

/// Whether this is a domain of entities that can be moved.
pub fn is_entity_domain(domain: &str) -> bool {
    ENTITY_DOMAINS.contains(&domain)
}

/// Whether entities of this domain exist to set off automations.
pub(super) fn is_helper(domain: &str) -> bool {
    domain.starts_with("input_") || matches!(domain, "counter" | "timer")
}

/// The service that a device action of this type calls, for the types that the guard tells apart.
pub(super) fn device_action(domain: &str, kind: &str) -> Option<&'static str> {
    match (domain, kind) {
        ("lock", "lock") => Some("lock"),
        ("cover", "close") => Some("close_cover"),
        ("alarm_control_panel", "arm_away" | "arm_home" | "arm_night" | "arm_vacation") => Some("alarm_arm_away"),
        _ => None,
    }
}

/// Whether a service takes Home Assistant or its machine down.
pub(super) fn is_restart(service: &Service) -> bool {
    matches!(service.parts(), ("homeassistant", "restart" | "stop") | ("hassio", "host_reboot" | "host_shutdown"))
}

/// Whether a service only answers a question.
pub(crate) fn only_reads(service: &Service) -> bool {
    matches!(
        service.parts(),
        ("weather", "get_forecasts")
            | ("calendar", "get_events")
            | ("todo", "get_items")
            | ("schedule", "get_schedule")
            | ("recorder", "get_statistics")
            | ("media_player", "browse_media" | "search_media")
            | ("music_assistant", "search" | "get_library" | "get_queue")
    )
}

/// Whether a service that is no ordinary entity service is known to move nothing but what it names.
pub(super) fn is_harmless(service: &Service) -> bool {
    matches!(
        service.parts(),
        ("notify" | "persistent_notification" | "tts", _)
            | ("homeassistant", "update_entity" | "check_config")
            | ("backup", "create" | "create_automatic")
            | ("hassio", "backup_full" | "backup_partial")
            | ("repairs", "create" | "remove" | "list")
            | ("wake_on_lan", "send_magic_packet")
            | ("utility_meter", "reset" | "calibrate")
            | ("ai_task", "generate_data" | "generate_image")
            | ("logbook", "log")
            | ("system_log", "write")
            | ("frontend", "set_theme")
            | ("shopping_list", "add_item" | "complete_item" | "incomplete_item")
    ) && service.name != "reload"
}
