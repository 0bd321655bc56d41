//! Embeddings from a model that Ollama runs on its own machine.

use kit::{Error, Kind, Result};
use net::Method;
use serde::Deserialize;
use serde_json::json;

use super::{InstalledModel, Ollama};
use crate::reply;

/// Few enough texts for a slow machine to answer within the deadline.
const BATCH: usize = 16;

/// An embedding model that has been found to be local.
pub struct OllamaEmbedder {
    ollama: Ollama,
    model: String,
    /// Changes when another model is pulled under the same name.
    pub digest: String,
}

#[derive(Deserialize)]
struct Embedded {
    embeddings: Vec<Vec<f32>>,
}

impl Ollama {
    /// Refuses a model that Ollama would forward to another host, before any text is sent.
    pub fn embedder(self, model: &str) -> Result<OllamaEmbedder> {
        let own_hint = |error: Error| match error.kind {
            Kind::Blocked => error.hint("set `embeddings` under [memory] to a model that runs in the home"),
            _ => error,
        };
        match self.find_local(model).map_err(own_hint)? {
            // With `:local`, Ollama itself refuses to forward, should the model be swapped after this check.
            Some(InstalledModel { name, digest, .. }) => {
                Ok(OllamaEmbedder { ollama: self, model: name + ":local", digest })
            }
            None => {
                Err(Kind::NotFound.error(format!("Ollama has no model {model}")).hint(format!("ollama pull {model}")))
            }
        }
    }
}

impl OllamaEmbedder {
    /// One vector for each text, all of one length.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::new();
        for batch in texts.chunks(BATCH) {
            let sent = self.ollama.0.send(Method::POST, "/api/embed", &json!({"model": self.model, "input": batch}));
            let answer = sent.map_err(|error| Error { kind: Kind::Unreachable, hint: None, ..error })?;
            vectors.extend(reply::decode::<Embedded>(self.ollama.endpoint(), &answer)?.embeddings);
        }
        if vectors.len() != texts.len() || vectors.iter().any(|one| one.is_empty() || one.len() != vectors[0].len()) {
            return Err(Kind::Failed.error("Ollama did not return one vector for each text"));
        }
        Ok(vectors)
    }
}
