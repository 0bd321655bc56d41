//! A character's id, which names files and so can never be a path.

use std::fmt;
use std::str::FromStr;

use kit::{Error, Kind, Result};
use serde::{Deserialize, Serialize};

const LONGEST: usize = 120;

/// The id of a character: one plain file name, without its `.json`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CharacterId(String);

impl CharacterId {
    /// The id for a new character of this name: `Dr. Müller` gives `dr_muller`.
    pub fn from_name(name: &str) -> Result<Self> {
        language::names::fold(name).replace(' ', "_").parse()
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name of a file that belongs to this character.
    pub fn file_name(&self) -> String {
        format!("{self}.json")
    }
}

/// The plain character, who is active until another is chosen.
impl Default for CharacterId {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for CharacterId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let has_stray = text.contains(['/', '\\']) || kit::text::printable(text) != text;
        if has_stray || text.is_empty() || text.len() > LONGEST || text.starts_with('.') || text.trim() != text {
            return Err(Kind::Usage
                .error(format!("a character id is a name of up to {LONGEST} bytes, with no slash or leading dot"))
                .hint("character-ctl list"));
        }
        Ok(Self(text.into()))
    }
}

impl TryFrom<String> for CharacterId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for CharacterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
