//! The errors for a text that is no time, or that may be several.

use kit::{Error, Kind};

/// The error for a text that cannot be read as a time.
pub fn invalid_time(why: impl Into<String>) -> Error {
    Kind::Usage.error(why).hint("say it like \"in 20 minutes\", \"tomorrow 9am\" or \"March 3 at 17:30\"")
}

/// A refusal that offers the readings which a text leaves open.
pub fn ambiguous_time(why: &str, readings: impl IntoIterator<Item = String>) -> Error {
    let error = invalid_time(why).candidates(readings);
    match error.candidates.first().map(|first| format!("say which you mean, as in \"{first}\"")) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}

/// Starts an error's message with the text that it is about.
pub fn about_text(text: &str, error: Error) -> Error {
    let start: String = text.trim().chars().take(80).collect();
    error.about(format_args!("\"{}\"", kit::text::printable(&start)))
}
