//! Changes as the lines of a diff, without secrets.

use hass::edit::{Changes, Edit, Item, with_current_keys};
use serde_json::Value;
use similar::TextDiff;

use crate::masks::Masks;
use crate::yaml;

/// How many unchanged lines stand around each change.
const CONTEXT: usize = 2;

/// A unified diff of each document's YAML. Without `shows_configurations`, a document that may spell out a code is only named.
pub fn of(changes: &Changes, shows_configurations: bool) -> String {
    let mut text = String::new();
    if let Some(rename) = &changes.rename {
        text += &format!("--- entity id\n-{}\n+{}\n", rename.from, rename.to);
        for path in rename.settings.iter().chain(&rename.stores) {
            let name = path.file_name().unwrap_or_default().display();
            text += &format!("--- our file {name}\n-{}\n+{}\n", rename.from, rename.to);
        }
    }
    for edit in &changes.edits {
        let is_plain = matches!(edit.item, Item::Entity(_) | Item::Device(_) | Item::Place(..) | Item::Helper(..));
        if !shows_configurations && !is_plain {
            text += &format!("--- {}\n(a key sees this diff only if it may run `automation-ctl show`)\n", edit.subject);
            continue;
        }
        let mut masks = Masks::default();
        let mut lines = |document: &Option<Value>| match document {
            Some(document) => yaml::write(&masks.hide(&as_shown(edit, document))),
            None => String::new(),
        };
        let (before, after) = (lines(&edit.before), lines(&edit.after));
        let diff = TextDiff::from_lines(&before, &after);
        text += &format!("--- {}\n{}", edit.subject, diff.unified_diff().context_radius(CONTEXT));
    }
    text
}

fn as_shown(edit: &Edit, document: &Value) -> Value {
    let mut document = match edit.item {
        Item::Automation(_) | Item::Script(_) => with_current_keys(document),
        _ => document.clone(),
    };
    let is_password = |version: &Value| version["mode"] == "password";
    if let (Item::Helper(..), Value::Object(fields)) = (&edit.item, &mut document) {
        let hides_value = edit.before.iter().chain(&edit.after).any(is_password);
        fields.retain(|key, value| !(value.is_null() || hides_value && key == "initial"));
    }
    document
}
