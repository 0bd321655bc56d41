//! How things look that several tools show.

mod house;
mod lab;
mod sentences;

pub use house::{Results, state_cell};
pub use lab::{limit, rows, time_cell};

/// Keeps the first `limit` rows, and says how many are missing.
pub fn cut<T>(rows: &mut Vec<T>, limit: Option<usize>, context: &mut crate::Context) {
    if let Some(limit) = limit.filter(|limit| *limit < rows.len()) {
        context.note(format!("{} not shown, because of --limit", kit::text::count(rows.len() - limit, "more row")));
        rows.truncate(limit);
    }
}
