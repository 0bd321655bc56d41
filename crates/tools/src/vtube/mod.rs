//! `vtube-ctl`: the model in VTube Studio.

mod auth;
mod expression;
mod expressions;
mod hotkeys;
mod param;
mod params;
mod status;
mod trigger;

use characters::CharacterStore;
use kit::Result;
use services::vtube::{Access, States, Studio};

use command::{Context, Tool, entry};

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

fn studio(context: &mut Context) -> Result<Studio> {
    Access::new(context.settings()?)?.enter()
}

/// The states that a character has filled in; the active one's, if none is named.
fn states(context: &Context, character: Option<&str>) -> Result<States> {
    let characters = CharacterStore::new(&context.env);
    let character = character.map_or_else(|| characters.active(None), |name| characters.find(name))?;
    let all = character.profile.live2d_expressions.into_iter().flatten();
    let all = all.filter_map(|(state, target)| Some((state, target?.trim().to_owned())));
    Ok(all.filter(|(_, target)| !target.is_empty()).collect())
}
