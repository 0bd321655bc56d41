//! Calendar events.

use std::fmt;

use chrono::{DateTime, Days, FixedOffset, NaiveDate, Utc};
use chrono_tz::Tz;
use kit::{Kind, Result};
use net::escape;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::model::call::Transport;
use crate::{Call, Facts, House, Intent, Service, Target};

/// The feature bit of a calendar that takes new events.
pub const CREATES: u64 = 1;
/// The feature bit of a calendar whose events can be deleted.
pub const DELETES: u64 = 2;

/// When an event starts or ends: on a day, which is the same day in every zone, or at an instant.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Moment {
    /// A whole day.
    Day(NaiveDate),
    /// An instant.
    At(#[serde(serialize_with = "kit::text::rfc3339")] DateTime<FixedOffset>),
}

/// An event, or one occurrence of a series.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Event {
    /// Its title.
    #[serde(default)]
    pub summary: String,
    /// Its start.
    #[serde(deserialize_with = "moment")]
    pub start: Moment,
    /// Its end. That of an all-day event is the day after its last.
    #[serde(deserialize_with = "moment")]
    pub end: Moment,
    /// Where it is.
    pub location: Option<String>,
    /// More about it.
    pub description: Option<String>,
    /// The calendar's id for it or for its series. Only [`House::events_with_ids`] fills in this and the next two.
    pub uid: Option<String>,
    /// Which occurrence of a series it is.
    pub recurrence_id: Option<String>,
    /// The rule of its series.
    pub rrule: Option<String>,
}

/// The service gives a plain text; REST wraps it in `{"date"}` or `{"dateTime"}`.
fn moment<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Moment, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Moment::deserialize(value.get("dateTime").or(value.get("date")).unwrap_or(&value)).map_err(serde::de::Error::custom)
}

impl Moment {
    /// The same moment, with an instant told in `zone`.
    #[must_use]
    pub fn in_zone(self, zone: Tz) -> Self {
        if let Self::At(at) = self { Self::At(at.with_timezone(&zone).fixed_offset()) } else { self }
    }

    /// Its day, in the zone that it is told in.
    pub fn day(self) -> NaiveDate {
        match self {
            Self::Day(day) => day,
            Self::At(at) => at.date_naive(),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(f),
            Self::At(at) => f.write_str(&at.to_rfc3339()),
        }
    }
}

/// A stretch of time, from its first instant up to but not including its last.
#[derive(Debug, Clone, Copy)]
pub struct Period(pub DateTime<Tz>, pub DateTime<Tz>);

impl Period {
    /// Whether any of an event falls in the period. An all-day event goes by the dates in the period's zone.
    pub fn holds(&self, event: &Event) -> bool {
        let last_day = (self.1 - chrono::TimeDelta::seconds(1)).date_naive();
        match (event.start, event.end) {
            (Moment::At(start), Moment::At(end)) => start < self.1 && (end > self.0 || start >= self.0),
            (start, end) => {
                start.day() <= last_day && (end.day() > self.0.date_naive() || start.day() >= self.0.date_naive())
            }
        }
    }

    /// The server lays all-day events on its own zone's days, so it is asked for a day more at each end.
    fn widened(&self) -> (DateTime<Utc>, DateTime<Utc>) {
        (self.0.to_utc() - Days::new(1), self.1.to_utc() + Days::new(1))
    }
}

#[derive(Deserialize)]
struct Events {
    events: Vec<Event>,
}

/// A calendar's events in a period, with series spelt out.
pub fn events<'a>(facts: &'a Facts, calendar: &str, period: Period) -> Result<Vec<&'a Event>> {
    let (start, end) = period.widened();
    let data = json!({"start_date_time": start, "end_date_time": end});
    let answer = facts.response::<Events>(&Service::new("calendar", "get_events"), calendar, data)?;
    Ok(answer.into_iter().flat_map(|answer| &answer.events).filter(|event| period.holds(event)).collect())
}

impl House {
    /// Like [`events`], with the ids that deleting needs. It costs a round trip for each calendar.
    pub fn events_with_ids(&self, calendar: &str, period: Period) -> Result<Vec<Event>> {
        let (start, end) = period.widened();
        let path = format!(
            "/api/calendars/{}?start={}&end={}",
            escape(calendar),
            escape(&start.to_rfc3339()),
            escape(&end.to_rfc3339())
        );
        let events: Vec<Event> = self.rest()?.get(&path)?.unwrap_or_default();
        Ok(events.into_iter().filter(|event| period.holds(event)).collect())
    }
}

/// The request that adds an event. `rule` makes it a series, as in `FREQ=WEEKLY`.
pub fn add(facts: &Facts, calendar: &Target, event: &Event, rule: Option<&str>) -> Result<Intent> {
    let zone = facts.zone();
    let written = |moment: Moment| match moment {
        Moment::Day(day) => day.to_string(),
        // A series keeps its wall time across clock changes only if it is given in the house's own.
        Moment::At(at) if rule.is_some() => at.with_timezone(&zone).format("%FT%T").to_string(),
        // Start and end must have the same offset.
        Moment::At(at) => at.to_utc().to_rfc3339(),
    };
    let mut fields = json!({"summary": event.summary, "dtstart": written(event.start), "dtend": written(event.end)});
    for (name, text) in
        [("location", event.location.as_deref()), ("description", event.description.as_deref()), ("rrule", rule)]
    {
        if let Some(text) = text {
            fields[name] = text.into();
        }
    }
    command(facts, calendar, (CREATES, "create_event", "calendar/event/create"), json!({"event": fields}))
}

/// The request that deletes an event: only this occurrence if it is one, unless the `whole_series` is meant.
pub fn delete(facts: &Facts, calendar: &Target, event: &Event, whole_series: bool) -> Result<Intent> {
    let mut fields = json!({"uid": event.uid});
    if let Some(occurrence) = event.recurrence_id.as_deref().filter(|_| !whole_series) {
        fields["recurrence_id"] = occurrence.into();
    }
    command(facts, calendar, (DELETES, "delete_event", "calendar/event/delete"), fields)
}

fn command(
    facts: &Facts,
    calendar: &Target,
    (bit, name, command): (u64, &str, &'static str),
    fields: Value,
) -> Result<Intent> {
    if facts.state(&calendar.id).is_some_and(|state| state.is_available() && !state.supports(bit)) {
        return Err(Kind::Usage.error(format!("{} is read-only", calendar.id)).hint("calendar-ctl calendars"));
    }
    let data = if let Value::Object(fields) = fields { fields } else { Map::new() };
    Ok(Call { transport: Transport::Command(command), ..Call::new(Service::new("calendar", name), data) }
        .at(calendar)
        .into())
}
