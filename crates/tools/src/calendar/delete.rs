use chrono::Days;
use clap::Args;
use hass::Target;
use hass::calendar::{self, DELETES, Event};
use hass::write::Outcome;
use kit::text::some_of;
use kit::{Kind, Result};
use language::names::{closest, fold};
use language::times::{self, ParsedTime, TimeDirection};

use super::agenda::Row;
use super::agenda::days;
use command::view::Results;
use command::{Command, Context, Effect, ZoneOption};

/// Delete one event, found by its whole title
#[derive(Args)]
pub(super) struct Delete {
    /// Its title
    title: String,
    /// Its day, or its day and starting time [default: any in the coming year]
    #[arg(long, value_name = "WHEN")]
    on: Option<String>,
    /// Delete every occurrence of a repeating event
    #[arg(long)]
    series: bool,
    /// Only in this calendar
    #[arg(long)]
    calendar: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let zone = self.zone.resolve_afresh(context)?;
        let on = self
            .on
            .as_ref()
            .map(|text| times::parse(text, context.now_in(zone), TimeDirection::Either))
            .transpose()
            .map_err(|error| error.about("--on"))?;
        let today = context.now_in(zone).date_naive();
        let period = on
            .map_or(days(today, today + Days::new(366), zone), |on| days(on.at.date_naive(), on.at.date_naive(), zone));
        let house = context.house()?;
        let calendars = house.with_facts(|facts| {
            let mut found = facts.find_in("calendar", self.calendar.as_deref())?;
            found.retain(|calendar| {
                self.calendar.is_some()
                    || facts.state(&calendar.id).is_some_and(|state| state.is_available() && state.supports(DELETES))
            });
            Ok(found)
        })?;
        let mut events = Vec::new();
        for calendar in &calendars {
            events.extend(house.events_with_ids(&calendar.id, period)?.into_iter().map(|event| (calendar, event)));
        }
        let (calendar, event) = self.choose(events, on, zone)?;

        let mut acted = context.act(|facts| calendar::delete(facts, calendar, &event, self.series))?;
        if acted.was_sent() {
            let is_it =
                |other: &Event| other.uid == event.uid && (self.series || other.recurrence_id == event.recurrence_id);
            let when = if self.series { "every occurrence".into() } else { Row::of(&event, "", zone).when() };
            match context.house()?.events_with_ids(&calendar.id, period) {
                Ok(left) if !left.iter().any(is_it) => {
                    acted.settle(Outcome::Changed, &format!("deleted {}, {when}", event.summary))
                }
                _ => acted.settle(Outcome::Unconfirmed, "the calendar took the request, but still shows the event"),
            }
        }
        Ok(Results(acted))
    }
}

impl Delete {
    /// Deleting cannot be undone, so a title is never completed or corrected.
    fn choose<'a>(
        &self,
        events: Vec<(&'a Target, Event)>,
        on: Option<ParsedTime>,
        zone: chrono_tz::Tz,
    ) -> Result<(&'a Target, Event)> {
        let starts_then = |event: &Event| {
            on.is_none_or(|on| !on.has_clock_time || event.start == calendar::Moment::At(on.at.fixed_offset()))
        };
        let (mut found, others): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|(_, event)| fold(&event.summary) == fold(&self.title) && starts_then(event));
        // Identical events count as one choice. So do the occurrences of a series that is deleted as a whole.
        found.dedup_by(|(calendar, a), (other, b)| {
            calendar == other
                && if self.series {
                    a.uid == b.uid
                } else {
                    (a.start, a.end, &a.location, &a.description) == (b.start, b.end, &b.location, &b.description)
                }
        });
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => Err(Kind::NotFound
                .error(format!(
                    "no event {:?} can be deleted {}",
                    self.title,
                    if on.is_some() { "then" } else { "in the coming year" }
                ))
                .candidates(closest(&self.title, others.iter().map(|(_, event)| event.summary.as_str())))
                .hint("calendar-ctl upcoming")),
            _ => {
                let times = some_of(
                    found
                        .iter()
                        .map(|(calendar, event)| format!("{} in {}", Row::of(event, "", zone).when(), calendar.id)),
                    4,
                );
                Err(Kind::NotFound
                    .error(format!("{:?} fits several: {times}", self.title))
                    .hint("choose one with --on or --calendar or in Home Assistant, or all of a series with --series"))
            }
        }
    }
}
