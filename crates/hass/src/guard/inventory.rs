//! What the guard would stop in one house, for its owner to review.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Map;

use super::critical::CriticalReason;
use super::judge::{Finding, Judge, Status};
use super::reach::{Destination, HIDDEN_MEMBERS, Reached};
use super::{Rules, tables};
use crate::{Call, Facts, State, id};

/// An entity or service that is not simply free.
#[derive(Debug, Serialize)]
pub struct Restriction {
    /// The entity's id, or the service's name.
    pub subject: String,
    /// What the guard makes of a write to it. It is `free` for a device whose automations are not followed.
    pub status: Status,
    /// The way from it to the thing that decides the status.
    pub chain: Vec<String>,
    /// The reason, as a sentence.
    pub why: String,
    /// The change under `[safety]` that gives it another status.
    pub setting: String,
}

/// Every entity and service that is critical, blocked, unseen or trusted, the gravest first.
pub fn restrictions(facts: &Facts, rules: &Rules) -> Vec<Restriction> {
    let judge = Judge::new(facts, rules, false);
    let mut found = Vec::new();
    for state in facts.states(tables::ENTITY_DOMAINS) {
        let reach = judge.graph.reach_of_entity(&state.entity_id);
        match gravest(&judge, &reach) {
            Some((finding, reached)) => found.push(Restriction {
                subject: state.entity_id.clone(),
                setting: setting(state, &finding, reached, rules),
                status: finding.status,
                why: match reached.what {
                    Destination::Entity(Some(CriticalReason::Domain)) if finding.chain.len() == 1 => {
                        format!("{}, as {} is in critical_domains", why(&finding), state.domain())
                    }
                    _ => why(&finding),
                },
                chain: finding.chain,
            }),
            None => found.extend(not_followed(&judge, &state.entity_id)),
        }
    }
    found.extend(unseen_services(&judge, facts));
    found.sort_by_key(|restriction| std::cmp::Reverse(restriction.status));
    found
}

/// Of findings that are equally grave, the first is the nearest.
fn gravest<'r>(judge: &Judge<'_>, reach: &'r [Reached]) -> Option<(Finding, &'r Reached)> {
    let findings = reach.iter().rev().map(|reached| (judge.finding(reached), reached));
    findings.filter(|(finding, _)| finding.is_risky()).max_by_key(|(finding, _)| finding.status)
}

fn why(finding: &Finding) -> String {
    match &finding.chain[..] {
        [_, onward @ ..] if !onward.is_empty() => {
            format!("it reaches {}, which {}", onward.join(" -> "), finding.reason)
        }
        _ => format!("it {}", finding.reason),
    }
}

fn setting(state: &State, finding: &Finding, reached: &Reached, rules: &Rules) -> String {
    let (entity, end) = (&state.entity_id, finding.subject());
    if let Some(computed) = finding.chain.iter().find_map(|link| link.strip_prefix("perhaps ")) {
        return format!("add {computed} to trusted_entities if it follows no helper");
    }
    if finding.status != Status::Trusted && finding.chain.get(1).is_some_and(|link| link == HIDDEN_MEMBERS) {
        return "add it to trusted_entities if it opens nothing, or else to critical_entities".into();
    }
    match (finding.status, &reached.what) {
        (Status::Trusted, _) => "remove it from trusted_entities or trusted_services".into(),
        (Status::Blocked, _) if rules.blocked_entities.matches(end) => format!("remove {end} from blocked_entities"),
        (_, Destination::Hidden(_)) => "use an admin's token, or add it to trusted_entities".into(),
        (Status::Blocked, _) => format!("add {end} to allowed_entities"),
        (_, Destination::Entity(Some(CriticalReason::Listed)) | Destination::Group) => {
            format!("remove {end} from critical_entities")
        }
        (_, Destination::Entity(Some(CriticalReason::Domain))) if end == entity && state.domain() == "cover" => {
            match state.class() {
                None => "if it is a blind, show it as one in Home Assistant, or add it to trusted_entities".into(),
                Some(class) if tables::ENTRANCES.contains(&class) => "add it to trusted_entities".into(),
                Some(class) => format!(
                    "add it to trusted_entities, or set everyday_covers = {:?}",
                    [&rules.everyday_covers[..], &[class.to_owned()]].concat()
                ),
            }
        }
        (_, Destination::Unseen(_))
            if end != entity && id::normalise(end).is_some() && !tables::is_entity_domain(id::domain(end)) =>
        {
            format!("add it to trusted_entities, or {end} to trusted_services")
        }
        _ if state.domain() == "automation" => {
            "add it to trusted_entities, which also frees whatever sets it off".into()
        }
        _ => "add it to trusted_entities".into(),
    }
}

/// An ordinary device that sets off an automation which reaches something critical or blocked.
fn not_followed(judge: &Judge<'_>, entity: &str) -> Option<Restriction> {
    let reach = judge.graph.reach_of_listeners(entity);
    let (finding, _) = gravest(judge, &reach).filter(|(finding, _)| finding.status >= Status::Critical)?;
    Some(Restriction {
        subject: entity.to_owned(),
        status: Status::Free,
        why: format!("the automations of ordinary devices are not followed, and {}", why(&finding)),
        setting: "add it to critical_entities or blocked_entities".into(),
        chain: finding.chain,
    })
}

/// The services that the guard cannot see into, one row for each integration. Every integration can be reloaded.
fn unseen_services(judge: &Judge<'_>, facts: &Facts) -> Vec<Restriction> {
    let mut by_domain: BTreeMap<String, Vec<Finding>> = BTreeMap::new();
    for service in facts.services().into_iter().flat_map(|services| services.all()) {
        if service.name == "reload" || service.is_script() {
            continue;
        }
        let (name, call) = (service.to_string(), Call::new(service.clone(), Map::new()));
        let mut findings = judge.calls(&[(&call, None)]).into_iter();
        if let Some(finding) = findings.find(|finding| finding.status == Status::Unseen && finding.subject() == name) {
            by_domain.entry(service.domain).or_default().push(finding);
        }
    }
    let row = |(domain, findings): (String, Vec<Finding>)| {
        let names: Vec<_> = findings.iter().map(Finding::subject).collect();
        let (subject, why) = match names[..] {
            [only] => (only.to_owned(), why(&findings[0])),
            _ => (format!("{domain}.*"), format!("the guard cannot see into {}", kit::text::some_of(&names, 3))),
        };
        let setting = "add each service that you know to be harmless to trusted_services".into();
        Restriction { chain: vec![subject.clone()], subject, status: Status::Unseen, why, setting }
    };
    by_domain.into_iter().map(row).collect()
}
