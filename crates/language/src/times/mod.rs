//! Times, lengths of time and repeats as people say them. `docs/reference/times.md` has the rules.
//!
//! A text is read whole or refused. It is split into `words`, read into a `phrase` without looking at the clock, and only
//! then placed in time by `resolve`.

mod clock;
mod day;
mod errors;
pub(crate) mod meanings;
mod moment;
mod month_day;
mod parse;
mod phrase;
mod repeat;
mod resolve;
mod shorthand;
mod span;
mod sun;
#[cfg(test)]
mod tests;
mod words;

pub use day::Day;
pub use errors::{about_text, ambiguous_time, invalid_time};
pub use meanings::{SunEvent, WEEKEND, WORKING_DAYS};
pub use moment::{ParsedTime, TimeDirection, at_wall_time};
pub use parse::{counts_from_today, duration, is_time, names_day, needs_zone, parse};
pub use repeat::{Repeat, RepeatPeriod};
pub use span::Span;
pub use sun::SunTime;
