use clap::Args;
use hass::calendar::CREATES;
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// List the calendars
#[derive(Args)]
pub(super) struct Calendars {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Calendar>);

#[derive(Serialize)]
struct Calendar {
    entity_id: String,
    name: String,
    writable: bool,
}

impl Command for Calendars {
    const NAME: &str = "calendars";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let row = |state: &hass::State| Calendar {
            entity_id: state.entity_id.clone(),
            name: state.name().to_owned(),
            writable: state.supports(CREATES),
        };
        context.with_facts(|facts| Ok(Listing(facts.states(&["calendar"]).into_iter().map(row).collect())))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |row: &Calendar| {
            [row.entity_id.as_str(), &row.name, if row.writable { "writable" } else { "read-only" }].map(Cell::from)
        };
        Table::new(["Calendar", "Name", "Access"], self.0.iter().map(cells)).or_say("the house has no calendar").into()
    }
}
