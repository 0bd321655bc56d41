use clap::Args;
use command::{Command, Context, Effect, Trait};
use editing::references::{self, BLIND_SPOTS};
use editing::rename;
use hass::edit::Changes;
use kit::{Error, Kind, Result};

use crate::edits::{self, Edited};

/// Give an entity a new id, and rewrite everything that names it
#[derive(Args)]
#[command(after_help = "Example:\n  ha-ctl rename light.shelly_1a2b light.pantry --dry-run")]
pub(super) struct Rename {
    /// Its id or name
    entity: String,
    /// The new id, in the same domain
    new_id: String,
}

impl Command for Rename {
    const NAME: &str = "rename";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        edits::require_consent(context, "renaming an entity")?;
        edits::take_back_interrupted(context)?;
        let (settings, rules) = (context.settings()?.clone(), context.house()?.rules().clone());
        let spinner = edits::spinner(context, "searching the house");
        let (from, changes) = context.with_facts(|facts| {
            facts.require_admin("renaming an entity")?;
            let from = editing::registry::entity(facts, &self.entity)?;
            let to = rename::new_id(&from, &self.new_id)?;
            if to == from {
                return Ok((from, Changes::default()));
            }
            let changes = rename::plan(facts, &from, &to, &edits::own_files(&settings, &from)?)?;
            if rules.blocked_entities.matches(&from)
                && let Some(user) = references::find(facts, &to)?.first()
            {
                return Err(blocked(format!("{} would then reach {from}, which is on the block list", user.id)));
            }
            Ok((from, changes))
        })?;
        drop(spinner);
        if changes.is_empty() {
            return Ok(Edited::unchanged(&from));
        }
        let edited = edits::make(context, &changes, None)?;
        context.note(format!("no API shows {BLIND_SPOTS}: look for {from} there by hand"));
        context.reload();
        Ok(edited)
    }
}

fn blocked(why: String) -> Error {
    Kind::Blocked.error(format!("blocked: {why}. Nothing was sent")).hint("choose another id, or tell the user")
}
