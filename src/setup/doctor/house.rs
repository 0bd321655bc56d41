//! Home Assistant: that it answers, and that the safety lists fit it.

use command::Context;
use glob::Pattern;
use hass::guard::Globs;
use kit::Result;
use kit::text::count;
use language::names::closest;

use super::check::{Check, Status};

/// One group, so that a server that is down is waited for once, and a refused token is not sent again.
pub(super) fn examine(context: &mut Context) -> Result<Vec<Check>> {
    let mut checks = connection(context)?;
    checks.extend(patterns(context)?);
    Ok(checks)
}

fn connection(context: &mut Context) -> Result<Vec<Check>> {
    let house = context.house()?;
    let (about, user) = house.with_facts(|facts| Ok((facts.about().cloned(), facts.user().cloned())))?;
    let (about, user) = (about.unwrap_or_default(), user.unwrap_or_default());
    let server = format!("{} at {}, version {}", about.location_name, house.endpoint().url, about.version);
    let name = user.name.as_deref().unwrap_or("its user");
    let token = if user.is_admin {
        Status::Ok.of("token", format!("{name} is an admin"))
    } else {
        Status::Warning
            .of(
                "token",
                format!(
                    "{name} is not an admin, so scripts and helpers need confirmation, and are blocked if anything is"
                ),
            )
            .remedy("use an admin's token, or list the harmless ones in trusted_entities")
    };
    Ok(vec![Status::Ok.of("home assistant", server), token])
}

/// A pattern that matches nothing is usually a slip, or an entity that has been renamed.
fn patterns(context: &mut Context) -> Result<Vec<Check>> {
    let house = context.house()?;
    let rules = house.rules().clone();
    let is_blocked = |id: &&str| rules.blocked_entities.matches(id);
    let (entities, services, open_groups): (Vec<_>, Vec<_>, Vec<_>) = house.with_facts(|facts| {
        let groups = facts.states(&[]).into_iter().map(|state| state.entity_id.as_str()).filter(is_blocked);
        let open_groups = groups.filter(|group| !facts.leaves(group).iter().all(is_blocked)).map(str::to_owned);
        let entities = facts.states(&[]).into_iter().map(|state| state.entity_id.clone());
        let services = facts.services().into_iter().flat_map(|known| known.all()).map(|service| service.to_string());
        Ok((entities.collect(), services.collect(), open_groups.collect()))
    })?;
    // A slip in the first two leaves something unguarded; one in the others only refuses too much.
    let lists = [
        ("blocked_entities", &rules.blocked_entities, &entities, Status::Fault),
        ("critical_entities", &rules.critical_entities, &entities, Status::Fault),
        ("allowed_entities", &rules.allowed_entities, &entities, Status::Warning),
        ("trusted_entities", &rules.trusted_entities, &entities, Status::Warning),
        ("trusted_services", &rules.trusted_services, &services, Status::Warning),
    ];
    let mut checks: Vec<_> =
        lists.iter().flat_map(|(key, globs, known, status)| unmatched(key, globs, known, *status)).collect();
    checks.extend(open_groups.iter().map(|group| {
        Status::Warning
            .of("safety", format!("the group {group} is blocked, but its members can be moved one by one"))
            .remedy("add them to blocked_entities if nothing may move them")
    }));
    if checks.is_empty() {
        let patterns = count(lists.iter().map(|(_, globs, ..)| globs.iter().count()).sum(), "pattern");
        checks.push(Status::Ok.of("safety", format!("level {}; {patterns}, none without a match", rules.level)));
    }
    Ok(checks)
}

fn unmatched(key: &str, globs: &Globs, known: &[String], status: Status) -> Vec<Check> {
    let has_match = |glob: &&str| Pattern::new(glob).is_ok_and(|glob| known.iter().any(|id| glob.matches(id)));
    let check = |glob: &str| {
        let remedy = match closest(glob, known.iter().map(String::as_str)).first() {
            Some(meant) => format!("correct it, perhaps to {meant}, or remove it"),
            None => "correct it or remove it".to_owned(),
        };
        status.of("safety", format!("{glob} in {key} matches nothing in this house")).remedy(remedy)
    };
    globs.iter().filter(|glob| !has_match(glob)).map(check).collect()
}
