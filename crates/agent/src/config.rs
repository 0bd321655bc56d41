//! The `[agent]` table.

use std::time::Duration;

use kit::settings::Settings;
use kit::{Kind, Result};

kit::settings_table! {
    /// The assistant. See [The assistant](../guide/assistant.md#settings).
    #[derive(Debug, Clone)]
    pub(crate) struct Config in "agent" {
        /// The most requests to the model in one turn.
        pub rounds: u8 = 8,
        /// The time allowed for all of those requests.
        #[serde(deserialize_with = "kit::text::duration")]
        pub timeout: Duration = Duration::from_secs(300),
        /// How long a person has to confirm an action.
        #[serde(deserialize_with = "kit::text::duration")]
        pub confirm_within: Duration = Duration::from_secs(120),
        /// The local model's context, in tokens. It must be at least 4096.
        pub context: u32 = 16_384,
        /// Whether plain commands are carried out without a model.
        pub plain_commands: bool = true,
        /// The skills whose script output may go to a cloud model or a Slack channel.
        pub public_skills: Vec<String>,
    }
}

impl Config {
    pub fn load(settings: &Settings) -> Result<Self> {
        let config: Self = settings.get()?;
        if config.rounds == 0 || config.context < 4096 {
            return Err(Kind::Usage.error("[agent] needs `rounds` of at least 1, and a `context` of at least 4096"));
        }
        Ok(config)
    }

    /// How many bytes of earlier turns are sent: about a third of the context.
    pub fn history(&self) -> usize {
        self.context as usize
    }

    /// How many bytes of one command's output are sent, and as many of notes and memories.
    pub fn longest_part(&self) -> usize {
        self.context as usize / 2
    }
}
