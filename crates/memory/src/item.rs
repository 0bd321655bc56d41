//! Something remembered, wherever it is kept.

use std::borrow::Cow;
use std::str::FromStr;

use kit::{Kind, Result};
use serde::{Deserialize, Serialize};

use crate::note::{self, Note};

/// The longest memory or query, in bytes.
const LONGEST: usize = 64 << 10;

/// A memory, or a passage of a note.
#[derive(Debug, Clone, Serialize)]
pub struct Item {
    /// What a memory is deleted by; `FILE:LINE` for a passage.
    pub id: String,
    /// What it says.
    pub content: String,
    /// Where it is kept.
    #[serde(flatten)]
    pub origin: Origin,
}

/// Where an [`Item`] is kept.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Origin {
    /// In one of the JSON files.
    Memory {
        /// Who knows it.
        #[serde(rename = "type")]
        scope: Scope,
        /// What sort of thing it is, such as `preference`.
        category: Option<String>,
        /// When it was stored.
        created_at: Option<String>,
    },
    /// In a Markdown file.
    Note {
        /// The file, relative to the workspace if it is in there.
        file: String,
        /// The passage's first line, from 1.
        line: usize,
        /// The heading that it stands under.
        heading: Option<String>,
    },
}

/// Who knows a memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// One character.
    Personal,
    /// Every character.
    #[default]
    General,
}

impl Scope {
    /// Its name, as typed and shown.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::General => "general",
        }
    }
}

impl FromStr for Scope {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Personal, Self::General].into_iter();
        all.find(|scope| scope.as_str().eq_ignore_ascii_case(text)).ok_or("expected personal or general")
    }
}

impl Item {
    /// What is searched. A passage such as "Tuesdays" only makes sense with its heading.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match &self.origin {
            Origin::Note { heading: Some(heading), .. } => format!("{heading}: {}", self.content).into(),
            _ => self.content.as_str().into(),
        }
    }

    /// What is searched by keyword. A note called `boiler.md` need not say "boiler" to be about it.
    pub(crate) fn keywords(&self) -> Cow<'_, str> {
        match &self.origin {
            Origin::Note { file, .. } if Note::named(file).is_none() && note::day_of(file).is_none() => {
                format!("{} {}", note::stem(file), self.text()).into()
            }
            _ => self.text(),
        }
    }

    /// What its vector is kept under.
    pub(crate) fn key(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.text().as_bytes())
    }
}

/// A memory's or a query's text without the space around it, if it is neither empty nor too long.
pub(crate) fn checked(text: &str) -> Result<&str> {
    match text.trim() {
        "" => Err(Kind::Usage.error("the text is empty")),
        long if long.len() > LONGEST => Err(Kind::Usage
            .error(format!("the text is longer than {} KiB", LONGEST >> 10))
            .hint("keep a long text as a Markdown note, which is searched passage by passage")),
        text => Ok(text),
    }
}
