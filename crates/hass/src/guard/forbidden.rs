//! Actions that the caller's policy forbids, by whatever command or route they are reached.

use kit::{Kind, Result};

use super::judge::{Finding, Status};
use super::plan::Plan;
use crate::id;

/// A service that a caller may not cause to be called.
#[derive(Debug, Clone)]
pub struct Forbidden {
    /// The service, such as `lock.unlock`. Either part may be `*`.
    pub service: &'static str,
    /// Whether it is forbidden only on critical entities.
    pub is_only_if_critical: bool,
    /// Why, as a clause.
    pub reason: String,
}

impl Forbidden {
    /// Fails if the plan does it, or may do it.
    pub(crate) fn check(&self, plan: &Plan) -> Result<()> {
        let (domain, name) = self.service.split_once('.').unwrap_or_default();
        let fits = |wanted: &str, part: &str| wanted == "*" || wanted == part;
        let mut services = plan.calls().iter().map(|call| &call.service).filter(|_| !self.is_only_if_critical);
        let called = services.find(|service| fits(domain, &service.domain) && fits(name, &service.name));
        let is_in_scope = |finding: &&Finding| {
            let is_critical = matches!(finding.status, Status::Critical | Status::Trusted);
            fits(domain, id::domain(finding.subject())) && (is_critical || !self.is_only_if_critical)
        };
        let may_do_it = |finding: &&Finding| finding.action.as_deref().is_some_and(|it| may_be(domain, it, name));
        // An intercom's button releases a latch as a lock does.
        let opener = plan.reach().iter().find(|finding| finding.is_opener && self.service == "lock.open");
        let what = match (plan.reach().iter().filter(is_in_scope).find(may_do_it).or(opener), called) {
            (Some(finding), _) => format!("this may {} {}", name.replace('_', " "), finding.chain.join(" -> ")),
            (None, Some(service)) => format!("this calls {service}"),
            (None, None) => return Ok(()),
        };
        let message = format!("blocked: {what}; {}. Nothing was sent", self.reason);
        Err(Kind::Blocked.error(message).hint("do not try another way: tell the user"))
    }
}

/// Whether `action` may come to the same as the service `wanted`. A scene or a position can move a door either way.
fn may_be(domain: &str, action: &str, wanted: &str) -> bool {
    let has_one_meaning = match domain {
        "lock" => matches!(action, "lock" | "unlock" | "open"),
        "cover" | "valve" => {
            ["open_", "close_", "stop_"].iter().any(|it| action.starts_with(it)) || action.contains("tilt")
        }
        "*" => action != "toggle",
        _ => action != "*",
    };
    action == wanted || !has_one_meaning
}
