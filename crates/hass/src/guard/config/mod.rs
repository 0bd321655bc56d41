//! Reading the configuration of a script or automation: what sets it off, and what it may then do.

pub(super) mod conditions;
pub(super) mod steps;
mod template;
pub(super) mod triggers;
pub(super) mod variables;

use serde_json::Value;

/// Whether a text holds a template.
pub fn is_template(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening))
}

/// Every text in `value`, the keys of objects included.
pub fn texts(value: &Value) -> Vec<&str> {
    let (mut texts, mut open) = (Vec::new(), vec![value]);
    while let Some(value) = open.pop() {
        match value {
            Value::String(text) => texts.push(text.as_str()),
            Value::Array(items) => open.extend(items.iter().rev()),
            Value::Object(fields) => {
                texts.extend(fields.keys().map(String::as_str));
                open.extend(fields.values().rev());
            }
            _ => {}
        }
    }
    texts
}

/// One value or a list of them, under the first of `keys` that is there.
pub fn each<'a>(parent: &'a Value, keys: &[&str]) -> &'a [Value] {
    match keys.iter().find_map(|key| parent.get(key)) {
        Some(Value::Array(items)) => items,
        Some(Value::Null) | None => &[],
        Some(one) => std::slice::from_ref(one),
    }
}
