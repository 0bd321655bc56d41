use clap::Args;
use command::{Command, Context, Effect, Trait};
use editing::references::{self, BLIND_SPOTS, Reference};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use crate::edits::{own_references, spinner};

/// List the automations, scripts, scenes, groups, helpers, dashboards, routines and jobs that use an entity
#[derive(Args)]
pub(super) struct Refs {
    /// An entity's id or name. An id need not exist any more
    #[arg(required = true)]
    entity: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct References(Vec<Reference>);

impl Command for Refs {
    const NAME: &str = "refs";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = References;

    fn run(self, context: &mut Context) -> Result<References> {
        let (name, settings) = (self.entity.join(" "), context.settings()?.clone());
        let _spinner = spinner(context, "searching the house");
        let found = context.with_facts(|facts| {
            let entity = hass::id::normalise(&name).map_or_else(|| editing::registry::entity(facts, &name), Ok)?;
            let (mut found, _) = (references::find(facts, &entity)?, facts.state(&entity));
            facts.complete()?;
            found.extend(own_references(&settings, &entity)?);
            // An id that nothing has and nothing names is a slip.
            if found.is_empty() {
                editing::registry::entity(facts, &entity)?;
            }
            Ok(found)
        })?;
        context.note(format!("no API shows {BLIND_SPOTS}, so they were not searched"));
        Ok(References(found))
    }
}

impl Report for References {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|reference| [reference.kind, &reference.id, &reference.name].map(Cell::from));
        Table::new(["Kind", "Id", "Name"], rows).listing().or_say("nothing was found that names it").into()
    }
}
