//! When something runs, and when it runs next.

mod days;
mod describe;
mod months;
mod rule;
mod spoken;
mod sun;
#[cfg(test)]
mod tests;

pub use months::{MonthDay, Months};
pub use rule::Recurrence;
pub use sun::Sun;
