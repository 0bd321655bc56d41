use chrono::{DateTime, Utc};
use clap::Args;
use command::time::Timestamp;
use command::view::state_cell;
use command::{Command, Context, Effect, ZoneOption};
use editing::runner::DOMAINS;
use hass::State;
use kit::Result;
use language::names::fold;
use output::{Cell, Report, Table, View};
use serde::Serialize;

/// List the automations and scripts, with their last runs
#[derive(Args)]
pub(super) struct List {
    /// Only those whose id or name has these words
    words: Vec<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    entity_id: String,
    /// An automation's `id` in its file.
    id: Option<String>,
    name: String,
    state: String,
    last_triggered: Option<Timestamp>,
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let zone = self.zone.resolve(context)?;
        let is_meant = |state: &&State| {
            self.words.iter().all(|word| fold(&format!("{} {}", state.entity_id, state.name())).contains(&fold(word)))
        };
        let row = |state: &State| {
            let last_run = state.text("last_triggered").and_then(|time| time.parse::<DateTime<Utc>>().ok());
            Row {
                entity_id: state.entity_id.clone(),
                id: state.text("id").map(str::to_owned),
                name: state.name().to_owned(),
                state: state.state.clone(),
                last_triggered: last_run.map(|time| Timestamp::new(time, zone)),
            }
        };
        context.with_facts(|facts| Ok(Listing(facts.states(&DOMAINS).into_iter().filter(is_meant).map(row).collect())))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            // A script is off whenever it is not running.
            let state = match row.state.as_str() {
                "off" if row.entity_id.starts_with("script.") => state_cell("off").for_people("idle"),
                state => state_cell(state),
            };
            [
                Cell::from(&row.entity_id),
                state,
                Cell::from(&row.name),
                row.last_triggered.map(Timestamp::cell).unwrap_or_default(),
            ]
        };
        Table::new(["Entity", "State", "Name", "Last run"], self.0.iter().map(cells))
            .listing()
            .or_say("there are none")
            .into()
    }
}
