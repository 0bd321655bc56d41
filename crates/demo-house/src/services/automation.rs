//! Sets off automations on state and template triggers.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;

use super::{Origin, script, template};
use crate::json::{Fields, Map, object};
use crate::model::{Change, Context, Entity, Hub, State, World};

pub async fn watch(hub: Hub, mut changes: UnboundedReceiver<Change>) {
    while let Some(change) = changes.recv().await {
        let Some(state) = change.new.filter(|state| state.is_new_state()) else { continue };
        let runs = triggered(&hub.world(), &state);
        for (id, origin) in runs {
            script::start(&hub, &id, Map::new(), origin);
        }
    }
}

fn triggered(world: &World, state: &State) -> Vec<(String, Origin)> {
    let parent = Origin { context: state.context.clone(), is_admin: true, depth: 0 };
    let enabled = world.in_domain("automation").filter(|automation| automation.is_on());
    enabled
        .filter(|automation| automation.config.list("triggers").iter().any(|t| fires(world, t, state)))
        .map(|automation| (automation.id().to_owned(), origin(world, automation.id(), &parent, Some(&state.entity_id))))
        .collect()
}

fn fires(world: &World, trigger: &Value, state: &State) -> bool {
    if let Some(text) = trigger.text("value_template") {
        return text.contains(&format!("'{}'", state.entity_id))
            && template::render(world, text, &Map::new()) == "True";
    }
    trigger.texts("entity_id").contains(&state.entity_id.as_str())
        && trigger.text("to").is_none_or(|to| to == state.state)
}

/// An automation acts under a context of its own, and with no user's limits.
pub(super) fn origin(world: &World, id: &str, parent: &Origin, trigger: Option<&str>) -> Origin {
    let mut cause = object(json!({
        "context_event_type": "automation_triggered",
        "context_domain": "automation",
        "context_name": world.entities.get(id).map(Entity::name),
        "context_entity_id": id,
        "context_message": "triggered",
    }));
    if let Some(entity_id) = trigger {
        cause["context_message"] = json!(format!("triggered by state of {entity_id}"));
        cause.insert("context_source".into(), json!(format!("state of {entity_id}")));
    }
    cause.extend(parent.context.cause.pick(&["context_user_id"]));
    let parent_id = Some(parent.context.id.clone());
    let context = Context { parent_id, cause: Arc::new(cause), ..Context::anonymous() };
    Origin { context, is_admin: true, depth: parent.depth }
}
