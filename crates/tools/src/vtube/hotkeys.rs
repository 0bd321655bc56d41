use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::vtube::Hotkey;

use super::shared::studio;

/// List the model's hotkeys
#[derive(Args)]
pub(super) struct Hotkeys {}

#[derive(Serialize)]
pub(super) struct Listed(Vec<Hotkey>);

impl Command for Hotkeys {
    const NAME: &str = "hotkeys";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        studio(context)?.hotkeys().map(Listed)
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|hotkey| [&hotkey.name, &hotkey.action, &hotkey.id].map(Cell::from));
        Table::new(["Name", "Type", "Id"], rows).listing().or_say("the model has no hotkeys").into()
    }
}
