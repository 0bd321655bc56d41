//! Fitting services and parameters to each target, and saying what does not fit.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kit::text::some_of;
use kit::{Error, Kind, Result};
use language::names::{closest, fold};
use serde_json::{Map, Value};

use super::{Given, Params, moments, thermostat, values};
use crate::model::property;
use crate::model::property::Property;
use crate::model::target::PLACE_DOMAINS;
use crate::services::{Description, Field};
use crate::write::{Outcome, Row};
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

/// Fields that the server takes although its descriptions leave them out.
const UNDESCRIBED: [&str; 4] = ["media_content_id", "media_content_type", "extra", "variables"];

/// Sets of a light's fields, of each of which the server takes only one.
const EXCLUSIVE_FIELDS: [&[&str]; 2] = [
    &["brightness", "brightness_pct", "level", "brightness_step", "brightness_step_pct"],
    &["rgb_color", "color_temp_kelvin", "hs_color", "xy_color", "rgbw_color", "rgbww_color", "white", "profile"],
];

/// Builds an [`Intent`] target by target, and collects what does not fit.
pub(super) struct TargetSelection<'a> {
    pub facts: &'a Facts,
    intent: Intent,
    descriptions: HashMap<Service, Rc<Description>>,
    /// Each parameter that some entities do not support, with those entities.
    unsupported: Vec<(String, Vec<String>)>,
    left_out: Vec<String>,
    /// Whether some of those were left out because only a bare place was named.
    has_narrowed_a_place: bool,
    /// For each field, the name that it was typed under.
    typed_as: HashMap<String, String>,
}

/// The parameters meant for one service.
pub(super) type ServiceParams = (Service, Vec<(String, Given)>);

impl<'a> TargetSelection<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self {
            facts,
            intent: Intent::default(),
            descriptions: HashMap::new(),
            unsupported: Vec::new(),
            left_out: Vec::new(),
            has_narrowed_a_place: false,
            typed_as: HashMap::new(),
        }
    }

    /// A service's description; an empty one if the server has no such service.
    pub fn description(&mut self, service: &Service) -> Rc<Description> {
        let describe = || Rc::new(self.facts.services().and_then(|all| all.describe(service)).unwrap_or_default());
        self.descriptions.entry(service.clone()).or_insert_with(describe).clone()
    }

    /// The parameters under the names that the server knows in this domain.
    pub fn normalise_params(&mut self, domain: &str, params: &Params) -> Result<Vec<(String, Given)>> {
        let mut notes = Vec::new();
        let mut renamed = Params::default();
        for (typed, given) in &params.0 {
            let (key, given) = values::normalise_param(domain, typed, given, &mut notes)?;
            let rivals = EXCLUSIVE_FIELDS.iter().find(|rivals| domain == "light" && rivals.contains(&key.as_str()));
            if let Some((rival, _)) =
                renamed.0.iter().find(|(other, _)| rivals.is_some_and(|all| all.contains(&&**other)))
            {
                let message = format!("{} and {typed} set the same thing on a light", self.as_typed(rival));
                return Err(Kind::Usage.error(message).hint("give only one of them"));
            }
            let field = property::settable(domain)
                .find(|property| property.is_called(&key))
                .map_or(key.as_str(), |property| property.field);
            self.typed_as.extend([field, &key].map(|name| (name.to_owned(), typed.clone())));
            renamed.set(&key, given)?;
        }
        notes.into_iter().for_each(|note| self.intent.note(note));
        Ok(renamed.0)
    }

    /// The name under which a field was given.
    fn as_typed<'k>(&'k self, field: &'k str) -> &'k str {
        self.typed_as.get(field).map_or(field, String::as_str)
    }

    /// A parameter's value for an entity. An error names the parameter as it was typed.
    fn value(&self, key: &str, given: &Given, field: Option<&Field>, state: &State) -> Result<Value> {
        let is_moment = property::for_field(state.domain(), key)
            .is_some_and(|property| matches!(property.kind, property::Kind::Moment));
        let value = match given {
            Given::Text(text) | Given::Json(Value::String(text)) if is_moment => {
                moments::read(state.domain(), key, text, self.facts.zone()).map(Value::from)
            }
            _ => values::typed(key, given, field, Some(state)),
        };
        value.map_err(|error| Error { message: error.message.replacen(key, self.as_typed(key), 1), ..error })
    }

    /// Keeps what a bare place means: its lights, fans and players, or whatever of `domains` is there if
    /// that names none of those. Old-style groups are replaced by their members.
    pub fn narrow(&mut self, targets: Vec<Target>, domains: &[&str]) -> Vec<(Target, &'a State)> {
        let kept = if domains.iter().any(|domain| PLACE_DOMAINS.contains(domain)) { &PLACE_DOMAINS } else { domains };
        let (mut open, mut seen, mut narrowed) = (targets, HashSet::new(), Vec::new());
        open.reverse();
        while let Some(target) = open.pop() {
            crate::guard::prefetch_for(self.facts, &target.id);
            self.remark_on_outsiders(&target);
            match self.facts.state(&target.id).filter(|_| seen.insert(target.id.clone())) {
                Some(state) if target.origin == Origin::Place && !kept.contains(&state.domain()) => {
                    self.has_narrowed_a_place = true;
                    self.leave_out(&target);
                }
                Some(group) if group.domain() == "group" => {
                    self.go_through(&target);
                    open.extend(group.members().iter().rev().map(|member| target.member(member)));
                }
                Some(state) => narrowed.push((target, state)),
                None => {}
            }
        }
        narrowed
    }

    /// A group called All Locks is what "all locks" means, though its owner may have added a lock since.
    fn remark_on_outsiders(&mut self, target: &Target) {
        let is_called_all = |group: &&State| {
            fold(group.name()).starts_with(language::vocabulary::values::ALL) && !group.members().is_empty()
        };
        let Some(group) = self.facts.state(&target.id).filter(|_| target.origin == Origin::Named).filter(is_called_all)
        else {
            return;
        };
        let (inside, all) = (self.facts.leaves(&target.id), self.facts.states(&[group.domain()]));
        let outside =
            all.iter().filter(|other| other.members().is_empty() && !inside.contains(&other.entity_id.as_str()));
        let outside = some_of(outside.map(|other| &other.entity_id), 8);
        self.intent
            .notes
            .extend((!outside.is_empty()).then(|| format!("the group {} does not hold {outside}", group.name())));
    }

    /// Records a group that is replaced by its members, so that the guard still sees it.
    pub fn go_through(&mut self, group: &Target) {
        self.intent.through.push(group.id.clone());
    }

    /// Notes a target that was swept up with others but has no part in this.
    pub fn leave_out(&mut self, target: &Target) {
        self.left_out.push(target.id.clone());
    }

    /// Notes that an entity cannot honour a parameter.
    pub fn note_unsupported(&mut self, key: &str, entity: &str) {
        match self.unsupported.iter_mut().find(|(known, _)| known == key) {
            Some((_, entities)) => entities.push(entity.to_owned()),
            None => self.unsupported.push((key.to_owned(), vec![entity.to_owned()])),
        }
    }

    /// Adds the call of a service on one target, with the parameters that the target can honour. Returns
    /// whether there was a call to make: there is none without them, unless the service is `is_useful_without_params`.
    pub fn add(
        &mut self,
        target: &Target,
        state: &State,
        share: ServiceParams,
        is_useful_without_params: bool,
    ) -> Result<bool> {
        let (service, params) = share;
        let mut call = Call::new(service, Map::new()).at(target);
        call.value_is_secret = state.holds_password();
        if !params.is_empty() {
            let description = self.description(&call.service);
            for (key, given) in params {
                let field = description.field(&key);
                let honours = |state: &State| {
                    !state.is_available() || description.suits(state) && field.is_none_or(|field| field.suits(state))
                };
                // A device that is away, or lacks the property, has no value to step from.
                let can_step = state.is_available() && honours(state);
                let value = if values::asks_for_step(&key, &given) && !can_step {
                    Value::Null
                } else {
                    self.value(&key, &given, field, state)?
                };
                let facts = self.facts;
                let leaves = facts.leaves(&target.id).into_iter().filter_map(|leaf| facts.state(leaf));
                leaves.filter(|leaf| !honours(leaf)).for_each(|leaf| self.note_unsupported(&key, &leaf.entity_id));
                if honours(state) {
                    call.data.insert(key, value);
                }
            }
        }
        if call.service.parts() == ("climate", "set_temperature") {
            self.fit_set_point(&mut call, target, state)?;
        }
        let is_useful = is_useful_without_params || !call.data.is_empty();
        if is_useful {
            self.intent.add(call);
        }
        Ok(is_useful)
    }

    /// Fits a call of `set_temperature` to the mode that the thermostat will be in.
    fn fit_set_point(&mut self, call: &mut Call, target: &Target, state: &State) -> Result<()> {
        let earlier: Vec<&Call> = self.intent.calls.iter().filter(|earlier| earlier.targets.contains(target)).collect();
        let is_turned_on = earlier.iter().any(|earlier| earlier.service.name == "turn_on");
        let new_mode = earlier.into_iter().chain([&*call]).find_map(|call| call.data.get("hvac_mode")?.as_str());
        let stays_off = state.state == "off" && new_mode.is_none() && !is_turned_on;

        if call.data.contains_key("temperature") && thermostat::keeps_range(state, new_mode) {
            if target.origin == Origin::Named {
                let message = format!("{} keeps a range in that mode, and takes no single temperature", target.id);
                return Err(Kind::Usage.error(message).hint(thermostat::range_hint(state)));
            }
            call.data.remove("temperature");
            self.note_unsupported("temperature", &target.id);
        }
        thermostat::complete_range(&mut call.data, state)?;
        if stays_off && !call.data.is_empty() {
            self.intent.note(thermostat::off_note(state));
        }
        Ok(())
    }

    /// Adds a call as it is.
    pub fn add_call(&mut self, call: Call) {
        self.intent.add(call);
    }

    /// Records a target that could honour none of what was to be set.
    pub fn mark_as_undone(&mut self, target: &Target, state: &State) {
        let outcome = if target.origin == Origin::Named { Outcome::Failed } else { Outcome::Skipped };
        self.intent.settled.push(Row::unmoved(state, outcome, "cannot honour what was to be set"));
    }

    /// The intent; an error if nothing is left to send.
    pub fn finish(mut self) -> Result<Intent> {
        let cannot = self
            .unsupported
            .iter()
            .map(|(key, entities)| format!("{} cannot honour {}", some_of(entities, 8), self.as_typed(key)));
        let cannot: Vec<_> = cannot.collect();
        if self.intent.calls.is_empty() && !cannot.is_empty() {
            let (key, entities) = &self.unsupported[0];
            let entity = &entities[0];
            let hint = match self.facts.state(entity) {
                Some(state) if key == "temperature" && thermostat::keeps_range(state, None) => {
                    thermostat::range_hint(state)
                }
                _ => format!("ha-ctl state {entity}"),
            };
            return Err(Kind::Usage.error(cannot.join("; ")).hint(hint));
        }
        if self.intent.calls.is_empty() {
            let error = Kind::NotFound.error(if self.has_narrowed_a_place {
                "a bare place means only its lights, fans and players, and leaves out what is critical; nothing was sent"
            } else {
                "the target holds nothing that this can move; nothing was sent"
            });
            return Err(error.hint("name the device itself").candidates(self.left_out.into_iter().take(12)));
        }
        self.intent.notes.extend(cannot);
        if !self.left_out.is_empty() {
            self.intent.notes.push(format!("left out {}", some_of(&self.left_out, 8)));
        }
        Ok(self.intent)
    }
}

/// Whether the server takes a field although no description has it.
pub(super) fn is_undescribed(key: &str) -> bool {
    UNDESCRIBED.contains(&key)
}

/// The error for a parameter that `subject` does not have.
pub(super) fn unknown_field(key: &str, subject: &str, description: &Description, domain: &str) -> Error {
    let properties = property::settable(domain).map(|property| property.field);
    let mut known: Vec<&str> = properties.chain(description.fields.iter().map(|field| field.name.as_str())).collect();
    let mut seen = HashSet::new();
    known.retain(|name| seen.insert(*name));
    let hint = if known.is_empty() { "it takes none".to_owned() } else { format!("it takes {}", some_of(&known, 20)) };
    Kind::Usage.error(format!("{subject} has no parameter {key}")).candidates(closest(key, known)).hint(hint)
}

/// The property of an entity that a parameter sets, with the value for it; `None` if it sets none.
pub(crate) fn property_value(
    facts: &Facts,
    entity: &State,
    key: &str,
    given: &Given,
) -> Result<Option<(&'static Property, Value)>> {
    let (key, given) = values::normalise_param(entity.domain(), key, given, &mut Vec::new())?;
    let Some(property) = property::of(entity.domain()).find(|property| property.is_called(&key)) else {
        return Ok(None);
    };
    let description = TargetSelection::new(facts).description(&Service::new(property.domain, property.service));
    let field = description.field(property.field);
    if entity.is_available() && !(description.suits(entity) && field.is_none_or(|field| field.suits(entity))) {
        return Err(Kind::Usage.error(format!("it cannot honour {key}")));
    }
    Ok(Some((property, values::typed(property.field, &given, field, Some(entity))?)))
}

/// The error for a parameter that sets none of an entity's properties.
pub(crate) fn unknown_property(key: &str, entity: &State) -> Error {
    unknown_field(key, "it", &Description::default(), entity.domain())
}
