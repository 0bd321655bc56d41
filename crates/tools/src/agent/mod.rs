//! `agent-ctl`: the household assistant.

mod ask;
mod chat;
mod checks;
mod conversations;
mod post;
mod serve;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "agent-ctl",
    aliases: &[],
    about: "Talk to the household assistant: in a terminal, in a chat app, or through the voice bridge",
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
