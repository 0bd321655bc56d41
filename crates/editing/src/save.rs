//! Planning to save or delete an automation or script.

use hass::edit::{Changes, Edit, Item};
use hass::guard::outline::triggers;
use hass::{Facts, id};
use kit::text::some_of;
use kit::{Kind, Result};
use serde_json::{Map, Value, json};

use crate::draft::Draft;
use crate::masks::Masks;
use crate::runner::{Runner, is_orphan, lives_elsewhere, version_of};
use crate::{check, named, references};

/// What saving a draft comes to.
pub struct SavePlan {
    /// Where it goes.
    pub item: Item,
    /// Its entity's id. For a new one, this is the id that the server is expected to give it.
    pub entity_id: String,
    /// The edit; none if the house runs just this already.
    pub changes: Changes,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// `automation` or `script`. It fails unless the draft's top level is sound.
pub(crate) fn domain_of(facts: &Facts, draft: &Draft) -> Result<&'static str> {
    let domain = match draft.domain {
        _ if draft.config.get("use_blueprint").is_some() => check::blueprint_domain(facts, draft)?,
        Some(domain) => domain,
        None => "automation",
    };
    draft.check_keys(domain)?;
    Ok(domain)
}

/// Checks a draft, and plans to save it. `may_replace` gets the item and its stored version, and may refuse.
pub fn save(facts: &Facts, draft: &Draft, may_replace: impl Fn(&Item, &str) -> Result<()>) -> Result<SavePlan> {
    facts.require_admin("saving an automation or script")?;
    let domain = domain_of(facts, draft)?;
    let item = item_for(facts, draft, domain)?;
    let (entity, document) = (facts.entity_of(&item), facts.document(&item)?);
    let taken = facts.states(&[domain]);
    facts.complete()?;
    let before = document.readable(&item)?;
    if let Some(entity) = entity.filter(|entity| before.is_none() && !is_orphan(entity)) {
        return Err(lives_elsewhere(entity));
    }

    let (_, own_id) = item.in_file().unwrap_or_default();
    let mut after: Map<_, _> = (domain == "automation").then(|| ("id".to_owned(), own_id.into())).into_iter().collect();
    after.extend(draft.config.as_object().cloned().unwrap_or_default());
    let (mut after, mut masks) = (Value::Object(after), Masks::default());
    masks.hide(before.as_ref().unwrap_or(&Value::Null));
    masks.restore("", &mut after)?;

    let name = draft.config["alias"].as_str().filter(|_| domain == "automation").unwrap_or(own_id);
    let entity_id = match entity {
        Some(entity) => entity.entity_id.clone(),
        None => first_free(&format!("{domain}.{}", slug(name)), |id| taken.iter().any(|state| state.entity_id == id)),
    };
    let mut plan = SavePlan { item: item.clone(), entity_id, changes: Changes::default(), notes: Vec::new() };
    let config = facts.expanded(domain, &after)?;
    if item.is_as(before.as_ref(), Some(&after)) {
        let loaded =
            entity.filter(|state| state.is_available()).and_then(|state| facts.loaded_config(&state.entity_id));
        facts.complete()?;
        if item.is_as(loaded, Some(&config)) {
            return Ok(plan);
        }
    } else if let Some(before) = &before {
        may_replace(&item, &version_of(before))?;
    }

    plan.notes = check::check(facts, draft, &config, &[plan.entity_id.clone(), format!("script.{own_id}")])?;
    if entity.is_some_and(|state| state.number("current").is_some_and(|runs| runs > 0.0)) {
        plan.notes.push(format!("{} is running, and saving stops that run", plan.entity_id));
    }
    let summary = format!("save {}{}", plan.entity_id, triggers_in_brief(&config));
    let edit = Edit { item, subject: plan.entity_id.clone(), before, after: Some(after.clone()) };
    plan.changes = Changes { summary, edits: vec![edit], ..Changes::default() };
    Ok(plan)
}

/// Plans to delete an automation or script.
pub fn delete(facts: &Facts, runner: &Runner<'_>) -> Result<Changes> {
    let (item, stored) = runner.stored(facts)?;
    let subject = runner.state.entity_id.clone();
    let breaks = references::dependants(facts, &subject)?;
    let summary = format!("delete {subject}");
    let edit = Edit { item, subject, before: Some(stored), after: None };
    Ok(Changes { summary, edits: vec![edit], breaks, ..Changes::default() })
}

/// Without an id, the alias gives one. So saving the same text twice replaces the first.
fn item_for(facts: &Facts, draft: &Draft, domain: &str) -> Result<Item> {
    let alias = draft.config["alias"].as_str();
    let id = match (&draft.id, alias) {
        (Some(id), _) => id.clone(),
        (None, Some(alias)) => id_for_alias(facts, domain, alias)?,
        (None, None) => return Err(Kind::Usage.error("it needs an `alias` or an `id`")),
    };
    let is_reserved = matches!(id.as_str(), "reload" | "turn_on" | "turn_off" | "toggle");
    match domain {
        "script" if is_reserved || slug(&id) != id => {
            let error = Kind::Usage.error(format!("a script cannot have the id {id:?}"));
            Err(error.hint("use lower-case letters, digits and underscores, and no name of an action such as reload"))
        }
        "script" => Ok(Item::Script(id)),
        _ if id.trim_matches('.').is_empty() || id.contains(['/', '{', '}']) => Err(Kind::Usage
            .error(format!("Home Assistant's API cannot address the id {id:?}"))
            .hint("use letters and digits")),
        _ => Ok(Item::Automation(id)),
    }
}

fn id_for_alias(facts: &Facts, domain: &str, alias: &str) -> Result<String> {
    let runners: Vec<_> = facts.states(&[domain]).into_iter().map(|state| Runner::of(facts, state)).collect();
    facts.complete()?;
    let id_of = |runner: &Runner<'_>| Some(runner.item.as_ref()?.in_file()?.1.to_owned());
    let is_namesake = |runner: &&Runner<'_>| runner.state.name() == alias;
    let is_taken =
        |id: &str| runners.iter().any(|runner| id_of(runner).as_deref() == Some(id) && !is_namesake(&runner));
    let id = first_free(&slug(alias), is_taken);
    match runners.iter().filter(is_namesake).find(|runner| !is_orphan(runner.state)) {
        Some(other) if id_of(other).as_ref() != Some(&id) => {
            let hint = match id_of(other) {
                Some(id) => format!("to replace it, add `id: \"{id}\"`; to keep both, choose another alias"),
                None => "choose another alias".to_owned(),
            };
            Err(Kind::Usage.error(format!("{} is called {alias:?} already", other.state.entity_id)).hint(hint))
        }
        _ => Ok(id),
    }
}

/// A name as the id that Home Assistant would make of it. A name without Latin letters or digits gets a hash.
pub(crate) fn slug(name: &str) -> String {
    let folded = language::names::fold(&name.replace(['\'', '_'], " "));
    let words: Vec<_> = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { hass::edit::digest(json!(name))[..8].to_owned() } else { words.join("_") }
}

/// `wanted`, or else the first of `wanted_2`, `wanted_3` and so on that is free.
pub(crate) fn first_free(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|id| !is_taken(id)).unwrap_or_default()
}

/// Such as `, triggered by state of binary_sensor.door`. It has only ids, as it is shown to whoever approves the edit.
pub fn triggers_in_brief(config: &Value) -> String {
    let brief = |(_, trigger): (String, &Value)| {
        let kind = trigger.get("trigger").or(trigger.get("platform")).and_then(Value::as_str).unwrap_or_default();
        let kind = if kind.split('.').all(id::is_slug) { kind } else { "something" };
        let entities = named::entities(trigger);
        match trigger["at"].as_str().and_then(crate::durations::time_of_day) {
            Some(time) => format!("{kind} {time}"),
            None if entities.is_empty() => kind.to_owned(),
            None => format!("{kind} of {}", some_of(entities, 3)),
        }
    };
    let all: Vec<_> = triggers(config).into_iter().map(brief).collect();
    if all.is_empty() { String::new() } else { format!(", triggered by {}", some_of(all, 6)) }
}
