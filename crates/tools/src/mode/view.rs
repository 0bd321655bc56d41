//! Where each category goes, as rows.

use modes::{Category, Destination, Policy, Rule};
use output::{Cell, Tone, word};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Row {
    pub category: Category,
    pub destination: Destination,
    pub rule: Rule,
}

impl Row {
    pub fn all(policy: &Policy) -> Vec<Self> {
        let row = |category| {
            let (destination, rule) = policy.rule(category);
            Self { category, destination, rule }
        };
        Category::ALL.map(row).into()
    }
}

pub(super) fn destination_cell(destination: Destination) -> Cell {
    Cell::from(word(destination)).tone(if destination == Destination::Cloud { Tone::Warning } else { Tone::Good })
}
