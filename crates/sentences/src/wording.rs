//! States and results in the speaker's language.

use std::collections::HashMap;

use hass::write::{Outcome, Row};
use hass::{Facts, State};
use kit::text::some_of;
use language::vocabulary::replies::{self, Replies};

/// How many names are said before the rest are only counted.
pub const MOST_NAMES: usize = 8;

/// An item that a sentence adds to a list or ticks off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListItem {
    pub(crate) list: String,
    pub(crate) text: String,
    pub(crate) change: ItemChange,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemChange {
    Added,
    Completed,
    AlreadyThere,
}

/// The words of one language. Those for states are the ones that Home Assistant's app shows.
#[derive(Clone)]
pub struct Wording {
    /// Its fixed phrases.
    pub replies: &'static Replies,
    is_english: bool,
    states: HashMap<String, String>,
}

impl Default for Wording {
    fn default() -> Self {
        Self { replies: Replies::of("en"), is_english: true, states: HashMap::new() }
    }
}

impl Wording {
    /// The words of `language` for the states of `domains`.
    pub(crate) fn fetch(facts: &Facts, language: &str, domains: &[&str]) -> Self {
        let states = hass::assist::state_words(facts, language, domains);
        Self { replies: Replies::of(language), is_english: replies::is_english(language), states }
    }

    /// Whether the language is English, in which results have sentences of their own.
    pub fn is_english(&self) -> bool {
        self.is_english
    }

    /// What a write was seen to do, as names with their states. Failures are left out, as the error reports them.
    pub fn results(&self, rows: &[Row]) -> Vec<String> {
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for row in rows.iter().filter(|row| !matches!(row.outcome, Outcome::Failed | Outcome::Unconfirmed)) {
            let (domain, after) = (hass::id::domain(row.subject()), row.after.as_deref().unwrap_or_default());
            let mut said = match self.translated(domain, None, after) {
                _ if row.outcome == Outcome::Sent => self.replies.sent.to_owned(),
                Some(word) => word.to_owned(),
                None if row.outcome == Outcome::Skipped => self.replies.unavailable.to_owned(),
                None => self.replies.done.to_owned(),
            };
            said.extend(row.detail.split(", ").filter_map(|part| self.value(part)).map(|value| format!(", {value}")));
            match groups.iter_mut().find(|(known, _)| *known == said) {
                Some((_, names)) => names.push(&row.name),
                None => groups.push((said, vec![&row.name])),
            }
        }
        groups.iter().map(|(said, names)| format!("{}: {said}", self.names(names))).collect()
    }

    /// What has happened to the items of a list.
    pub fn list_changes(&self, items: &[ListItem]) -> Vec<String> {
        let mut sentences = Vec::new();
        for change in [ItemChange::Added, ItemChange::Completed, ItemChange::AlreadyThere] {
            let changed: Vec<_> = items.iter().filter(|item| item.change == change).collect();
            let texts: Vec<_> = changed.iter().map(|item| item.text.as_str()).collect();
            let Some((last, others)) = texts.split_last() else { continue };
            let listed =
                if others.is_empty() { (*last).to_owned() } else { format!("{} and {last}", others.join(", ")) };
            let list = &changed[0].list;
            sentences.push(match change {
                _ if !self.is_english => format!("{list}, {}: {}", texts.join(", "), self.replies.done),
                ItemChange::Added => format!("I have added {listed} to {list}"),
                ItemChange::Completed => format!("I have ticked off {listed} on {list}"),
                ItemChange::AlreadyThere => format!("{list} already has {listed}"),
            });
        }
        sentences
    }

    /// A list of names, cut short without a word that would need translating.
    pub(crate) fn names(&self, names: &[&str]) -> String {
        match names.len().checked_sub(MOST_NAMES) {
            Some(more @ 1..) if !self.is_english => format!("{} (+{more})", names[..MOST_NAMES].join(", ")),
            _ => some_of(names, MOST_NAMES),
        }
    }

    /// One part of a result's detail, such as `brightness_pct 20`, as a figure with its unit.
    fn value(&self, part: &str) -> Option<String> {
        let (name, value) = part.split_once(' ')?;
        let value = value.parse::<f64>().ok()?;
        match name {
            "brightness_pct" | "percentage" | "position" => Some(format!("{value:.0} %")),
            "volume_level" => Some(format!("{:.0} %", value * 100.0)),
            "temperature" => Some(format!("{}°", self.number(value))),
            _ => None,
        }
    }

    /// An entity's name and state.
    pub(crate) fn state(&self, state: &State) -> String {
        let word = self.translated(state.domain(), state.class(), &state.state);
        let said = match (state.state.parse::<f64>(), state.number("current_temperature")) {
            _ if !state.is_available() => self.replies.unavailable.to_owned(),
            (Ok(number), _) => format!("{} {}", self.number(number), state.unit().unwrap_or_default()),
            (_, Some(now)) => match state.number("temperature") {
                Some(target) => format!("{}°, {} {}°", self.number(now), self.replies.set_to, self.number(target)),
                None => format!("{}°", self.number(now)),
            },
            _ => match state.number("temperature") {
                Some(degrees) => format!("{}, {}°", word.unwrap_or(&state.state), self.number(degrees)),
                None => word.unwrap_or(&state.state).to_owned(),
            },
        };
        format!("{}: {}", state.name(), said.trim_end())
    }

    fn translated(&self, domain: &str, class: Option<&str>, state: &str) -> Option<&str> {
        let word = |class: &str| self.states.get(&format!("{domain}.{class}.{state}"));
        class.and_then(word).or_else(|| word("_")).map(String::as_str)
    }

    /// A number with at most one decimal, or with two if it is below ten.
    pub(crate) fn number(&self, number: f64) -> String {
        let scale = if number.abs() < 10.0 { 100.0 } else { 10.0 };
        ((number * scale).round() / scale).to_string().replace('.', self.replies.decimal_mark)
    }
}
