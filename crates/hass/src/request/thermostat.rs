//! Set points, which mean something different in each of a thermostat's modes.

use kit::{Kind, Result};
use serde_json::{Map, Value};

use crate::State;

const LOW: &str = "target_temp_low";
const HIGH: &str = "target_temp_high";
const RANGE_FEATURE: u64 = 2;

/// Whether a thermostat will keep a range, so that one temperature would be dropped or spread into a range.
/// `new_mode` is the mode that the same request sets.
pub(super) fn keeps_range(thermostat: &State, new_mode: Option<&str>) -> bool {
    match new_mode.filter(|mode| *mode != thermostat.state) {
        Some(mode) => mode == "heat_cool" && thermostat.supports(RANGE_FEATURE),
        None => {
            thermostat.state != "off" && thermostat.number("temperature").is_none() && thermostat.number(LOW).is_some()
        }
    }
}

/// How to set the range of a thermostat that was given one temperature.
pub(super) fn range_hint(thermostat: &State) -> String {
    let entity = &thermostat.entity_id;
    match thermostat.number(LOW).zip(thermostat.number(HIGH)) {
        Some((low, high)) => format!("it keeps a range, which is now: ha-ctl set {entity} low={low} high={high}"),
        None => "give low= and high= instead".to_owned(),
    }
}

/// Adds the present value for the end of a range that `data` leaves out, as the server takes only both.
pub(super) fn complete_range(data: &mut Map<String, Value>, thermostat: &State) -> Result<()> {
    let entity = &thermostat.entity_id;
    if !data.contains_key(LOW) && !data.contains_key(HIGH) || !thermostat.is_available() {
        return Ok(());
    }
    for end in [LOW, HIGH] {
        if data.contains_key(end) {
            continue;
        }
        let Some(present) = thermostat.number(end) else {
            return Err(Kind::Usage
                .error(format!("{entity} shows no range in the mode {}, so both ends are needed", thermostat.state))
                .hint(format!("ha-ctl set {entity} mode=heat_cool low=LOW high=HIGH")));
        };
        data.insert(end.to_owned(), crate::model::property::number_value(present));
    }
    match (data[LOW].as_f64(), data[HIGH].as_f64()) {
        (Some(low), Some(high)) if low > high => Err(Kind::Usage
            .error(format!("the range of {entity} would be {low} to {high}, with its low end above its high end"))
            .hint("give both low= and high=")),
        _ => Ok(()),
    }
}

/// What to tell someone who sets the temperature of a thermostat that stays off.
pub(super) fn off_note(thermostat: &State) -> String {
    let entity = &thermostat.entity_id;
    match thermostat.list("hvac_modes").find(|mode| *mode != "off") {
        Some(mode) => format!("{entity} is off; to turn it on as well, add a mode such as hvac_mode={mode}"),
        None => format!("{entity} is off"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_end_of_a_range_keeps_the_other() {
        let completed = |attributes: Value, data: Value| {
            let mut data = data.as_object().unwrap().clone();
            complete_range(&mut data, &State::sample("climate.a", "heat_cool", attributes)).ok().map(|()| json!(data))
        };
        let range = json!({LOW: 21, HIGH: 24});
        assert_eq!(completed(range.clone(), json!({LOW: 19})), Some(json!({LOW: 19, HIGH: 24})));
        assert_eq!(completed(range.clone(), json!({HIGH: 25})), Some(json!({LOW: 21, HIGH: 25})));
        assert_eq!(completed(range, json!({LOW: 25})), None);
        assert_eq!(completed(json!({LOW: null, HIGH: null}), json!({LOW: 19})), None);
    }
}
