//! Services with a target: picks the entities, and has each one act.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::call::ServiceCall;
use super::{calendar, catalogue, scene, script, steps, todo, weather};
use crate::devices::{self, DeviceCommand, Reaction, player};
use crate::error::{ApiError, Result};
use crate::house::Quirk;
use crate::json::{Fields, Map};
use crate::model::{Context, Entity, HomeState, Patch, SharedHome, Target};

const LATE_REPORT: Duration = Duration::from_millis(300);

pub async fn call_each(shared: &SharedHome, call: &ServiceCall, spec: &Value) -> Result<Value> {
    let chosen = choose(&shared.lock(), call, spec)?;
    if chosen.is_empty() && call.wants_response {
        let message = "Service call requested response data but did not match any entities";
        return Err(ApiError::Other("home_assistant_error", message.into()));
    }
    let outcomes = join_all(chosen.iter().map(|id| act(shared, id, call.clone()))).await;
    let responses = chosen.into_iter().zip(outcomes).map(|(id, outcome)| Ok((id, outcome?)));
    responses.collect::<Result<Map>>().map(Value::Object)
}

/// Unknown and unavailable entities are passed over in silence. So are those without the feature,
/// unless they were named: then nothing runs.
fn choose(home: &HomeState, call: &ServiceCall, spec: &Value) -> Result<Vec<String>> {
    let target = Target::parse(&call.data)?;
    let named = target.named(home);
    let reached: Vec<_> = target.reached(home).map(Entity::id).collect();
    let mut chosen = Vec::new();
    for entity in home.in_domain(&call.domain).filter(|entity| entity.is_available()) {
        let (id, is_named) = (entity.id(), named.contains(entity.id()));
        if catalogue::is_supported(&call.action(), spec, entity) {
            if is_named || target.everything || reached.contains(&id) {
                chosen.push(id.to_owned());
            }
        } else if is_named {
            let reason = format!("Entity {id} does not support action {}", call.action());
            return Err(ApiError::Validation("service_not_supported", reason));
        }
    }
    Ok(chosen)
}

async fn act(shared: &SharedHome, id: &str, mut call: ServiceCall) -> Result<Value> {
    call.data.retain(|key, _| !Target::KEYS.contains(&key.as_str()));
    let (forwarded, press) = {
        let home = shared.lock();
        let entity = home.entities.get(id).ok_or_else(ApiError::no_entity)?;
        call.service = devices::resolve_toggle(entity, &call.service).to_owned();
        (forwarded(&home, entity, &call), entity.row.press.clone())
    };
    if let Some(forwarded) = forwarded {
        return forwarded.run(shared).await;
    }
    let data = &call.data;
    match (&*call.domain, &*call.service) {
        ("automation" | "script", _) => script::control(shared, id, &call).await,
        ("calendar", _) => calendar::serve(&mut shared.lock(), id, &call),
        ("scene", _) => scene::serve(shared, id, &call).await,
        ("todo", _) => todo::serve(&mut shared.lock(), id, &call),
        ("tts", _) => speak(shared, id, &call).await,
        ("weather", _) => weather::forecast(id, data),
        (_, "browse_media") => Ok(player::browse(&shared.lock().tracks)),
        (_, "search_media") => Ok(player::search(&shared.lock().tracks, data.text("search_query").unwrap_or_default())),
        _ => {
            operate(shared, id, &call).await?;
            steps::run(shared, &press, &Map::new(), &call.origin).await.map(|()| Value::Null)
        }
    }
}

/// The call that a group or a wrapped switch passes on in place of acting.
fn forwarded(home: &HomeState, entity: &Entity, call: &ServiceCall) -> Option<ServiceCall> {
    let behind: Vec<_> = home.behind(entity).into_iter().map(Entity::id).collect();
    if behind.is_empty() {
        return None;
    }
    let mut data = json!(call.data);
    let mut action = call.action();
    if entity.row.wraps.is_some() {
        let closes = ["turn_off", "lock", "close_cover", "close_valve"].contains(&&*call.service);
        (data, action) = (json!({}), format!("switch.turn_{}", if closes { "off" } else { "on" }));
    }
    data["entity_id"] = json!(behind);
    Some(call.origin.call(&action, data))
}

async fn operate(shared: &SharedHome, id: &str, call: &ServiceCall) -> Result {
    let (arrival, call_waits) = {
        let mut home = shared.lock();
        let (tracks, usual_delay) = (home.tracks.clone(), home.device_delay);
        let entity = home.entities.get_mut(id).ok_or_else(ApiError::no_entity)?;
        let command = DeviceCommand { service: &call.service, data: &call.data };
        let reaction = devices::react(entity, &command, &tracks)?;
        entity.commands += 1;
        let (first, last, delay, call_waits) = match (reaction, entity.row.quirk) {
            (_, Some(Quirk::Deaf)) => return Ok(()),
            (Reaction::Now(patch), Some(Quirk::Late)) => (Patch::default(), patch, LATE_REPORT, false),
            (Reaction::Now(patch), _) => {
                home.update(id, patch, call.context());
                return Ok(());
            }
            (Reaction::Working(first, last), _) => (first, last, usual_delay, true),
            (Reaction::Travelling(first, last), _) => (first, last, usual_delay, false),
        };
        let command = entity.commands;
        home.update(id, first, call.context());
        (arrive(shared.clone(), id.to_owned(), command, delay, last, call.context().clone()), call_waits)
    };
    if call_waits {
        arrival.await;
    } else {
        tokio::spawn(arrival);
    }
    Ok(())
}

/// Completes a move after `delay`, unless another command has come in since.
async fn arrive(shared: SharedHome, id: String, command: u64, delay: Duration, patch: Patch, context: Context) {
    tokio::time::sleep(delay).await;
    let mut home = shared.lock();
    if home.entities.get(&id).is_some_and(|entity| entity.commands == command) {
        home.update(&id, patch, &context);
    }
}

/// `tts.speak` hands the player an id under which it could fetch the audio.
async fn speak(shared: &SharedHome, engine: &str, call: &ServiceCall) -> Result<Value> {
    shared.lock().update(engine, Patch::used_now(), call.context());
    let message = call.data.text("message").unwrap_or_default();
    let query = form_urlencoded::Serializer::new(String::new()).append_pair("message", message).finish();
    let data = json!({
        "entity_id": call.data["media_player_entity_id"],
        "media_content_id": format!("media-source://tts/{engine}?{query}"),
        "media_content_type": "music",
        "announce": true,
    });
    call.origin.call("media_player.play_media", data).run(shared).await
}
