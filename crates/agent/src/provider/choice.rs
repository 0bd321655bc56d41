//! The value of `--model`.

use std::fmt;
use std::str::FromStr;

/// A model that is asked for by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModelChoice {
    /// The local model of the settings.
    Local,
    /// `PROVIDER/NAME`.
    Named(String),
}

impl FromStr for ModelChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().split_once('/') {
            Some(("ollama" | "anthropic" | "openai", name)) if !name.is_empty() => Ok(Self::Named(text.trim().into())),
            None if text.trim() == "local" => Ok(Self::Local),
            _ => Err("expected local, ollama/NAME, anthropic/NAME or openai/NAME"),
        }
    }
}

impl fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Named(model) = self { model } else { "local" })
    }
}
