//! Which commands a caller may run: the `[policy]` table.

mod enforce;
mod pattern;
mod rules;

pub use enforce::is_judged;
pub use pattern::Pattern;
pub use rules::{Policy, Verdict, unknown_names};
