//! Which commands a caller may run: the `[policy]` table.

mod enforce;
mod keys;
mod pattern;
mod rules;

pub use enforce::{OUTSIDE_TEXT, is_judged};
pub use keys::{is_default_for_key, may_show_text_of_keys};
pub use pattern::Pattern;
pub use rules::{Policy, Verdict, agent_scopes, caller_of_key, unknown_names};
