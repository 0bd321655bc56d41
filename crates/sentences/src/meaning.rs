//! What a sentence can ask for.

use std::collections::BTreeSet;

use hass::Intent;

use crate::wording::{ListItem, Wording};

/// The command that a sentence stands for, as its tool and its name. The caller's policy has to allow it.
pub type StandsFor = (&'static str, &'static str);

/// A sentence's meaning, and the words to answer it in.
pub struct Understood {
    /// What it asks for.
    pub meaning: Meaning,
    /// The words of its language.
    pub wording: Wording,
}

/// What a sentence asks for.
pub enum Meaning {
    /// A write to the house.
    Write {
        /// The calls.
        intent: Intent,
        /// The commands that would make them.
        commands: BTreeSet<StandsFor>,
        /// The items of a list that it is about, which its results do not name.
        items: Vec<ListItem>,
    },
    /// A question about the house.
    Answer {
        /// The answer, fit to be spoken.
        text: String,
        /// The entities that it is about.
        entity_ids: Vec<String>,
        /// The command that would show the same.
        command: StandsFor,
    },
    /// A question about the time or the date.
    Clock(ClockQuestion),
    /// To set a reminder or a timer.
    Remind(Reminder),
    /// To cancel a timer that a sentence has set.
    CancelTimer {
        /// Its label, if one was said.
        label: Option<String>,
        /// Whether all are meant.
        all: bool,
    },
    /// How long the timers that sentences have set still run.
    TimeLeft,
}

/// What is asked of the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockQuestion {
    /// The time of day.
    Time,
    /// Today's date.
    Date,
}

/// Something to be said later.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reminder {
    /// What to say.
    pub text: String,
    /// When, in the words of `calendar-ctl remind --at`.
    pub at: String,
    /// For a timer, its label, which may be empty.
    pub timer: Option<String>,
}

impl Meaning {
    /// The commands that would do or show the same in the house.
    pub fn commands(&self) -> Vec<StandsFor> {
        match self {
            Self::Write { commands, .. } => commands.iter().copied().collect(),
            Self::Answer { command, .. } => vec![*command],
            _ => Vec::new(),
        }
    }

    /// An answer about the states of some entities.
    pub(crate) fn about_states(text: String, states: &[&hass::State]) -> Self {
        let entity_ids = states.iter().map(|state| state.entity_id.clone()).collect();
        Self::Answer { text, entity_ids, command: ("ha-ctl", "state") }
    }
}
