//! Loading models and pinning them, so that the first question of the day does not wait for the disk.

use std::time::Duration;

use kit::settings::Settings;
use kit::{Error, Kind, Result};
use language::names::closest;
use net::{Client, Endpoint, Method};
use serde::Serialize;
use serde_json::{Value, json};

use super::settings::{OllamaSettings, WarmModel, WarmSetting};
use super::{InstalledModel, LoadedModel, Ollama};
use crate::reply;

/// Ollama abandons a load when its client hangs up, and a large model on a slow disk takes minutes.
const LOADING_TIME: Duration = Duration::from_secs(600);

/// The result of pinning a [`WarmModel`].
#[derive(Debug, Serialize)]
pub struct WarmResult {
    /// The model.
    pub model: String,
    /// Whether it is pinned now.
    pub outcome: WarmOutcome,
    /// Why it is not pinned, or how it differs from the settings.
    pub detail: Option<String>,
}

/// Whether a model is pinned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WarmOutcome {
    /// It was seen to be pinned afterwards.
    Pinned,
    /// It was pinned already, and nothing was sent.
    Unchanged,
    /// It is not pinned.
    Failed,
}

/// Pins the models of `[ollama] warm` that are not pinned. With none configured, nothing is connected to.
///
/// It is meant to be called every minute or so: while all is well it makes one small request. It blocks
/// while a model loads. See [`failure`] for whether any model failed.
pub fn keep_warm(settings: &Settings) -> Result<Vec<WarmResult>> {
    let wanted_models = WarmModel::configured(settings)?;
    if wanted_models.is_empty() { Ok(Vec::new()) } else { Ollama::new(settings)?.warm(&wanted_models) }
}

/// The error to end with, if any model is not pinned.
pub fn failure(warmed: &[WarmResult]) -> Option<Error> {
    let failed: Vec<_> =
        warmed.iter().filter(|row| row.outcome == WarmOutcome::Failed).map(|row| &*row.model).collect();
    (!failed.is_empty())
        .then(|| Kind::Failed.error(format!("not pinned: {}", failed.join(", "))).hint("monitor-ctl ollama --all"))
}

impl WarmModel {
    /// The models of `[ollama] warm`.
    pub fn configured(settings: &Settings) -> Result<Vec<Self>> {
        let wanted = |entry| match entry {
            WarmSetting::Name(model) => Self { model, num_ctx: None },
            WarmSetting::Detailed(wanted) => wanted,
        };
        Ok(settings.get::<OllamaSettings>()?.warm.into_iter().map(wanted).collect())
    }

    /// Whether `name` is the name of this model.
    pub fn is_for(&self, name: &str) -> bool {
        super::is_same_model(&self.model, name)
    }

    /// Its model among the loaded ones.
    fn among<'a>(&self, loaded: &'a [LoadedModel]) -> Option<&'a LoadedModel> {
        loaded.iter().find(|model| self.is_for(&model.name))
    }

    /// Whether its model is pinned, with the context that it asks for.
    pub fn is_met(&self, loaded: &[LoadedModel]) -> bool {
        self.among(loaded).is_some_and(LoadedModel::is_pinned) && self.shortfall(loaded).is_none()
    }

    /// How its pinned model's context differs from the one that it asks for. Ollama tells from 0.10 on.
    pub fn shortfall(&self, loaded: &[LoadedModel]) -> Option<String> {
        let model = self.among(loaded).filter(|model| model.is_pinned())?;
        let (wanted, given) = (self.num_ctx?, model.context_length?);
        (wanted != given).then(|| format!("pinned with a context of {given}, not {wanted}"))
    }

    fn came_to(&self, outcome: Result<WarmOutcome>) -> WarmResult {
        let detail = outcome.as_ref().err().map(Error::to_string);
        WarmResult { model: self.model.clone(), outcome: outcome.unwrap_or(WarmOutcome::Failed), detail }
    }
}

impl Ollama {
    /// Pins models, one after the other, and then looks whether they all stayed.
    pub fn warm(&self, wanted_models: &[WarmModel]) -> Result<Vec<WarmResult>> {
        let before = self.loaded()?;
        if wanted_models.iter().all(|wanted| wanted.is_met(&before)) {
            return Ok(wanted_models.iter().map(|wanted| wanted.came_to(Ok(WarmOutcome::Unchanged))).collect());
        }
        let installed = self.installed()?;
        let attempt = |wanted: &WarmModel| match wanted.is_met(&before) {
            true => Ok(WarmOutcome::Unchanged),
            false => self.pin(wanted, &installed, wanted.among(&before)).map(|()| WarmOutcome::Pinned),
        };
        let attempts: Vec<_> = wanted_models.iter().map(attempt).collect();
        if let Some(Err(open)) = attempts.iter().find(|it| it.as_ref().is_err_and(|it| it.kind == Kind::Unconfirmed)) {
            return Err(open.clone().hint("see whether it was loaded: monitor-ctl ollama"));
        }
        let after = self.loaded()?;
        let judge = |(wanted, attempt): (&WarmModel, Result<WarmOutcome>)| match wanted.among(&after) {
            _ if attempt.is_err() => wanted.came_to(attempt),
            // Ollama lowers a context to the most that the model takes, without a word.
            Some(model) if model.is_pinned() => {
                WarmResult { detail: wanted.shortfall(&after), ..wanted.came_to(attempt) }
            }
            _ => wanted.came_to(Err(Kind::Failed.error("Ollama did not keep it; the models may not fit together"))),
        };
        Ok(wanted_models.iter().zip(attempts).map(judge).collect())
    }

    fn pin(&self, wanted: &WarmModel, installed: &[InstalledModel], loaded: Option<&LoadedModel>) -> Result<()> {
        let Some(model) = installed.iter().find(|model| wanted.is_for(&model.name)) else {
            let near = closest(&wanted.model, installed.iter().map(|model| &*model.name));
            let advice =
                near.first().map_or("get it with `ollama pull`".into(), |name| format!("did you mean {name}?"));
            return Err(Kind::NotFound.error(format!("it is not installed; {advice}")));
        };
        // Even asking about such a model would make Ollama call out.
        if let Some(host) = model.remote_host.as_deref().filter(|host| !host.is_empty()) {
            return Err(Kind::Failed.error(format!("it runs at {host}, not here")));
        }
        let about: Value = reply::decode(self.endpoint(), &self.0.query("/api/show", &json!({"model": model.name}))?)?;
        let can = |what: &str| about["capabilities"].as_array().is_some_and(|all| all.iter().any(|it| it == what));
        let route = if can("embedding") && !can("completion") { "/api/embed" } else { "/api/generate" };

        let mut request = json!({"model": model.name, "keep_alive": -1, "stream": false});
        // Keep the context that it was loaded with. Another size would reload it now, and again at the next request.
        if let Some(num_ctx) = wanted.num_ctx.or(loaded.and_then(|model| model.context_length)) {
            request["options"] = json!({"num_ctx": num_ctx});
        }
        let patient = Client::new(Endpoint { timeout: LOADING_TIME, ..self.endpoint().clone() });
        reply::decode::<Value>(self.endpoint(), &patient.send(Method::POST, route, &request)?).map(drop)
    }
}
