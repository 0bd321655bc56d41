//! Reading the loosely typed JSON of attributes, service data and script steps.

use serde_json::Value;

pub type Map = serde_json::Map<String, Value>;

/// Typed access to the fields of a JSON object. A field of another type counts as absent.
pub trait Fields {
    fn field(&self, key: &str) -> Option<&Value>;

    fn text(&self, key: &str) -> Option<&str> {
        self.field(key)?.as_str()
    }

    fn number(&self, key: &str) -> Option<f64> {
        number(self.field(key)?)
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.field(key)?.as_bool()
    }

    /// A list, where a lone value is a list of one.
    fn list(&self, key: &str) -> &[Value] {
        match self.field(key) {
            Some(Value::Array(items)) => items,
            Some(item) => std::slice::from_ref(item),
            None => &[],
        }
    }

    fn texts(&self, key: &str) -> Vec<&str> {
        self.list(key).iter().filter_map(Value::as_str).collect()
    }

    /// Those of `keys` that are present.
    fn pick(&self, keys: &[&str]) -> Map {
        keys.iter().filter_map(|&key| Some((key.to_owned(), self.field(key)?.clone()))).collect()
    }
}

impl Fields for Map {
    fn field(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| !value.is_null())
    }
}

impl Fields for Value {
    fn field(&self, key: &str) -> Option<&Value> {
        self.as_object()?.field(key)
    }
}

/// A number, or a string that spells one.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|n| n.is_finite())
}

/// The fields of an object; none for any other value.
pub fn object(value: Value) -> Map {
    match value {
        Value::Object(map) => map,
        _ => Map::new(),
    }
}

/// The seconds in a number, or in an object such as `{"minutes": 2}`.
pub fn seconds(duration: &Value) -> f64 {
    const UNITS: [(&str, f64); 6] = [
        ("weeks", 604_800.0),
        ("days", 86_400.0),
        ("hours", 3600.0),
        ("minutes", 60.0),
        ("seconds", 1.0),
        ("milliseconds", 0.001),
    ];
    let parts = UNITS.iter().filter_map(|(unit, length)| Some(duration.number(unit)? * length));
    number(duration).unwrap_or_else(|| parts.sum())
}
