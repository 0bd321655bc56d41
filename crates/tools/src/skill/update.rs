use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect};
use kit::text::some_of;
use kit::{Error, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use skills::{Extension, package};

use super::shared::{catalogue, folder_of};

/// Update installed skills from their sources. Your edits are kept
#[derive(Args)]
pub(super) struct Update {
    /// The skill
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Update every skill that `skill-ctl install` installed
    #[arg(long, conflicts_with = "name")]
    all: bool,
}

#[derive(Serialize)]
pub(super) struct Updates(Vec<Row>);

#[derive(Serialize)]
struct Row {
    name: String,
    changed: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl Command for Update {
    const NAME: &str = "update";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Updates;

    fn run(self, context: &mut Context) -> Result<Updates> {
        let catalogue = catalogue(context, None)?;
        let is_ours = |item: &&Extension| item.folder.as_deref().is_some_and(package::is_updatable);
        let items = match &self.name {
            Some(name) => vec![catalogue.find(name)?],
            None => catalogue.items().iter().filter(is_ours).collect(),
        };
        let update = |item: &Extension| {
            let changed = folder_of(item).and_then(|folder| package::update(&context.env, folder));
            Row { name: item.name.clone(), error: changed.clone().err(), changed: changed.unwrap_or_default() }
        };
        Ok(Updates(items.into_iter().map(update).collect()))
    }
}

impl Report for Updates {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            let files = some_of(row.changed.iter().map(|path| path.display().to_string()), 6);
            let (outcome, detail) = match &row.error {
                Some(error) => (Cell::from("failed").tone(Tone::Bad), error.message.clone()),
                None if row.changed.is_empty() => ("unchanged".into(), files),
                None => (Cell::from("updated").tone(Tone::Good), files),
            };
            [(&row.name).into(), outcome, detail.into()]
        };
        Table::new(["Skill", "Outcome", "Detail"], self.0.iter().map(cells)).or_say("no skill was installed").into()
    }

    fn failure(&self) -> Option<Error> {
        self.0.iter().find_map(|row| Some(row.error.clone()?.about(&row.name)))
    }
}
