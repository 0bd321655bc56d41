//! `ha-ctl guard`.

use clap::Args;
use hass::guard::{Restriction, Status};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use command::{Command, Context, Effect};
use output::word;

/// List what the guard blocks, confirms or cannot inspect, each with its reason and its setting
#[derive(Args)]
pub(super) struct Guard {}

#[derive(Serialize)]
pub(super) struct Restrictions(Vec<Restriction>);

impl Command for Guard {
    const NAME: &str = "guard";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::UsesMachine, command::Trait::ShowsWholeHouse];
    type Output = Restrictions;

    fn run(self, context: &mut Context) -> Result<Restrictions> {
        let rules = context.house()?.rules().clone();
        match rules.level {
            0 | 1 => context.note(format!("level is {}, so nothing below needs confirmation", rules.level)),
            2 => context.note("level is 2, so every write that is not trusted needs confirmation"),
            _ => {}
        }
        context.with_facts(|facts| Ok(Restrictions(hass::guard::restrictions(facts, &rules))))
    }
}

impl Report for Restrictions {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|row| {
            let tone = match row.status {
                Status::Blocked => Tone::Bad,
                Status::Critical | Status::Unseen => Tone::Warning,
                _ => Tone::Quiet,
            };
            let status = Cell::from(word(row.status)).tone(tone);
            [Cell::from(&row.subject), status, Cell::from(&row.why), Cell::from(&row.setting).tone(Tone::Quiet)]
        });
        Table::new(["Entity or service", "Status", "Why", "To change it"], rows).listing().into()
    }
}
