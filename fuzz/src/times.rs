//! Times and repeats.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use kit::Kind;
use language::times::{self, TimeDirection};
use schedule::recurrence::Recurrence;

/// Before a skipped hour, within a repeated one, on a leap day, and at the end of a year.
fn moments() -> [DateTime<Tz>; 4] {
    [
        ("2027-03-27T22:40:00Z", Tz::Europe__Berlin),
        ("2027-11-07T06:30:00Z", Tz::America__New_York),
        ("2028-02-29T02:00:00Z", Tz::Australia__Lord_Howe),
        ("2027-12-31T15:00:00Z", Tz::America__Santiago),
    ]
    .map(|(time, zone)| time.parse::<DateTime<Utc>>().unwrap().with_timezone(&zone))
}

pub fn spoken(text: &str) {
    assert!(times::duration(text).ok().is_none_or(|length| !length.is_zero()));
    let now = moments()[text.len() % 4];
    for outlook in [TimeDirection::Ahead, TimeDirection::Back, TimeDirection::Either] {
        let read = |text: &str| times::parse(text, now, outlook);
        match read(text) {
            Ok(time) => {
                assert!(outlook != TimeDirection::Ahead || time.at >= now, "{text:?} is past");
                assert!(outlook != TimeDirection::Back || time.at <= now, "{text:?} is to come");
                assert_eq!(read(&format!(" {} ", text.to_ascii_uppercase())), Ok(time), "{text:?}");
                if !times::needs_zone(text) {
                    let elsewhere = times::parse(text, now.with_timezone(&Tz::UTC), outlook);
                    assert_eq!(elsewhere.unwrap().at, time.at, "{text:?} needs a zone");
                }
            }
            Err(error) => {
                assert_eq!(error.kind, Kind::Usage);
                for offered in error.candidates {
                    assert!(
                        read(&offered).is_ok(),
                        "{text:?} at {now}, {outlook:?}, offers {offered:?}, which is refused"
                    );
                }
            }
        }
    }
}

pub fn repeat(text: &str) {
    let now = moments()[text.len() % 4];
    let read =
        |text: &str| Recurrence::sun(text, 64.1, -21.9, 60.0).or_else(|| Recurrence::spoken(text, now).transpose());
    match read(text) {
        Some(Ok(repeat)) => {
            assert!(repeat.next_after(now.to_utc(), now.timezone()).is_some(), "{text:?} never runs");
            runs_in_order(&repeat, now);
            // Ten to twelve o'clock needs am or pm, so those words come back as one of two offers.
            let words = repeat.to_string();
            let again = match read(&words).unwrap() {
                Ok(again) => vec![again],
                Err(error) => error.candidates.iter().map(|offered| read(offered).unwrap().unwrap()).collect(),
            };
            assert!(again.iter().any(|again| again.to_string() == words), "{text:?} is shown as {words:?}");
        }
        Some(Err(error)) => {
            for offered in error.candidates {
                assert!(read(&offered).unwrap().is_ok(), "{text:?} offers {offered:?}, which is refused");
            }
        }
        None => Recurrence::cron(text).iter().for_each(|cron| runs_in_order(cron, now)),
    }
}

/// A `when` of `jobs.json`.
pub fn stored(text: &str) {
    if let Ok(repeat) = serde_json::from_str::<Recurrence>(text) {
        assert!(!repeat.to_string().is_empty());
        if repeat.check().is_ok() {
            runs_in_order(&repeat, moments()[text.len() % 4]);
        }
    }
}

/// Runs go forward, and catching up after downtime finds the same ones.
fn runs_in_order(repeat: &Recurrence, now: DateTime<Tz>) {
    let (start, zone) = (now.to_utc(), now.timezone());
    let mut last = start;
    for _ in 0..3 {
        let Some(next) = repeat.next_after(last, zone) else { break };
        assert!(next > last, "{repeat:?} stands still at {last}");
        assert_eq!(repeat.last_until(start, next, zone), Some(next), "{repeat:?} from {now}");
        last = next;
    }
}
