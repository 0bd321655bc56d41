//! Writing JSON back without rounding its numbers.
//!
//! A `Value` holds 64 bits of a number, and serde's `flatten` cannot hold raw text. So the digits of other programs'
//! ids and amounts are taken from the text that was read.

use std::collections::HashMap;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Kind, Result};

enum JsonWithDigits<'a> {
    Number(&'a RawValue),
    List(Vec<Self>),
    Object(Vec<(String, Self)>),
    Other(Value),
}

/// `value`, with each number spelt as in the first of `sources` that has the same one in the same place.
pub fn with_original_digits<'a>(
    value: &impl Serialize,
    sources: impl IntoIterator<Item = &'a RawValue>,
) -> Result<impl Serialize> {
    let value = serde_json::to_value(value).map_err(|error| Kind::Failed.error(error.to_string()))?;
    Ok(restore_digits(value, sources.into_iter().collect()))
}

fn restore_digits(value: Value, sources: Vec<&RawValue>) -> JsonWithDigits<'_> {
    match value {
        _ if sources.is_empty() || !has_float(&value) => JsonWithDigits::Other(value),
        Value::Array(items) => {
            let lists: Vec<Vec<&RawValue>> = parsed(&sources);
            let item =
                |(at, item)| restore_digits(item, lists.iter().filter_map(|list| list.get(at)).copied().collect());
            JsonWithDigits::List(items.into_iter().enumerate().map(item).collect())
        }
        Value::Object(fields) => {
            let objects: Vec<HashMap<String, &RawValue>> = parsed(&sources);
            let field = |(name, field): (String, Value)| {
                let field =
                    restore_digits(field, objects.iter().filter_map(|object| object.get(&name)).copied().collect());
                (name, field)
            };
            JsonWithDigits::Object(fields.into_iter().map(field).collect())
        }
        _ => {
            let is_same = |source: &&RawValue| serde_json::from_str(source.get()).ok() == value.as_f64();
            sources.into_iter().find(is_same).map_or(JsonWithDigits::Other(value), JsonWithDigits::Number)
        }
    }
}

fn parsed<'a, T: serde::Deserialize<'a>>(sources: &[&'a RawValue]) -> Vec<T> {
    sources.iter().filter_map(|source| serde_json::from_str(source.get()).ok()).collect()
}

/// Whatever is too long for an integer is read as a float.
fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(fields) => fields.values().any(has_float),
        _ => value.is_f64(),
    }
}

impl Serialize for JsonWithDigits<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(name, field)| (name, field))),
            Self::Other(value) => value.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_digits_unless_they_are_changed() {
        let text =
            r#"{"ids":[123456789012345678901234,123456789012345678901235],"a":{"b":0.10000000000000000001},"c":1.50}"#;
        let (source, mut value): (&RawValue, Value) =
            (serde_json::from_str(text).unwrap(), serde_json::from_str(text).unwrap());
        value["c"] = 2.5.into();
        assert_eq!(
            serde_json::to_string(&with_original_digits(&value, [source]).unwrap()).unwrap(),
            text.replace("1.50", "2.5")
        );
    }
}
