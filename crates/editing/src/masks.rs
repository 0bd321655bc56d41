//! Placeholders for the codes and tokens that a configuration spells out.
//!
//! What is shown has `[redacted]` in their place, and saving it puts the stored values back.

use hass::guard::outline::is_template;
use hass::secrets;
use kit::secret::REDACTED;
use kit::{Kind, Result};
use serde_json::{Map, Value};

/// The secrets found so far, each with its key.
#[derive(Default)]
pub(crate) struct Masks(Vec<(String, Value)>);

impl Masks {
    /// `value` with a placeholder for each secret. Different secrets get different placeholders.
    pub fn hide(&mut self, value: &Value) -> Value {
        self.hide_under("", value)
    }

    fn hide_under(&mut self, key: &str, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.hide_under(key, item)).collect(),
            Value::Object(fields) => {
                let field = |(name, value): (&String, &Value)| (name.clone(), self.hide_under(owner(key, name), value));
                fields.iter().map(field).collect()
            }
            _ if is_secret(key, value) => {
                let secret = (key.to_owned(), value.clone());
                let number = self.0.iter().position(|known| *known == secret).unwrap_or(self.0.len());
                if number == self.0.len() {
                    self.0.push(secret);
                }
                placeholder(number).into()
            }
            other => other.clone(),
        }
    }

    /// Puts the secrets back. Each returns only under its own key, so that none can be moved into a message.
    pub fn restore(&self, key: &str, value: &mut Value) -> Result<()> {
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.restore(key, item)),
            Value::Object(fields) => {
                fields.iter_mut().try_for_each(|(name, value)| self.restore(owner(key, name), value))
            }
            Value::String(text) if text.starts_with(REDACTED.trim_end_matches(']')) && text.ends_with(']') => {
                let mut secrets = self.0.iter().enumerate();
                let found = secrets.find(|(number, (own, _))| own == key && placeholder(*number) == *text);
                let (_, (_, secret)) = found.ok_or_else(|| {
                    Kind::Usage
                        .error(format!("{key} is {text}, and the saved version has no such value under that key"))
                        .hint("write the value itself in its place")
                })?;
                *value = secret.clone();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// The default of a script's field `code` is a code too.
fn owner<'k>(parent: &'k str, key: &'k str) -> &'k str {
    if matches!(key, "default" | "example") && secrets::is_secret(parent) { parent } else { key }
}

fn placeholder(number: usize) -> String {
    if number == 0 { REDACTED.to_owned() } else { REDACTED.replace(']', &format!(" {}]", number + 1)) }
}

fn is_secret(key: &str, value: &Value) -> bool {
    match value {
        Value::Number(_) => secrets::is_secret(key),
        Value::String(text) if secrets::is_secret(key) => !text.is_empty() && !is_template(text),
        // An address may hold a password or a token.
        Value::String(text) if text.contains("://") && !text.starts_with("media-source:") => {
            let mut fields = Map::from_iter([(String::new(), value.clone())]);
            secrets::redact(&mut fields, &mut Vec::new());
            fields[""] != *value
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_come_back_only_under_their_own_keys() {
        let stored = json!([{"code": 4711}, {"code": "{{ pin }}"}, {"url": "http://me:s3cret@cam/"}, {"code": 4711}]);
        let mut masks = Masks::default();
        let mut shown = masks.hide(&stored);
        assert_eq!(shown, json!([{"code": REDACTED}, stored[1], {"url": "[redacted 2]"}, {"code": REDACTED}]));
        masks.restore("", &mut shown).unwrap();
        assert_eq!(shown, stored);
        assert!(masks.restore("", &mut json!({"message": REDACTED})).is_err());
    }
}
