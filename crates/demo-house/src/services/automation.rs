//! Sets off automations on state and template triggers.

use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

use super::call::{CallOrigin, automation_origin};
use super::{script, template};
use crate::json::{Fields, Map};
use crate::model::{Change, HomeState, SharedHome, State};

pub async fn watch(shared: SharedHome, mut changes: UnboundedReceiver<Change>) {
    while let Some(change) = changes.recv().await {
        let Some(state) = change.new.filter(|state| state.is_new_state()) else { continue };
        let runs = triggered(&shared.lock(), &state);
        for (id, origin) in runs {
            script::start(&shared, &id, Map::new(), origin);
        }
    }
}

fn triggered(home: &HomeState, state: &State) -> Vec<(String, CallOrigin)> {
    let parent = CallOrigin { context: state.context.clone(), is_admin: true, depth: 0 };
    let enabled = home.in_domain("automation").filter(|automation| automation.is_on());
    enabled
        .filter(|automation| automation.config.list("triggers").iter().any(|t| fires(home, t, state)))
        .map(|automation| {
            (automation.id().to_owned(), automation_origin(home, automation.id(), &parent, Some(&state.entity_id)))
        })
        .collect()
}

fn fires(home: &HomeState, trigger: &Value, state: &State) -> bool {
    if let Some(text) = trigger.text("value_template") {
        return text.contains(&format!("'{}'", state.entity_id)) && template::render(home, text, &Map::new()) == "True";
    }
    trigger.texts("entity_id").contains(&state.entity_id.as_str())
        && trigger.text("to").is_none_or(|to| to == state.state)
}
