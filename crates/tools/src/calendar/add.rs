use std::time::Duration;

use chrono::{Datelike, Days, TimeDelta};
use chrono_tz::Tz;
use clap::Args;
use hass::calendar::{self, CREATES, Event, Moment, Period};
use hass::write::{Mode, Outcome, Row, WriteReport};
use hass::{Facts, Target, the_one};
use kit::{Kind, Result};
use language::times::{self, ParsedTime, TimeDirection};

use super::agenda::{self, days};
use command::series::{self, Repeat};
use command::view::Results;
use command::{Command, Context, Effect, ZoneOption};

/// Add an event, unless the calendar already has an identical one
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
    #[arg(long, value_name = "TIME", value_parser = times::duration)]
    duration: Option<Duration>,
    /// Make it last all day, whatever times are given
    #[arg(long)]
    all_day: bool,
    /// daily, weekdays, weekly, monthly, "every 3 months" and the like, or a rule such as "FREQ=WEEKLY;COUNT=6"
    #[arg(long, value_name = "RULE", value_parser = Repeat::parse)]
    repeat: Option<Repeat>,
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

kit::settings_table! {
    /// Calendars. See [Calendar](../guide/calendar.md#adding).
    struct CalendarSettings in "calendar" {
        /// The calendar for new events. Without it, homeai uses the only calendar that takes events.
        default: Option<String>,
    }
}

impl Command for Add {
    const NAME: &str = "add";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["calendar.create_event"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let zone = self.zone.resolve(context)?;
        let event = self.event(context.now_in(zone))?;
        let name = self.calendar.clone().or(context.settings()?.get::<CalendarSettings>()?.default);
        let period = days(event.start.day(), event.start.day(), zone);
        let calendar = context.with_facts(|facts| writable(facts, name.as_deref()))?;
        let is_there = |facts: &Facts| is_in(facts, &calendar, &event, period);
        let when = agenda::Row::of(&event, "", zone).when();
        let when = self.repeat.iter().fold(when, |when, repeat| format!("{when}, repeating {}", repeat.said));

        // An agent may repeat an `add` while the first is still running, so the check for a duplicate needs a lock.
        let is_sent = context.options.mode == Mode::Send;
        let _lock = is_sent.then(|| kit::store::lock(&context.env.data_dir().join("calendar-add"))).transpose()?;
        let twin =
            context.with_facts(|facts| Ok(is_there(facts)?.then(|| facts.state(&calendar.id).cloned()).flatten()))?;
        if let Some(state) = twin {
            if let Some(rule) = &event.rrule {
                let others = context.house()?.events_with_ids(&calendar.id, period)?;
                let mut duplicates = others.iter().filter(|other| is_duplicate(other, &event));
                if !duplicates.any(|other| other.rrule.as_ref().is_some_and(|other| series::is_same(other, rule))) {
                    return Err(Kind::Failed
                        .error(format!("{} is there already, but does not repeat like that", event.summary))
                        .hint("delete it first, with `calendar-ctl delete`"));
                }
            }
            let mut acted = WriteReport::default();
            acted.results.push(Row::unmoved(
                &state,
                Outcome::Unchanged,
                format!("{} is there already, {when}", event.summary),
            ));
            return Ok(Results(acted));
        }
        let mut acted = context.act(|facts| calendar::add(facts, &calendar, &event, event.rrule.as_deref()))?;
        if acted.was_sent() {
            match context.with_facts(is_there) {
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
    Ok(calendar::events(facts, &calendar.id, period)?.iter().any(|other| is_duplicate(other, event)))
}

fn is_duplicate(a: &Event, b: &Event) -> bool {
    a.summary == b.summary && a.start == b.start && a.end == b.end
}

/// An end is read as the next matching time after the start, so a slightly early one would land a week or a year later.
fn check_rollover(text: &str, start: ParsedTime, end: ParsedTime) -> Result<()> {
    let Ok(earlier) = times::parse(text, start.at, TimeDirection::Back) else { return Ok(()) };
    let (first, last, earlier) = (start.at.date_naive(), end.at.date_naive(), earlier.at.date_naive());
    let days = (last - first).num_days();
    let is_a_week_on = earlier == first && days == 7 && times::names_day(text);
    let is_a_year_on = (earlier.month(), earlier.day()) == (last.month(), last.day()) && last.year() > first.year();
    if is_a_week_on || is_a_year_on && days > 183 {
        return Err(Kind::Usage
            .error("the event would end before it starts")
            .hint(format!("if it does last until {last}, give that date for --end")));
    }
    Ok(())
}

impl Add {
    fn event(&self, now: chrono::DateTime<Tz>) -> Result<Event> {
        use chrono::SubsecRound;
        let summary = self.title.trim().to_owned();
        if summary.is_empty() {
            return Err(Kind::Usage.error("the title is empty"));
        }
        let start = times::parse(&self.start, now, TimeDirection::Either).map_err(|error| error.about("--start"))?;
        // "4pm" means the first 4pm after the start, but "tomorrow 4pm" is counted from now.
        let read_end = |text: &String| {
            let from_now = times::parse(text, now, TimeDirection::Either);
            if times::counts_from_today(text) {
                return from_now;
            }
            let from_start = times::parse(text, start.at, TimeDirection::Either);
            let leaves_day_open = [TimeDirection::Back, TimeDirection::Ahead]
                .into_iter()
                .all(|way| times::parse(text, start.at, way).is_ok());
            from_now
                .ok()
                .filter(|end| !(leaves_day_open && end.has_clock_time))
                .filter(|end| end.at > start.at || !end.has_clock_time && end.at >= start.at)
                .map_or(from_start, Ok)
        };
        let end = self.end.as_ref().map(read_end).transpose().map_err(|error| error.about("--end"))?;
        if let Some((text, end)) = self.end.as_ref().zip(end) {
            check_rollover(text, start, end)?;
        }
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
        // A series on weekdays that is to start on a Saturday begins on the Monday.
        let (days, zone) =
            (Days::new(self.repeat.as_ref().map_or(0, |repeat| repeat.days_to_first(start.day()))), now.timezone());
        let [start, end] = [start, end].map(|moment| match moment {
            Moment::Day(day) => Moment::Day(day + days),
            Moment::At(_) if days == Days::new(0) => moment,
            Moment::At(at) => Moment::At(times::at_wall_time(zone, at.naive_local() + days).fixed_offset()),
        });
        let rrule = self.repeat.as_ref().map(|repeat| repeat.rule_from(start)).transpose()?;
        let (location, description) = (self.location.clone(), self.description.clone());
        Ok(Event { summary, start, end, location, description, uid: None, recurrence_id: None, rrule })
    }
}
