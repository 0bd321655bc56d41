//! Turning a verb and its targets into an intent.

use kit::{Error, Kind, Result};

use super::selection::TargetSelection;
use super::set::{assign_to_services, bare_value, takes_bare_level};
use super::verb_table::Verb::{self, On, Open, Stop};
use super::verb_table::what_it_takes;
use super::{Params, groups, targets};
use crate::{Facts, Intent, Origin, Service, State, Target};

/// `verb` on whatever `words` name, with parameters.
pub fn verb(facts: &Facts, verb: Verb, words: &[String], params: &Params) -> Result<Intent> {
    if !params.is_empty() {
        facts.services();
    }
    let (found, level) = targets::with_level(facts, words, &verb.domains(), matches!(verb, On | Open))?;
    if level.is_some() {
        facts.services();
    }
    verb_intent(facts, verb, found, params, level)
}

/// `verb` on targets that have been found already.
pub fn verb_on(facts: &Facts, verb: Verb, targets: Vec<Target>, params: &Params) -> Result<Intent> {
    verb_intent(facts, verb, targets, params, None)
}

/// `level` is a bare value for the main property of each target.
fn verb_intent(
    facts: &Facts,
    verb: Verb,
    targets: Vec<Target>,
    params: &Params,
    level: Option<&str>,
) -> Result<Intent> {
    let domains = verb.domains();
    let named_group = targets.iter().any(|target| target.id.starts_with("group."));
    let mut selection = TargetSelection::new(facts);
    // Only its lights, fans and players are meant by a bare place, and none of those opens or locks.
    let targets = selection.narrow(targets, if verb.is_power() || verb == Stop { &domains } else { &[] });
    let targets = groups::split(&mut selection, targets, params, level);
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
                        selection.leave_out(&target);
                        continue;
                    }
                    params.0.extend(bare_value(&mut selection, state, level)?.0);
                }
                // A cover that was first told to open would set off for the far end.
                let names_position = params.0.iter().any(|(key, _)| key == "position");
                let goes_part_way = level.is_some() || names_position && matches!(verb, Verb::On | Verb::Open);
                let own = Some(service).filter(|_| !goes_part_way || !matches!(state.domain(), "cover" | "valve"));
                let has_own = own.is_some();
                for (n, share) in
                    assign_to_services(&mut selection, &target, state, own, &params)?.into_iter().enumerate()
                {
                    selection.add(&target, state, share, has_own && n == 0)?;
                }
            }
            None if target.origin == Origin::Named => return Err(unsupported(verb, state)),
            None => selection.leave_out(&target),
        }
    }
    selection.finish().map_err(|error| {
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
