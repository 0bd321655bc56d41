//! The verbs: each picks the right service for the domain of its target.

use kit::{Error, Kind, Result};

use super::selection::TargetSelection;
use super::set::{bare_value, share_out, takes_bare_level};
use super::{Params, groups, targets};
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
    Stop,
}

use Verb::{Close, Lock, Off, On, Open, Stop, Toggle, Unlock};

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
        (&["cover"], &[Stop], "stop_cover", 8), (&["cover"], &[Stop], "stop_cover_tilt", 64), (&["valve"], &[Stop], "stop_valve", 8),
        (&["vacuum"], &[Stop], "stop", 8), (&["vacuum"], &[Stop], "pause", 4), (&["lawn_mower"], &[Stop], "pause", 2),
        (&["media_player"], &[Stop], "media_stop", 4096), (&["media_player"], &[Stop], "media_pause", 1),
        (&["script"], &[Stop], "turn_off", 0), (&["timer"], &[Stop], "cancel", 0),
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

    pub(super) fn word(self) -> String {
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
    let mut aim = TargetSelection::new(facts);
    // Only its lights, fans and players are meant by a bare place, and none of those opens or locks.
    let targets = aim.narrow(targets, if verb.is_power() || verb == Stop { &domains } else { &[] });
    let targets = groups::split(&mut aim, targets, params, level);
    facts.complete()?;
    for (target, state) in targets {
        // Switching a mixed group off must not unlock its lock: the server's own groups do not either.
        let is_switched = |service: &Service| service.name.starts_with("turn_") || service.name == "toggle";
        let in_mixed_group = named_group && target.origin != Origin::Named && verb.is_power();
        match verb.service(state).filter(|service| !in_mixed_group || is_switched(service)) {
            Some(service) => {
                let mut params = params.clone();
                if let Some(level) = level {
                    if !takes_bare_level(&target, state) {
                        aim.leave_out(&target);
                        continue;
                    }
                    params.0.extend(bare_value(&mut aim, state, level)?.0);
                }
                // A cover that was first told to open would set off for the far end.
                let names_position = params.0.iter().any(|(key, _)| key == "position");
                let goes_part_way = level.is_some() || names_position && matches!(verb, Verb::On | Verb::Open);
                let own = Some(service).filter(|_| !goes_part_way || !matches!(state.domain(), "cover" | "valve"));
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

fn unsupported(verb: Verb, state: &State) -> Error {
    Kind::Usage
        .error(format!("{} does not support `{}`", state.entity_id, verb.word()))
        .caused_by(kit::Cause::Unsupported)
        .hint(what_it_takes(state))
}

pub(super) fn what_it_takes(state: &State) -> String {
    let mode = [(2, "away"), (1, "home"), (4, "night")].into_iter().find(|(bit, _)| state.supports(*bit));
    if let Some((_, mode)) = mode.filter(|_| state.domain() == "alarm_control_panel") {
        let code = if state.text("code_format").is_some() { " code=CODE" } else { "" };
        let arm = format!("ha-ctl call alarm_control_panel.alarm_arm_{mode} entity_id={}{code}", state.entity_id);
        return format!("`off` disarms it; to arm it, run: {arm}");
    }
    let able =
        [Lock, Unlock, Open, Close, On, Off, Toggle, Stop].into_iter().filter(|verb| verb.service(state).is_some());
    let able: Vec<_> = able.map(Verb::word).collect();
    let services = format!("`ha-ctl services {}` lists what `ha-ctl call` can do", state.domain());
    if able.is_empty() { services } else { format!("it takes {}; {services}", able.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_starts_and_is_cancelled() {
        let timer = State::sample("timer.tea", "idle", serde_json::Value::Null);
        let service = |verb: Verb| verb.service(&timer).unwrap().to_string();
        assert_eq!([On, Off, Stop].map(service), ["timer.start", "timer.cancel", "timer.cancel"]);
    }
}
