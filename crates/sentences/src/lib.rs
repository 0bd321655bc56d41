//! Whole sentences, understood without a language model. `docs/guide/sentences.md` has the rules.
//!
//! English is read in `english`, and every other language by Home Assistant's own sentences in `assist`. Both find their
//! devices with `finder`, and end in a [`Meaning`]. Nothing here sends anything: a write is an [`Intent`](hass::Intent)
//! for the guard.

mod assist;
mod english;
mod finder;
mod meaning;
mod refusal;
mod steps;
#[cfg(test)]
mod tests;
mod wording;

use hass::Facts;
use kit::Result;
use language::vocabulary::replies::{self, Replies};

pub use finder::Speaker;
pub use meaning::{ClockQuestion, Meaning, Reminder, StandsFor, Understood};
pub use wording::{ListItem, Wording};

/// The longest sentence that is read, in characters.
const LONGEST: usize = 300;

/// Something that was said, and where.
pub struct Sentence<'a> {
    text: &'a str,
    english: english::Reader<'a>,
    speaker: Speaker<'a>,
}

impl<'a> Sentence<'a> {
    /// Refuses a text that is empty or too long to be a sentence.
    pub fn new(text: &'a str, speaker: Speaker<'a>) -> Result<Self> {
        let text = text.trim();
        if text.chars().nth(LONGEST).is_some() {
            return Err(refusal::because(format!("a sentence has at most {LONGEST} characters")));
        }
        if !text.contains(char::is_alphanumeric) {
            return Err(refusal::because("the sentence has no words"));
        }
        Ok(Self { text, english: english::Reader::new(text), speaker })
    }

    /// Its meaning, if that can be told without asking the house, as a reminder's can.
    pub fn without_house(&self) -> Option<Result<Understood>> {
        let reminder = self.english.reminder().filter(|_| self.speaker.language.is_none_or(replies::is_english))?;
        Some(reminder.map(|it| Understood { meaning: Meaning::Remind(it), wording: Wording::default() }))
    }

    /// Whether it has the form of an English command, whatever the house holds.
    pub fn looks_like_command(&self) -> bool {
        self.english.looks_like_command()
    }

    /// What it means in this house.
    pub fn understand(&self, facts: &Facts) -> Result<Understood> {
        let room = finder::room(facts, &self.speaker)?;
        let finder = finder::Finder { facts, room };
        let in_english =
            || self.english.understand(&finder).map(|meaning| Understood { meaning, wording: Wording::default() });
        let language = self.speaker.language.or_else(|| Some(facts.about()?.language.as_str()));
        // While the house's language is still being fetched, the English reading asks for its facts in the same round trip.
        let Some(language) = language.filter(|language| !replies::is_english(language)) else { return in_english() };
        match assist::understand(&finder, self.text, language) {
            // People and agents give English commands in a house of any language.
            Ok(None) => {
                let refusal = refusal::because(Replies::of(language).not_understood);
                let may_be_english = self.speaker.language.is_none();
                if may_be_english { in_english().map_err(|_| refusal) } else { Err(refusal) }
            }
            Ok(Some(understood)) => Ok(understood),
            Err(error) => Err(error),
        }
    }
}
