//! The rules applied to the reach of an intent.

use std::collections::{BTreeSet, HashMap, HashSet};

use access::{Approved, Consent, Grant};
use chrono::{DateTime, Utc};
use kit::text::{command_line, some_of};
use kit::{Error, Kind, Result};
use serde::Serialize;

use super::judge::{Finding, Judge, Status};
use super::reach::{Destination, Reached, Route};
use super::{Permit, Rules};
use crate::model::call::drop_targets;
use crate::{Call, CallerScope, Facts, Intent, Origin, id};

/// The domains in which a small edit makes a harmless entity critical.
const MAY_BE_CRITICAL: [&str; 6] = ["automation", "button", "cover", "group", "scene", "script"];

/// What would be sent, everything that it can reach, and what the rules make of each.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Plan {
    calls: Vec<Call>,
    reach: Vec<Finding>,
    /// Whether the level asks for confirmation of what is critical or unseen.
    #[serde(skip)]
    confirms: bool,
    /// A misspelt name and the entity that it was corrected to, if that entity is critical or blocked.
    #[serde(skip)]
    risky_guess: Option<(String, String)>,
}

impl Plan {
    /// Works out the reach of `intent`. If only a room was named, its critical and blocked devices are left out, with a note.
    pub(crate) fn of(intent: &mut Intent, facts: &Facts, rules: &Rules, scope: &CallerScope) -> Self {
        let judge = Judge::new(facts, rules, intent.is_announcement).within(scope);
        let mut plan = Self { confirms: rules.level >= 2, ..Self::default() };
        let (mut left_out, mut searched) = (BTreeSet::new(), Vec::new());
        for call in &intent.calls {
            if call.targets.is_empty() {
                searched.push((call, None));
            }
            for target in &call.targets {
                let alone = [(call, Some(target.id.as_str()))];
                let is_risky = || judge.calls(&alone).iter().any(Finding::is_risky);
                if target.origin == Origin::Place && is_risky() {
                    left_out.insert(target.id.clone());
                    continue;
                }
                if let Some(typed) = target.guessed_from.as_ref().filter(|_| is_risky()) {
                    plan.risky_guess.get_or_insert((typed.clone(), target.id.clone()));
                }
                searched.extend(alone);
            }
        }
        plan.reach = judge.calls(&searched);
        for group in &intent.through {
            plan.reach.push(judge.finding(&Reached {
                route: Route::start(0).then(group),
                what: Destination::Group,
                action: None,
            }));
        }
        plan.keep_the_worst_of_each();

        plan.calls = std::mem::take(&mut intent.calls);
        // A group may have been replaced by its members, of which some are hidden. No output may name those.
        let is_hidden = |entity: &str| !facts.is_in(scope, entity);
        drop_targets(&mut plan.calls, |_, target| left_out.contains(&target.id) || is_hidden(&target.id));
        left_out.retain(|entity| !is_hidden(entity));
        if !left_out.is_empty() {
            intent.notes.push(format!("left out {}: critical or blocked", some_of(&left_out, 8)));
        }
        plan
    }

    fn keep_the_worst_of_each(&mut self) {
        let mut worst = HashMap::new();
        for finding in &self.reach {
            let status = worst.entry(finding.subject().to_owned()).or_insert(finding.status);
            *status = finding.status.max(*status);
        }
        // A template lock is critical to lock, and also cannot be seen into. The finding that is kept stands for both.
        let opened: HashSet<_> =
            self.reach.iter().filter(|it| it.is_opening).map(|finding| finding.subject().to_owned()).collect();
        for finding in &mut self.reach {
            finding.is_opening |= opened.contains(finding.subject());
        }
        // Locking and unlocking one door are two things to agree to.
        let mut seen = HashSet::new();
        self.reach.retain(|finding| {
            worst.get(finding.subject()) == Some(&finding.status)
                && seen.insert((finding.subject().to_owned(), finding.action.clone()))
        });
    }

    /// The calls that would be sent.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// Everything that they can reach, once for each action on it.
    pub fn reach(&self) -> &[Finding] {
        &self.reach
    }

    /// Everything that they can reach, once.
    pub fn subjects(&self) -> impl Iterator<Item = &Finding> {
        let mut seen = HashSet::new();
        self.reach.iter().filter(move |finding| seen.insert(finding.subject()))
    }

    /// Whether it reaches nothing but ordinary devices that were each named, so that no edit of a script, a group or
    /// an area can change it.
    pub(crate) fn moves_only_named_devices(&self) -> bool {
        let names_its_targets =
            |call: &Call| !call.targets.is_empty() && call.targets.iter().all(|target| target.origin == Origin::Named);
        let is_ordinary = |finding: &Finding| {
            let may_be_critical = MAY_BE_CRITICAL.contains(&id::domain(finding.subject()));
            finding.status == Status::Free && finding.chain.len() == 1 && !may_be_critical
        };
        !self.calls.is_empty() && self.calls.iter().all(names_its_targets) && self.reach.iter().all(is_ordinary)
    }

    /// What a person has to agree to.
    pub fn to_confirm(&self) -> impl Iterator<Item = &Finding> {
        let needs_it = |finding: &&Finding| (Status::Confirm..=Status::Critical).contains(&finding.status);
        self.reach.iter().filter(|_| self.confirms).filter(needs_it)
    }

    /// The grant that covers exactly this plan.
    pub fn needed_grant(&self) -> Grant {
        self.to_confirm().map(|finding| finding.approval.clone()).collect()
    }

    /// A text that is the same for two plans only if they send the same, and reach the same in the same way.
    pub fn fingerprint(&self) -> String {
        let reach: BTreeSet<_> = self.reach.iter().map(|it| (it.subject(), &it.action, it.status)).collect();
        serde_json::json!([self.calls, reach]).to_string()
    }

    /// Fails if the plan opens something that the owner has not approved.
    pub fn require_approval(&self, approved: Option<&Approved>, now: DateTime<Utc>) -> Result<()> {
        let is_approved = |finding: &Finding| approved.is_some_and(|it| it.grant.covers(&finding.approval, now));
        let Some(problems) = sentences(self.to_confirm().filter(|it| it.is_opening && !is_approved(it))) else {
            return Ok(());
        };
        let error = Kind::NeedsConfirmation.error(format!("needs the owner's approval: {problems}. Nothing was sent"));
        Err(error.caused_by(kit::Cause::NeedsOwner))
    }

    /// The permit to send, or the refusal. `command` is what was typed, without secrets, for the hint.
    pub(crate) fn permit(&self, consent: &Consent, now: DateTime<Utc>, command: &[String]) -> Result<Permit> {
        if let Some(problems) = sentences(self.reach.iter().filter(|finding| finding.status == Status::Blocked)) {
            let hint =
                "--force does not change this, and do not try another way: tell the user. The owner can edit [safety]";
            return Err(Kind::Blocked
                .error(format!("blocked: {problems}. Nothing was sent"))
                .hint(hint)
                .caused_by(kit::Cause::BlockList));
        }
        if let Some((typed, entity)) = &self.risky_guess {
            return Err(guess_refused(typed, entity, command));
        }
        if let Some(problems) = sentences(self.to_confirm().filter(|finding| !consent.covers(&finding.approval, now))) {
            let message = format!("needs confirmation: {problems}. Nothing was sent");
            return Err(Kind::NeedsConfirmation.error(message).hint(confirmation_hint(command)));
        }
        if self.calls.is_empty() {
            return Err(Kind::Blocked
                .error("all that is there is critical or blocked. Nothing was sent")
                .hint("name the device itself"));
        }
        Ok(Permit { calls: self.calls.clone() })
    }
}

/// The findings in words, the gravest first; `None` if there are none.
fn sentences<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<String> {
    const MOST: usize = 4;
    let mut seen = HashSet::new();
    let mut findings: Vec<_> = findings.filter(|finding| seen.insert(finding.subject())).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
    let mut sentences: Vec<_> = findings.iter().take(MOST).map(|finding| finding.sentence()).collect();
    if findings.len() > MOST {
        sentences.push(format!("and {} more, which --dry-run lists", findings.len() - MOST));
    }
    (!sentences.is_empty()).then(|| sentences.join("; "))
}

/// What to tell an agent whose `command` needs confirmation.
pub fn confirmation_hint(command: &[String]) -> String {
    // What a person agrees to is the real thing, not another plan.
    let mut words: Vec<_> = command.iter().filter(|word| *word != "--dry-run").cloned().collect();
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), "--force".into());
    format!("ask the user, and only if they agree, run: {}", command_line(words))
}

fn guess_refused(typed: &str, entity: &str, command: &[String]) -> Error {
    // The name may have been typed as one word, as several, or after `entity_id=`.
    let parts: HashSet<&str> = typed.split(' ').collect();
    let mut words: Vec<String> = command.iter().filter(|word| *word != "--force").cloned().collect();
    for word in words.iter_mut().skip(2) {
        *word = if parts.contains(word.as_str()) { entity.to_owned() } else { word.replace(typed, entity) };
    }
    words.dedup();
    Kind::NotFound
        .error(format!(
            "{typed:?} only sounds like {entity} and a guess never moves anything critical. Nothing was sent"
        ))
        .candidates([entity])
        .hint(format!("if that is what the user means, run: {}", command_line(words)))
}
