use clap::Args;
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::ollama::{self, Ollama, WarmModel, WarmOutcome, WarmResult};

use command::{Command, Context, Effect};
use output::word;

/// Load models into Ollama and pin them there. A large one can take minutes
#[derive(Args)]
#[command(after_help = "Examples:\n  monitor-ctl warm\n  monitor-ctl warm qwen3.5:35b-a3b --num-ctx 16384")]
pub(super) struct Warm {
    /// The models [default: `warm` under [ollama] in the settings]
    models: Vec<String>,
    /// The context length to load them with. A request for a different length unpins the model
    #[arg(long, value_name = "TOKENS", requires = "models", value_parser = clap::value_parser!(u32).range(1..))]
    num_ctx: Option<u32>,
}

#[derive(Serialize)]
pub(super) struct WarmedModels(Vec<WarmResult>);

impl Command for Warm {
    const NAME: &str = "warm";
    const EFFECT: Effect = Effect::Writes;
    type Output = WarmedModels;

    fn run(self, context: &mut Context) -> Result<WarmedModels> {
        let settings = context.settings()?;
        let configured = WarmModel::configured(settings)?;
        let named = self.models.into_iter().map(|model| {
            let usual = configured.iter().find(|wish| wish.is_for(&model)).and_then(|wish| wish.num_ctx);
            WarmModel { model, num_ctx: self.num_ctx.or(usual) }
        });
        let named: Vec<_> = named.collect();
        let wishes = if named.is_empty() { configured } else { named };
        if wishes.is_empty() {
            let hint = "name one, or list them as warm = [\"MODEL\"] under [ollama] in the settings file";
            return Err(Kind::Usage.error("no model is set to be kept warm").hint(hint));
        }
        Ollama::new(settings)?.warm(&wishes).map(WarmedModels)
    }
}

impl Report for WarmedModels {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|row| {
            let outcome = Cell::from(word(row.outcome)).tone(match row.outcome {
                WarmOutcome::Pinned => Tone::Good,
                WarmOutcome::Unchanged => Tone::Quiet,
                WarmOutcome::Failed => Tone::Bad,
            });
            [(&row.model).into(), outcome, row.detail.as_deref().unwrap_or_default().into()]
        });
        Table::new(["Model", "Outcome", "Detail"], rows).into()
    }

    fn failure(&self) -> Option<Error> {
        ollama::failure(&self.0)
    }
}
