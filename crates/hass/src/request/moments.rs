//! Dates and times of day, in the form in which the entities that hold them show them.

use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat};
use chrono_tz::Tz;
use kit::{Kind, Result};
use language::vocabulary::values::HALVES_OF_DAY;

/// `text` as a value for the field `time`, `date` or `datetime` of an entity in `domain`. `zone` is the house's.
pub(super) fn read(domain: &str, field: &str, text: &str, zone: Tz) -> Result<String> {
    let text = text.trim();
    let (value, example) = match field {
        "time" => (time(text).map(|time| time.format("%H:%M:%S").to_string()), "7:30 or 7:30pm"),
        "date" => (date(text).map(|date| date.to_string()), "2027-03-01"),
        _ => {
            let shown = |moment: DateTime<Tz>| match domain {
                "datetime" => moment.to_utc().to_rfc3339_opts(SecondsFormat::Secs, false),
                _ => moment.format("%Y-%m-%d %H:%M:%S").to_string(),
            };
            (moment(text, zone).map(shown), "\"2027-03-01 07:30\"")
        }
    };
    value.ok_or_else(|| Kind::Usage.error(format!("{field}: expected one such as {example}")))
}

fn time(text: &str) -> Option<NaiveTime> {
    let mut text = text.to_lowercase().replace(' ', "");
    // The parser wants minutes, which "7pm" lacks.
    let minutes = if text.contains(':') { "" } else { ":00" };
    for (word, half) in HALVES_OF_DAY {
        text = text.replace(word, &format!("{minutes}{half}"));
    }
    ["%H:%M", "%H:%M:%S%.f", "%I:%M%p"].iter().find_map(|form| NaiveTime::parse_from_str(&text, form).ok())
}

/// Only with the year first: 01/03/2027 is two different days.
fn date(text: &str) -> Option<NaiveDate> {
    text.replace('/', "-").parse().ok().filter(|_| text.find(['-', '/']) == Some(4))
}

fn moment(text: &str, zone: Tz) -> Option<DateTime<Tz>> {
    if let Ok(exact) = DateTime::parse_from_rfc3339(text) {
        return Some(exact.with_timezone(&zone));
    }
    let (day, clock) = text.split_once([' ', 'T'])?;
    date(day)?.and_time(time(clock)?).and_local_timezone(zone).earliest()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_as_people_type_them() {
        for (domain, field, text, value) in [
            ("time", "time", "7:30", Some("07:30:00")),
            ("time", "time", "7 PM", Some("19:00:00")),
            ("time", "time", "7", None),
            ("time", "time", "25:00", None),
            ("date", "date", "2027/3/1", Some("2027-03-01")),
            ("date", "date", "01/03/27", None),
            ("date", "date", "2027-02-30", None),
            ("datetime", "datetime", "2027-03-01 7:30", Some("2027-03-01T06:30:00+00:00")),
            ("input_datetime", "datetime", "2027-03-01T06:30:00Z", Some("2027-03-01 07:30:00")),
        ] {
            assert_eq!(read(domain, field, text, Tz::Europe__Berlin).ok().as_deref(), value, "{text}");
        }
    }
}
