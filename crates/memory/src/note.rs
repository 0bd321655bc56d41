//! The names of notes and of their files.

use std::path::Path;

use chrono::NaiveDate;

/// A note that can be written. Its name is never a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Note {
    /// `MEMORY.md`: facts that last.
    Memory,
    /// `USER.md`: who the user is.
    User,
    /// `SOUL.md`: who the assistant is.
    Soul,
    /// The log of a day.
    Log(NaiveDate),
}

impl Note {
    /// The note that goes by a name such as `user`, `USER.md` or `2027-03-18`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        match name.trim_end_matches(".md") {
            "memory" => Some(Self::Memory),
            "user" => Some(Self::User),
            "soul" => Some(Self::Soul),
            day => day.trim_start_matches("memory/").parse().ok().map(Self::Log),
        }
    }

    /// Its file in the workspace.
    pub fn file(self) -> String {
        match self {
            Self::Memory => "MEMORY.md".into(),
            Self::User => "USER.md".into(),
            Self::Soul => "SOUL.md".into(),
            Self::Log(day) => format!("memory/{day}.md"),
        }
    }
}

/// A note's file name, without its folder and its ending.
pub(crate) fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file)
}

/// The day that a note's file name starts with.
pub(crate) fn day_of(file: &str) -> Option<NaiveDate> {
    stem(file).get(.."2027-03-18".len())?.parse().ok()
}
