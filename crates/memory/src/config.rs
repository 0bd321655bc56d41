//! The `[memory]` table of the settings.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The folder of `MEMORY.md` and its siblings.
    pub workspace: Option<String>,
    /// Further folders of Markdown to search.
    pub folders: Vec<String>,
    pub embeddings: Embeddings,
    pub rerank: bool,
}

/// Where vectors come from.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub enum Embeddings {
    Builtin,
    Ollama(String),
    Off,
}

impl Default for Config {
    fn default() -> Self {
        Self { workspace: None, folders: Vec::new(), embeddings: Embeddings::Builtin, rerank: true }
    }
}

impl TryFrom<String> for Embeddings {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match (text.as_str(), text.strip_prefix("ollama/")) {
            ("builtin", _) => Ok(Self::Builtin),
            ("off", _) => Ok(Self::Off),
            (_, Some(model)) if !model.is_empty() => Ok(Self::Ollama(model.into())),
            _ => Err("expected \"builtin\", \"off\" or \"ollama/MODEL\""),
        }
    }
}
