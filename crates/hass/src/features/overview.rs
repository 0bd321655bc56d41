//! What in the house is worth a look.

use kit::Result;
use serde::Serialize;

use crate::{Facts, State};

/// A battery at or below this many percent is low.
const LOW_BATTERY: f64 = 20.0;

/// Why an entity is worth a look, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    /// Smoke, gas, water, a jammed lock or an alarm that has gone off.
    Alert,
    /// A lock that is not locked.
    Unlocked,
    /// A door, window, cover or valve.
    Open,
    /// A light, switch, fan, thermostat or player.
    On,
    /// The server cannot reach it.
    Unavailable,
    /// Its battery is low.
    LowBattery,
}

impl Concern {
    /// The concern that a state gives, if any.
    pub fn of(state: &State) -> Option<Self> {
        Some(match (state.domain(), state.class().unwrap_or_default(), state.state.as_str()) {
            (.., "unavailable") => Self::Unavailable,
            ("sensor", "battery", level) => {
                return (level.parse::<f64>().ok()? <= LOW_BATTERY).then_some(Self::LowBattery);
            }
            ("sensor", ..) | (.., "unknown" | "off") => return None,
            ("binary_sensor", "battery", _) => Self::LowBattery,
            ("binary_sensor", "smoke" | "gas" | "carbon_monoxide" | "moisture", _) => Self::Alert,
            ("lock", _, "jammed") | ("alarm_control_panel", _, "triggered") => Self::Alert,
            ("lock", _, now) if now != "locked" => Self::Unlocked,
            ("binary_sensor", "door" | "window" | "garage_door" | "opening", _) => Self::Open,
            ("cover" | "valve", _, now) if now != "closed" => Self::Open,
            ("light" | "switch" | "fan" | "climate" | "humidifier" | "siren", ..) => Self::On,
            ("media_player", _, "playing" | "on") | ("vacuum", _, "cleaning") | ("lawn_mower", _, "mowing") => Self::On,
            _ => return None,
        })
    }
}

/// One entity that is worth a look.
#[derive(Debug, Clone)]
pub struct Notable {
    /// Why.
    pub concern: Concern,
    /// Its id.
    pub entity_id: String,
    /// What people call it.
    pub name: String,
    /// The name of its area.
    pub area: Option<String>,
}

impl Facts {
    /// Everything that is worth a look. Groups are left to their members, and a device's settings are not "on".
    pub fn notable(&self) -> Result<Vec<Notable>> {
        // Asked now, they cost no round trip of their own.
        let _ = (self.areas(), self.floors(), self.devices());
        let states =
            self.states(&[]).into_iter().filter(|state| Concern::of(state).is_some() && state.members().is_empty());
        let states: Vec<_> = states.collect();
        let directory = self.directory_of(&states)?;
        let notable = |(state, entity): (&&State, &crate::names::Entity)| {
            let concern = Concern::of(state)
                .filter(|concern| !entity.secondary || ![Concern::On, Concern::Unavailable].contains(concern))?;
            let area = directory.area_of(entity).map(str::to_owned);
            Some(Notable { concern, entity_id: entity.id.clone(), name: entity.name.clone(), area })
        };
        Ok(states.iter().zip(&directory.entities).filter_map(notable).collect())
    }
}
