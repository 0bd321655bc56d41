use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect, Trait};
use hass::scenes;
use kit::{Kind, Result};
use language::names::closest;

use super::reload::await_reload;

/// Delete a scene that is saved in Home Assistant
#[derive(Args)]
pub(super) struct DeleteScene {
    /// Its id or its whole name
    name: String,
}

impl Command for DeleteScene {
    const NAME: &str = "delete-scene";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::TargetMayChange];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let mut acted = context.act(|facts| {
            let all = facts.states(&["scene"]);
            let by_id = all.iter().copied().find(|scene| scene.entity_id == self.name.trim().to_lowercase());
            // Deleting cannot be undone, so a name is never completed or corrected.
            let scene = by_id.or_else(|| scenes::with_name(facts, &self.name)).ok_or_else(|| {
                let meant = closest(&self.name, all.iter().map(|scene| scene.name()));
                Kind::NotFound
                    .error(format!("there is no scene {:?}", self.name))
                    .candidates(meant)
                    .hint("routine-ctl list-scenes")
            })?;
            scenes::delete(facts, scene)
        })?;
        let id = acted.results.first().map(|row| row.subject().to_owned()).unwrap_or_default();
        if await_reload(context, &mut acted, |facts| {
            facts.state(&id).is_none_or(|scene| !scene.is_available()).then_some(())
        })
        .is_some()
        {
            acted.results.iter_mut().for_each(|row| (row.after, row.detail) = (None, "deleted".into()));
        }
        Ok(Results(acted))
    }
}
