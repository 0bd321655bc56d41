//! A minimal Assist: "turn on", "turn off", "open" or "close", then an exposed name or alias.

use serde_json::{Value, json};

use super::call::ServiceCall;
use crate::error::Result;
use crate::json::Fields;
use crate::model::{Entity, HomeState, SharedHome, ids};

const VERBS: [(&str, bool); 4] = [("turn on ", true), ("turn off ", false), ("open ", true), ("close ", false)];

pub async fn process(shared: &SharedHome, call: &ServiceCall) -> Result<Value> {
    let text = call.data.text("text").unwrap_or_default().to_lowercase();
    let Some((name, on)) = VERBS.iter().find_map(|(verb, on)| Some((text.strip_prefix(verb)?, *on))) else {
        return Ok(reply("Sorry, I couldn't understand that", json!({"code": "no_intent_match"})));
    };
    let found = find(&shared.lock(), name.trim_start_matches("the "));
    let Some((id, name)) = found else {
        return Ok(reply("Sorry, I don't know that device", json!({"code": "no_valid_targets"})));
    };
    let action = match (ids::domain(&id), on) {
        ("cover", true) => "cover.open_cover",
        ("cover", false) => "cover.close_cover",
        (_, true) => "homeassistant.turn_on",
        (_, false) => "homeassistant.turn_off",
    };
    call.origin.call(action, json!({"entity_id": id})).run(shared).await?;
    Ok(reply("Done", json!({"success": [{"name": name, "type": "entity", "id": id}], "failed": []})))
}

/// The id and name of the one exposed entity that goes by this name.
fn find(home: &HomeState, spoken: &str) -> Option<(String, String)> {
    let answers =
        |entity: &&Entity| entity.row.aliases.iter().chain([&entity.name()]).any(|name| name.to_lowercase() == spoken);
    let mut found = home.entities.values().filter(|entity| entity.is_exposed()).filter(answers);
    found.next().filter(|_| found.next().is_none()).map(|one| (one.id().to_owned(), one.name()))
}

fn reply(speech: &str, data: Value) -> Value {
    let kind = if data.get("code").is_some() { "error" } else { "action_done" };
    json!({
        "response": {
            "speech": {"plain": {"speech": speech, "extra_data": null}},
            "card": {},
            "language": "en",
            "response_type": kind,
            "data": data,
        },
        "conversation_id": ids::fresh(),
        "continue_conversation": false,
    })
}
