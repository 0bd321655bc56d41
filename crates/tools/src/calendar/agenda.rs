//! Reading the events of a period, and showing them.

use chrono::{DateTime, Days, NaiveDate, NaiveTime};
use chrono_tz::Tz;
use clap::Args;
use command::time::{Timestamp, spoken_day};
use command::{Context, ZoneOption};
use hass::calendar::{self, Event, Moment, Period};
use kit::{Error, Kind, Result};
use language::times::at_wall_time;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

// The options of `today` and `upcoming`.
#[derive(Args)]
pub(super) struct Scope {
    /// Only this calendar
    #[arg(long)]
    calendar: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Agenda {
    events: Vec<Row>,
    /// The error of a calendar that could not be read. It fails the command, so that a partial agenda is noticed.
    #[serde(skip)]
    failure: Option<Error>,
    #[serde(skip)]
    now: DateTime<Tz>,
}

#[derive(Serialize)]
pub(super) struct Row {
    summary: String,
    start: Moment,
    /// For an all-day event, its last day.
    end: Moment,
    all_day: bool,
    calendar: String,
    location: Option<String>,
    description: Option<String>,
    #[serde(skip)]
    zone: Tz,
}

/// The instant at which a day begins.
pub(super) fn start_of(day: NaiveDate, zone: Tz) -> DateTime<Tz> {
    at_wall_time(zone, day.and_time(NaiveTime::MIN))
}

/// The whole days from `first` to `last`.
pub(super) fn days(first: NaiveDate, last: NaiveDate, zone: Tz) -> Period {
    Period(start_of(first, zone), start_of(last + Days::new(1), zone))
}

impl Scope {
    pub fn agenda(&self, context: &mut Context, period: impl Fn(DateTime<Tz>) -> Period) -> Result<Agenda> {
        let zone = self.zone.resolve(context)?;
        let now = context.now_in(zone);
        let period = period(now);
        context.with_facts(|facts| {
            let calendars = facts.find_in("calendar", self.calendar.as_deref())?;
            let mut agenda = Agenda { events: Vec::new(), failure: None, now };
            for calendar in &calendars {
                match calendar::events(facts, &calendar.id, period) {
                    Ok(events) => {
                        agenda.events.extend(events.into_iter().map(|event| Row::of(event, &calendar.id, zone)))
                    }
                    Err(error) => {
                        agenda.failure = Some(Error { kind: Kind::Failed, ..error.about("events may be missing") })
                    }
                }
            }
            if calendars.is_empty() {
                return Err(Kind::NotFound
                    .error("the house has no calendar")
                    .hint("add the Local Calendar integration, or another"));
            }
            agenda.events.sort_by_cached_key(|row| {
                (row.start.day(), if let Moment::At(at) = row.start { Some(at) } else { None })
            });
            Ok(agenda)
        })
    }
}

impl Row {
    pub fn of(event: &Event, calendar: &str, zone: Tz) -> Self {
        let end = match event.end {
            Moment::Day(after) => Moment::Day((after - Days::new(1)).max(event.start.day())),
            at => at.in_zone(zone),
        };
        let text = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        Self {
            summary: event.summary.clone(),
            start: event.start.in_zone(zone),
            end,
            all_day: matches!(end, Moment::Day(_)),
            calendar: calendar.to_owned(),
            location: text(&event.location),
            description: text(&event.description),
            zone,
        }
    }

    /// When it is, as people read it.
    pub fn when(&self) -> String {
        match (self.start, self.end) {
            (Moment::At(start), Moment::At(end)) => {
                let (start, end) = (Timestamp::new(start, self.zone).0, Timestamp::new(end, self.zone).0);
                let until = if start.date_naive() == end.date_naive() { "-%H:%M %Z" } else { " to %a %-d %b %H:%M %Z" };
                format!("{}{}", start.format("%a %-d %b %Y %H:%M"), end.format(until))
            }
            (start, end) if start == end => start.day().format("%a %-d %b %Y, all day").to_string(),
            (start, end) => format!("{} to {}", start.day().format("%a %-d %b %Y"), end.day().format("%a %-d %b")),
        }
    }
}

impl Report for Agenda {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            [
                Cell::from(row.start.to_string()).for_people(row.when()),
                Cell::from(row.end.to_string()).for_people(""),
                Cell::from(&row.summary),
                Cell::from(row.location.as_deref().unwrap_or_default()),
                Cell::from(&row.calendar).for_people(row.calendar.trim_start_matches("calendar.")).tone(Tone::Quiet),
            ]
        };
        Table::new(["When", "", "What", "Where", "Calendar"], self.events.iter().map(cells))
            .listing()
            .or_say("no events")
            .into()
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let today = self.now.date_naive();
        let phrase = |row: &Row| {
            let when = match row.start {
                Moment::At(at) => Timestamp::new(at, row.zone).spoken(self.now.to_utc()),
                Moment::Day(day) => format!("all day {}", spoken_day(day.max(today), today)),
            };
            [&row.summary, &when].into_iter().chain(&row.location).cloned().collect::<Vec<_>>().join(", ")
        };
        (!self.events.is_empty()).then(|| self.events.iter().map(phrase).collect())
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}
