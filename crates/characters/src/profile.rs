//! What `characters/ID.json` holds. Every field may be missing or null.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::CharacterId;

/// A profile with its id.
#[derive(Debug, Clone, Serialize)]
pub struct Character {
    /// The name of its file.
    pub id: CharacterId,
    /// What the file holds.
    #[serde(flatten)]
    pub profile: Profile,
}

/// Who a character is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// What it is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What it is called on a screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// A line about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What a model is told first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
    /// Its story.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<String>,
    /// How it talks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue_style: Option<String>,
    /// How it looks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appearance: Option<String>,
    /// Further instructions: a list, or one text.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub custom_rules: Value,
    /// The models that it prefers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_overrides: Option<PreferredModels>,
    /// How it sounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tts: Option<Voice>,
    /// The VTube Studio hotkey for each state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live2d_expressions: Option<BTreeMap<String, Option<String>>>,
    /// Its presets for image generation.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub gaze_presets: Value,
    /// Other programs' fields.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// The models that a character prefers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PreferredModels {
    /// For most turns.
    pub primary: Option<String>,
    /// For turns in which speed counts.
    pub fast: Option<String>,
}

/// A voice, as a profile's `tts` and `active-tts-voice.json` hold it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    /// The speech engine, such as `kokoro`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// The name of one of Kokoro's voices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kokoro_voice: Option<String>,
    /// A recording, for an engine that clones voices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voice_ref_path: Option<String>,
    /// The pace; 1 is the voice's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    /// Other engines' and programs' fields.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Voice {
    /// The name of the voice or its recording, else of the engine.
    pub fn label(&self) -> Option<&str> {
        [&self.kokoro_voice, &self.voice_ref_path, &self.engine].into_iter().find_map(filled)
    }
}

impl Character {
    /// A character without a profile.
    pub(crate) fn plain(id: CharacterId) -> Self {
        let name = (id == CharacterId::default()).then(|| "Assistant".into());
        Self { id, profile: Profile { name, ..Profile::default() } }
    }

    /// What to call it.
    pub fn name(&self) -> &str {
        self.names()[0]
    }

    /// All that it answers to, its id last.
    pub(crate) fn names(&self) -> Vec<&str> {
        let given = [&self.profile.display_name, &self.profile.name].into_iter().filter_map(filled);
        given.chain([self.id.as_str()]).collect()
    }

    /// The system prompt that makes a model play it.
    pub fn prompt(&self) -> String {
        let profile = &self.profile;
        let plain = || format!("You are {}, who helps to run this home.", self.name());
        let mut parts = vec![filled(&profile.system_prompt).map_or_else(plain, str::to_owned)];
        let traits = [
            ("Background", &profile.background),
            ("How you talk", &profile.dialogue_style),
            ("How you look", &profile.appearance),
        ];
        parts.extend(traits.into_iter().filter_map(|(title, text)| Some(format!("{title}: {}", filled(text)?))));
        let rules = profile.custom_rules.as_array().map_or(std::slice::from_ref(&profile.custom_rules), Vec::as_slice);
        let rules: String = rules.iter().filter_map(Value::as_str).map(|rule| format!("\n- {rule}")).collect();
        parts.extend((!rules.is_empty()).then(|| format!("Rules:{rules}")));
        parts.join("\n\n")
    }
}

/// A form saves an untouched field as an empty text.
fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
