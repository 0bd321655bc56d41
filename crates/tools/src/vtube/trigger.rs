use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View, word};
use serde::Serialize;
use services::vtube::{ExpressionOutcome, Hotkey};

use super::shared::studio;

/// Trigger a hotkey, as if its key were pressed
#[derive(Args)]
pub(super) struct Trigger {
    /// Its name or id
    #[arg(required = true)]
    hotkey: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Triggered {
    #[serde(flatten)]
    hotkey: Hotkey,
    outcome: ExpressionOutcome,
}

impl Command for Trigger {
    const NAME: &str = "trigger";
    const EFFECT: Effect = Effect::Writes;
    type Output = Triggered;

    fn run(self, context: &mut Context) -> Result<Triggered> {
        let hotkey = studio(context)?.trigger(&self.hotkey.join(" "))?;
        if hotkey.toggles() {
            let instead =
                if hotkey.action == "ToggleExpression" { "; `vtube-ctl expression` leaves it on" } else { "" };
            context.note(format!("this hotkey toggles, so a repeat undoes it{instead}"));
        }
        Ok(Triggered { hotkey, outcome: ExpressionOutcome::Sent })
    }
}

impl Report for Triggered {
    fn view(&self) -> View {
        Table::new(["Hotkey", "Outcome"], [[&self.hotkey.name, &word(self.outcome)].map(Cell::from)]).into()
    }
}
