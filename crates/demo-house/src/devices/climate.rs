//! Thermostats, water heaters and fans.

use serde_json::Value;

use super::command::{DeviceCommand, chosen, limits};
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map};
use crate::model::{Entity, Patch};

/// Each temperature field, with the feature bit that it needs.
const TEMPERATURES: [(&str, u64); 3] = [("temperature", 1), ("target_temp_low", 2), ("target_temp_high", 2)];

pub fn thermostat(entity: &Entity, &DeviceCommand { service, data }: &DeviceCommand) -> Result<Patch> {
    Ok(match service {
        "turn_off" => Patch::state("off"),
        "turn_on" => {
            let modes = entity.memory.texts("hvac_modes");
            let usual = ["heat_cool", "heat", "cool"].into_iter().find(|mode| modes.contains(mode));
            Patch::state(usual.unwrap_or("auto"))
        }
        "set_hvac_mode" => Patch::state(chosen(entity, data, "hvac_mode", "hvac_modes")?),
        "set_temperature" => set_temperature(entity, data)?,
        "set_humidity" => Patch::attributes(data.clone()),
        _ => {
            let key = service.trim_start_matches("set_");
            Patch::attribute(key, chosen(entity, data, key, &format!("{key}s"))?)
        }
    })
}

fn set_temperature(entity: &Entity, data: &Map) -> Result<Patch> {
    let (low, high) = limits(entity, "min_temp", "max_temp");
    let mut patch = Patch::default();
    for (key, feature) in TEMPERATURES {
        let Some(degrees) = data.number(key) else { continue };
        if !entity.supports(feature) {
            let what = if feature == 1 { "Target temperature" } else { "Lower/Upper target temperature" };
            let reason = format!(
                "Set temperature action was used with the '{what}' parameter but the entity does not support it"
            );
            return Err(ApiError::Validation("missing_target_temperature_entity_feature", reason));
        }
        if !(low..=high).contains(&degrees) {
            let reason = format!("Provided temperature {degrees:?} is not valid. Accepted range is {low} to {high}");
            return Err(ApiError::Validation("temp_out_of_range", reason));
        }
        patch = patch.with(key, degrees);
    }
    if patch.attributes.is_empty() {
        let keys = "['temperature', 'target_temp_high', 'target_temp_low']";
        return Err(ApiError::Format(format!("at least one of {keys} is required")));
    }
    Ok(Patch { state: data.text("hvac_mode").map(str::to_owned), ..patch })
}

pub fn water_heater(entity: &Entity, &DeviceCommand { service, data }: &DeviceCommand) -> Result<Patch> {
    let in_mode = |mode: &str| Patch::state(mode).with("operation_mode", mode);
    Ok(match service {
        "turn_on" => in_mode("eco"),
        "turn_off" => in_mode("off"),
        "set_operation_mode" => in_mode(chosen(entity, data, "operation_mode", "operation_list")?),
        "set_away_mode" => {
            Patch::attribute("away_mode", if data.flag("away_mode") == Some(true) { "on" } else { "off" })
        }
        _ => Patch::attributes(data.pick(&["temperature"])),
    })
}

pub fn fan(fan: &Entity, &DeviceCommand { service, data }: &DeviceCommand) -> Result<Patch> {
    if data.field("preset_mode").is_some() {
        let preset = chosen(fan, data, "preset_mode", "preset_modes")?;
        return Ok(Patch::state("on").with("preset_mode", preset).with("percentage", Value::Null));
    }
    let now = fan.memory.number("percentage").unwrap_or(0.0);
    let step = data.number("percentage_step").or(fan.memory.number("percentage_step")).unwrap_or(1.0);
    let percentage = match service {
        "turn_off" => 0.0,
        "turn_on" | "set_percentage" => data.number("percentage").unwrap_or(66.0),
        "increase_speed" => ((now / step).round() + 1.0) * step,
        "decrease_speed" => ((now / step).round() - 1.0) * step,
        _ => return Ok(Patch::attributes(data.clone())),
    };
    let percentage = percentage.min(100.0) as u8;
    let state = if percentage > 0 { "on" } else { "off" };
    Ok(Patch::state(state).with("percentage", percentage).with("preset_mode", Value::Null))
}
