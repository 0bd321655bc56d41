//! Recurrences, and the reminders and jobs that fall due. Reading times from words is in `language::times`.

pub mod engine;
pub mod entries;
pub mod failure;
pub mod history;
pub mod job;
pub mod recurrence;
pub mod reminder;

/// Whether a date from a file is in a year of four digits. Near the ends of chrono's range, its arithmetic panics.
fn is_in_range(date: &impl chrono::Datelike) -> bool {
    (1..=9999).contains(&date.year())
}

/// Refuses a time that could not be read back from a file.
pub fn check_storable(time: chrono::DateTime<chrono_tz::Tz>) -> kit::Result<()> {
    if is_in_range(&time) && is_in_range(&time.to_utc()) {
        return Ok(());
    }
    let message = format!("that time is outside the years 1 to 9999 in {}, so it cannot be stored", time.timezone());
    Err(kit::Kind::Usage.error(message).hint("give an earlier time"))
}

/// A new id: short enough to say, and without characters that look alike.
fn new_id() -> String {
    const LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    (0..8).map(|_| char::from(LETTERS[fastrand::usize(..LETTERS.len())])).collect()
}

/// A hash that is the same in every process of one build.
fn hash_of(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
