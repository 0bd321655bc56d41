//! Clients for the servers of a home lab, one module each.

pub mod address;
mod choice;
mod comfyui;
pub mod docker;
pub mod gaze;
pub mod gitea;
pub mod health;
pub mod n8n;
pub mod ollama;
mod reply;
pub mod vtube;
mod wyoming;

/// A moment, with the offset that its server gave it.
pub type Time = chrono::DateTime<chrono::FixedOffset>;

/// The first rows of a list that a server holds.
#[derive(Debug)]
pub struct Listing<T> {
    /// The rows.
    pub rows: Vec<T>,
    /// What was left out.
    pub rest: Rest,
}

/// What a [`Listing`] leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    /// Nothing.
    None,
    /// This many rows.
    Counted(usize),
    /// Some rows; the server does not say how many.
    Uncounted,
}

/// The most rows that are read of any list.
pub const MOST_ROWS: usize = 10_000;

/// Writes a time that may be missing as [`kit::text::rfc3339`] does.
pub fn optional_time<S: serde::Serializer>(time: &Option<Time>, serializer: S) -> Result<S::Ok, S::Error> {
    match time {
        Some(time) => kit::text::rfc3339(time, serializer),
        None => serializer.serialize_none(),
    }
}

/// Reads a list that Go servers write as `null` when it is empty.
fn list_or_null<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    serde::Deserialize::deserialize(list).map(Option::unwrap_or_default)
}
