//! What a request is about.

use std::fmt;
use std::str::FromStr;

use kit::{Error, Kind};
use serde::{Deserialize, Serialize};

/// What a request is about. The first four are sensitive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is its name")]
pub enum Category {
    Finance,
    Health,
    Passwords,
    Personal,
    Search,
    Coding,
    Reasoning,
    Translation,
    Chat,
    Home,
    Music,
    Calendar,
}

use Category::{
    Calendar, Chat, Coding, Finance, Health, Home, Music, Passwords, Personal, Reasoning, Search, Translation,
};

impl Category {
    /// All of them, in the order of the classifier's weights.
    pub const ALL: [Self; 12] =
        [Finance, Health, Passwords, Personal, Search, Coding, Reasoning, Translation, Chat, Home, Music, Calendar];

    /// Whether it stays local in every mode.
    pub fn is_sensitive(self) -> bool {
        self <= Personal
    }

    /// Whether it is work that a large model does much better, which `auto` sends out.
    pub fn is_demanding(self) -> bool {
        (Search..=Translation).contains(&self)
    }

    /// Its name, and then what else people call it.
    fn names(self) -> &'static [&'static str] {
        match self {
            Finance => &["finance", "personal finance", "money"],
            Health => &["health", "medical"],
            Passwords => &["passwords", "password", "secrets"],
            Personal => &["personal", "private conversations"],
            Search => &["search", "web search"],
            Coding => &["coding", "coding help", "code"],
            Reasoning => &["reasoning", "complex reasoning"],
            Translation => &["translation"],
            Chat => &["chat", "general chat"],
            Home => &["home", "smart home"],
            Music => &["music"],
            Calendar => &["calendar"],
        }
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.names()[0])
    }
}

impl FromStr for Category {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = language::names::fold(text);
        Self::ALL.into_iter().find(|category| category.names().contains(&name.as_str())).ok_or_else(|| {
            let known = Self::ALL.map(|category| category.names()[0]);
            Kind::Usage
                .error(format!("there is no category {text:?}; they are {}", known.join(", ")))
                .candidates(language::names::closest(text, known))
        })
    }
}
