//! The settings of each kind of helper.

use super::fields::{Field, ICON, NAME, Type};

const fn field(name: &'static str, kind: Type) -> Field {
    (name, name, kind)
}

const MIN: Field = field("min", Type::Number);
const MAX: Field = field("max", Type::Number);
const STEP: Field = field("step", Type::Number);
const MODE: Field = field("mode", Type::Text);
const RESTORE: Field = field("restore", Type::Flag);
const INITIAL: Field = field("initial", Type::Number);
const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The fields of a helper of this domain.
pub(super) fn fields(domain: &str) -> Vec<Field> {
    let own = match domain {
        "input_number" => vec![MIN, MAX, STEP, MODE, INITIAL, ("unit", "unit_of_measurement", Type::Text)],
        "input_select" => vec![field("options", Type::List)],
        "input_text" => vec![MIN, MAX, MODE, field("pattern", Type::Text)],
        "input_datetime" => vec![field("has_date", Type::Flag), field("has_time", Type::Flag)],
        "counter" => vec![("min", "minimum", Type::Number), ("max", "maximum", Type::Number), STEP, INITIAL, RESTORE],
        "timer" => vec![field("duration", Type::Duration), RESTORE],
        "schedule" => DAYS.map(|day| field(day, Type::Ranges)).into(),
        _ => Vec::new(),
    };
    [vec![NAME, ICON], own].concat()
}

/// What a new helper lacks, in words, if it lacks something.
pub(super) fn lacks(domain: &str, settings: &serde_json::Value) -> Option<&'static str> {
    let has = |key: &str| !settings[key].is_null() && settings[key] != false;
    match domain {
        "input_number" if !has("min") || !has("max") => Some("min= and max="),
        "input_select" if !has("options") => Some("options="),
        "input_datetime" if !has("has_date") && !has("has_time") => Some("has_date=true or has_time=true"),
        _ => None,
    }
}
