//! Figures that mean different things in different countries when they stand alone: `15h` and `4.22`.

use chrono::{NaiveDate, NaiveTime};
use kit::Result;

use super::errors::ambiguous_time;
use super::moment::TimeDirection;
use crate::numbers::digits;
use crate::vocabulary::times as terms;

/// Refuses a text that is such a figure and nothing else.
pub fn check(text: &str, direction: TimeDirection) -> Result<()> {
    let text = text.trim().trim_end_matches('.').to_lowercase();
    // Looking back, `15h` is the usual way to give a length of time.
    if let Some(figure) =
        text.strip_suffix(terms::HOURS_SUFFIX).map(str::trim_end).filter(|_| direction != TimeDirection::Back)
        && let Some(hour) = digits::<u32>(figure)
        && ((13..24).contains(&hour) || figure.len() == 2 && figure.starts_with('0'))
    {
        let readings = [format!("at {hour:02}:00"), format!("in {hour} hours")];
        return Err(ambiguous_time("that may be a time of day or a length of time", readings));
    }
    if let Some((hours, minutes)) = text.split_once(terms::HOURS_SUFFIX).filter(|_| direction == TimeDirection::Back)
        && let Some((hour @ 10..24, minute @ 0..60)) = digits::<u32>(hours).zip(digits::<u32>(minutes))
    {
        let readings = [format!("at {hour}:{minute:02}"), format!("{hour}h{minute}m")];
        return Err(ambiguous_time("that may be a time of day or a length of time", readings));
    }
    if let Some((first, second)) = text.split_once('.').filter(|(_, second)| second.len() == 2)
        && let Some((a, b)) = digits::<u32>(first).zip(digits::<u32>(second))
        && NaiveTime::from_hms_opt(a, b, 0).is_some()
    {
        // A leap year has every date.
        let dates = [(a, b), (b, a)].into_iter().filter_map(|(month, day)| NaiveDate::from_ymd_opt(2000, month, day));
        let mut readings = vec![format!("at {first}:{second}")];
        readings.extend(dates.map(|date| date.format("%B %-d").to_string()));
        readings.dedup();
        if readings.len() > 1 {
            return Err(ambiguous_time("that may be a time of day or a date", readings));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;
    use crate::times::parse;

    #[test]
    fn a_figure_with_two_meanings_is_refused_with_readings_that_parse() {
        let now = chrono_tz::Europe::Berlin.with_ymd_and_hms(2027, 6, 9, 14, 20, 0).unwrap();
        for text in ["15h", "20 H", "08h", "4.22", "22.04", "5.06"] {
            let readings = parse(text, now, TimeDirection::Ahead).unwrap_err().candidates;
            assert!(readings.len() > 1, "{text}");
            assert!(readings.iter().all(|reading| parse(reading, now, TimeDirection::Ahead).is_ok()), "{readings:?}");
        }
        for text in ["2h", "24h", "in 15h", "15 hours", "17.30", "9.00", "at 4.22", "4.22pm", "tomorrow 17.05"] {
            assert!(parse(text, now, TimeDirection::Ahead).is_ok(), "{text}");
        }
        assert!(parse("15h", now, TimeDirection::Back).is_ok());
    }
}
