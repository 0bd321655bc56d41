//! What single words can mean. The vocabulary maps words to these values.

use chrono::Weekday::{Fri, Mon, Sat, Sun, Thu, Tue, Wed};
use chrono::{Weekday, WeekdaySet};
use serde::{Deserialize, Serialize};

/// The word before a weekday.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WeekQualifier {
    Nearest,
    This,
    Coming,
    Next,
    Last,
}

/// A day within a month. A negative count runs from the month's end, so -1 is the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DayInMonth {
    Number(i32),
    Weekday(i32, Weekday),
}

/// When in the year a holiday falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holiday {
    /// In the month with this number.
    On(u32, DayInMonth),
    /// So many days after Easter Sunday.
    AfterEaster(i64),
    /// So many days after Thanksgiving in the United States.
    AfterThanksgiving(i64),
}

/// A year as it was said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Year {
    Numbered(i32),
    /// So many years after this one.
    FromNow(i32),
}

/// A part of the day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DayPart {
    Morning,
    Afternoon,
    Evening,
    Night,
}

/// A unit of time, by what it is counted in. A larger unit compares as greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Seconds(u32),
    Days(u32),
    Months(u32),
}

/// Which way a length of time moves a moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShiftKind {
    Later,
    Earlier,
    /// Later than the day that the phrase names.
    FromDay,
    /// "2h": the way that the caller looks.
    Unsaid,
}

/// Monday to Friday.
pub const WORKING_DAYS: WeekdaySet = WeekdaySet::from_array([Mon, Tue, Wed, Thu, Fri]);
/// Saturday and Sunday.
pub const WEEKEND: WeekdaySet = WeekdaySet::from_array([Sat, Sun]);

/// The two moments when the sun crosses the horizon.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SunEvent {
    /// In the morning.
    Sunrise,
    /// In the evening.
    Sunset,
}
