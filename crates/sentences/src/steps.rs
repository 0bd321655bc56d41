//! What a sentence does to each device, and the one [`Intent`] that all of it makes.

use std::collections::{BTreeSet, HashMap};

use hass::request::{self, Given, Params, Verb};
use hass::write::{Outcome, Row};
use hass::{Facts, Intent, Service, Target, todo};
use kit::Result;
use serde_json::json;

use crate::meaning::{Meaning, StandsFor};
use crate::refusal;
use crate::wording::{ItemChange, ListItem};

/// Parameters as a command line gives them, such as `brightness_pct` and `+20`.
pub type Values = Vec<(&'static str, String)>;

/// What is done to one entity.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// A verb of `ha-ctl`, with parameters.
    Verb(Verb, Values),
    /// `ha-ctl set`.
    Set(Values),
    /// `ha-ctl set` with a value that picks its own property, such as a mode.
    Choose(String),
    /// A service of the entity's own domain that takes no data.
    Call(&'static str),
    /// Adds an item to a list.
    AddItem(String),
    /// Ticks an item off.
    CompleteItem(String),
    /// Nothing, as when a light that is off is to be dimmed.
    Leave,
}

/// An action and its target.
pub type Step = (Target, Action);

impl Action {
    pub fn verb(verb: Verb) -> Self {
        Self::Verb(verb, Vec::new())
    }

    pub fn set(key: &'static str, value: impl ToString) -> Self {
        Self::Set(vec![(key, value.to_string())])
    }

    /// The same action for each of `targets`.
    pub fn on_each(&self, targets: Vec<Target>) -> Vec<Step> {
        targets.into_iter().map(|target| (target, self.clone())).collect()
    }

    /// Whether one sentence can ask this of an entity after `earlier`, as in "turn on the lamp and make it blue".
    fn may_follow(&self, earlier: &Self) -> bool {
        match (earlier, self) {
            (Self::Verb(Verb::On, _), Self::Set(_) | Self::Choose(_) | Self::Call("media_play")) => true,
            (Self::Set(first), Self::Set(second)) => first.iter().all(|(key, _)| second.iter().all(|it| it.0 != *key)),
            (Self::Call(_), Self::Set(_)) | (Self::Set(_), Self::Call(_)) => true,
            (Self::AddItem(_), Self::AddItem(_)) => true,
            _ => false,
        }
    }

    fn stands_for(&self, domain: &str) -> StandsFor {
        match self {
            Self::Verb(verb, _) => ("ha-ctl", verb.word()),
            Self::Set(values) if values.iter().any(|(key, _)| *key == "volume") => ("music-ctl", "volume"),
            Self::Set(values) if values.iter().any(|(key, _)| *key == "mute") => ("music-ctl", "mute"),
            Self::Set(_) | Self::Choose(_) | Self::Leave => ("ha-ctl", "set"),
            Self::Call("media_play") => ("music-ctl", "play"),
            Self::Call("media_pause") => ("music-ctl", "pause"),
            Self::Call("media_next_track") => ("music-ctl", "next"),
            Self::Call("media_previous_track") => ("music-ctl", "prev"),
            Self::Call(_) if domain == "vacuum" => ("ha-ctl", "off"),
            Self::Call(_) => ("ha-ctl", "call"),
            Self::AddItem(_) => ("ha-ctl", "todo add"),
            Self::CompleteItem(_) => ("ha-ctl", "todo done"),
        }
    }

    /// The item of `list` that this action is about, given the request that it came to.
    fn list_item(&self, list: &str, intent: &Intent) -> Option<ListItem> {
        let (text, change) = match self {
            Self::AddItem(text) if intent.calls.is_empty() => (text, ItemChange::AlreadyThere),
            Self::AddItem(text) => (text, ItemChange::Added),
            // The words that were said may be only a part of the item.
            Self::CompleteItem(text) => (intent.via.as_ref().unwrap_or(text), ItemChange::Completed),
            _ => return None,
        };
        Some(ListItem { list: list.to_owned(), text: text.clone(), change })
    }

    /// `targets` are all of one domain.
    fn intent(&self, facts: &Facts, mut targets: Vec<Target>) -> Result<Intent> {
        let unchanged = |targets: &[Target], detail: &str| {
            let mut intent = Intent::default();
            let states = targets.iter().filter_map(|target| facts.state(&target.id));
            intent.settled.extend(states.map(|state| Row::unmoved(state, Outcome::Unchanged, detail)));
            Ok(intent)
        };
        match self {
            Self::Verb(verb, values) => request::verb_on(facts, *verb, targets, &params(values)?),
            Self::Set(values) => request::set_on(facts, targets, &params(values)?, None),
            Self::Choose(option) => request::set_on(facts, targets, &Params::default(), Some(option)),
            Self::Call(name) => {
                let service = Service::new(hass::id::domain(&targets[0].id), name);
                request::call_on(facts, &service, targets, &Params::json(json!({})))
            }
            Self::AddItem(item) if todo::open_item(facts, &targets[0].id, item).is_some() => {
                unchanged(&targets, &format!("{item} is on the list already"))
            }
            Self::AddItem(item) => todo::add(facts, targets.remove(0), item),
            Self::CompleteItem(item) => todo::done(facts, targets, item),
            Self::Leave => unchanged(&targets, ""),
        }
    }
}

fn params(values: &Values) -> Result<Params> {
    let mut params = Params::default();
    for (key, value) in values {
        params.set(key, Given::Text(value.clone()))?;
    }
    Ok(params)
}

/// One write for all the steps, so that the guard permits all of a sentence or none of it.
pub fn write(facts: &Facts, steps: &[Step]) -> Result<Meaning> {
    let mut asked: HashMap<&str, Vec<&Action>> = HashMap::new();
    let mut batches: Vec<(&Action, &str, Vec<Target>)> = Vec::new();
    for (target, action) in steps {
        let earlier = asked.entry(&target.id).or_default();
        if earlier.contains(&action) {
            continue;
        }
        if !earlier.iter().all(|earlier| action.may_follow(earlier)) {
            let name = facts.state(&target.id).map_or(target.id.as_str(), hass::State::name);
            return Err(refusal::because(format!("that asks two different things of {name}")));
        }
        earlier.push(action);
        let domain = hass::id::domain(&target.id);
        match batches.iter_mut().find(|batch| batch.0 == action && batch.1 == domain) {
            Some((.., targets)) => targets.push(target.clone()),
            None => batches.push((action, domain, vec![target.clone()])),
        }
    }

    // Every batch is tried before an error counts, so that their facts are fetched in the same round trip.
    let commands: BTreeSet<_> = batches.iter().map(|(action, domain, _)| action.stands_for(domain)).collect();
    let parts: Vec<_> = batches.iter().map(|(action, _, targets)| action.intent(facts, targets.clone())).collect();
    let (mut intent, mut items) = (Intent::default(), Vec::new());
    for ((action, _, targets), part) in batches.iter().zip(parts) {
        let part = part?;
        items.extend(facts.state(&targets[0].id).and_then(|list| action.list_item(list.name(), &part)));
        part.calls.into_iter().for_each(|call| intent.add(call));
        part.notes.into_iter().for_each(|note| intent.note(note));
        intent.settled.extend(part.settled);
        intent.through.extend(part.through);
    }
    Ok(Meaning::Write { intent, commands, items })
}
