//! Devices that take time: locks, covers, valves and the alarm.

use super::command::{DeviceCommand, Reaction};
use crate::error::{ApiError, Result};
use crate::house::Quirk;
use crate::json::Fields;
use crate::model::{Entity, Patch};

const ALARM_CODE: &str = "1234";

pub fn lock(lock: &Entity, command: &DeviceCommand) -> Reaction {
    let (turning, turned) = match command.service {
        "lock" if lock.row.quirk == Some(Quirk::Jams) => ("locking", "jammed"),
        "lock" => ("locking", "locked"),
        "open" => ("opening", "open"),
        _ => ("unlocking", "unlocked"),
    };
    if lock.platform() == "demo" {
        Reaction::Working(Patch::state(turning), Patch::state(turned))
    } else {
        Reaction::Now(Patch::state(turned))
    }
}

/// A cover or a valve. Only one that knows its position is seen to travel.
pub fn cover(cover: &Entity, command: &DeviceCommand) -> Reaction {
    let position = cover.memory.number("current_position");
    let goal = match command.service.split('_').next() {
        Some("open") => Some(100.0),
        Some("close") => Some(0.0),
        _ => command.data.number("position").or(command.data.number("tilt_position")),
    };
    if command.service.contains("tilt") {
        let tilted = goal.map(|goal| Patch::attribute("current_tilt_position", goal as u8));
        return Reaction::Travelling(Patch::default(), tilted.unwrap_or_default());
    }
    let resting = |position: f64| Patch::state(if position > 0.0 { "open" } else { "closed" });
    let moving = |opens: bool| Patch::state(if opens { "opening" } else { "closing" });
    match (position, goal) {
        (Some(from), Some(to)) if from != to => {
            Reaction::Travelling(moving(to > from), resting(to).with("current_position", to as u8))
        }
        (None, Some(to)) if cover.domain() == "valve" => Reaction::Working(moving(to > 0.0), resting(to)),
        (Some(here), _) | (None, Some(here)) => Reaction::Now(resting(here)),
        (None, None) => Reaction::Now(Patch::default()),
    }
}

pub fn alarm(alarm: &Entity, command: &DeviceCommand) -> Result<Reaction> {
    let arming = command.service.strip_prefix("alarm_arm_");
    match (command.data.text("code"), arming) {
        _ if command.service == "alarm_trigger" => Ok(Reaction::Now(Patch::state("triggered"))),
        (Some(ALARM_CODE), None) => Ok(Reaction::Now(Patch::state("disarmed"))),
        (Some(ALARM_CODE), Some(mode)) => {
            Ok(Reaction::Travelling(Patch::state("arming"), Patch::state(format!("armed_{mode}"))))
        }
        (None, Some(_)) => Err(ApiError::Validation(
            "code_arm_required",
            format!("Arming requires a code but none was given for {}", alarm.id()),
        )),
        _ => Err(ApiError::Validation("invalid_code", "invalid_code".into())),
    }
}
