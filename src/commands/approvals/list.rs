use clap::Args;
use command::{Command, Context, Effect, Trait, ZoneOption};
use kit::Result;
use kit::text::some_of;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use server::approvals::{RequestStore, State};

use super::view::{Shown, is_shown_to};

/// List the latest requests to the owner. An agent sees only its own
#[derive(Args)]
pub struct List {
    /// How many to show. Those that are pending are always shown
    #[arg(long, default_value = "20", value_name = "N")]
    limit: usize,
}

#[derive(Serialize)]
pub struct Requests(Vec<Shown>);

impl Command for List {
    const NAME: &str = "approvals list";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::OpenToKeys];
    type Output = Requests;

    fn run(self, context: &mut Context) -> Result<Requests> {
        let mut requests = RequestStore::of(&context.env).list()?;
        requests.retain(|request| is_shown_to(request, context.caller()));
        let (total, zone) = (requests.len(), ZoneOption::default().for_showing(context));
        let wanted =
            requests.into_iter().enumerate().filter(|(n, it)| total - n <= self.limit || it.state == State::Pending);
        let rows: Vec<_> = wanted.map(|(_, request)| Shown::of(request, zone)).collect();
        if rows.len() < total {
            context.note(format!("these are {} of {total}; --limit shows more", rows.len()));
        }
        Ok(Requests(rows))
    }
}

impl Report for Requests {
    fn view(&self) -> View {
        let cells = |row: &Shown| {
            let what = if row.actions.is_empty() { "a test".to_owned() } else { some_of(&row.actions, 3) };
            [Cell::from(&row.id), row.state_cell(), row.created.cell(), Cell::from(&row.asked_by), what.into()]
        };
        let table = Table::new(["Id", "State", "Asked", "By", "What"], self.0.iter().map(cells));
        table.listing().or_say("there are no requests").into()
    }
}
