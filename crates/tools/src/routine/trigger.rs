//! The house's own scenes and scripts.

use clap::Args;
use hass::request::{self, Params, Verb};
use hass::{Facts, Origin};
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::view::Results;
use command::{Command, Context, Effect};

/// List Home Assistant's scenes
#[derive(Args)]
pub(super) struct ListScenes {}

/// List Home Assistant's scripts
#[derive(Args)]
pub(super) struct ListScripts {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    entity_id: String,
    name: String,
}

fn list(context: &mut Context, domain: &str) -> Result<Listing> {
    let row = |state: &hass::State| Row { entity_id: state.entity_id.clone(), name: state.name().to_owned() };
    context.survey(|facts| Ok(Listing(facts.states(&[domain]).into_iter().map(row).collect())))
}

impl Command for ListScenes {
    const NAME: &str = "list-scenes";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        list(context, "scene")
    }
}

impl Command for ListScripts {
    const NAME: &str = "list-scripts";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        list(context, "script")
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|row| [&row.entity_id, &row.name].map(Cell::from));
        Table::new(["Entity", "Name"], rows).listing().or_say("there are none").into()
    }
}

/// Activate a scene or start a script
#[derive(Args)]
pub(super) struct Trigger {
    /// Its id or name, then any key=value variables of a script
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Trigger {
    const NAME: &str = "trigger";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["scene.turn_on", "script.turn_on"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (params, words) = Params::split(&self.name)?;
        let request = |facts: &Facts| {
            let found = facts.find(&words.join(" "), &["scene", "script"])?;
            match &found[..] {
                [one] if one.origin == Origin::Named && ["scene", "script"].contains(&hass::id::domain(&one.id)) => {
                    request::verb_on(facts, Verb::On, found, &params)
                }
                _ => {
                    let error = Kind::NotFound.error(format!("{:?} is not one scene or script", words.join(" ")));
                    Err(error
                        .candidates(found.iter().take(12).map(|target| &target.id).filter(|id| id.starts_with("sc")))
                        .hint("routine-ctl list-scenes"))
                }
            }
        };
        context.act(request).map(Results)
    }
}
