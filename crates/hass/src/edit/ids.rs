//! Finding and replacing an entity id in a configuration, inside templates too.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// Keys whose text names a service, which keeps its name when a script gets a new entity id.
const SERVICES: [&str; 4] = ["action", "service", "service_template", "perform_action"];
/// Keys whose plain text may look like an entity id, and is none.
const KINDS: [&str; 5] = ["trigger", "platform", "condition", "event", "event_type"];
const PROSE: [&str; 2] = ["alias", "description"];

/// Whether `value` names `entity`, in a text or as a key.
pub fn is_named_in(value: &Value, entity: &str) -> bool {
    match value {
        Value::String(text) => is_named_in_text(text, entity),
        Value::Array(items) => items.iter().any(|item| is_named_in(item, entity)),
        Value::Object(fields) => fields.iter().any(|(key, value)| {
            is_named_in_text(key, entity) || !is_passed_over(key, value, entity) && is_named_in(value, entity)
        }),
        _ => false,
    }
}

/// Whether a text, a template or a command line names `entity`.
pub fn is_named_in_text(text: &str, entity: &str) -> bool {
    !mentions(text, entity).is_empty()
}

/// `value` with `to` wherever it names `from`.
pub fn replaced(value: &Value, from: &str, to: &str) -> Value {
    match value {
        Value::String(text) => replaced_in_text(text, from, to).into(),
        Value::Array(items) => items.iter().map(|item| replaced(item, from, to)).collect(),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                let value = if is_passed_over(key, value, from) { value.clone() } else { replaced(value, from, to) };
                (replaced_in_text(key, from, to), value)
            };
            fields.iter().map(field).collect()
        }
        other => other.clone(),
    }
}

pub(super) fn replaced_in_text(text: &str, from: &str, to: &str) -> String {
    let object = to.split_once('.').map_or(to, |(_, object)| object);
    let mut text = text.to_owned();
    for Mention { object: place, is_attribute } in mentions(&text, from).into_iter().rev() {
        // Jinja cannot read `states.sensor.2nd_floor`.
        if is_attribute && object.starts_with(|c: char| c.is_ascii_digit()) {
            text.replace_range(place.start - 1..place.end, &format!("['{object}']"));
        } else {
            text.replace_range(place, object);
        }
    }
    text
}

fn is_passed_over(key: &str, value: &Value, entity: &str) -> bool {
    let Value::String(text) = value else { return false };
    let is_plain = || !text.contains('{');
    PROSE.contains(&key) && is_plain()
        || KINDS.contains(&key) && is_plain()
        || SERVICES.contains(&key) && (is_plain() || entity.starts_with("script."))
}

struct Mention {
    /// Where the part after the domain stands.
    object: Range<usize>,
    /// Whether it is written as in `states.light.porch`.
    is_attribute: bool,
}

fn mentions(text: &str, entity: &str) -> Vec<Mention> {
    let Some((domain, object)) = entity.split_once('.').filter(|_| text.len() >= entity.len()) else {
        return Vec::new();
    };
    let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
    let text: Cow<str> = if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    let mut found = Vec::new();
    for (start, _) in text.match_indices(object) {
        let (before, after) = (&text[..start], &text[start + object.len()..]);
        if after.starts_with(is_in_id) {
            continue;
        }
        let place = start..start + object.len();
        if let Some(lead) = before.strip_suffix('.').and_then(|before| before.strip_suffix(domain)) {
            let is_attribute = lead.ends_with("states.");
            let is_file_name = after.strip_prefix('.').is_some_and(|ending| ending.starts_with(is_in_id));
            let is_in_longer_name = lead.strip_suffix('.').unwrap_or(lead).ends_with(is_in_id);
            let is_service = domain == "script" && lead.trim_end_matches(|c| !is_in_id(c)).ends_with("call");
            if is_attribute || !(is_file_name || is_in_longer_name || is_service) {
                found.push(Mention { object: place, is_attribute });
            }
        } else if is_subscript(before, domain) {
            found.push(Mention { object: place, is_attribute: false });
        }
    }
    found
}

/// Whether `before` ends as `states.light['` or `states['light']['` does.
fn is_subscript(before: &str, domain: &str) -> bool {
    let Some(lead) = before.strip_suffix(['\'', '"']).and_then(|before| before.strip_suffix('[')) else { return false };
    let lead = lead.trim_end_matches([']', '\'', '"']).strip_suffix(domain);
    lead.is_some_and(|lead| lead.trim_end_matches(['[', '\'', '"', '.']).ends_with("states"))
}

fn is_in_id(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_is_replaced_however_it_is_written() {
        for (text, expected) in [
            ("sensor.hall", "sensor.2nd"),
            ("light.a,Sensor.Hall, sensor.hall", "light.a,Sensor.2nd, sensor.2nd"),
            ("é {{ states('sensor.hall') }}.", "é {{ states('sensor.2nd') }}."),
            ("{{ states.sensor.hall.state }}", "{{ states.sensor['2nd'].state }}"),
            ("{{ states.sensor['hall'] }}", "{{ states.sensor['2nd'] }}"),
            (r#"{{ states["sensor"]["hall"] }}"#, r#"{{ states["sensor"]["2nd"] }}"#),
        ] {
            assert_eq!(replaced_in_text(text, "sensor.hall", "sensor.2nd"), expected);
        }
    }

    #[test]
    fn what_only_resembles_the_id_stays() {
        for text in ["sensor.hall_2", "binary_sensor.hall", "/local/sensor.hall.png", "my.sensor.hall", "x['hall']"] {
            assert!(!is_named_in_text(text, "sensor.hall"), "{text}");
        }
    }

    #[test]
    fn a_script_keeps_the_name_of_its_service() {
        let steps = |id: &str| json!([{"action": "script.old", "alias": "script.old"}, {"entities": {id: id}}]);
        assert_eq!(replaced(&steps("script.old"), "script.old", "script.new"), steps("script.new"));
        let lines = r#"["call", "script.old"], "on script.old""#;
        assert_eq!(replaced_in_text(lines, "script.old", "script.new"), r#"["call", "script.old"], "on script.new""#);
    }
}
