//! Who may use the assistant and read its conversations.

use agent::Assistant;
use command::Context;
use kit::{Kind, Result};
use server::ModelCommands;

pub(super) fn assistant(context: &Context) -> Result<Assistant> {
    outside_a_turn(context).map(|()| Assistant::new(context.env.clone(), ModelCommands(context.tools)))
}

/// Fails within a turn of the assistant, which could otherwise talk to itself, or carry one conversation's words into another.
pub(super) fn outside_a_turn(context: &Context) -> Result<()> {
    let refusal = Kind::Blocked.error("blocked: the assistant cannot use agent-ctl within a turn");
    context.caller().turn().map_or(Ok(()), |_| Err(refusal))
}

/// Fails for an outsider, as conversations hold whatever the household has said.
pub(super) fn may_read_conversations(context: &mut Context) -> Result<()> {
    context.open_private_store("conversations are")?;
    outside_a_turn(context)
}
