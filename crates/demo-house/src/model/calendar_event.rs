//! An event in a calendar.

use chrono::{DateTime, NaiveDate};
use chrono_tz::Tz;

use super::recurrence::RecurrenceRule;
use crate::json::Map;

pub type Time = DateTime<Tz>;

pub struct CalendarEvent {
    pub uid: String,
    pub details: Map,
    pub rrule: Option<String>,
    pub start: Time,
    pub end: Time,
    pub all_day: bool,
    pub rule: RecurrenceRule,
    pub cancelled: Vec<NaiveDate>,
}
