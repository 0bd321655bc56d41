//! Clients for the servers of a home lab, one module each.

pub mod address;
mod choice;
mod comfyui;
pub mod docker;
pub mod gaze;
pub mod gitea;
pub mod health;
mod listing;
pub mod n8n;
pub mod ollama;
mod reply;
pub mod vtube;
mod wait;
mod wyoming;

pub use listing::{MOST_ROWS, Omitted, PartialList};

/// A moment, with the offset that its server gave it.
pub type Time = chrono::DateTime<chrono::FixedOffset>;

/// Writes a time that may be missing as [`kit::text::rfc3339`] does.
pub fn optional_time<S: serde::Serializer>(time: &Option<Time>, serializer: S) -> Result<S::Ok, S::Error> {
    match time {
        Some(time) => kit::text::rfc3339(time, serializer),
        None => serializer.serialize_none(),
    }
}

/// A value as text, and a string without its quotes.
fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Reads a list that Go servers write as `null` when it is empty.
fn list_or_null<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    serde::Deserialize::deserialize(list).map(Option::unwrap_or_default)
}
