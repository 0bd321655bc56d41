//! What every search for the next day of a run needs.

use chrono::{Datelike, NaiveDate};

/// Enough days in a row to hold every date of the year, with the neighbours that a clock change can bring in.
pub(super) const DAYS_SEARCHED: usize = 372;

/// Whether `date` is that day of its month, or the last of a month that is too short for it.
pub(super) fn is_day(date: NaiveDate, day: u32) -> bool {
    day <= 31 && date.day() == day.min(date.num_days_in_month().into())
}
