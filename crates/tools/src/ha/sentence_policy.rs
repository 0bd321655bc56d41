//! A sentence can do only what its caller could do with commands.

use command::Tools;
use command::policy::{Policy, Verdict};
use kit::{Kind, Result};
use sentences::StandsFor;

/// Fails unless the policy allows the command that a sentence stands for.
pub(super) fn authorise((tool, name): StandsFor, policy: &Policy, tools: Tools) -> Result<()> {
    let command = tools.commands().find(|(own, entry)| own.name == tool && entry.name == name);
    match command.map(|(tool, entry)| policy.judge(tool, entry)) {
        Some(Verdict { allowed: false, rule }) => Err(Kind::Blocked
            .error(format!("blocked: that is what `{tool} {name}` does, and {rule}"))
            .hint("tell the user, and do not try another way")),
        _ => Ok(()),
    }
}
