use chrono::{DateTime, Utc};
use clap::Args;
use command::view::time_cell;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::Time;
use services::ollama::{InstalledModel, LoadedModel, Ollama};

/// Show the models that Ollama has loaded, and the VRAM that they take
#[derive(Args)]
pub(super) struct Models {
    /// Also the models that are installed but not loaded
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Shown {
    models: Vec<Model>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

#[derive(Serialize)]
struct Model {
    name: String,
    /// `pinned`, `loaded`, `installed` or `remote`.
    state: &'static str,
    /// Bytes in memory if it is loaded, else on disk.
    size: u64,
    size_vram: u64,
    context_length: Option<u32>,
    #[serde(serialize_with = "services::optional_time")]
    expires_at: Option<Time>,
}

impl Command for Models {
    const NAME: &str = "ollama";
    const EFFECT: Effect = Effect::Reads;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        let ollama = Ollama::new(context.settings()?)?;
        let mut models: Vec<_> = ollama.loaded()?.into_iter().map(Model::from).collect();
        let vram = models.iter().fold(0, |sum, model| model.size_vram.saturating_add(sum));
        if models.len() > 1 && vram > 0 {
            context.note(format!("together they take {} of VRAM", size(vram)));
        }
        if self.all {
            let mut others = ollama.installed()?;
            others.retain(|other| models.iter().all(|model| model.name != other.name));
            models.extend(others.into_iter().map(Model::from));
        }
        Ok(Shown { models, now: context.env.now() })
    }
}

impl From<LoadedModel> for Model {
    fn from(model: LoadedModel) -> Self {
        let (state, expires_at) = if model.is_pinned() { ("pinned", None) } else { ("loaded", Some(model.expires_at)) };
        let LoadedModel { name, size, size_vram, context_length, .. } = model;
        Self { name, state, size, size_vram, context_length, expires_at }
    }
}

impl From<InstalledModel> for Model {
    fn from(InstalledModel { name, size, remote_host, .. }: InstalledModel) -> Self {
        let state = if remote_host.is_some() { "remote" } else { "installed" };
        Self { name, state, size, size_vram: 0, context_length: None, expires_at: None }
    }
}

impl Report for Shown {
    fn view(&self) -> View {
        let rows = self.models.iter().map(|model| {
            let is_loaded = ["pinned", "loaded"].contains(&model.state);
            let vram = Cell::from(model.size_vram.to_string());
            [
                Cell::from(&model.name),
                Cell::from(model.state).tone(if is_loaded { Tone::Good } else { Tone::Quiet }),
                Cell::from(model.size.to_string()).for_people(size(model.size)),
                match model.size_vram {
                    _ if !is_loaded => vram.for_people(""),
                    0 => vram.for_people("none, on the CPU"),
                    part if part < model.size => {
                        vram.for_people(size(part) + ", partly on the CPU").tone(Tone::Warning)
                    }
                    all => vram.for_people(size(all)),
                },
                model.context_length.map(|tokens| tokens.to_string()).unwrap_or_default().into(),
                model.expires_at.map(|time| time_cell(time, self.now)).unwrap_or_default(),
            ]
        });
        Table::new(["Model", "State", "Size", "VRAM", "Context", "Unloads"], rows).or_say("no model is loaded").into()
    }
}

/// In powers of ten, as Ollama's own command counts.
fn size(bytes: u64) -> String {
    if bytes < 1_000_000_000 { format!("{} MB", bytes / 1_000_000) } else { format!("{:.1} GB", bytes as f64 / 1e9) }
}
