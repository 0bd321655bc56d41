//! From the words for a time or a repeat to a [`Recurrence`].

use chrono::DateTime;
use chrono_tz::Tz;
use kit::{Kind, Result};
use schedule::recurrence::Recurrence;
use schedule::when::{self, Outlook};

use crate::Context;

/// One moment, a repeat such as "every weekday at 7:30am", or the sun.
pub(crate) fn spoken(text: &str, now: DateTime<Tz>, context: &mut Context) -> Result<Recurrence> {
    if Recurrence::follows_sun(text) {
        let house =
            context.whereabouts().map_err(|error| error.about("sunrise and sunset go by where the house is"))?;
        if let Some(sun) = Recurrence::sun(text, house.latitude, house.longitude) {
            return sun;
        }
    }
    Recurrence::spoken(text, now)?
        .map_or_else(|| when::parse(text, now, Outlook::Ahead).map(|when| Recurrence::once(when.at)), Ok)
}

/// Whether words that follow the sun ask for every day, and not just for the next time.
pub(crate) fn says_repeat(text: &str) -> bool {
    kit::names::fold(text).split(' ').any(|word| {
        ["every", "each", "daily", "nightly"].contains(&word) || word.ends_with("days") || word == "weekends"
    })
}

/// The first run after `now`.
pub(crate) fn first_run(when: &Recurrence, now: DateTime<Tz>) -> Result<DateTime<Tz>> {
    let first =
        when.next_after(now.to_utc(), now.timezone()).ok_or_else(|| Kind::Usage.error("that time never comes"))?;
    Ok(first.with_timezone(&now.timezone()))
}
