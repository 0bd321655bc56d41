//! Loading models and pinning them, so that the first question of the day does not wait for the disk.

use std::time::Duration;

use kit::settings::Settings;
use kit::{Error, Kind, Result};
use language::names::closest;
use net::{Client, Endpoint, Method};
use serde::Serialize;
use serde_json::{Value, json};

use super::settings::{Entry, OllamaSettings, Wish};
use super::{Installed, Loaded, Ollama};
use crate::reply;

/// Ollama abandons a load when its client hangs up, and a large model on a slow disk takes minutes.
const LOADING_TIME: Duration = Duration::from_secs(600);

/// What became of a [`Wish`].
#[derive(Debug, Serialize)]
pub struct Warmed {
    /// The model.
    pub model: String,
    /// Whether it is pinned now.
    pub outcome: Outcome,
    /// Why not, or how it differs from the wish.
    pub detail: Option<String>,
}

/// Whether a model is pinned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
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
pub fn keep_warm(settings: &Settings) -> Result<Vec<Warmed>> {
    let wishes = Wish::configured(settings)?;
    if wishes.is_empty() { Ok(Vec::new()) } else { Ollama::new(settings)?.warm(&wishes) }
}

/// The error to end with, if any model is not pinned.
pub fn failure(warmed: &[Warmed]) -> Option<Error> {
    let failed: Vec<_> = warmed.iter().filter(|row| row.outcome == Outcome::Failed).map(|row| &*row.model).collect();
    (!failed.is_empty())
        .then(|| Kind::Failed.error(format!("not pinned: {}", failed.join(", "))).hint("monitor-ctl ollama --all"))
}

impl Wish {
    /// The models of `[ollama] warm`.
    pub fn configured(settings: &Settings) -> Result<Vec<Self>> {
        let wish = |entry| match entry {
            Entry::Name(model) => Self { model, num_ctx: None },
            Entry::Detailed(wish) => wish,
        };
        Ok(settings.get::<OllamaSettings>()?.warm.into_iter().map(wish).collect())
    }

    /// Whether two wishes or lists mean the same model by these names.
    pub fn is_for(&self, name: &str) -> bool {
        super::is_same_model(&self.model, name)
    }

    /// Its model among the loaded ones.
    fn among<'a>(&self, loaded: &'a [Loaded]) -> Option<&'a Loaded> {
        loaded.iter().find(|model| self.is_for(&model.name))
    }

    /// Whether its model is pinned, with the context that it asks for.
    pub fn is_met(&self, loaded: &[Loaded]) -> bool {
        self.among(loaded).is_some_and(Loaded::is_pinned) && self.shortfall(loaded).is_none()
    }

    /// How its pinned model's context differs from the one that it asks for. Ollama tells from 0.10 on.
    pub fn shortfall(&self, loaded: &[Loaded]) -> Option<String> {
        let model = self.among(loaded).filter(|model| model.is_pinned())?;
        let (wanted, given) = (self.num_ctx?, model.context_length?);
        (wanted != given).then(|| format!("pinned with a context of {given}, not {wanted}"))
    }

    fn came_to(&self, outcome: Result<Outcome>) -> Warmed {
        let detail = outcome.as_ref().err().map(Error::to_string);
        Warmed { model: self.model.clone(), outcome: outcome.unwrap_or(Outcome::Failed), detail }
    }
}

impl Ollama {
    /// Pins models, one after the other, and then looks whether they all stayed.
    pub fn warm(&self, wishes: &[Wish]) -> Result<Vec<Warmed>> {
        let before = self.loaded()?;
        if wishes.iter().all(|wish| wish.is_met(&before)) {
            return Ok(wishes.iter().map(|wish| wish.came_to(Ok(Outcome::Unchanged))).collect());
        }
        let installed = self.installed()?;
        let attempt = |wish: &Wish| match wish.is_met(&before) {
            true => Ok(Outcome::Unchanged),
            false => self.pin(wish, &installed, wish.among(&before)).map(|()| Outcome::Pinned),
        };
        let attempts: Vec<_> = wishes.iter().map(attempt).collect();
        if let Some(Err(open)) = attempts.iter().find(|it| it.as_ref().is_err_and(|it| it.kind == Kind::Unconfirmed)) {
            return Err(open.clone().hint("see whether it was loaded: monitor-ctl ollama"));
        }
        let after = self.loaded()?;
        let judge = |(wish, attempt): (&Wish, Result<Outcome>)| match wish.among(&after) {
            _ if attempt.is_err() => wish.came_to(attempt),
            // Ollama lowers a context to the most that the model takes, without a word.
            Some(model) if model.is_pinned() => Warmed { detail: wish.shortfall(&after), ..wish.came_to(attempt) },
            _ => wish.came_to(Err(Kind::Failed.error("Ollama did not keep it; the models may not fit together"))),
        };
        Ok(wishes.iter().zip(attempts).map(judge).collect())
    }

    fn pin(&self, wish: &Wish, installed: &[Installed], loaded: Option<&Loaded>) -> Result<()> {
        let Some(model) = installed.iter().find(|model| wish.is_for(&model.name)) else {
            let near = closest(&wish.model, installed.iter().map(|model| &*model.name));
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
        // Whoever loaded it chose its context; another would reload it now, and again at their next request.
        if let Some(num_ctx) = wish.num_ctx.or(loaded.and_then(|model| model.context_length)) {
            request["options"] = json!({"num_ctx": num_ctx});
        }
        let patient = Client::new(Endpoint { patience: LOADING_TIME, ..self.endpoint().clone() });
        reply::decode::<Value>(self.endpoint(), &patient.send(Method::POST, route, &request)?).map(drop)
    }
}
