//! `agent-ctl`: the household assistant.

mod ask;
mod chat;
mod conversations;
mod post;
mod serve;

use agent::Assistant;
use kit::{Kind, Result};

use command::{Context, Tool, Trait, entry};
use server::ModelCommands;

pub(crate) const TOOL: Tool = Tool {
    name: "agent-ctl",
    aliases: &[],
    about: "Talk to the household assistant: in a terminal, in Slack, or through the voice bridge",
    group: "assistant",
    topic: Some(modes::Category::Chat),
    traits: &[Trait::TakesPrivateText, Trait::RunsLaterAsCaller],
    groups: &[],
    commands: &[
        entry::<ask::Ask>(),
        entry::<chat::Chat>(),
        entry::<serve::Serve>(),
        entry::<serve::Slack>(),
        entry::<ask::Heartbeat>(),
        entry::<post::Post>(),
        entry::<conversations::List>(),
        entry::<conversations::Show>(),
        entry::<conversations::Delete>(),
    ],
};

fn assistant(context: &Context) -> Result<Assistant> {
    outside_a_turn(context).map(|()| Assistant::new(context.env.clone(), ModelCommands(context.tools)))
}

/// A turn that could run these would talk to itself, or carry one conversation's words into another.
fn outside_a_turn(context: &Context) -> Result<()> {
    let refusal = Kind::Blocked.error("blocked: the assistant cannot use agent-ctl within a turn");
    context.caller().turn().map_or(Ok(()), |_| Err(refusal))
}

/// Stored conversations hold whatever the household has said.
fn may_read_conversations(context: &mut Context) -> Result<()> {
    context.open_private_store("conversations are")?;
    outside_a_turn(context)
}
