//! Deciding whether a name is exact enough to run a plain command without a model.

use agent::Exact;
use hass::names::Basis;
use hass::request::Verb;
use kit::Result;

use command::{Context, Invocation, Trait};

/// It is a device's own name or id, a device by its place and kind, or a plural with its place. A correction, a bare
/// place, a part of a name and "the lights" all need a guess.
pub(super) fn is_exact(exact: &Exact, invocation: &Invocation, context: &mut Context) -> Result<bool> {
    // What the command could take the name for counts too: "the alarm" may be a switch and a panel.
    let broad_verbs = [Verb::On, Verb::Off, Verb::Toggle, Verb::Open];
    let rivals = match broad_verbs.into_iter().find(|verb| invocation.has(Trait::Applies(*verb))) {
        Some(verb) => verb.domains(),
        None => exact.domains.into(),
    };
    let is_meant = |id: &str| exact.domains.contains(&hass::id::domain(id));
    context.with_facts(|facts| {
        if let Some(id) = hass::id::normalise(&exact.name) {
            return Ok(facts.state(&id).is_some() && is_meant(&id));
        }
        let directory = facts.directory(&rivals)?;
        Ok(directory.resolve(&exact.name, &rivals).is_ok_and(|found| {
            let says_enough = match found.basis {
                Basis::Name => true,
                Basis::Described | Basis::Set => exact.name.split(' ').filter(|word| *word != "my").count() > 1,
                Basis::Place => false,
            };
            says_enough && !found.corrected && found.entities.iter().all(|entity| is_meant(&entity.id))
        }))
    })
}
