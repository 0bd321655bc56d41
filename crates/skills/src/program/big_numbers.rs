//! JSON in which a number that would lose digits on its way to a skill is text.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Result, Value, from_str};

/// The largest whole number that reaches each language unchanged.
pub(super) const JAVASCRIPT: u64 = (1 << 53) - 1;
pub(super) const PYTHON: u64 = u64::MAX;

pub(super) fn parse(text: &str, largest: u64) -> Result<Value> {
    let mut value = from_str(text)?;
    match &mut value {
        Value::Number(_) if !survives(text.trim(), largest) => return Ok(text.trim().into()),
        Value::Array(members) => {
            for (member, raw) in members.iter_mut().zip(from_str::<Vec<&RawValue>>(text)?) {
                *member = parse(raw.get(), largest)?;
            }
        }
        Value::Object(fields) => {
            for (name, raw) in from_str::<HashMap<String, &RawValue>>(text)? {
                fields.insert(name, parse(raw.get(), largest)?);
            }
        }
        _ => {}
    }
    Ok(value)
}

fn survives(number: &str, largest: u64) -> bool {
    if !number.contains(['.', 'e', 'E']) {
        return number.parse::<u64>().or(number.parse().map(i64::unsigned_abs)).is_ok_and(|size| size <= largest);
    }
    let digits = |text: &str| {
        text.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    number.parse::<f64>().is_ok_and(|float| digits(&format!("{float:e}")) == digits(number))
}
