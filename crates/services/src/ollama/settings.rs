//! The `[ollama]` table.

use kit::settings::SettingValue;
use serde::Deserialize;

kit::settings_table! {
    /// Ollama. See [Monitoring](../guide/monitor.md).
    pub(super) struct OllamaSettings in "ollama" {
        /// Ollama's address, in any form that Ollama accepts. The default is `localhost:11434`.
        #[variables("OLLAMA_HOST")]
        #[read_by("monitor-ctl", "memory-ctl", "agent-ctl")]
        pub url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        pub ca_file: Option<String>,
        /// The models to keep loaded. Each is a name, or `{ model = "NAME", num_ctx = 16384 }`.
        pub warm: Vec<WarmSetting>,
    }
}

/// A model that is to stay loaded.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WarmModel {
    /// Its name; without a tag, `latest`.
    pub model: String,
    /// The context that its users ask for. A request for another one reloads the model and ends the pin.
    pub num_ctx: Option<u32>,
}

/// An item of `[ollama] warm`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a model's name, or { model = \"NAME\", num_ctx = 8192 }")]
pub(super) enum WarmSetting {
    Name(String),
    Detailed(WarmModel),
}

impl SettingValue for WarmSetting {
    fn type_name() -> String {
        "text or table".into()
    }
}
