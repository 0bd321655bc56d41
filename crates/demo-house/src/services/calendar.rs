//! Calendars with timed, all-day and recurring events.

use chrono::{DateTime, Days, NaiveDate, TimeDelta};
use serde_json::{Value, json};

use super::call::ServiceCall;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map, object, seconds};
use crate::model::calendar_event::{CalendarEvent, Time};
use crate::model::recurrence::RecurrenceRule;
use crate::model::{Context, HomeState, Patch, ZONE, ids, parse_time};

const DETAILS: [&str; 3] = ["summary", "description", "location"];

/// One time that an event takes place.
pub struct Occurrence<'a> {
    event: &'a CalendarEvent,
    start: Time,
    end: Time,
}

impl CalendarEvent {
    /// The occurrence on `day`, at the wall-clock time of the first.
    fn on(&self, day: NaiveDate) -> Option<Occurrence<'_>> {
        let shift = day - self.start.date_naive();
        let moved = |time: Time| {
            let later = (time.naive_local() + shift).and_local_timezone(ZONE).earliest();
            if shift.is_zero() { Some(time) } else { later }
        };
        Some(Occurrence { event: self, start: moved(self.start)?, end: moved(self.end)? })
    }
}

impl Occurrence<'_> {
    fn format(&self, time: Time) -> String {
        if self.event.all_day { time.date_naive().to_string() } else { time.to_rfc3339() }
    }

    /// The form of `GET /api/calendars/ID`.
    pub fn to_json(&self) -> Value {
        let CalendarEvent { uid, details, rrule, all_day, .. } = self.event;
        let (key, pattern) = if *all_day { ("date", "%Y%m%d") } else { ("dateTime", "%Y%m%dT%H%M%S") };
        json!({
            "start": {key: self.format(self.start)},
            "end": {key: self.format(self.end)},
            "summary": details.field("summary"),
            "description": details.field("description"),
            "location": details.field("location"),
            "uid": uid,
            "recurrence_id": rrule.as_ref().map(|_| self.start.format(pattern).to_string()),
            "rrule": rrule,
            "status": null,
        })
    }

    /// The form of `calendar.get_events`, which has no uid.
    fn flat(&self) -> Map {
        let mut flat = object(json!({"start": self.format(self.start), "end": self.format(self.end)}));
        flat.extend(self.event.details.clone());
        flat
    }
}

/// The occurrences that overlap a range, earliest first.
pub fn between<'a>(home: &'a HomeState, id: &str, from: Time, to: Time) -> Vec<Occurrence<'a>> {
    let mut found = Vec::new();
    for event in home.calendars.get(id).into_iter().flatten() {
        let days = event.rule.days(event.start.date_naive(), to.date_naive());
        let held = days.filter(|day| !event.cancelled.contains(day)).filter_map(|day| event.on(day));
        found.extend(held.filter(|occurrence| occurrence.start < to && occurrence.end > from));
    }
    found.sort_by_key(|occurrence| occurrence.start);
    found
}

/// Adds an event given as `calendar/event/create` takes it.
pub fn create(home: &mut HomeState, id: &str, fields: &Value) -> Result {
    let refusal = |reason: &str| ApiError::Format(reason.into());
    let text = |key| fields.text(key).ok_or_else(|| ApiError::missing(key));
    let (start, end) = (text("dtstart")?, text("dtend")?);
    text("summary")?;
    let offset = |text| DateTime::parse_from_rfc3339(text).ok().map(|time| *time.offset());
    let is_date = |text: &str| text.parse::<NaiveDate>().is_ok();
    if offset(start) != offset(end) || is_date(start) != is_date(end) {
        return Err(refusal("Expected all values to have the same timezone and type"));
    }
    let all_day = is_date(start);
    let time = |text| parse_time(text).ok_or_else(|| refusal("Invalid datetime specified"));
    let (start, end) = (time(start)?, time(end)?);
    if end <= start {
        return Err(refusal("Expected minimum event duration of 0:00:01"));
    }
    let rrule = fields.text("rrule").map(str::to_owned);
    let rule =
        rrule.as_deref().map_or(Some(RecurrenceRule::ONCE), RecurrenceRule::parse).ok_or(refusal("Invalid rrule"))?;
    let (uid, details) = (ids::fresh(), fields.pick(&DETAILS));
    let event = CalendarEvent { uid, details, rrule, start, end, all_day, rule, cancelled: Vec::new() };
    home.calendars.entry(id.to_owned()).or_default().push(event);
    show_next(home, id);
    Ok(())
}

/// Deletes a whole series, one occurrence, or that one and all that follow.
pub fn delete(home: &mut HomeState, id: &str, request: &Value) -> Result {
    let failed = || ApiError::Other("failed", "An error occurred while deleting the event".into());
    let events = home.calendars.get_mut(id).ok_or_else(failed)?;
    let index = events.iter().position(|event| request["uid"] == event.uid).ok_or_else(failed)?;
    if let Some(occurrence) = request.text("recurrence_id") {
        let (day, _) = NaiveDate::parse_and_remainder(occurrence, "%Y%m%d").map_err(|_| failed())?;
        if request["recurrence_range"] == "THISANDFUTURE" {
            events[index].rule.until = day;
        }
        events[index].cancelled.push(day);
    } else {
        events.remove(index);
    }
    show_next(home, id);
    Ok(())
}

/// `calendar.create_event` and `calendar.get_events`.
pub(super) fn serve(home: &mut HomeState, id: &str, call: &ServiceCall) -> Result<Value> {
    let data = &call.data;
    if call.service == "create_event" {
        let mut event = json!(data.pick(&DETAILS));
        event["dtstart"] = json!(data.text("start_date_time").or(data.text("start_date")));
        event["dtend"] = json!(data.text("end_date_time").or(data.text("end_date")));
        return create(home, id, &event).map(|()| Value::Null);
    }
    let time = |key| data.text(key).and_then(parse_time);
    let from = time("start_date_time").unwrap_or_else(now);
    let after = |duration| from.checked_add_signed(TimeDelta::try_seconds(seconds(duration) as i64)?);
    let to = time("end_date_time").or(data.field("duration").and_then(after));
    let found = between(home, id, from, to.ok_or_else(|| ApiError::missing("duration"))?);
    Ok(json!({"events": found.iter().map(Occurrence::flat).collect::<Vec<_>>()}))
}

/// Adds the events of a house file, whose days count from today.
pub fn seed(home: &mut HomeState, id: &str, events: &[Value]) {
    for event in events {
        let day = now().date_naive() + Days::new((event.number("in_days").unwrap_or(0.0) as u16).into());
        let minutes = TimeDelta::minutes((event.number("minutes").unwrap_or(60.0) as u16).into());
        let mut fields = json!(event.pick(&["summary", "rrule"]));
        [fields["dtstart"], fields["dtend"]] = match event.text("at").and_then(|at| at.parse().ok()) {
            Some(at) => [day.and_time(at), day.and_time(at) + minutes].map(|time| json!(time)),
            None => [day, day + Days::new(1)].map(|date| json!(date)),
        };
        // Only this crate's own files have events, and the tests read them back.
        drop(create(home, id, &fields));
    }
}

/// A calendar's state tells of its current or next event.
fn show_next(home: &mut HomeState, id: &str) {
    let now = now();
    let upcoming = between(home, id, now, now + TimeDelta::days(366));
    let next = upcoming.first();
    let wall = |time: Time| time.format("%F %T").to_string();
    let patch = Patch::state(if next.is_some_and(|next| next.start <= now) { "on" } else { "off" })
        .with("message", next.and_then(|next| next.event.details.text("summary")))
        .with("all_day", next.map(|next| next.event.all_day))
        .with("start_time", next.map(|next| wall(next.start)))
        .with("end_time", next.map(|next| wall(next.end)));
    home.update(id, patch, &Context::anonymous());
}

fn now() -> Time {
    crate::clock::now().with_timezone(&ZONE)
}
