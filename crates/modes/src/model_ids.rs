//! The `[models]` table.

use kit::settings::Settings;
use kit::{Kind, Result};

use crate::Provider;

kit::settings_table! {
    /// Which models answer. Providers retire their models, so you may have to change these. See
    /// [Modes](../guide/modes.md#settings-and-the-file).
    #[derive(Debug, Clone)]
    pub struct ModelIds in "models" {
        /// The model that runs in the home. A tag that ends in `cloud` is refused, because Ollama would forward it.
        local: String = "ollama/qwen3.5:35b-a3b".into(),
        /// The model that answers for Anthropic.
        anthropic: String = "claude-sonnet-5-6".into(),
        /// The model that answers for OpenAI.
        openai: String = "gpt-6-luna".into(),
    }
}

impl ModelIds {
    /// Reads the settings. A local model whose name shows that it is not local is an error.
    pub fn load(settings: &Settings) -> Result<Self> {
        let ids: Self = settings.get()?;
        let name = ids.local.trim().strip_prefix("ollama/").unwrap_or_default().to_lowercase();
        if !ids.local.contains('/') {
            let error = Kind::Usage.error(format!("[models] local = {:?} lacks its provider", ids.local));
            return Err(error.hint(format!("write it as \"ollama/{}\"", ids.local.trim())));
        }
        // Ollama forwards these to its own servers, from any address.
        if name.is_empty() || name.ends_with(":cloud") || name.ends_with("-cloud") {
            let error =
                Kind::Usage.error(format!("[models] local = {:?} is not a model that runs in the home", ids.local));
            return Err(error.hint("write it as \"ollama/NAME\", with a tag that does not end in cloud"));
        }
        Ok(ids)
    }

    /// The local model, as `ollama/NAME`.
    pub fn local(&self) -> &str {
        self.local.trim()
    }

    /// A provider's model, as `PROVIDER/NAME`.
    pub fn cloud(&self, provider: Provider) -> String {
        let (prefix, name) = match provider {
            Provider::Anthropic => ("anthropic/", &self.anthropic),
            Provider::OpenAi => ("openai/", &self.openai),
        };
        format!("{prefix}{}", name.trim().trim_start_matches(prefix))
    }
}
