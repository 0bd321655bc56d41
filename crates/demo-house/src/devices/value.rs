//! Entities whose state is a value to set: numbers, choices, texts and dates.

use super::command::{DeviceCommand, chosen, limits};
use crate::error::{ApiError, Result};
use crate::json::Fields;
use crate::model::{Entity, Patch};

pub fn number(entity: &Entity, &DeviceCommand { service, data }: &DeviceCommand) -> Result<Patch> {
    let (low, high) = limits(entity, "min", "max");
    let now: f64 = entity.state.parse().unwrap_or(0.0);
    let step = entity.memory.number("step").unwrap_or(1.0);
    let value = match service {
        "increment" => (now + step).min(high),
        "decrement" => (now - step).max(low),
        "reset" => entity.memory.number("initial").unwrap_or(0.0),
        _ => data.number("value").ok_or(ApiError::Format("expected float at 'value'".into()))?,
    };
    let id = entity.id();
    match (entity.domain(), (low..=high).contains(&value)) {
        ("counter", true) => Ok(Patch::state(value.to_string())),
        (_, true) => Ok(Patch::state(format!("{value:?}"))),
        ("number", false) => Err(ApiError::Validation(
            "out_of_range",
            format!("Value {value:?} for {id} is outside valid range {low:?} - {high:?}"),
        )),
        (_, false) => Err(ApiError::Format(format!("Invalid value for {id}: {value:?} (range {low:?} - {high:?})"))),
    }
}

pub fn select(entity: &Entity, &DeviceCommand { service, data }: &DeviceCommand) -> Result<Patch> {
    let options = entity.memory.texts("options");
    let now = options.iter().position(|option| *option == entity.state).unwrap_or(0);
    let (last, cycles) = (options.len().saturating_sub(1), data.flag("cycle") != Some(false));
    let index = match service {
        "select_option" => return chosen(entity, data, "option", "options").map(Patch::state),
        "select_next" if now < last || !cycles => last.min(now + 1),
        "select_previous" if now > 0 || !cycles => now.saturating_sub(1),
        "select_first" | "select_next" => 0,
        _ => last,
    };
    Ok(options.get(index).copied().map(Patch::state).unwrap_or_default())
}

pub fn text(entity: &Entity, command: &DeviceCommand) -> Result<Patch> {
    let value = command.data.text("value").unwrap_or_default();
    let (_, longest) = limits(entity, "min", "max");
    if value.chars().count() as f64 > longest {
        let reason = format!("Value {value} for {} is too long (maximum length {longest})", entity.id());
        return Err(ApiError::Validation("value_too_long", reason));
    }
    Ok(Patch::state(value))
}

pub fn date_time(command: &DeviceCommand) -> Patch {
    let parts: Vec<_> = ["datetime", "date", "time"].iter().filter_map(|key| command.data.text(key)).collect();
    Patch::state(parts.join(" "))
}
