use std::path::PathBuf;

use clap::Args;
use kit::Result;
use kit::env::Env;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// Show which models are installed
#[derive(Args)]
pub(super) struct Status {}

#[derive(Serialize)]
pub(super) struct Models(Vec<Model>);

#[derive(Serialize)]
struct Model {
    name: &'static str,
    role: &'static str,
    installed: bool,
    path: PathBuf,
}

impl Models {
    pub(super) fn of(env: &Env) -> Self {
        let row = |model: &models::ModelSpec| Model {
            name: model.name,
            role: model.role,
            installed: model.is_installed(env),
            path: model.path(env),
        };
        Self(models::ALL.map(row).into())
    }
}

impl Command for Status {
    const NAME: &str = "model status";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::UsesMachine];
    type Output = Models;

    fn run(self, context: &mut Context) -> Result<Models> {
        Ok(Models::of(&context.env))
    }
}

impl Report for Models {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|model| {
            let (status, tone) = if model.installed { ("installed", Tone::Good) } else { ("missing", Tone::Warning) };
            [Cell::from(model.name), Cell::from(model.role), Cell::from(status).tone(tone)]
        });
        Table::new(["Model", "Role", "Status"], rows).into()
    }
}
