//! Making our own settings, routines and jobs follow an entity to its new id. Each step may be repeated.

use std::path::Path;

use kit::{Result, settings, store};
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, DocumentMut, Formatted, Item, KeyMut, Value};

use super::changes::Rename;
use super::ids;

/// The lists of `[safety]` that restrict an entity.
const RESTRICTING: [&str; 2] = ["blocked_entities", "critical_entities"];

/// Whether a settings file names `entity`.
pub fn settings_name(path: &Path, entity: &str) -> Result<bool> {
    Ok(changed_settings(path, |document| Replacer { from: entity, to: "" }.visit_document_mut(document))?.is_some())
}

/// Puts the new id beside the old one in the restricting lists, so that a crash never leaves the entity unguarded.
pub(super) fn list_both_ids(rename: &Rename) -> Result<()> {
    for path in &rename.settings {
        change_settings(path, |document| {
            let Some(safety) = document.get_mut("safety").and_then(Item::as_table_like_mut) else { return };
            for key in RESTRICTING {
                let list = safety.get_mut(key).and_then(Item::as_array_mut);
                if let Some(list) = list.filter(|list| holds(list, &rename.from) && !holds(list, &rename.to)) {
                    list.push(&rename.to);
                }
            }
        })?;
    }
    Ok(())
}

/// Replaces the old id with the new one in all our files.
pub(super) fn follow(rename: &Rename) -> Result<()> {
    let (from, to) = (rename.from.as_str(), rename.to.as_str());
    for path in &rename.stores {
        let _lock = store::lock(path)?;
        if let Some(text) = store::read_text(path, store::JSON_LIMIT)?.filter(|text| ids::is_named_in_text(text, from))
        {
            store::replace(path, ids::replaced_in_text(&text, from, to).as_bytes())?;
        }
    }
    let replace = |document: &mut DocumentMut| Replacer { from, to }.visit_document_mut(document);
    rename.settings.iter().try_for_each(|path| change_settings(path, replace))
}

fn change_settings(path: &Path, change: impl Fn(&mut DocumentMut)) -> Result<()> {
    // Even the lock needs a folder that can be written to.
    if changed_settings(path, &change)?.is_none() {
        return Ok(());
    }
    let _lock = store::lock(path)?;
    changed_settings(path, &change)?.map_or(Ok(()), |text| store::replace(path, text.as_bytes()))
}

/// The text of a settings file after `change`; `None` if that changes nothing.
fn changed_settings(path: &Path, change: impl Fn(&mut DocumentMut)) -> Result<Option<String>> {
    let mut document = settings::document(path)?;
    let before = document.to_string();
    change(&mut document);
    Ok(Some(document.to_string()).filter(|after| *after != before))
}

fn is(value: &Value, entity: &str) -> bool {
    value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(entity))
}

fn holds(list: &Array, entity: &str) -> bool {
    list.iter().any(|value| is(value, entity))
}

struct Replacer<'a> {
    from: &'a str,
    to: &'a str,
}

impl VisitMut for Replacer<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, node: &mut Item) {
        // A renamed script keeps the name of its service.
        if key.get() != "trusted_services" {
            visit_mut::visit_table_like_kv_mut(self, key, node);
        }
    }

    fn visit_array_mut(&mut self, list: &mut Array) {
        if holds(list, self.from) {
            list.retain(|value| !is(value, self.to));
        }
        visit_mut::visit_array_mut(self, list);
    }

    fn visit_string_mut(&mut self, text: &mut Formatted<String>) {
        if text.value().trim().eq_ignore_ascii_case(self.from) {
            let decor = text.decor().clone();
            *text = Formatted::new(self.to.to_owned());
            *text.decor_mut() = decor;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_hold_both_ids_until_the_rename_is_done() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        let text =
            |ids: &str| format!("[safety]\n# Mine.\nblocked_entities = [{ids}]\ntrusted_services = [\"script.old\"]\n");
        store::replace(&path, text(r#""script.old", "lock.*""#).as_bytes()).unwrap();
        let (from, to) = ("script.old".to_owned(), "script.new".to_owned());
        let rename = Rename { registry_id: String::new(), from, to, settings: vec![path.clone()], stores: Vec::new() };
        assert!(settings_name(&path, "script.old").unwrap() && !settings_name(&path, "lock.a").unwrap());

        list_both_ids(&rename).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text(r#""script.old", "lock.*", "script.new""#));
        follow(&rename).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text(r#""script.new", "lock.*""#));
    }
}
