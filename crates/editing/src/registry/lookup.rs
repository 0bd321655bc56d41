//! From the words of a command line to the one thing that is to be edited. A name is never guessed.

use hass::edit::Place;
use hass::{Facts, Origin, id};
use kit::{Error, Kind, Result};
use language::names::{closest, fold};
use serde_json::{Value, json};

/// What an edit is about, by its id.
#[derive(Debug, Clone)]
pub enum Subject {
    /// An entity, which may be a helper.
    Entity(String),
    /// A device.
    Device(String),
    /// An area, a floor or a label.
    Place(Place, String),
}

/// The registry that a word such as `area` names.
pub(super) fn place_kind(word: &str) -> Option<Place> {
    [Place::Area, Place::Floor, Place::Label].into_iter().find(|place| place.word() == word)
}

impl Subject {
    /// What `words` name: an entity, or a kind and a name, as in `area kitchen`.
    pub fn find(facts: &Facts, words: &[String]) -> Result<Self> {
        let (first, rest) = words.split_first().ok_or_else(|| Kind::Usage.error("say what is to be edited"))?;
        let name = rest.join(" ");
        let by_kind = match (place_kind(first), first.as_str()) {
            _ if rest.is_empty() => return entity(facts, first).map(Self::Entity),
            (Some(kind), _) => place(facts, kind, &name).map(|id| Self::Place(kind, id)),
            (None, "device") => device(facts, &name).map(Self::Device),
            (None, "entity" | "helper") => entity(facts, &name).map(Self::Entity),
            _ => return entity(facts, &words.join(" ")).map(Self::Entity),
        };
        facts.complete()?;
        // A floor lamp is no floor.
        by_kind.or_else(|error| entity(facts, &words.join(" ")).map(Self::Entity).map_err(|_| error))
    }
}

/// The one entity that `name` means. One that is disabled is found by its id.
pub fn entity(facts: &Facts, name: &str) -> Result<String> {
    if let Some(id) = id::normalise(name).filter(|id| facts.entry(id).is_some()) {
        return Ok(id);
    }
    let found = facts.find(name, &[])?;
    match &found[..] {
        [one] if one.origin == Origin::Named && one.guessed_from.is_none() => Ok(one.id.clone()),
        _ => Err(Kind::NotFound
            .error(format!("{name:?} is not the name of one entity"))
            .candidates(found.iter().take(12).map(|target| &target.id))
            .hint("give an entity's id, or put `area`, `floor`, `label` or `device` before the name")),
    }
}

/// The refusal for an entity without a registry entry.
pub fn not_in_registry(entity: &str) -> Error {
    Kind::Failed
        .error(format!("{entity} has no unique id, so Home Assistant cannot edit it"))
        .hint("change it where it is defined, or give it a `unique_id` there")
}

/// The id of the area, floor or label that has this id, name or alias.
pub(super) fn place(facts: &Facts, kind: Place, name: &str) -> Result<String> {
    let (all, word) = (facts.place_entries(kind)?, kind.word());
    let create = kit::text::command_line(["ha-ctl", "create", word, name]);
    the_one(&all, &format!("{word}_id"), name, word).map_err(|error| error.hint(format!("to make it, run: {create}")))
}

fn device(facts: &Facts, name: &str) -> Result<String> {
    if let Some(device) = id::normalise(name).and_then(|entity| facts.entry(&entity)?.device_id.clone()) {
        return Ok(device);
    }
    let all: Vec<_> =
        facts.all_devices().iter().map(|device| json!({"id": device.id, "name": device.name()})).collect();
    the_one(&all, "id", name, "device")
        .map_err(|error| error.hint("a device is also found by the id of one of its entities"))
}

fn the_one(all: &[Value], id_key: &str, name: &str, kind: &str) -> Result<String> {
    let id = |entry: &Value| entry[id_key].as_str().unwrap_or_default().to_owned();
    let is_it = |own: &Value| own.as_str().is_some_and(|own| fold(own) == fold(name));
    let tests: [&dyn Fn(&Value) -> bool; 3] =
        [&|entry| entry[id_key] == name, &|entry| is_it(&entry["name"]), &|entry| {
            entry["aliases"].as_array().is_some_and(|aliases| aliases.iter().any(is_it))
        }];
    for test in tests {
        let found: Vec<_> = all.iter().filter(|entry| test(entry)).map(id).collect();
        match &found[..] {
            [] => {}
            [one] => return Ok(one.clone()),
            _ => {
                return Err(Kind::NotFound.error(format!("more than one {kind} is called {name:?}")).candidates(found));
            }
        }
    }
    let names = all.iter().filter_map(|entry| entry["name"].as_str());
    Err(Kind::NotFound.error(format!("there is no {kind} {name:?}")).candidates(closest(name, names)))
}
