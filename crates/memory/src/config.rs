//! The `[memory]` table of the settings.

use kit::settings::SettingValue;
use serde::Deserialize;

kit::settings_table! {
    /// Memories and notes. See [Memory](../guide/memory.md#settings).
    pub struct Config in "memory" {
        /// The folder of `MEMORY.md` and its siblings. The default is `workspace/` in the data folder.
        pub workspace: Option<String>,
        /// Further folders of Markdown. They are searched and never written.
        pub folders: Vec<String>,
        /// The model for search by meaning: `"builtin"`, `"ollama/MODEL"` or `"off"`.
        pub embeddings: Embeddings = Embeddings::Builtin,
        /// Whether a second model reorders the best matches.
        pub rerank: bool = true,
    }
}

/// Where vectors come from.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub enum Embeddings {
    Builtin,
    Ollama(String),
    Off,
}

impl SettingValue for Embeddings {
    fn type_name() -> String {
        "text".into()
    }

    fn to_toml(&self) -> Option<String> {
        Some(match self {
            Self::Builtin => "\"builtin\"".into(),
            Self::Ollama(model) => format!("\"ollama/{model}\""),
            Self::Off => "\"off\"".into(),
        })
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
