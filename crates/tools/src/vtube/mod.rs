//! `vtube-ctl`: the model in VTube Studio.

mod auth;
mod expression;
mod expressions;
mod hotkeys;
mod param;
mod params;
mod shared;
mod status;
mod trigger;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "vtube-ctl",
    aliases: &[],
    about: "Drive a VTube Studio model",
    group: "studio",
    topic: Some(modes::Category::Chat),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<auth::Auth>(),
        entry::<status::Status>(),
        entry::<hotkeys::Hotkeys>(),
        entry::<trigger::Trigger>(),
        entry::<expressions::Expressions>(),
        entry::<expression::Expression>(),
        entry::<params::Params>(),
        entry::<param::Param>(),
    ],
};
