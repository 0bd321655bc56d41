//! The changes that `edit`, `create` and `delete` come to.

use hass::edit::{Changes, Edit, HELPER_DOMAINS, Item, Place};
use hass::guard::outline::each;
use hass::{Facts, id};
use kit::text::some_of;
use kit::{Kind, Result};
use language::names::{closest, fold};
use serde_json::{Map, Value, json};

use super::fields::{self, Assignment, Field};
use super::helpers;
use super::lookup::{Subject, not_in_registry, place_kind};
use crate::references;
use crate::runner::DOMAINS;
use crate::save::{first_free, slug};

/// Plans to set some fields. It has no edits if they are so already.
pub fn edit(facts: &Facts, subject: &Subject, assignments: &[Assignment]) -> Result<Changes> {
    facts.require_admin("editing the house")?;
    let (item, name, known) = match subject {
        Subject::Entity(entity) => (Item::Entity(entity.clone()), entity.clone(), fields::OF_ENTITY),
        Subject::Device(device) => (Item::Device(device.clone()), format!("device {device}"), fields::OF_DEVICE),
        Subject::Place(place, id) => {
            (Item::Place(*place, id.clone()), format!("{} {id}", place.word()), fields::of_place(*place))
        }
    };
    let current = facts.document(&item)?.readable(&item)?;
    facts.complete()?;
    let current = current.ok_or_else(|| not_in_registry(&name))?;
    let helper = helper_of(facts, subject)?;
    let of_helper = if helper.is_some() { helpers::fields(id::domain(&name)) } else { Vec::new() };
    if assignments.is_empty() {
        let names = some_of(known.iter().chain(of_helper.iter().skip(2)).map(|(name, ..)| format!("{name}=")), 30);
        return Err(Kind::Usage.error("say what is to change").hint(format!("{name} has {names}")));
    }

    let (mut own, mut settings) = (Map::new(), Map::new());
    for Assignment { key, value } in assignments {
        let find = |fields: &[Field]| fields.iter().copied().find(|(name, ..)| name == key);
        // A name in the registry hides the helper's own.
        let is_hidden = matches!(key.as_str(), "name" | "icon") && !current[key].is_null();
        match (find(&of_helper).filter(|_| !is_hidden).zip(helper.as_ref()), find(known)) {
            (Some((field, (_, old))), _) => {
                settings.insert(field.1.into(), fields::value(facts, field, value, &old[field.1])?)
            }
            (None, Some(field)) => own.insert(field.1.into(), fields::value(facts, field, value, &current[field.1])?),
            (None, None) if helper.is_none() && find(&helpers::fields(id::domain(&name))).is_some() => {
                return Err(is_in_yaml(&name));
            }
            (None, None) => {
                return Err(fields::unknown(key, &name, &[known, of_helper.get(2..).unwrap_or(&[])].concat()));
            }
        };
    }
    if let (Subject::Place(place, id), Some(new_name)) = (subject, own.get("name")) {
        refuse_taken_name(facts, *place, new_name.as_str().unwrap_or_default(), id)?;
    }

    let mut edits = vec![partial(item, name.clone(), &current, own.into())];
    if let Some((item, mut before)) = helper {
        // The server resets whatever an update leaves out.
        let mut after = before.clone();
        for (key, value) in settings {
            before[&key] = before[&key].clone();
            after[key] = value;
        }
        edits.push(Edit { item, subject: name.clone(), before: Some(before), after: Some(after) });
    }
    edits.retain(|edit| !edit.item.is_as(edit.before.as_ref(), edit.after.as_ref()));
    let keys = some_of(assignments.iter().map(|assignment| &assignment.key), 10);
    Ok(Changes { summary: format!("change the {keys} of {name}"), edits, ..Changes::default() })
}

/// Plans to create an area, a floor, a label or a helper. `kind` is one of those words, or a helper's domain.
pub fn create(facts: &Facts, kind: &str, name: &str, assignments: &[Assignment]) -> Result<Changes> {
    facts.require_admin("editing the house")?;
    let place = place_kind(kind);
    if place.is_none() && !HELPER_DOMAINS.contains(&kind) {
        let kinds = || ["area", "floor", "label"].into_iter().chain(HELPER_DOMAINS);
        let error =
            Kind::Usage.error(format!("{kind:?} is nothing that can be created")).candidates(closest(kind, kinds()));
        return Err(error.hint(format!("the kinds are {}", some_of(kinds(), 20))));
    }
    if name.trim().is_empty() {
        return Err(Kind::Usage.error("the name is missing"));
    }
    let known = place.map_or_else(|| helpers::fields(kind), |place| fields::of_place(place).to_vec());
    let mut document = json!({"name": name.trim()});
    for Assignment { key, value } in assignments {
        let field =
            known[1..].iter().find(|(name, ..)| name == key).ok_or_else(|| fields::unknown(key, kind, &known[1..]))?;
        document[field.1] = fields::value(facts, *field, value, &Value::Null)?;
    }

    let (item, subject) = if let Some(place) = place {
        refuse_taken_name(facts, place, name, "")?;
        let (all, key) = (facts.place_entries(place)?, format!("{kind}_id"));
        let id = first_free(&slug(name), |id| all.iter().any(|entry| entry[&key] == id));
        (Item::Place(place, id.clone()), format!("{kind} {id}"))
    } else {
        if let Some(lacking) = helpers::lacks(kind, &document) {
            return Err(Kind::Usage.error(format!("an {kind} needs {lacking}")));
        }
        let (all, states) = (facts.helpers(kind)?, facts.states(&[kind]));
        // The server would make a second one without a word.
        if let Some(twin) = states.iter().find(|state| fold(state.name()) == fold(name)) {
            let error = Kind::Usage.error(format!("{} is called {name:?} already", twin.entity_id));
            return Err(error.hint(format!("`ha-ctl edit {}` changes it", twin.entity_id)));
        }
        let id = first_free(&slug(name), |id| all.iter().any(|helper| helper["id"] == id));
        let entity = first_free(&format!("{kind}.{id}"), |id| states.iter().any(|state| state.entity_id == id));
        (Item::Helper(kind.to_owned(), id), entity)
    };
    let summary = format!("create {subject}");
    Ok(Changes {
        summary,
        edits: vec![Edit { item, subject, before: None, after: Some(document) }],
        ..Changes::default()
    })
}

/// Plans to delete an area, a floor, a label or a helper.
pub fn delete(facts: &Facts, subject: &Subject) -> Result<Changes> {
    facts.require_admin("editing the house")?;
    let (mut edits, last, breaks) = match subject {
        Subject::Place(place, id) => {
            let item = Item::Place(*place, id.clone());
            let mut before = facts.document(&item)?.readable(&item)?.unwrap_or_default();
            let key = format!("{}_id", place.word());
            if let Value::Object(fields) = &mut before {
                fields.retain(|field, value| *field != key && !field.ends_with("_at") && !value.is_null());
            }
            let runners = facts.states(&DOMAINS).into_iter().map(|state| &state.entity_id);
            let users =
                runners.filter(|runner| facts.loaded_config(runner).is_some_and(|it| is_aimed_at(it, &key, id)));
            let last = Edit { item, subject: format!("{} {id}", place.word()), before: Some(before), after: None };
            (without_place(facts, *place, id), last, users.cloned().collect())
        }
        Subject::Entity(entity) if HELPER_DOMAINS.contains(&id::domain(entity)) => {
            let (item, before) = helper_of(facts, subject)?.ok_or_else(|| is_in_yaml(entity))?;
            let last = Edit { item, subject: entity.clone(), before: Some(before), after: None };
            (Vec::new(), last, references::dependants(facts, entity)?)
        }
        _ => {
            return Err(Kind::Usage
                .error("only an area, a floor, a label, or a helper that `ha-ctl create` could make can be deleted")
                .hint("`automation-ctl delete` deletes automations and scripts, and `ha-ctl edit ID disabled=true` disables an entity"));
        }
    };
    let summary = format!("delete {}", last.subject);
    edits.push(last);
    Ok(Changes { summary, edits, breaks, ..Changes::default() })
}

/// An edit of the fields in `after`.
fn partial(item: Item, subject: String, current: &Value, after: Value) -> Edit {
    let before = after.as_object().into_iter().flatten().map(|(key, _)| (key.clone(), current[key].clone())).collect();
    Edit { item, subject, before: Some(before), after: Some(after) }
}

/// The item and the settings of an entity that is a helper made in the app.
fn helper_of(facts: &Facts, subject: &Subject) -> Result<Option<(Item, Value)>> {
    let Subject::Entity(entity) = subject else { return Ok(None) };
    let (domain, entry) = (id::domain(entity), facts.entry(entity));
    let listed =
        facts.helpers(domain)?.iter().find(|helper| entry.is_some_and(|entry| entry.unique_id == helper["id"]));
    facts.complete()?;
    let Some(mut settings) = listed.and_then(Value::as_object).cloned() else { return Ok(None) };
    let id = settings.shift_remove("id").and_then(|id| id.as_str().map(str::to_owned)).unwrap_or_default();
    Ok(Some((Item::Helper(domain.to_owned(), id), settings.into())))
}

fn is_in_yaml(helper: &str) -> kit::Error {
    Kind::Failed
        .error(format!("{helper} is defined in YAML, which Home Assistant's API cannot edit"))
        .hint("edit that file")
}

fn refuse_taken_name(facts: &Facts, place: Place, name: &str, own_id: &str) -> Result<()> {
    let (word, bare) = (place.word(), |name: &str| name.to_lowercase().replace(' ', ""));
    let is_namesake =
        |entry: &Value| entry[format!("{word}_id")] != own_id && entry["name"].as_str().map(bare) == Some(bare(name));
    if name.is_empty() {
        return Err(Kind::Usage.error("the name cannot be empty"));
    }
    if facts.place_entries(place)?.iter().any(is_namesake) {
        return Err(Kind::Usage.error(format!("the {word} {name:?} exists already")));
    }
    Ok(())
}

/// The edits that take a place's members out of it. The server would do that itself, but then no undo could return them.
fn without_place(facts: &Facts, place: Place, id: &str) -> Vec<Edit> {
    let entities = facts
        .all_entries()
        .iter()
        .filter(|it| it.area_id.as_deref() == Some(id) || it.labels.iter().any(|it| it == id));
    let entities = entities.map(|entry| {
        let fields = json!({"area_id": entry.area_id, "labels": entry.labels});
        (Item::Entity(entry.entity_id.clone()), entry.entity_id.clone(), fields)
    });
    let devices =
        facts.all_devices().iter().map(|it| (Item::Device(it.id.clone()), format!("device {}", it.id), json!(it)));
    let areas = facts.areas().iter().map(|area| {
        let fields = json!({"floor_id": area.floor_id, "labels": json!(area)["labels"]});
        (Item::Place(Place::Area, area.area_id.clone()), format!("area {}", area.area_id), fields)
    });
    let key = if place == Place::Label { "labels".to_owned() } else { format!("{}_id", place.word()) };
    let mut edits = Vec::new();
    for (item, subject, current) in entities.chain(devices).chain(areas) {
        let places = each(&current, &[&key]);
        if places.iter().any(|other| other == id) {
            let rest = places.iter().filter(|other| *other != id).cloned().collect();
            let after = json!({&key: if place == Place::Label { rest } else { Value::Null }});
            edits.push(partial(item, subject, &current, after));
        }
    }
    edits
}

/// Whether some target in a configuration has `id` under `key`.
fn is_aimed_at(config: &Value, key: &str, id: &str) -> bool {
    let inner = config.as_array().into_iter().flatten().chain(config.as_object().into_iter().flat_map(Map::values));
    each(config, &[key]).iter().any(|named| named == id) || inner.into_iter().any(|part| is_aimed_at(part, key, id))
}
