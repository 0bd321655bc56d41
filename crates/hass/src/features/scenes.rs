//! Scenes that last: saved in the server's `scenes.yaml`, not made with `scene.create`.

use kit::{Error, Kind, Result};
use language::names::{fold, spelt_alike};
use serde_json::{Map, Value};

use crate::guard::EVERYDAY_COVERS;
use crate::model::call::Transport;
use crate::model::property;
use crate::model::scene_state;
use crate::request::{self, Given};
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

/// What a new scene is to hold.
pub enum SceneContents {
    /// A list of `{"entity_id", "state", ...}`, or an object by entity id.
    Given(Value),
    /// Whatever these words name, as it is now.
    Captured(Vec<String>),
}

/// The saved scene that `name` would replace.
pub fn with_name<'a>(facts: &'a Facts, name: &str) -> Option<&'a State> {
    let id = config_id(name);
    facts.states(&["scene"]).into_iter().find(|scene| {
        spelt_alike(scene.name(), name) || fold(scene.name()) == fold(name) || scene.text("id") == Some(&id)
    })
}

fn config_id(name: &str) -> String {
    fold(name).replace(' ', "_")
}

/// The request that saves a scene. The guard judges it by what the scene holds.
pub fn save(facts: &Facts, name: &str, contents: &SceneContents) -> Result<Intent> {
    let (old, is_admin) = (with_name(facts, name), facts.is_admin());
    let entities = match contents {
        SceneContents::Given(given) => read(facts, given)?,
        SceneContents::Captured(words) => capture(facts, words)?,
    };
    let id = match old {
        _ if !is_admin => return Err(needs_admin()),
        _ if config_id(name).is_empty() || name.len() > 200 => {
            return Err(Kind::Usage.error("a scene's name is 1 to 200 letters or digits"));
        }
        _ if entities.is_empty() => return Err(Kind::Usage.error("the scene would be empty")),
        Some(old) => saved_id(old)?,
        None => config_id(name),
    };
    let data = Map::from_iter([("name".to_owned(), name.trim().into()), ("entities".to_owned(), entities.into())]);
    Ok(Call { transport: Transport::SaveScene(id), ..Call::new(Service::new("scene", "create"), data) }.into())
}

/// The request that deletes a saved scene.
pub fn delete(facts: &Facts, scene: &State) -> Result<Intent> {
    let transport = if facts.is_admin() { Transport::DeleteScene(saved_id(scene)?) } else { return Err(needs_admin()) };
    let call = Call { transport, ..Call::new(Service::new("scene", "delete"), Map::new()) };
    Ok(call.at(&Target::new(&scene.entity_id, Origin::Named)).into())
}

fn saved_id(scene: &State) -> Result<String> {
    let foreign =
        || Kind::Failed.error(format!("{} is not in scenes.yaml", scene.entity_id)).hint("change it where it was made");
    scene.text("id").map(str::to_owned).ok_or_else(foreign)
}

fn needs_admin() -> Error {
    Kind::Failed
        .error("saving or deleting a scene needs the token of an admin")
        .hint("a routine needs none: routine-ctl create-routine --help")
}

/// A bare place means what sets its mood: lights, fans, and covers that are no doors.
fn capture(facts: &Facts, words: &[String]) -> Result<Map<String, Value>> {
    let sets_the_mood = |state: &State| match state.domain() {
        "cover" => state.class().is_some_and(|class| EVERYDAY_COVERS.contains(&class)),
        domain => matches!(domain, "light" | "fan"),
    };
    let mut entities = Map::new();
    for target in facts.find_all(words, &[])? {
        for state in facts.leaves(&target.id).into_iter().filter_map(|leaf| facts.state(leaf)) {
            match scene_state::of(state) {
                Some(snapshot) if target.origin != Origin::Place || sets_the_mood(state) => {
                    entities.insert(state.entity_id.clone(), snapshot.into());
                }
                None if target.origin == Origin::Named && target.id == state.entity_id => {
                    return Err(Kind::Usage.error(format!("{} has nothing that a scene could bring back", target.id)));
                }
                _ => {}
            }
        }
    }
    Ok(entities)
}

fn read(facts: &Facts, given: &Value) -> Result<Map<String, Value>> {
    let shape = || Kind::Usage.error(r#"expected a list such as [{"entity_id": "light.porch", "state": "on"}]"#);
    let items: Vec<(&str, &Value)> = match given {
        Value::Array(items) => items
            .iter()
            .map(|item| Some((item["entity_id"].as_str()?, item)))
            .collect::<Option<_>>()
            .ok_or_else(shape)?,
        Value::Object(items) => items.iter().map(|(name, item)| (name.as_str(), item)).collect(),
        _ => return Err(shape()),
    };
    let found: Vec<_> = items.iter().map(|(name, _)| facts.find(name, &[])).collect();
    let mut entities = Map::new();
    for ((_, item), targets) in items.iter().zip(found) {
        for target in targets?.iter().filter(|target| target.is_meant()) {
            if let Some(typed) = &target.guessed_from {
                return Err(Kind::NotFound.error(format!("there is no entity {typed:?}")).candidates([&target.id]));
            }
            let Some(state) = facts.state(&target.id) else { continue };
            entities
                .insert(target.id.clone(), wanted(facts, state, item).map_err(|error| error.about(&target.id))?.into());
        }
    }
    Ok(entities)
}

/// Scenes take attributes and ignore the rest in silence, so `brightness_pct` and the like are turned into those.
fn wanted(facts: &Facts, entity: &State, item: &Value) -> Result<Map<String, Value>> {
    let text = |value: &Value| match value {
        Value::Bool(on) => (if *on { "on" } else { "off" }).to_owned(),
        value => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
    };
    let state = match item.get("state").or((!item.is_object()).then_some(item)) {
        Some(state) => text(state),
        None if ["light", "fan"].contains(&entity.domain()) => "on".to_owned(),
        None => return Err(Kind::Usage.error("`state` is missing")),
    };
    let takes: &[&str] = match entity.domain() {
        "light" | "switch" | "fan" | "input_boolean" => &["on", "off"],
        "cover" | "valve" => &["open", "closed"],
        "lock" => &["locked", "unlocked", "open"],
        _ => &[],
    };
    if !takes.is_empty() && !takes.contains(&state.as_str()) {
        return Err(Kind::Usage.error(format!("`state` must be {}", takes.join(" or "))));
    }
    let mut wanted = Map::from_iter([("state".to_owned(), state.into())]);
    for (key, value) in
        item.as_object().into_iter().flatten().filter(|(key, _)| !["entity_id", "state"].contains(&key.as_str()))
    {
        match request::property_value(facts, entity, key, &Given::Json(value.clone()))? {
            Some((property, value)) if matches!(property.kind, property::Kind::Colour) => {
                wanted.insert(property.field.to_owned(), value)
            }
            Some((property, value)) => wanted.insert(property.shown_as().to_owned(), property.shown_value(value)),
            None if entity.attributes.contains_key(key) || key.ends_with("_color") => {
                wanted.insert(key.clone(), value.clone())
            }
            None => return Err(request::unknown_property(key, entity)),
        };
    }
    Ok(wanted)
}
