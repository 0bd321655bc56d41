//! A command for a device, its reaction, and checks of its values.

use crate::error::{ApiError, Result};
use crate::json::{Fields, Map};
use crate::model::{Entity, Patch};

pub struct DeviceCommand<'a> {
    pub service: &'a str,
    pub data: &'a Map,
}

pub enum Reaction {
    /// It is done at once.
    Now(Patch),
    /// It shows the first patch, then the second; the call waits for both, as with a lock.
    Working(Patch, Patch),
    /// The same, but the call returns after the first, as with a cover.
    Travelling(Patch, Patch),
}

/// The field `key`, if it is one of the choices in the entity's attribute `list`.
pub(super) fn chosen<'a>(entity: &Entity, data: &'a Map, key: &str, list: &str) -> Result<&'a str> {
    let (choice, choices) = (data.text(key).unwrap_or_default(), entity.memory.texts(list));
    if choices.contains(&choice) {
        return Ok(choice);
    }
    let (translation_key, noun, plural) = match key {
        "fan_mode" => ("not_valid_fan_mode", "Fan mode", "fan modes"),
        "hvac_mode" => ("not_valid_hvac_mode", "HVAC mode", "HVAC modes"),
        "operation_mode" => ("not_valid_operation_mode", "Operation mode", "operation modes"),
        "preset_mode" => ("not_valid_preset_mode", "Preset mode", "preset modes"),
        "option" => ("not_valid_option", "Option", "options"),
        _ => ("not_valid_swing_mode", "Swing mode", "swing modes"),
    };
    let reason = format!("{noun} {choice} is not valid. Valid {plural} are: {}", choices.join(", "));
    Err(ApiError::Validation(translation_key, reason))
}

/// The range between two of the entity's attributes, open-ended where one is absent.
pub(super) fn limits(entity: &Entity, low: &str, high: &str) -> (f64, f64) {
    (entity.memory.number(low).unwrap_or(f64::MIN), entity.memory.number(high).unwrap_or(f64::MAX))
}
