//! Lengths of time and times of day, as configurations write them.

use chrono::NaiveTime;
use serde_json::Value;

/// A length of time in seconds; `None` if a template decides it.
pub(crate) fn seconds(value: &Value) -> Option<f64> {
    let Value::Object(parts) = value else {
        return number(value).or_else(|| on_the_clock(value.as_str()?));
    };
    let units = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0), ("seconds", 1.0), ("milliseconds", 1e-3)];
    let part = |(key, value): (&String, &Value)| Some(units.iter().find(|(unit, _)| unit == key)?.1 * number(value)?);
    parts.iter().map(part).sum()
}

/// `HH:MM` or `HH:MM:SS`, perhaps with a sign.
fn on_the_clock(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let parts: Vec<f64> =
        text.trim_start_matches(['-', '+']).split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    match parts[..] {
        [hours, minutes] => Some(sign * (hours * 3600.0 + minutes * 60.0)),
        [hours, minutes, seconds] => Some(sign * (hours * 3600.0 + minutes * 60.0 + seconds)),
        _ => None,
    }
}

/// A number, or a text that is one.
pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// `7:30` or `07:30:00`.
pub(crate) fn time_of_day(text: &str) -> Option<NaiveTime> {
    ["%H:%M:%S", "%H:%M"].into_iter().find_map(|format| NaiveTime::parse_from_str(text, format).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_notation_of_a_length() {
        for (written, expected) in [
            (json!(90), Some(90.0)),
            (json!("90"), Some(90.0)),
            (json!("0:01:30"), Some(90.0)),
            (json!("-1:30"), Some(-5400.0)),
            (json!({"minutes": "1", "seconds": 30}), Some(90.0)),
            (json!({"minutes": "{{ n }}"}), None),
        ] {
            assert_eq!(seconds(&written), expected, "{written}");
        }
    }
}
