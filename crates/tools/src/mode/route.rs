use clap::Args;
use kit::Result;
use modes::Router;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use super::view::destination_cell;
use command::{Command, Context, Effect};

/// Say where a request would go, and why. Nothing is sent
#[derive(Args)]
pub(super) struct Route {
    /// The request
    #[arg(required = true)]
    text: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Routed(modes::Route);

impl Command for Route {
    const NAME: &str = "route";
    const EFFECT: Effect = Effect::Reads;
    type Output = Routed;

    fn run(self, context: &mut Context) -> Result<Routed> {
        Ok(Routed(Router::new(context.settings()?)?.route(&self.text.join(" "))))
    }
}

impl Report for Routed {
    fn view(&self) -> View {
        let modes::Route { destination, category, model, reason } = &self.0;
        let category = category.map_or_else(|| "unknown".to_owned(), |category| category.to_string());
        Table::new(
            ["Goes", "Category", "Model", "Why"],
            [[destination_cell(*destination), category.into(), Cell::from(model), Cell::from(reason)]],
        )
        .into()
    }
}
