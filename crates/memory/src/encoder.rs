//! The encoders, which turn texts into vectors.

use kit::settings::Settings;
use kit::{Kind, Result};
use models::{EMBEDDER, Embedder};
use services::ollama::{self, Ollama};

use crate::config::{Config, Embeddings};

/// Unrelated texts, which measure a model's baseline similarity. For some models that is as high as 0.7.
const UNRELATED: [&str; 3] =
    ["Basalt forms when lava cools", "The treaty was signed in 1648", "A prime has exactly two divisors"];

pub enum Encoder {
    Builtin(Box<Embedder>),
    Ollama(Box<ollama::OllamaEmbedder>),
}

/// A text to compare others with.
pub struct Probe {
    pub vector: Vec<f32>,
    /// The same with stress on the words that tell texts apart, if the model can do that.
    pub stressed: Option<Vec<f32>>,
    /// The similarity of unrelated texts.
    chance: f32,
}

impl Encoder {
    /// `None` if the settings ask for keywords alone.
    pub fn open(settings: &Settings, config: &Config) -> Result<Option<Self>> {
        Ok(Some(match &config.embeddings {
            Embeddings::Off => return Ok(None),
            Embeddings::Ollama(model) => Self::Ollama(Ollama::new(settings)?.embedder(model)?.into()),
            Embeddings::Builtin => {
                let absent = || Kind::NotFound.error("no model is installed").hint("memory-ctl model install");
                Self::Builtin(Embedder::open(settings.env())?.ok_or_else(absent)?.into())
            }
        }))
    }

    /// The encoder, if it is installed and needs no server.
    pub fn in_process(settings: &Settings, config: &Config) -> Option<Self> {
        matches!(config.embeddings, Embeddings::Builtin).then(|| Self::open(settings, config).ok()?)?
    }

    /// The built-in model, which is the only one that gives a vector for each word.
    pub fn builtin(&self) -> Option<&Embedder> {
        match self {
            Self::Builtin(embedder) => Some(embedder),
            Self::Ollama(_) => None,
        }
    }

    /// Vectors are comparable only under the same name.
    pub fn name(&self) -> String {
        match self {
            Self::Builtin(_) => EMBEDDER.version(),
            Self::Ollama(ollama) => ollama.digest.clone(),
        }
    }

    /// Whether the text's vector means anything.
    pub fn reads(&self, text: &str) -> bool {
        matches!(self, Self::Ollama(_)) || models::is_readable(text)
    }

    /// Whether any of the words is familiar. The vector of nonsense is close to many unrelated texts.
    pub fn knows_any(&self, words: &[String]) -> bool {
        match self {
            Self::Builtin(embedder) => words.iter().any(|word| word.len() > 1 && embedder.knows(word)),
            Self::Ollama(_) => true,
        }
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        match self {
            Self::Builtin(embedder) => embedder.embed(texts),
            Self::Ollama(ollama) => ollama.embed(texts),
        }
    }

    /// `stress` says how much each word of the text counts.
    pub fn probe(&self, text: &str, stress: impl Fn(&str) -> f32) -> Result<Probe> {
        if let Some(embedder) = self.builtin() {
            let [vector, stressed] = embedder.embed_weighted(text, stress)?;
            return Ok(Probe { vector, stressed: Some(stressed), chance: 0.0 });
        }
        let mut vectors = self.embed(&[&UNRELATED[..], &[text]].concat())?;
        let vector = vectors.pop().unwrap_or_default();
        let least = vectors.iter().map(|other| models::dot(other, &vector)).reduce(f32::min);
        Ok(Probe { chance: least.unwrap_or(0.0).clamp(0.0, 0.9), vector, stressed: None })
    }
}

impl Probe {
    /// A similarity on one scale for all models: 0 for chance, 1 for the same.
    pub fn rescale(&self, similarity: f32) -> f32 {
        (similarity - self.chance) / (1.0 - self.chance)
    }
}
