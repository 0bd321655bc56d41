use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;
use services::vtube::TrackingInput;

use super::shared::studio;

/// List the tracking inputs that `param` can set
#[derive(Args)]
pub(super) struct Params {}

#[derive(Serialize)]
pub(super) struct Listed(Vec<TrackingInput>);

impl Command for Params {
    const NAME: &str = "params";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        studio(context)?.inputs().map(Listed)
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|TrackingInput { name, value, min, max }| {
            [name.into(), format!("{value:.2}").into(), min.to_string().into(), max.to_string().into()]
        });
        Table::new(["Name", "Value", "Min", "Max"], rows).listing().into()
    }
}
