//! What is wrong with a configuration in this house. Home Assistant itself accepts unknown entities, actions and fields.

use hass::edit::Read;
use hass::guard::outline::{ServiceStep, each, is_template, service_steps};
use hass::services::Description;
use hass::{Facts, Service, guard, id, secrets};
use kit::text::some_of;
use kit::{Error, Kind, Result};
use language::names::closest;
use serde_json::{Map, Value, json};

use crate::draft::Draft;
use crate::named::MissingEntities;

/// Fields that Home Assistant's own services take without describing them.
const UNDESCRIBED: [&str; 7] =
    ["media_content_id", "media_content_type", "extra", "metadata", "variables", "data", "profile"];

/// The domains whose entities are either `on` or `off`.
const ON_OR_OFF: [&str; 5] = ["binary_sensor", "fan", "input_boolean", "light", "switch"];

/// The keys of triggers, conditions and steps, and the kinds of the first two, for suggestions.
const VOCABULARY: &str = "above action after after_offset alias and at attribute before before_offset below choose \
    condition conditions continue_on_error continue_on_timeout count data default delay device device_id domain else \
    enabled entity_id event event_data event_type for for_each from homeassistant hours id if milliseconds minutes \
    not not_from not_to numeric_state offset or parallel repeat response_variable scene seconds sequence state stop \
    sun target template then time time_pattern timeout to trigger type until value_template variables \
    wait_for_trigger wait_template webhook weekday while zone area_id floor_id label_id days calendar mqtt tag";

/// A mistake, with the word to look for in the text.
struct Mistake {
    word: String,
    error: Error,
}

/// Fails at the mistakes of a draft whose whole configuration is `config`. `own` are its entity's id and its service,
/// which need not exist yet. Returns remarks on what is only suspicious.
pub(crate) fn check(facts: &Facts, draft: &Draft, config: &Value, own: &[String]) -> Result<Vec<String>> {
    facts.services();
    let malformed = malformed(facts, config)?;
    let steps = service_steps(config);
    let mut mistakes = Vec::from_iter(malformed);
    let missing = MissingEntities::new(facts).of(config);
    let places: Vec<_> = steps.iter().flat_map(|step| step.missing_places(facts)).collect();
    facts.complete()?;

    mistakes.extend(missing.into_iter().filter(|id| !own.contains(id)).map(|id| unknown_entity(facts, id)));
    mistakes.extend(steps.iter().filter_map(|step| in_call(facts, step, own)));
    mistakes.extend(places.into_iter().map(|(kind, id)| unknown_place(facts, kind, id)));
    let mut errors = mistakes.into_iter().map(|Mistake { word, error }| draft.locate(&word, error));
    let Some(mut error) = errors.next() else {
        let mut remarks: Vec<_> = steps.iter().filter_map(does_nothing).collect();
        impossible_states(facts, config, &mut remarks);
        return Ok(remarks);
    };
    for other in errors.take(9) {
        if !error.message.contains(&other.message) {
            error.message += &format!("\n{}", other.message);
            error.candidates.extend(other.candidates.into_iter().take(1));
        }
    }
    Err(error)
}

/// What the server's own schema says.
fn malformed(facts: &Facts, config: &Value) -> Result<Option<Mistake>> {
    let mut parts = Map::new();
    for (part, key) in
        [("triggers", "triggers"), ("conditions", "conditions"), ("actions", "actions"), ("actions", "sequence")]
    {
        if let Some(value) = config.get(key) {
            parts.insert(part.to_owned(), value.clone());
        }
    }
    let verdicts = facts.query::<Map<String, Value>>(Read::ValidateConfig, parts.clone().into())?;
    let Some((part, verdict)) = verdicts.into_iter().flatten().find(|(_, verdict)| verdict["valid"] == false) else {
        return Ok(None);
    };
    let mut sent_secrets = Vec::new();
    secrets::redact(&mut parts.clone(), &mut sent_secrets);
    let said = verdict["error"].as_str().unwrap_or_default();
    let error =
        Kind::Usage.error(format!("Home Assistant refuses the {part}: {}", secrets::without(said, &sent_secrets)));
    let mut odd_words = Vec::new();
    collect_odd_words(parts.get(part).unwrap_or(&Value::Null), &mut odd_words);
    let suggestions = |word: &str| closest(word, VOCABULARY.split_whitespace());
    Ok(Some(match odd_words.into_iter().find(|word| said.contains(word) && !suggestions(word).is_empty()) {
        Some(word) => Mistake { word: word.to_owned(), error: error.candidates(suggestions(word)) },
        None => {
            let word = match part.as_str() {
                "actions" if config.get("sequence").is_some() => "sequence",
                part => part,
            };
            Mistake { word: word.to_owned(), error }
        }
    }))
}

/// The keys and kinds, outside the user's own data, that are not in the [`VOCABULARY`].
fn collect_odd_words<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
    value.as_array().into_iter().flatten().for_each(|item| collect_odd_words(item, found));
    for (key, inner) in value.as_object().into_iter().flatten() {
        let kind = inner.as_str().filter(|_| key == "trigger" || key == "condition");
        let is_odd = |word: &&str| VOCABULARY.split_whitespace().all(|known| known != *word);
        found.extend([key.as_str()].into_iter().chain(kind).filter(is_odd));
        if !key.contains("data") && key != "variables" {
            collect_odd_words(inner, found);
        }
    }
}

fn unknown_entity(facts: &Facts, entity: String) -> Mistake {
    let error = if facts.entry(&entity).is_some_and(|entry| entry.disabled_by.is_some()) {
        Kind::Usage.error(format!("{entity} is disabled")).hint(format!("ha-ctl edit {entity} disabled=false"))
    } else {
        let all = facts.states(&[]);
        Kind::Usage
            .error(format!("there is no entity {entity}"))
            .candidates(closest(&entity, all.iter().map(|state| state.entity_id.as_str())))
            .hint("`ha-ctl find WORDS` finds an entity's id")
    };
    Mistake { word: entity, error }
}

fn unknown_place(facts: &Facts, kind: &str, place: &str) -> Mistake {
    let known: Vec<&str> = match kind {
        "area" => facts.areas().iter().map(|area| area.area_id.as_str()).collect(),
        "floor" => facts.floors().iter().map(|floor| floor.floor_id.as_str()).collect(),
        "label" => {
            let labels = facts.query::<Vec<Value>>(Read::Labels, Value::Null).unwrap_or_default();
            labels.into_iter().flatten().filter_map(|label| label["label_id"].as_str()).collect()
        }
        _ => Vec::new(),
    };
    let error = Kind::Usage.error(format!("there is no {kind} with the id {place}")).candidates(closest(place, known));
    Mistake { word: place.to_owned(), error }
}

fn in_call(facts: &Facts, step: &ServiceStep<'_>, own: &[String]) -> Option<Mistake> {
    let (service, all) = (step.service.as_ref()?, facts.services()?);
    let name = service.to_string();
    let Some(description) = all.describe(service) else {
        let error = Error { kind: Kind::Usage, ..hass::request::describe(facts, &name).err()? };
        let error = Error { message: format!("there is no action {name}"), ..error };
        return (!own.contains(&name)).then_some(Mistake { word: name, error });
    };
    let data = step.data.as_ref()?;
    let known = || description.fields.iter().map(|field| field.name.as_str());
    let is_unknown =
        |key: &&String| !is_template(key) && description.field(key).is_none() && !UNDESCRIBED.contains(&key.as_str());
    for key in data.keys().filter(is_unknown) {
        let candidates = closest(&key.replace("colour", "color"), known());
        // An integration or a script may take more than it describes, so there only a likely slip is refused.
        if is_fully_described(service, &description) || is_slip(key, &candidates) {
            let hint =
                format!("it takes {}", if known().next().is_some() { some_of(known(), 30) } else { "none".into() });
            let error = Kind::Usage.error(format!("{name} has no field {key}")).candidates(candidates).hint(hint);
            return Some(Mistake { word: key.clone(), error });
        }
    }
    let is_given = |field: &str| {
        data.keys().any(|key| key == field || is_template(key) || field == "media" && key == "media_content_id")
            || field.ends_with("_id") && field != "scene_id"
    };
    let lacking = description.fields.iter().find(|field| field.required && !is_given(&field.name))?;
    let error =
        Kind::Usage.error(format!("{name} needs the field {}", lacking.name)).hint(format!("ha-ctl services {name}"));
    is_fully_described(service, &description).then_some(Mistake { word: name, error })
}

/// Whether the service is one of Home Assistant's own, which refuse any field that they do not describe.
fn is_fully_described(service: &Service, description: &Description) -> bool {
    let is_core = guard::is_entity_domain(&service.domain)
        || matches!(service.domain.as_str(), "notify" | "persistent_notification" | "logbook");
    is_core && !service.is_script() && (description.takes_target() || !description.fields.is_empty())
}

/// Whether a key is so near a known one that it cannot be meant as another.
fn is_slip(key: &str, candidates: &[String]) -> bool {
    candidates.iter().any(|known| strsim::osa_distance(key, known) <= key.len().min(8) / 4)
}

/// The server passes over an entity of another domain without a word.
fn does_nothing(step: &ServiceStep<'_>) -> Option<String> {
    let service = step.service.as_ref().filter(|it| guard::is_entity_domain(&it.domain) && !it.is_script())?;
    let mut entities = step.entities.iter().filter_map(|entity| id::normalise(entity));
    let other = entities.find(|entity| ![service.domain.as_str(), "group"].contains(&id::domain(entity)))?;
    Some(format!("{service} does nothing to {other}, which is of another domain"))
}

/// Adds a remark for each state trigger or condition that waits for a state which its entity never has, such as the
/// `Open` that the app shows for `on`.
fn impossible_states(facts: &Facts, part: &Value, remarks: &mut Vec<String>) {
    let inner = part.as_array().into_iter().flatten().chain(part.as_object().into_iter().flat_map(Map::values));
    inner.for_each(|inner| impossible_states(facts, inner, remarks));
    let is_about_a_state = ["trigger", "platform", "condition"].iter().any(|key| part[key] == "state");
    if !is_about_a_state || part.get("attribute").is_some() {
        return;
    }
    for state in each(part, &["entity_id"]).iter().filter_map(|entity| facts.state(entity.as_str()?)) {
        let possible: Vec<_> =
            if ON_OR_OFF.contains(&state.domain()) { vec!["on", "off"] } else { state.list("options").collect() };
        for key in ["from", "to", "state"] {
            for wanted in each(part, &[key]).iter().filter_map(Value::as_str) {
                // A condition may name a helper that holds the state.
                let is_possible = possible.is_empty()
                    || possible.contains(&wanted)
                    || ["unavailable", "unknown"].contains(&wanted)
                    || wanted.starts_with("input_");
                if !is_possible {
                    let (entity, states) = (&state.entity_id, some_of(&possible, 8));
                    remarks.push(format!("{entity} is never {wanted:?}; its states are {states}"));
                }
            }
        }
    }
}

/// The domain of the blueprint that a draft uses. It fails at an unknown blueprint or input.
pub(crate) fn blueprint_domain(facts: &Facts, draft: &Draft) -> Result<&'static str> {
    facts.require_admin("reading a blueprint")?;
    let instance = &draft.config["use_blueprint"];
    let path = instance["path"].as_str().ok_or_else(|| Kind::Usage.error("use_blueprint needs a `path`"))?;
    let mut all = Vec::new();
    for domain in ["automation", "script"].into_iter().filter(|domain| draft.domain.is_none_or(|own| own == *domain)) {
        let listed = facts.query::<Map<String, Value>>(Read::Blueprints, json!({"domain": domain}))?;
        all.extend(listed.into_iter().flatten().map(|(path, blueprint)| (domain, path.as_str(), blueprint)));
    }
    let Some((domain, _, blueprint)) = all.iter().find(|(_, known, _)| *known == path) else {
        let paths = || all.iter().map(|(_, path, _)| *path);
        let error = Kind::Usage.error(format!("there is no blueprint {path}")).candidates(closest(path, paths()));
        return Err(draft.locate(path, error).hint(format!("the house has {}", some_of(paths(), 20))));
    };
    let mut inputs = Vec::new();
    for (name, input) in blueprint["metadata"]["input"].as_object().into_iter().flatten() {
        match input["input"].as_object() {
            Some(section) => inputs.extend(section.keys().map(String::as_str)),
            None => inputs.push(name),
        }
    }
    match instance["input"].as_object().into_iter().flat_map(Map::keys).find(|key| !inputs.contains(&key.as_str())) {
        Some(key) => {
            let error = Kind::Usage.error(format!("the blueprint has no input {key}"));
            let hint = format!("it takes {}", some_of(&inputs, 30));
            Err(draft.locate(key, error).candidates(closest(key, inputs)).hint(hint))
        }
        None => Ok(domain),
    }
}
