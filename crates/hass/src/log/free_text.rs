//! Free text in logged calls: a message, a to-do item, an event's title.
//!
//! It may say anything, and format version 1 logged memories in it. So every text in a call counts as free text,
//! unless its field is known to hold a name or a setting.

use serde_json::Value;

/// What stands in the place of free text.
pub(super) const BLANK: &str = "...";

/// The fields whose texts are names or settings.
const SETTINGS: &str = "activity color_name direction duration effect entity_id fan_mode fan_speed flash group_members \
    hvac_mode language media_content_type media_player_entity_id mode operation_mode option preset_mode repeat \
    sound_mode source state status swing_mode color_mode";
/// The fields that hold free text even when it looks like a number.
const MESSAGES: [&str; 3] = ["message", "title", "item"];

/// Whether an entity's state is free text.
pub(super) fn holds_text(entity: &str) -> bool {
    entity.starts_with("input_text.") || entity.starts_with("text.")
}

/// Blanks the free text in a JSON list of calls, and returns whether there was any.
pub fn blank_free_text(calls: &mut Value) -> bool {
    let mut has_text = false;
    for data in calls.as_array_mut().into_iter().flatten().filter_map(|call| call.get_mut("data")) {
        has_text |= blank("", data);
    }
    has_text
}

fn blank(field: &str, value: &mut Value) -> bool {
    let is_text = match &mut *value {
        _ if holds_text(field) || MESSAGES.contains(&field) => true,
        Value::String(text) => text != kit::secret::REDACTED && !SETTINGS.split(' ').any(|known| known == field),
        Value::Array(items) => {
            return items.iter_mut().map(|item| blank(field, item)).filter(|found| *found).count() > 0;
        }
        Value::Object(fields) => {
            return fields.iter_mut().map(|(name, value)| blank(name, value)).filter(|found| *found).count() > 0;
        }
        _ => false,
    };
    if is_text {
        *value = BLANK.into();
    }
    is_text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_stay_and_any_other_text_goes() {
        let mut settings = json!([{"data": {"brightness": 3, "hvac_mode": "heat", "entity_id": ["light.a"]}}]);
        assert!(!blank_free_text(&mut settings));

        let scene = json!({"input_text.note": {"state": "a"}, "light.a": {"state": "on"}});
        let mut calls = json!([{"data": {"message": 4711, "new_field": ["a", {"b": "c"}], "entities": scene}}]);
        assert!(blank_free_text(&mut calls));
        let scene = json!({"input_text.note": BLANK, "light.a": {"state": "on"}});
        assert_eq!(calls, json!([{"data": {"message": BLANK, "new_field": [BLANK, {"b": BLANK}], "entities": scene}}]));
    }
}
