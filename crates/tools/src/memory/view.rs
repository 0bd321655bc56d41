//! Memories as rows.

use memory::{Item, Origin};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

/// The memory that a command changed or removed.
#[derive(Serialize)]
pub(super) struct ChangedMemory(pub Item);

impl Report for ChangedMemory {
    fn view(&self) -> View {
        table([&self.0]).into()
    }
}

pub(super) fn table<'a>(items: impl IntoIterator<Item = &'a Item>) -> Table {
    let row = |item: &Item| {
        let (kind, topic) = match &item.origin {
            Origin::Memory { scope, category, .. } => (scope.as_str(), category),
            Origin::Note { heading, .. } => ("note", heading),
        };
        let topic = topic.as_deref().unwrap_or_default();
        [Cell::from(&item.id).tone(Tone::Quiet), Cell::from(kind), Cell::from(topic), Cell::from(&item.content)]
    };
    Table::new(["Id", "Type", "Category", "Memory"], items.into_iter().map(row))
}
