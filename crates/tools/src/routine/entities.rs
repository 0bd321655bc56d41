//! The list of scenes or of scripts.

use command::Context;
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    entity_id: String,
    name: String,
}

pub(super) fn list(context: &mut Context, domain: &str) -> Result<Listing> {
    let row = |state: &hass::State| Row { entity_id: state.entity_id.clone(), name: state.name().to_owned() };
    context.with_facts(|facts| Ok(Listing(facts.states(&[domain]).into_iter().map(row).collect())))
}

impl Report for Listing {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|row| [&row.entity_id, &row.name].map(Cell::from));
        Table::new(["Entity", "Name"], rows).listing().or_say("there are none").into()
    }
}
