//! The verbs: each picks the right service for the domain of its target.

use kit::names::fold;
use kit::{Error, Kind, Result};
use serde_json::{Map, Value};

use super::aim::{self, Aim, Share};
use super::{Given, Params, colour, moments, targets, values};
use crate::knobs::{self, KNOBS};
use crate::{Facts, Intent, Origin, Service, State, Target};

/// What to do with an entity, whatever its domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the command of that name")]
pub enum Verb {
    On,
    Off,
    Toggle,
    Open,
    Close,
    Lock,
    Unlock,
}

use Verb::{Close, Lock, Off, On, Open, Toggle, Unlock};

/// Domains, the verbs that mean a service there, the service, and the feature bits it needs. The first that fits is taken.
#[rustfmt::skip]
const SERVICES: &[(&[&str], &[Verb], &str, u64)] = {
    const PLAIN: &[&str] = &["light", "switch", "input_boolean", "humidifier", "remote", "automation", "script"];
    &[
        (PLAIN, &[On], "turn_on", 0), (PLAIN, &[Off], "turn_off", 0), (PLAIN, &[Toggle], "toggle", 0),
        (&["fan"], &[On], "turn_on", 32), (&["fan"], &[Off], "turn_off", 16), (&["fan"], &[Toggle], "toggle", 48),
        (&["climate"], &[On], "turn_on", 256), (&["climate"], &[Off], "turn_off", 128),
        (&["media_player"], &[On], "turn_on", 128), (&["media_player"], &[Off], "turn_off", 256),
        (&["climate", "media_player"], &[Toggle], "toggle", 384),
        (&["siren", "camera"], &[On], "turn_on", 1), (&["siren"], &[Off], "turn_off", 2), (&["siren"], &[Toggle], "toggle", 3),
        (&["camera"], &[Off], "turn_off", 1),
        (&["water_heater"], &[On], "turn_on", 8), (&["water_heater"], &[Off], "turn_off", 8),
        (&["cover"], &[On, Open], "open_cover", 1), (&["cover"], &[On, Open], "open_cover_tilt", 16),
        (&["cover"], &[Off, Close], "close_cover", 2), (&["cover"], &[Off, Close], "close_cover_tilt", 32),
        (&["cover", "valve"], &[Toggle], "toggle", 3), (&["cover"], &[Toggle], "toggle_cover_tilt", 48),
        (&["valve"], &[On, Open], "open_valve", 1), (&["valve"], &[Off, Close], "close_valve", 2),
        (&["lock"], &[On, Lock], "lock", 0), (&["lock"], &[Off, Unlock], "unlock", 0), (&["lock"], &[Open], "open", 1),
        (&["vacuum"], &[On], "start", 8192), (&["vacuum"], &[Off], "return_to_base", 16), (&["vacuum"], &[Off], "stop", 8),
        (&["lawn_mower"], &[On], "start_mowing", 1), (&["lawn_mower"], &[Off], "dock", 4),
        (&["button", "input_button"], &[On], "press", 0),
        (&["timer"], &[On], "start", 0), (&["timer"], &[Off], "cancel", 0),
        (&["scene"], &[On], "turn_on", 0),
        (&["alarm_control_panel"], &[Off], "alarm_disarm", 0),
    ]
};

impl Verb {
    /// The service that does this to an entity. An unavailable one gets its domain's first, to fail as unavailable.
    pub fn service(self, state: &State) -> Option<Service> {
        let fits = |(domains, verbs, _, bits): &&(&[&str], &[Self], &str, u64)| {
            domains.contains(&state.domain())
                && verbs.contains(&self)
                && (state.supports(*bits) || !state.is_available())
        };
        SERVICES.iter().find(fits).map(|(_, _, name, _)| Service::new(state.domain(), name))
    }

    /// The domains in which this means something.
    pub fn domains(self) -> Vec<&'static str> {
        let rows = SERVICES.iter().filter(|(_, verbs, ..)| verbs.contains(&self));
        let mut domains: Vec<_> = rows.flat_map(|(domains, ..)| domains.iter().copied()).chain(["group"]).collect();
        domains.sort_unstable();
        domains.dedup();
        domains
    }

    fn is_power(self) -> bool {
        matches!(self, On | Off | Toggle)
    }

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// `verb` on whatever `words` name, with parameters.
pub fn verb(facts: &Facts, verb: Verb, words: &[String], params: &Params) -> Result<Intent> {
    if !params.is_empty() {
        facts.services();
    }
    let (found, level) = targets::with_level(facts, words, &verb.domains(), matches!(verb, On | Open))?;
    if level.is_some() {
        facts.services();
    }
    aim_verb(facts, verb, found, params, level)
}

/// `verb` on targets that have been found already.
pub fn verb_on(facts: &Facts, verb: Verb, targets: Vec<Target>, params: &Params) -> Result<Intent> {
    aim_verb(facts, verb, targets, params, None)
}

/// `level` is a bare value for the main property of each target.
fn aim_verb(facts: &Facts, verb: Verb, targets: Vec<Target>, params: &Params, level: Option<&str>) -> Result<Intent> {
    let domains = verb.domains();
    let named_group = targets.iter().any(|target| target.id.starts_with("group."));
    let mut aim = Aim::new(facts);
    // Only its lights, fans and players are meant by a bare place, and none of those opens or locks.
    let targets = aim.narrow(targets, if verb.is_power() { &domains } else { &[] });
    facts.complete()?;
    for (target, state) in targets {
        // Switching a mixed group off must not unlock its lock: the server's own groups do not either.
        let is_switched = |service: &Service| service.name.starts_with("turn_") || service.name == "toggle";
        let in_mixed_group = named_group && target.origin != Origin::Named && verb.is_power();
        match verb.service(state).filter(|service| !in_mixed_group || is_switched(service)) {
            Some(service) => {
                let mut params = params.clone();
                if let Some(level) = level {
                    if target.origin == Origin::Place {
                        return Err(what_to_set());
                    }
                    params.0.extend(bare_value(&mut aim, state, level)?.0);
                }
                // A cover that was first told to open would set off for the far end.
                let own = Some(service).filter(|_| level.is_none() || !matches!(state.domain(), "cover" | "valve"));
                let has_own = own.is_some();
                for (n, share) in share_out(&mut aim, &target, state, own, &params)?.into_iter().enumerate() {
                    aim.add(&target, state, share, has_own && n == 0)?;
                }
            }
            None if target.origin == Origin::Named => return Err(unsupported(verb, state)),
            None => aim.leave_out(&target),
        }
    }
    aim.finish().map_err(|error| {
        let can = |id: &&String| facts.state(id).is_some_and(|state| verb.service(state).is_some());
        match error.candidates.iter().find(can).cloned() {
            Some(id) => error.hint(format!("name the device itself, as in: ha-ctl {} {id}", verb.word())),
            None => error,
        }
    })
}

/// Sets properties of whatever `words` name. With no parameters, the last word is a value for its main property.
pub fn set(facts: &Facts, words: &[String], params: &Params) -> Result<Intent> {
    facts.services();
    let (words, bare) = match words.split_last() {
        Some((value, words)) if params.is_empty() && !words.is_empty() => (words, Some(value.as_str())),
        _ if params.is_empty() => return Err(what_to_set()),
        _ => (words, None),
    };
    let turned = KNOBS.iter().filter(|knob| params.0.iter().any(|(key, _)| knob.is_called(key)));
    let mut domains: Vec<_> = turned.map(|knob| knob.domain).collect();
    if domains.is_empty() {
        domains.extend(KNOBS.iter().map(|knob| knob.domain));
    }
    domains.dedup();
    let targets = targets::find(facts, words, &[&domains[..], &["group"]].concat())?;
    let mut aim = Aim::new(facts);
    let targets = aim.narrow(targets, &domains);
    facts.complete()?;
    for (target, state) in targets {
        let params = match bare {
            Some(_) if target.origin == Origin::Place => return Err(what_to_set()),
            Some(value) => &bare_value(&mut aim, state, value)?,
            None => params,
        };
        let mut is_set = false;
        for share in share_out(&mut aim, &target, state, None, params)? {
            is_set |= aim.add(&target, state, share, false)?;
        }
        if !is_set {
            aim.pass_over(&target, state);
        }
    }
    aim.finish()
}

/// Gives each parameter to the service that takes it: the verb's own if that does, else its knob's.
fn share_out(
    aim: &mut Aim,
    target: &Target,
    state: &State,
    own: Option<Service>,
    params: &Params,
) -> Result<Vec<Share>> {
    let domain = state.domain();
    if let Some(service) = own.as_ref().filter(|service| service.parts() == ("script", "turn_on") && !params.is_empty())
    {
        return Ok(vec![(service.clone(), script_variables(aim, state, params)?)]);
    }
    let mut shares: Vec<Share> = own.iter().map(|service| (service.clone(), Vec::new())).collect();
    for (key, given) in aim.respell(domain, params)? {
        let knob = knobs::settable(domain).find(|knob| knob.is_called(&key));
        let field = knob.map_or(key.as_str(), |knob| knob.field);
        // Turning something off sets nothing else: a light's knobs would turn it on again.
        let may_set = own.as_ref().is_none_or(|own| Verb::On.service(state).as_ref() == Some(own));
        let of_knobs = knob.into_iter().chain(knobs::settable(domain)).map(|knob| Service::new(domain, knob.service));
        let mut takers = own.clone().into_iter().chain(of_knobs.filter(|_| may_set));
        match takers.find(|service| aim.description(service).field(field).is_some()) {
            Some(service) => match shares.iter_mut().find(|(known, _)| *known == service) {
                Some((_, share)) => share.push((field.to_owned(), given)),
                None => shares.push((service, vec![(field.to_owned(), given)])),
            },
            None if KNOBS.iter().any(|knob| knob.is_called(&key)) && (may_set || target.origin != Origin::Named) => {
                aim.cannot_honour(&key, &target.id);
            }
            None if target.origin != Origin::Named && key == "transition" => aim.cannot_honour(&key, &target.id),
            None => {
                let described = own
                    .clone()
                    .or_else(|| knobs::settable(domain).next().map(|knob| Service::new(domain, knob.service)));
                let description = described.map(|service| aim.description(&service)).unwrap_or_default();
                let subject = own.as_ref().filter(|_| !may_set).map_or_else(|| target.id.clone(), Service::to_string);
                return Err(aim::unknown_field(&key, &subject, &description, if may_set { domain } else { "" }));
            }
        }
    }
    // A thermostat takes its set point for the mode that it is in.
    shares[usize::from(own.is_some())..].sort_by_key(|(service, _)| service.name != "set_hvac_mode");
    Ok(shares)
}

/// The parameters of `on SCRIPT`, typed by the script's own fields and put where `script.turn_on` wants them.
fn script_variables(aim: &mut Aim, script: &State, params: &Params) -> Result<Vec<(String, Given)>> {
    let name = aim.facts.entry(&script.entity_id).and_then(|entry| entry.unique_id.as_str());
    let description = aim.description(&Service::new("script", name.unwrap_or_default()));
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
fn bare_value(aim: &mut Aim, state: &State, value: &str) -> Result<Params> {
    let is_number = values::number(value).is_some();
    let offers = |knob: &knobs::Knob| matches!(knob.kind, knobs::Kind::Choice(list) if state.list(list).any(|option| fold(option) == fold(value)));
    // A fan's own preset called "high" comes before what the word means to us.
    let is_word = values::level_word(value).is_some() && !knobs::settable(state.domain()).any(offers);
    let fits = |knob: &&knobs::Knob| match knob.kind {
        knobs::Kind::Choice(_) => offers(knob),
        knobs::Kind::Colour => colour::rgb(value).is_some() || colour::white(value).is_some(),
        knobs::Kind::Moment => moments::read(knob.domain, knob.field, value, chrono_tz::UTC).is_ok(),
        knobs::Kind::Plain => false,
        knobs::Kind::Bounded { .. } if !is_number => false,
        _ => (is_number || is_word) && aim.description(&Service::new(knob.domain, knob.service)).suits(state),
    };
    let all: Vec<_> = knobs::settable(state.domain()).collect();
    let knob = if all.len() == 1 { all.first().copied() } else { all.iter().copied().find(fits) };
    let key = match knob.map(|knob| knob.field) {
        Some("rgb_color") => "color",
        Some("volume_level") => "volume",
        Some(field) => field,
        None => return Err(cannot_be_set(state, value)),
    };
    let percent = values::as_percent(value).filter(|_| key == "brightness_pct");
    Ok(Params(vec![(key.to_owned(), Given::Text(percent.unwrap_or_else(|| value.to_owned())))]))
}

fn cannot_be_set(state: &State, value: &str) -> Error {
    let entity = &state.entity_id;
    if targets::takes_code(state) {
        return Kind::Usage.error(format!("{entity} has nothing to set")).hint(what_it_takes(state));
    }
    let hint = match values::boolean(value).filter(|_| values::number(value).is_none()) {
        Some(is_on) => format!("ha-ctl {} {entity}", if is_on { On } else { Off }.word()),
        None if state.domain() == "input_datetime" => "it takes 7:30, 2027-03-01 or \"2027-03-01 07:30\"".into(),
        None => format!("ha-ctl state {entity}"),
    };
    Kind::Usage.error(format!("nothing on {entity} can be set to {value:?}")).hint(hint)
}

fn what_to_set() -> Error {
    Kind::Usage.error("say what to set").hint("such as brightness_pct=40, temperature=21 or position=50")
}

fn unsupported(verb: Verb, state: &State) -> Error {
    Kind::Usage.error(format!("{} does not support `{}`", state.entity_id, verb.word())).hint(what_it_takes(state))
}

fn what_it_takes(state: &State) -> String {
    let mode = [(2, "away"), (1, "home"), (4, "night")].into_iter().find(|(bit, _)| state.supports(*bit));
    if let Some((_, mode)) = mode.filter(|_| state.domain() == "alarm_control_panel") {
        let code = if state.text("code_format").is_some() { " code=CODE" } else { "" };
        let arm = format!("ha-ctl call alarm_control_panel.alarm_arm_{mode} entity_id={}{code}", state.entity_id);
        return format!("`off` disarms it; to arm it, run: {arm}");
    }
    let able = [Lock, Unlock, Open, Close, On, Off, Toggle].into_iter().filter(|verb| verb.service(state).is_some());
    let able: Vec<_> = able.map(Verb::word).collect();
    let services = format!("`ha-ctl services {}` lists what `ha-ctl call` can do", state.domain());
    if able.is_empty() { services } else { format!("it takes {}; {services}", able.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_starts_and_is_cancelled() {
        let timer = State::sample("timer.tea", "idle", Value::Null);
        let service = |verb: Verb| verb.service(&timer).unwrap().to_string();
        assert_eq!([On, Off].map(service), ["timer.start", "timer.cancel"]);
    }
}
