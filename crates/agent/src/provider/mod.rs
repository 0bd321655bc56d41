//! The models' providers. Each puts a [`Request`] into its own form, and makes a [`Reply`] of its own events.

mod anthropic;
mod choice;
mod exchange;
mod model;
mod ollama;
mod openai;
mod reasoning;
mod responses;

pub use choice::ModelChoice;
pub(crate) use exchange::Progress;
use kit::Result;
use kit::settings::Settings;
pub(crate) use model::{Ending, Model, Reply, Request, address};
pub(crate) use openai::Gateway;

use crate::config::Config;

/// Whether a model, as `PROVIDER/NAME`, is Ollama's. Whether that runs it in the home is checked on connecting.
pub(crate) fn is_local(model: &str) -> bool {
    model.starts_with("ollama/")
}

impl Model {
    /// The model of this name, as `PROVIDER/NAME`.
    pub fn connect(settings: &Settings, config: &Config, model: &str) -> Result<Self> {
        match model.split_once('/').unwrap_or_default() {
            ("anthropic", name) => anthropic::connect(settings, config, name),
            ("openai", name) => openai::connect(settings, config, name),
            (_, name) => ollama::connect(settings, config, name),
        }
    }
}
