use std::time::Duration;

use chrono::{Days, TimeDelta};
use chrono_tz::Tz;
use clap::Args;
use hass::calendar::{self, CREATES, Event, Moment, Period};
use hass::write::{Acted, Outcome, Row};
use hass::{Facts, Target, the_one};
use kit::{Kind, Result};
use schedule::when::{self, Outlook};
use serde::Deserialize;

use super::agenda::{self, days};
use crate::ha::view::Results;
use crate::time::now;
use crate::{Command, Context, Effect, ZoneOption};

/// Add an event, unless the very same is there already
#[derive(Args)]
#[command(after_help = "Examples:
  calendar-ctl add Dentist --start \"tomorrow 2pm\" --duration 45m
  calendar-ctl add Holiday --start 2027-08-02 --end 2027-08-13
  calendar-ctl add Choir --start \"tuesday 7pm\" --repeat weekly")]
pub(super) struct Add {
    /// Its title
    title: String,
    /// When it starts. A day without a time makes it an all-day event
    #[arg(long, value_name = "WHEN")]
    start: String,
    /// When it ends; for an all-day event, its last day [default: an hour later, or the same day]
    #[arg(long, value_name = "WHEN", conflicts_with = "duration")]
    end: Option<String>,
    /// How long it lasts
    #[arg(long, value_name = "TIME", value_parser = when::duration)]
    duration: Option<Duration>,
    /// Make it last all day, whatever times are given
    #[arg(long)]
    all_day: bool,
    /// daily, weekdays, weekly, fortnightly, monthly, yearly, or a rule such as "FREQ=WEEKLY;COUNT=6"
    #[arg(long, value_name = "RULE", value_parser = rule)]
    repeat: Option<String>,
    /// Where it is
    #[arg(long)]
    location: Option<String>,
    /// More about it
    #[arg(long)]
    description: Option<String>,
    /// The calendar [default: `default` under [calendar], else the only one that takes events]
    #[arg(long)]
    calendar: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    default: Option<String>,
}

/// The calendar that the settings name for new events.
pub fn default_calendar(settings: &kit::settings::Settings) -> Result<Option<String>> {
    Ok(settings.get::<Table>("calendar")?.default)
}

impl Command for Add {
    const NAME: &str = "add";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let zone = self.zone.resolve(context)?;
        let event = self.event(now(zone))?;
        let name = self.calendar.clone().or(default_calendar(context.settings()?)?);
        let period = days(event.start.day(), event.start.day(), zone);
        let calendar = context.survey(|facts| writable(facts, name.as_deref()))?;
        let is_there = |facts: &Facts| is_in(facts, &calendar, &event, period);
        let when = agenda::Row::of(&event, "", zone).when();

        // An agent that is unsure whether it has added something adds it again.
        let twin =
            context.survey(|facts| Ok(is_there(facts)?.then(|| facts.state(&calendar.id).cloned()).flatten()))?;
        if let Some(state) = twin {
            let mut acted = Acted::default();
            acted.results.push(Row::unmoved(
                &state,
                Outcome::Unchanged,
                format!("{} is there already, {when}", event.summary),
            ));
            return Ok(Results(acted));
        }
        let mut acted = context.act(|facts| calendar::add(facts, &calendar, &event, self.repeat.as_deref()))?;
        if acted.was_sent() {
            match context.survey(is_there) {
                Ok(true) => acted.settle(Outcome::Changed, &format!("added {}, {when}", event.summary)),
                _ => acted.settle(Outcome::Unconfirmed, "the calendar took the event, but does not show it yet"),
            }
        }
        Ok(Results(acted))
    }
}

fn writable(facts: &Facts, name: Option<&str>) -> Result<Target> {
    let mut found = facts.find_in("calendar", name)?;
    found.retain(|calendar| name.is_some() || facts.state(&calendar.id).is_some_and(|state| state.supports(CREATES)));
    the_one(found, "calendar that takes events", "--calendar")
}

fn is_in(facts: &Facts, calendar: &Target, event: &Event, period: Period) -> Result<bool> {
    let is_it = |other: &&Event| other.summary == event.summary && other.start == event.start && other.end == event.end;
    Ok(calendar::events(facts, &calendar.id, period)?.iter().any(is_it))
}

impl Add {
    fn event(&self, now: chrono::DateTime<Tz>) -> Result<Event> {
        use chrono::SubsecRound;
        let summary = self.title.trim().to_owned();
        if summary.is_empty() {
            return Err(Kind::Usage.error("the title is empty"));
        }
        let start = when::parse(&self.start, now, Outlook::Either).map_err(|error| error.about("--start"))?;
        // "4pm" is that after the start; "tomorrow 4pm" is tomorrow as seen from now.
        let read_end = |text: &String| {
            let from_now = when::parse(text, now, Outlook::Either);
            let from_start = when::parse(text, start.at, Outlook::Either);
            from_now
                .ok()
                .filter(|end| end.at > start.at || !end.has_clock_time && end.at >= start.at)
                .map_or(from_start, Ok)
        };
        let end = self.end.as_ref().map(read_end).transpose().map_err(|error| error.about("--end"))?;
        let length = self.duration.and_then(|length| TimeDelta::from_std(length).ok());

        let (start, end) = if self.all_day || !start.has_clock_time {
            if !self.all_day
                && (end.is_some_and(|end| end.has_clock_time)
                    || length.is_some_and(|length| length.num_seconds() % 86_400 != 0))
            {
                return Err(Kind::Usage
                    .error("--start has no time of day, but the end has")
                    .hint("give both a time, or neither"));
            }
            let first = start.at.date_naive();
            let after = end.map(|end| end.at.date_naive() + Days::new(1));
            (
                Moment::Day(first),
                Moment::Day(
                    after.unwrap_or(first + Days::new(length.map_or(1, |length| length.num_days().max(1) as u64))),
                ),
            )
        } else if end.is_some_and(|end| !end.has_clock_time) {
            return Err(Kind::Usage
                .error("--start has a time of day, but --end has none")
                .hint("give both a time, or neither"));
        } else {
            let end = end.map_or(start.at + length.unwrap_or(TimeDelta::hours(1)), |end| end.at);
            (Moment::At(start.at.trunc_subsecs(0).fixed_offset()), Moment::At(end.trunc_subsecs(0).fixed_offset()))
        };
        let is_in_order = match (start, end) {
            (Moment::At(start), Moment::At(end)) => start < end,
            _ => start.day() < end.day(),
        };
        if !is_in_order {
            return Err(Kind::Usage.error("the event would end before it starts"));
        }
        let (location, description) = (self.location.clone(), self.description.clone());
        Ok(Event { summary, start, end, location, description, uid: None, recurrence_id: None })
    }
}

fn rule(text: &str) -> Result<String, String> {
    let text = text.trim().to_uppercase();
    match text.trim_start_matches("RRULE:") {
        every @ ("DAILY" | "WEEKLY" | "MONTHLY" | "YEARLY") => Ok(format!("FREQ={every}")),
        "WEEKDAYS" => Ok("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR".into()),
        "FORTNIGHTLY" => Ok("FREQ=WEEKLY;INTERVAL=2".into()),
        rule if rule.contains("FREQ=") && !rule.contains(char::is_whitespace) => Ok(rule.into()),
        _ => Err("expected daily, weekdays, weekly, fortnightly, monthly, yearly, or an iCalendar rule".into()),
    }
}
