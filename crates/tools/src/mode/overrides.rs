use chrono::DateTime;
use chrono_tz::Tz;
use clap::{Args, ValueEnum};
use kit::Result;
use modes::{Category, Destination, Policy};
use output::{Report, Table, View};
use serde::Serialize;

use super::status::State;
use super::view::{Row, destination_cell};
use command::{Command, Context, Effect};
use output::word;

/// Send one category to the cloud, or keep it local, whatever the mode
#[derive(Args)]
pub(super) struct Override {
    /// finance, health, passwords, personal, search, coding, reasoning, translation, chat, home, music or calendar
    category: String,
    /// Where it goes
    #[arg(ignore_case = true)]
    destination: Side,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Side {
    #[value(alias = "local")]
    Private,
    #[value(alias = "cloud")]
    Public,
}

impl Command for Override {
    const NAME: &str = "override";
    const EFFECT: Effect = Effect::Writes;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let (category, destination) = (
            self.category.parse()?,
            if self.destination == Side::Public { Destination::Cloud } else { Destination::Local },
        );
        State::after(context, |policy| policy.set_override(category, Some(destination)))
    }

    fn validate_job(self, _: DateTime<Tz>, _: &mut Context) -> Result<()> {
        self.category.parse::<Category>().map(drop)
    }
}

/// Let a category follow the mode again
#[derive(Args)]
pub(super) struct ClearOverride {
    /// The category
    category: String,
}

impl Command for ClearOverride {
    const NAME: &str = "clear-override";
    const EFFECT: Effect = Effect::Writes;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let category = self.category.parse()?;
        State::after(context, |policy| policy.set_override(category, None))
    }

    fn validate_job(self, _: DateTime<Tz>, _: &mut Context) -> Result<()> {
        self.category.parse::<Category>().map(drop)
    }
}

/// Show where each category goes, and whether the mode or an override decides that
#[derive(Args)]
pub(super) struct ListOverrides {}

#[derive(Serialize)]
pub(super) struct Rules(Vec<Row>);

impl Command for ListOverrides {
    const NAME: &str = "list-overrides";
    const EFFECT: Effect = Effect::Reads;
    type Output = Rules;

    fn run(self, context: &mut Context) -> Result<Rules> {
        Ok(Rules(Row::all(&Policy::read(&context.env)?)))
    }
}

impl Report for Rules {
    fn view(&self) -> View {
        let cells =
            |row: &Row| [row.category.to_string().into(), destination_cell(row.destination), word(row.rule).into()];
        Table::new(["Category", "Goes", "By"], self.0.iter().map(cells)).into()
    }
}
