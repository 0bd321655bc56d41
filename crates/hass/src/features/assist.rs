//! Home Assistant's own voice assistant: its sentences, its words for states, its pipelines and its satellites.

use std::collections::HashMap;

use kit::{Kind, Result};
use language::names::fold;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::client::Read;
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

const ANNOUNCE_FEATURE: u64 = 1;

/// What Home Assistant's sentences make of a text.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Recognised {
    intent: Value,
    details: Map<String, Value>,
    targets: Map<String, Value>,
    #[serde(rename = "match")]
    is_match: bool,
    unmatched_slots: Map<String, Value>,
}

impl Recognised {
    /// The intent's name, such as `HassTurnOn`. It is empty for a sentence that triggers an automation.
    pub fn intent(&self) -> &str {
        self.intent["name"].as_str().unwrap_or_default()
    }

    /// Whether a sentence fits in full.
    pub fn is_complete(&self) -> bool {
        self.is_match
    }

    /// Whether a sentence would fit if it were said in a room. The server lists no unmatched slot then. It does the same
    /// for a name that is of the wrong domain for its sentence.
    pub fn lacks_only_room(&self) -> bool {
        let says_which = ["name", "area", "floor"].iter().any(|slot| self.details.contains_key(*slot));
        !self.is_match && self.unmatched_slots.is_empty() && !says_which
    }

    /// The names of the slots that are filled.
    pub fn slots(&self) -> impl Iterator<Item = &str> {
        self.details.keys().map(String::as_str)
    }

    /// A slot's value, if it is a text or a number.
    pub fn text(&self, slot: &str) -> Option<String> {
        let value = &self.details.get(slot)?["value"];
        value.as_str().map(|text| text.trim().to_owned()).or_else(|| Some(value.as_f64()?.to_string()))
    }

    /// The texts in a slot that holds one or a list.
    pub fn texts(&self, slot: &str) -> Vec<&str> {
        match self.details.get(slot).map(|detail| &detail["value"]) {
            Some(Value::Array(values)) => values.iter().filter_map(Value::as_str).collect(),
            value => value.and_then(Value::as_str).into_iter().collect(),
        }
    }

    /// Whether Assist would aim the sentence at this entity.
    pub fn has_target(&self, entity: &str) -> bool {
        self.targets.contains_key(entity)
    }
}

/// Matches `text` against the server's sentences, which runs nothing. It is `None` if no sentence comes close.
pub fn recognise<'a>(facts: &'a Facts, text: &str, language: &str) -> Result<Option<&'a Recognised>> {
    #[derive(Deserialize)]
    struct Answer {
        results: Vec<Option<Recognised>>,
    }
    let answer = facts.attempt::<Answer>(Read::Recognise.with(json!({"sentences": [text], "language": language})));
    facts.complete()?;
    match answer.transpose() {
        Ok(answer) => Ok(answer.and_then(|answer| answer.results.first()?.as_ref())),
        Err(rejection) => Err(Kind::NotFound
            .error(format!("Home Assistant cannot read sentences in {language:?}: {}", rejection.error()))
            .hint("other languages than English need its `conversation` integration")),
    }
}

/// The app's words for the states of `domains`, by `DOMAIN.CLASS.STATE`. The class `_` stands for any.
pub fn state_words(facts: &Facts, language: &str, domains: &[&str]) -> HashMap<String, String> {
    #[derive(Deserialize)]
    struct Answer {
        resources: HashMap<String, String>,
    }
    let fields = json!({"language": language, "category": "entity_component", "integration": domains});
    let answer =
        (!domains.is_empty()).then(|| facts.attempt::<Answer>(Read::Translations.with(fields))?.ok()).flatten();
    let word = |(key, word): (&String, &String)| match key.split('.').collect::<Vec<_>>()[..] {
        [_, domain, _, class, "state", state] => Some((format!("{domain}.{class}.{state}"), word.clone())),
        _ => None,
    };
    answer.into_iter().flat_map(|answer| &answer.resources).filter_map(word).collect()
}

/// A voice pipeline.
#[derive(Debug, Deserialize)]
pub struct Pipeline {
    /// Its name.
    pub name: String,
    /// The entity that answers.
    pub conversation_engine: String,
    /// Whether Assist carries out what it understands before that entity is asked.
    #[serde(default)]
    pub prefer_local_intents: bool,
}

/// The voice pipelines. There are none if the server has no Assist.
pub fn pipelines(facts: &Facts) -> &[Pipeline] {
    #[derive(Deserialize)]
    struct Answer {
        pipelines: Vec<Pipeline>,
    }
    facts.attempt::<Answer>(Read::Pipelines.into()).and_then(Result::ok).map_or(&[], |answer| &answer.pipelines)
}

/// The device of a satellite, which is given by an entity's id, a device's id or a device's name.
fn device_of_satellite<'a>(facts: &'a Facts, satellite: &str) -> Option<&'a crate::registry::Device> {
    let devices = facts.devices();
    let id = facts.entry(satellite).and_then(|entry| entry.device_id.as_deref()).unwrap_or(satellite);
    let name = fold(host_name(satellite));
    let named = || devices.iter().find(|device| device.name().is_some_and(|own| fold(own) == name));
    devices.iter().find(|device| device.id == id).or_else(named)
}

/// `kitchen` for `kitchen.local`.
fn host_name(satellite: &str) -> &str {
    satellite.strip_suffix(".local").unwrap_or(satellite)
}

/// The id of a satellite's area. A satellite that the house does not know is in the area that it is named after.
pub fn area_of_satellite(facts: &Facts, satellite: &str) -> Option<String> {
    let (areas, name) = (facts.areas(), fold(host_name(satellite)));
    let own = facts.entry(satellite).and_then(|entry| entry.area_id.clone());
    let named = || areas.iter().find(|area| fold(&area.name) == name).map(|area| area.area_id.clone());
    own.or(device_of_satellite(facts, satellite).and_then(|device| device.area_id.clone())).or_else(named)
}

/// The request that has a satellite say `text`. It is `None` if the house has no such satellite that can.
pub fn announce(facts: &Facts, satellite: &str, text: &str) -> Option<Intent> {
    let device = device_of_satellite(facts, satellite).map(|device| &device.id);
    let is_it = |state: &&State| {
        let own = facts.entry(&state.entity_id).and_then(|entry| entry.device_id.as_ref());
        state.entity_id == satellite || own.is_some() && own == device
    };
    let found: Vec<_> = facts.candidates(&["assist_satellite"]).into_iter().filter(is_it).collect();
    let state = found.into_iter().find(|state| state.is_available() && state.supports(ANNOUNCE_FEATURE))?;
    let data = Map::from_iter([("message".to_owned(), text.into())]);
    let call =
        Call::new(Service::new("assist_satellite", "announce"), data).at(&Target::new(&state.entity_id, Origin::Named));
    Some(Intent { is_announcement: true, via: Some(state.entity_id.clone()), ..call.into() })
}
