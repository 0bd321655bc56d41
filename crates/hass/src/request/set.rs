//! Setting properties: each value goes to the service that takes it.

use super::selection::{self, ServiceParams, TargetSelection};
use super::verb_table::{Verb, what_it_takes};
use super::{Given, Params, colour, groups, moments, targets, values};
use crate::integrations::{self, Behaviour};
use crate::model::property::{self, PROPERTIES};
use crate::{Facts, Intent, Origin, Service, State, Target};
use kit::{Error, Kind, Result};
use language::names::fold;
use serde_json::{Map, Value};

/// Sets properties of whatever `words` name. With no parameters, the last word is a value for its main property.
pub fn set(facts: &Facts, words: &[String], params: &Params) -> Result<Intent> {
    facts.services();
    let (words, bare) = match words.split_last() {
        Some((value, words)) if params.is_empty() && !words.is_empty() => (words, Some(value.as_str())),
        _ if params.is_empty() => return Err(what_to_set()),
        _ => (words, None),
    };
    let targets = targets::find(facts, words, &[&domains_of(params)[..], &["group"]].concat())?;
    set_on(facts, targets, params, bare)
}

/// The domains that have one of the properties in `params`, or else all that have any.
fn domains_of(params: &Params) -> Vec<&'static str> {
    let named_properties = PROPERTIES.iter().filter(|property| params.0.iter().any(|(key, _)| property.is_called(key)));
    let mut domains: Vec<_> = named_properties.map(|property| property.domain).collect();
    if domains.is_empty() {
        domains.extend(PROPERTIES.iter().map(|property| property.domain));
    }
    domains.dedup();
    domains
}

/// Sets properties of targets that have been found already. `bare` is a value for each one's main property.
pub fn set_on(facts: &Facts, targets: Vec<Target>, params: &Params, bare: Option<&str>) -> Result<Intent> {
    let mut selection = TargetSelection::new(facts);
    let targets = selection.narrow(targets, &domains_of(params));
    let targets = groups::split(&mut selection, targets, params, bare);
    facts.complete()?;
    for (target, state) in targets {
        let params = match bare {
            Some(value) if target.origin == Origin::Place && !value.ends_with('%') => return Err(what_to_set()),
            Some(_) if !takes_bare_level(&target, state) => {
                selection.leave_out(&target);
                continue;
            }
            Some(value) => &bare_value(&mut selection, state, value)?,
            None => params,
        };
        let mut is_set = false;
        for share in assign_to_services(&mut selection, &target, state, None, params)? {
            is_set |= selection.add(&target, state, share, false)?;
        }
        if !is_set {
            selection.mark_as_undone(&target, state);
        }
    }
    selection.finish()
}

/// Gives each parameter to the service that takes it: the verb's own if that does, else its property's.
pub(super) fn assign_to_services(
    selection: &mut TargetSelection,
    target: &Target,
    state: &State,
    own: Option<Service>,
    params: &Params,
) -> Result<Vec<ServiceParams>> {
    let domain = state.domain();
    if let Some(service) = own.as_ref().filter(|service| service.parts() == ("script", "turn_on") && !params.is_empty())
    {
        return Ok(vec![(service.clone(), script_variables(selection, state, params)?)]);
    }
    let mut shares: Vec<ServiceParams> = own.iter().map(|service| (service.clone(), Vec::new())).collect();
    for (key, given) in selection.normalise_params(domain, params)? {
        let property = property::settable(domain).find(|property| property.is_called(&key));
        let field = property.map_or(key.as_str(), |property| property.field);
        // Turning something off sets nothing else: a light's properties would turn it on again.
        let may_set = own.as_ref().is_none_or(|own| Verb::On.service(state).as_ref() == Some(own));
        let of_properties = property
            .into_iter()
            .chain(property::settable(domain))
            .map(|property| Service::new(domain, property.service));
        let mut services = own.clone().into_iter().chain(of_properties.filter(|_| may_set));
        match services.find(|service| selection.description(service).field(field).is_some()) {
            Some(service) => match shares.iter_mut().find(|(known, _)| *known == service) {
                Some((_, share)) => share.push((field.to_owned(), given)),
                None => shares.push((service, vec![(field.to_owned(), given)])),
            },
            None if PROPERTIES.iter().any(|property| property.is_called(&key))
                && (may_set || target.origin != Origin::Named) =>
            {
                selection.note_unsupported(&key, &target.id);
            }
            None if target.origin != Origin::Named && key == "transition" => {
                selection.note_unsupported(&key, &target.id)
            }
            None => {
                let described = own.clone().or_else(|| {
                    property::settable(domain).next().map(|property| Service::new(domain, property.service))
                });
                let description = described.map(|service| selection.description(&service)).unwrap_or_default();
                let subject = own.as_ref().filter(|_| !may_set).map_or_else(|| target.id.clone(), Service::to_string);
                return Err(selection::unknown_field(&key, &subject, &description, if may_set { domain } else { "" }));
            }
        }
    }
    // A thermostat takes its set point for the mode that it is in.
    shares[usize::from(own.is_some())..].sort_by_key(|(service, _)| service.name != "set_hvac_mode");
    if integrations::of(selection.facts, &target.id).contains(&Behaviour::TakesModeWithSetPoint) {
        join_mode_and_set_point(&mut shares);
    }
    Ok(shares)
}

/// Moves a thermostat's mode into the call that has its set point, if there are both.
fn join_mode_and_set_point(shares: &mut Vec<ServiceParams>) {
    let place_of = |name: &str| shares.iter().position(|(service, _)| service.name == name);
    if let (Some(mode), Some(set_point)) = (place_of("set_hvac_mode"), place_of("set_temperature")) {
        let mode_params = std::mem::take(&mut shares[mode].1);
        shares[set_point].1.extend(mode_params);
        shares.remove(mode);
    }
}

/// Whether a level without a key is meant for this target. Of a bare place, it means only the lights.
pub(super) fn takes_bare_level(target: &Target, state: &State) -> bool {
    target.origin != Origin::Place || state.domain() == "light"
}

/// The parameters of `on SCRIPT`, typed by the script's own fields and put where `script.turn_on` wants them.
fn script_variables(selection: &mut TargetSelection, script: &State, params: &Params) -> Result<Vec<(String, Given)>> {
    let name = selection.facts.entry(&script.entity_id).and_then(|entry| entry.unique_id.as_str());
    let description = selection.description(&Service::new("script", name.unwrap_or_default()));
    let mut variables = Map::new();
    for (key, given) in &params.0 {
        match values::typed(key, given, description.field(key), None)? {
            Value::Object(all) if key == "variables" => variables.extend(all),
            value => drop(variables.insert(key.clone(), value)),
        }
    }
    Ok(vec![("variables".into(), Given::Json(variables.into()))])
}

/// The parameter that a bare value stands for on this entity.
pub(super) fn bare_value(selection: &mut TargetSelection, state: &State, value: &str) -> Result<Params> {
    let is_number = values::number(value).is_some();
    let offers = |property: &property::Property| matches!(property.kind, property::Kind::Choice(list) if state.list(list).any(|option| fold(option) == fold(value)));
    // A fan's own preset called "high" comes before what the word means to us.
    let is_word = values::level_word(value).is_some() && !property::settable(state.domain()).any(offers);
    let fits = |property: &&property::Property| match property.kind {
        property::Kind::Choice(_) => offers(property),
        property::Kind::Colour => colour::rgb(value).is_some() || colour::white(value).is_some(),
        property::Kind::Moment => moments::read(property.domain, property.field, value, chrono_tz::UTC).is_ok(),
        property::Kind::Plain => false,
        property::Kind::Bounded { .. } if !is_number => false,
        _ => {
            (is_number || is_word)
                && selection.description(&Service::new(property.domain, property.service)).suits(state)
        }
    };
    let all: Vec<_> = property::settable(state.domain()).collect();
    let property = if all.len() == 1 { all.first().copied() } else { all.iter().copied().find(fits) };
    let key = match property.map(|property| property.field) {
        Some("brightness_pct") => "level",
        Some("rgb_color") => "color",
        Some("volume_level") => "volume",
        Some(field) => field,
        None => return Err(cannot_be_set(state, value)),
    };
    Ok(Params(vec![(key.to_owned(), Given::Text(value.to_owned()))]))
}

fn cannot_be_set(state: &State, value: &str) -> Error {
    let entity = &state.entity_id;
    if targets::takes_code(state) {
        return Kind::Usage.error(format!("{entity} has nothing to set")).hint(what_it_takes(state));
    }
    let hint = match values::boolean(value).filter(|_| values::number(value).is_none()) {
        Some(is_on) => format!("ha-ctl {} {entity}", if is_on { Verb::On } else { Verb::Off }.word()),
        None if state.domain() == "input_datetime" => "it takes 7:30, 2027-03-01 or \"2027-03-01 07:30\"".into(),
        None => format!("ha-ctl state {entity}"),
    };
    Kind::Usage.error(format!("nothing on {entity} can be set to {value:?}")).hint(hint)
}

fn what_to_set() -> Error {
    Kind::Usage.error("say what to set").hint("such as brightness_pct=40, temperature=21 or position=50")
}
