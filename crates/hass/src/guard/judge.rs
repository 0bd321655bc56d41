//! What the rules make of each thing that a call reaches.

use std::collections::HashSet;

use access::Approval;
use serde::Serialize;

use super::config::texts;
use super::reach::{Destination, Graph, Reached, Route};
use super::{Rules, agents, tables};
use crate::{Call, CallerScope, Facts, Service, id};

/// One thing that a plan reaches.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// The way there, from what is addressed. The last link is the thing itself.
    pub chain: Vec<String>,
    /// What the rules make of it.
    pub status: Status,
    /// Why, in words that follow its name.
    pub reason: String,
    /// What is done to it, such as `unlock`. It is `*` if that may be anything, and `restore` for a scene's member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Whether it is a button, relay or the like that may open an entrance.
    #[serde(skip)]
    pub(super) is_opener: bool,
    /// Whether it needs confirmation and does not surely lock, arm or close something.
    #[serde(skip)]
    pub(super) is_opening: bool,
    /// What a person agrees to by confirming it.
    #[serde(skip)]
    pub approval: Approval,
}

/// What the rules make of something that is reached, from harmless to forbidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing stands in the way.
    Free,
    /// It would need confirmation, but the owner vouches for it.
    Trusted,
    /// It needs confirmation only because every write does.
    Confirm,
    /// It cannot be seen into.
    Unseen,
    /// It is critical.
    Critical,
    /// It is on the block list, may hide something that is, or is not on the allow list.
    Blocked,
}

impl Finding {
    /// The thing that is reached.
    pub fn subject(&self) -> &str {
        self.chain.last().map_or("", String::as_str)
    }

    pub(super) fn is_risky(&self) -> bool {
        !matches!(self.status, Status::Free | Status::Confirm)
    }

    pub(super) fn sentence(&self) -> String {
        match self.chain.len() {
            1 => format!("{} {}", self.subject(), self.reason),
            _ => format!("{}, which {}", self.chain.join(" -> "), self.reason),
        }
    }
}

pub(super) struct Judge<'a> {
    pub graph: Graph<'a>,
    facts: &'a Facts,
    rules: &'a Rules,
    is_announcement: bool,
    /// The caller's part of the house. The facts are those of the whole.
    scope: CallerScope,
}

impl<'a> Judge<'a> {
    pub fn new(facts: &'a Facts, rules: &'a Rules, is_announcement: bool) -> Self {
        Self { graph: Graph::new(facts, rules), facts, rules, is_announcement, scope: CallerScope::default() }
    }

    /// The same judge, for a caller that may reach nothing outside `scope`.
    pub fn within(self, scope: &CallerScope) -> Self {
        Self { scope: scope.clone(), ..self }
    }

    /// Judges all that some calls reach, each through one of its targets or through none.
    pub fn calls(&self, calls: &[(&Call, Option<&str>)]) -> Vec<Finding> {
        let mut reached = self.graph.reach_of_calls(calls);
        // A call that addresses no entity stands for itself before the allow list and level 2.
        let addressed =
            reached.iter().filter(|one| one.route.is_addressed && matches!(one.what, Destination::Entity(_)));
        let aimed: HashSet<usize> = addressed.map(|one| one.route.origin).collect();
        for (origin, (call, _)) in calls.iter().enumerate() {
            if !aimed.contains(&origin) && !tables::only_reads(&call.service) {
                let mut route = Route::start(origin).then(&call.service.to_string());
                route.is_trusted = self.rules.trusted_services.matches(route.end());
                reached.push(Reached { route, what: Destination::Service, action: None });
            }
            reached.extend(self.limits_of_agents(call, &Route::start(origin)));
        }
        let mut findings = Vec::new();
        for one in &reached {
            let (mut finding, (call, target)) = (self.finding(one), calls[one.route.origin]);
            // A fade sends a light something new at each step.
            if finding.is_risky() && call.service.domain != "light" {
                finding.approval = Approval {
                    subject: finding.subject().to_owned(),
                    service: Some(call.service.to_string()),
                    through: target.filter(|id| *id != finding.subject()).map(str::to_owned),
                    data: (!call.data.is_empty()).then(|| serde_json::json!(call)["data"].to_string()),
                    action: one.action.clone(),
                };
            }
            findings.push(finding);
        }
        findings
    }

    /// What a key or a scope rules out about a call itself, whatever it moves.
    fn limits_of_agents(&self, call: &Call, route: &Route) -> Vec<Reached> {
        let mut reached = Vec::new();
        let is_scoped = !self.scope.is_whole_house();
        if let Some(why) = agents::why_owner_decides(call).filter(|_| self.rules.is_for_key || is_scoped) {
            let route = route.then(&call.service.to_string());
            reached.push(Reached { route, what: Destination::ForOwner(why), action: None });
        }
        // A service that only reads, such as the recorder's, takes its entities as data.
        for text in call.data.values().filter(|_| is_scoped).flat_map(texts) {
            if self.facts.names_hidden_entity(&self.scope, text) {
                reached.push(Reached {
                    route: route.then(text),
                    what: Destination::Entity(None),
                    action: Some("*".into()),
                });
            }
        }
        reached
    }

    pub fn finding(&self, reached: &Reached) -> Finding {
        let (status, reason) = self.status(reached);
        let status = match status {
            Status::Confirm if reached.route.is_trusted => Status::Free,
            Status::Unseen | Status::Critical if reached.route.is_trusted => Status::Trusted,
            _ => status,
        };
        let (approval, action) = (Approval::to_change(reached.route.end()), reached.action.clone());
        let is_opener = matches!(&reached.what, Destination::Entity(Some(reason)) if reason.is_about_an_opener());
        let secures = |action| agents::surely_secures(self.facts, reached.route.end(), action);
        let is_opening =
            status == Status::Unseen || status == Status::Critical && !action.as_deref().is_some_and(secures);
        let mut chain = reached.route.chain();
        agents::hide_links(self.facts, &self.scope, &mut chain);
        Finding { chain, status, reason, action, is_opener, is_opening, approval }
    }

    /// What the rules make of something, if the owner does not vouch for it.
    fn status(&self, reached: &Reached) -> (Status, String) {
        let Reached { route, what, action } = reached;
        let (rules, subject) = (self.rules, route.end());
        let is_moved =
            matches!(what, Destination::Entity(_) | Destination::Group | Destination::Neighbour { of_button: true });
        let is_named = route.is_addressed
            && (matches!(what, Destination::Entity(_)) || *what == Destination::Service && !route.is_trusted);
        match what {
            _ if agents::leaves_scope(self.facts, &self.scope, reached) => {
                (Status::Blocked, "may reach beyond this agent's part of the house".into())
            }
            _ if is_moved && rules.blocked_entities.matches(subject) => {
                let is_runner = |link: &String| ["script", "automation"].contains(&id::domain(link));
                let is_hearsay = route.chain().iter().rev().skip(1).any(is_runner) && !self.facts.is_admin();
                let doubt = " (it may only be mentioned there; an admin's token would tell)";
                (Status::Blocked, format!("is on the block list{}", if is_hearsay { doubt } else { "" }))
            }
            Destination::Hidden(why) if !rules.blocked_entities.is_empty() && !route.is_trusted => {
                let way_out = "the owner can vouch for it in trusted_entities";
                (Status::Blocked, format!("may move something on the block list ({why}; {way_out})"))
            }
            _ if self.is_announcement && (route.is_addressed || !rules.is_for_key) => (Status::Free, String::new()),
            _ if is_named && !rules.allowed_entities.is_empty() && !rules.allowed_entities.matches(subject) => {
                (Status::Blocked, "is not on the allow list".into())
            }
            Destination::Entity(Some(cause)) => (Status::Critical, cause.to_string()),
            Destination::Group if rules.critical_entities.matches(subject) => (Status::Critical, "is critical".into()),
            Destination::Neighbour { .. } => (Status::Critical, "is on the same device and critical".into()),
            Destination::Unseen(why) | Destination::Hidden(why) => {
                (Status::Unseen, format!("cannot be seen into: {why}"))
            }
            Destination::Edit { is_refused: true, reason } => (Status::Blocked, reason.clone()),
            Destination::Edit { reason, .. } => (Status::Critical, reason.clone()),
            Destination::ForOwner(why) => (Status::Critical, (*why).into()),
            Destination::Entity(None) if rules.is_for_key && is_enabled_or_disabled(subject, action.as_deref()) => {
                (Status::Critical, "would be enabled or disabled, which edits the house".into())
            }
            Destination::Service
                if rules.is_for_key && !Service::parse(subject).is_some_and(|it| agents::is_message(&it)) =>
            {
                (Status::Unseen, "cannot be seen into: it is aimed at no entity".into())
            }
            _ if is_named && rules.level == 2 => {
                (Status::Confirm, "is written to, and level 2 confirms every write".into())
            }
            _ => (Status::Free, String::new()),
        }
    }
}

fn is_enabled_or_disabled(entity: &str, action: Option<&str>) -> bool {
    id::domain(entity) == "automation" && action.is_some_and(|action| action != "trigger")
}
