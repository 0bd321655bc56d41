//! From the words for a time or a repeat to a [`Recurrence`].

use chrono::{DateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use kit::{Kind, Result};
use language::times::{self, TimeDirection};
use schedule::recurrence::Recurrence;

use crate::Context;

/// One moment, or a repeat such as "every weekday at 7:30am". "Sunset" alone is the next one.
pub fn spoken(text: &str, now: DateTime<Tz>, context: &mut Context) -> Result<Recurrence> {
    if language::times::SunTime::is_named_in(text) {
        let house =
            context.house_location().map_err(|error| error.about("sunrise and sunset go by where the house is"))?;
        let sun = |text: &str| Recurrence::sun(text, house.latitude, house.longitude, house.elevation);
        match sun(text) {
            Some(Ok(Recurrence::Sun(sun))) if sun.on.is_empty() && !says_repeat(text) => {
                return first_run(&Recurrence::Sun(sun), now).map(Recurrence::once);
            }
            Some(Ok(repeat)) => return Ok(repeat),
            Some(Err(error)) => return sun_on_a_day(text, now, |text| sun(text)?.ok()).unwrap_or(Err(error)),
            None => {}
        }
    }
    if let Some(repeat) = Recurrence::spoken(text, now)? {
        return Ok(repeat);
    }
    Ok(Recurrence::once(times::parse(text, now, TimeDirection::Ahead)?.at))
}

/// "Tomorrow at sunrise", "sunset on friday". None if the words are not a day and the sun.
fn sun_on_a_day(text: &str, now: DateTime<Tz>, sun: impl Fn(&str) -> Option<Recurrence>) -> Option<Result<Recurrence>> {
    let text = text.to_lowercase().replace("tonight", "today");
    let read = |day: &str, event: &str| {
        let Recurrence::Sun(sun) = sun(event).filter(|_| !says_repeat(event))? else { return None };
        let day = times::parse(day, now, TimeDirection::Either)
            .ok()
            .filter(|day| !day.has_clock_time && sun.on.is_empty())?;
        let start = times::at_wall_time(now.timezone(), day.at.date_naive().and_time(NaiveTime::MIN))
            + TimeDelta::seconds(sun.offset_seconds.into());
        Some(first_run(&Recurrence::Sun(sun), start).and_then(|run| match run {
            _ if run - start > TimeDelta::days(1) => Err(Kind::Usage.error("the sun does not rise or set that day")),
            _ if run <= now => Err(Kind::Usage.error(format!("{text:?} has passed"))),
            _ => Ok(Recurrence::once(run)),
        }))
    };
    let mut halves = text.match_indices(' ').take(16).map(|(at, _)| text.split_at(at));
    halves.find_map(|(first, second)| read(first, second).or_else(|| read(second, first)))
}

/// Whether words that follow the sun ask for every day, and not just for the next time.
fn says_repeat(text: &str) -> bool {
    language::names::fold(text).split(' ').any(|word| {
        ["every", "each", "daily", "nightly"].contains(&word) || word.ends_with("days") || word == "weekends"
    })
}

/// The first run after `now`.
pub fn first_run(when: &Recurrence, now: DateTime<Tz>) -> Result<DateTime<Tz>> {
    let first =
        when.next_after(now.to_utc(), now.timezone()).ok_or_else(|| Kind::Usage.error("that time never comes"))?;
    let first = first.with_timezone(&now.timezone());
    schedule::check_storable(first)?;
    Ok(first)
}
