use std::collections::HashMap;

use clap::Args;
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::view::state_cell;
use command::vocabulary;
use command::{Command, Context, Effect};

/// Show which entities a name matches, without changing them
#[derive(Args)]
pub(super) struct Find {
    /// A name as people say it, such as "lamp in the office"
    #[arg(required = true)]
    text: Vec<String>,
    /// Only entities of this domain
    #[arg(long)]
    domain: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Found(Vec<Entity>);

#[derive(Serialize)]
struct Entity {
    entity_id: String,
    state: String,
    friendly_name: String,
    area: Option<String>,
    /// Whether it took a spelling or sound correction to find it.
    corrected: bool,
}

impl Command for Find {
    const NAME: &str = "find";
    const EFFECT: Effect = Effect::Reads;
    type Output = Found;

    fn run(self, context: &mut Context) -> Result<Found> {
        let text = self.text.join(" ");
        context.with_facts(|facts| {
            let domain = self.domain.as_ref().map(|word| vocabulary::domain(facts, word)).transpose()?;
            let domain = domain.as_deref();
            let (targets, directory) = (facts.find(&text, domain.as_slice()), facts.directory(domain.as_slice())?);
            let mut targets = targets?;
            if domain.is_none() && !targets.iter().any(hass::Target::is_meant) {
                return Err(Kind::NotFound
                    .error(format!(
                        "{text:?} is a place with no light, fan or player; a place named by itself means only those"
                    ))
                    .candidates(targets.into_iter().take(12).map(|target| target.id))
                    .hint(kit::text::command_line(["ha-ctl", "list", "--area", &text])));
            }
            if domain.is_none() {
                targets.retain(hass::Target::is_meant);
            }
            let known: HashMap<_, _> = directory.entities.iter().map(|entity| (&entity.id, entity)).collect();
            let row = |target: &hass::Target| {
                let entity = known.get(&target.id)?;
                Some(Entity {
                    entity_id: entity.id.clone(),
                    state: facts.state(&entity.id)?.state.clone(),
                    friendly_name: entity.name.clone(),
                    area: directory.area_of(entity).map(str::to_owned),
                    corrected: target.guessed_from.is_some(),
                })
            };
            let found: Vec<_> = targets.iter().filter_map(row).collect();
            if found.is_empty() {
                return Err(Kind::NotFound
                    .error(format!("{text:?} means no {}", domain.unwrap_or("entity")))
                    .hint("ha-ctl list"));
            }
            Ok(Found(found))
        })
    }
}

impl Report for Found {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|entity| {
            let area = Cell::from(entity.area.as_deref().unwrap_or_default());
            [Cell::from(&entity.entity_id), state_cell(&entity.state), Cell::from(&entity.friendly_name), area]
        });
        Table::new(["Entity", "State", "Name", "Area"], rows).listing().into()
    }
}
