use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, TimeDelta, TimeZone};
use chrono_tz::{America, Australia, Europe, Pacific, Tz};
use kit::Kind;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::TimeDirection::{Ahead, Back, Either};
use super::*;

const REFUSED: &str = "refused";

fn at(zone: Tz, wall: &str) -> DateTime<Tz> {
    at_wall_time(zone, NaiveDateTime::parse_from_str(wall, "%F %R").unwrap())
}

fn wednesday() -> DateTime<Tz> {
    at(Europe::Dublin, "2027-06-09 14:20")
}

/// Each case gives the end of the expected time, so that most can leave out the year.
fn check(now: DateTime<Tz>, direction: TimeDirection, cases: &[(&str, &str)]) {
    let misses: Vec<_> = cases
        .iter()
        .filter_map(|(text, expected)| {
            let got = parse(text, now, direction).map(|when| when.at.format("%F %R").to_string());
            let right = match &got {
                Ok(got) => got.strip_suffix(expected).is_some_and(|year| year.is_empty() || year == "2027-"),
                Err(error) => *expected == REFUSED && error.kind == Kind::Usage,
            };
            (!right).then(|| format!("{text}: expected {expected}, got {got:?}"))
        })
        .collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn amounts_from_now() {
    let cases = [
        ("in a quarter of an hour", "06-09 14:35"),
        ("in three quarters of an hour", "06-09 15:05"),
        ("in a couple of hours", "06-09 16:20"),
        ("in 1.5 hours", "06-09 15:50"),
        ("in two and a half hours", "06-09 16:50"),
        ("in 2 hrs, 5 mins.", "06-09 16:25"),
        ("in one hour and ten minutes", "06-09 15:30"),
        ("in an hour’s time", "06-09 15:20"),
        ("in 1½ hours", "06-09 15:50"),
        ("in a half-hour", "06-09 14:50"),
        ("forty five mins from now", "06-09 15:05"),
        ("in a fortnight", "06-23 14:20"),
        ("in 2 months", "08-09 14:20"),
        ("in 1 day 2 hours", "06-10 16:20"),
        ("in 2 days at 5pm", "06-11 17:00"),
        ("a week from tomorrow", "06-17 09:00"),
        ("a week on friday at noon", "06-18 12:00"),
        ("a week today", "06-16 09:00"),
    ];
    check(wednesday(), Ahead, &cases);
}

#[test]
fn times_of_day() {
    let cases = [
        ("midnight", "06-10 00:00"),
        ("at 12am", "06-10 00:00"),
        ("12:15 a.m.", "06-10 00:15"),
        ("at 12", "06-10 00:00"),
        ("1730", "06-09 17:30"),
        ("0645", "06-10 06:45"),
        ("5.30pm", "06-09 17:30"),
        ("630 PM", "06-09 18:30"),
        ("at 2:20", "06-10 02:20"),
        ("at 18h30", "06-09 18:30"),
        ("half seven", "06-09 19:30"),
        ("twenty to four", "06-09 15:40"),
        ("twenty-five past three", "06-09 15:25"),
        ("ten to midnight", "06-09 23:50"),
        ("a quarter after nine", "06-09 21:15"),
        ("seven oh five am", "06-10 07:05"),
        ("six forty-five", "06-09 18:45"),
        ("4 o’clock in the morning", "06-10 04:00"),
        ("eleven at night", "06-09 23:00"),
        ("10 minutes past 6", "06-09 18:10"),
    ];
    check(wednesday(), Ahead, &cases);
}

#[test]
fn days_and_dates() {
    let cases = [
        ("tonight at 1", "06-10 01:00"),
        ("midnight tonight", "06-10 00:00"),
        ("quarter to 12 tonight", "06-09 23:45"),
        ("tomorrow night", "06-10 20:00"),
        ("tomorrow in the afternoon", "06-10 15:00"),
        ("this evening at 7:15", "06-09 19:15"),
        ("noon tomorrow", "06-10 12:00"),
        ("this time tomorrow", "06-10 14:20"),
        ("this friday", "06-11 09:00"),
        ("wednesday", "06-16 09:00"),
        ("Weds. 3pm", "06-09 15:00"),
        ("thurs, half past six in the evening", "06-10 18:30"),
        ("saturday night at 11", "06-12 23:00"),
        ("on the 5th", "07-05 09:00"),
        ("the 31st at 8pm", "07-31 20:00"),
        ("Feb 29", "2028-02-29 09:00"),
        ("Friday, June 11th, 2027 at 4:05 PM", "06-11 16:05"),
        ("the twenty-second of sept", "09-22 09:00"),
        ("1 Jan", "2028-01-01 09:00"),
        ("4 July in the evening", "07-04 18:00"),
        ("the morning of July 4", "07-04 09:00"),
        ("2027-07-01T10:15", "07-01 10:15"),
        ("2027-07-01T10:15-0400", "07-01 15:15"),
        ("2027-07-01t10:15:00.250z", "07-01 11:15"),
    ];
    check(wednesday(), Ahead, &cases);
}

#[test]
fn days_by_a_rule_and_holidays() {
    let cases = [
        ("thursday next week", "06-17 09:00"),
        ("next week on sunday at 6pm", "06-20 18:00"),
        ("friday of this week", "06-11 09:00"),
        ("the 3rd of next month", "07-03 09:00"),
        ("next month on the 12th", "07-12 09:00"),
        ("the last day of this month", "06-30 09:00"),
        ("the second to last day of february", "2028-02-28 09:00"),
        ("the second monday in march", "2028-03-13 09:00"),
        ("the last sunday of august 2027", "08-29 09:00"),
        ("May 5 next year", "2028-05-05 09:00"),
        ("two wednesdays from now", "06-23 09:00"),
        ("the friday before christmas", "12-24 09:00"),
        ("the saturday closest to July 6", "07-03 09:00"),
        ("friday the 13th", "08-13 09:00"),
        ("new year's eve at 11pm", "12-31 23:00"),
        ("easter", "2028-04-16 09:00"),
        ("good friday 2030", "2030-04-19 09:00"),
        ("thanksgiving", "11-25 09:00"),
        ("dec-4", "12-04 09:00"),
        ("4/dec/2028", "2028-12-04 09:00"),
        ("2028-dec-4", "2028-12-04 09:00"),
        ("dec 4 two thousand and thirty", "2030-12-04 09:00"),
        ("the 31st of this month", REFUSED),
        ("the fifth monday of june 2027", REFUSED),
        ("monday this week", REFUSED),
        ("mother's day", REFUSED),
    ];
    check(wednesday(), Ahead, &cases);
}

#[test]
fn short_and_loose_times_of_day() {
    let cases = [
        ("6:40p", "06-09 18:40"),
        ("17:00 a week from today", "06-16 17:00"),
        ("17h30", "06-09 17:30"),
        ("17h30m", "06-10 07:50"),
        ("5ish", "06-09 17:00"),
        ("tomorrow 1 o'clock lunchtime", "06-10 13:00"),
        ("12 noon", "06-10 12:00"),
        ("ten minutes to 4:30pm", "06-09 16:20"),
        ("friday late evening at 11", "06-11 23:00"),
        ("friday late evening", REFUSED),
        ("three days hence", "06-12 14:20"),
    ];
    check(wednesday(), Ahead, &cases);
    check(wednesday(), Back, &[("12h30", REFUSED), ("12h30m", "06-09 01:50")]);
}

#[test]
fn what_is_unclear_impossible_or_past_is_refused() {
    let texts = [
        "twenty to",
        "in 0 minutes",
        "in -5 minutes",
        "in 10",
        "in a few minutes",
        "10 minutes ago",
        "this morning",
        "next week",
        "monday June 11",
        "April 31",
        "Feb 29 2027",
        "13pm",
        "at 5:75",
        "friday at 10:30",
        "tomorrow at midnight",
        "8am in the evening",
        "tomorrow in 2 hours",
        "5pm or 6pm",
    ];
    check(wednesday(), Ahead, &texts.map(|text| (text, REFUSED)));
}

#[test]
fn noise_is_refused() {
    let long = "in 5 minutes ".repeat(1000);
    let texts = ["", " . ", "at", "15", "2030", "1h30", "9 to 5", "in .5 hours", "in 1,5 hours", "in 1e9 days", &long];
    check(wednesday(), Ahead, &texts.map(|text| (text, REFUSED)));
}

#[test]
fn looking_back() {
    let cases = [
        ("2h", "06-09 12:20"),
        ("2 hours ago", "06-09 12:20"),
        ("the last hour", "06-09 13:20"),
        ("7d", "06-02 14:20"),
        ("today", "06-09 00:00"),
        ("yesterday", "06-08 00:00"),
        ("monday", "06-07 00:00"),
        ("last friday", "06-04 00:00"),
        ("this morning", "06-09 00:00"),
        ("last night", "06-08 18:00"),
        ("last night at 1", "06-09 01:00"),
        ("5pm", "06-08 17:00"),
        ("midnight", "06-09 00:00"),
        ("December 24", "2026-12-24 00:00"),
        ("2027-06-01T08:00:00Z", "06-01 09:00"),
        ("tomorrow", REFUSED),
        ("in 2 hours", REFUSED),
        ("last monday", REFUSED),
        ("2", REFUSED),
    ];
    check(wednesday(), Back, &cases);
}

#[test]
fn events_may_be_past_and_may_last_all_day() {
    let cases = [
        ("yesterday 5pm", "06-08 17:00"),
        ("today", "06-09 09:00"),
        ("June 9", "06-09 09:00"),
        ("June 8", "2028-06-08 09:00"),
        ("8 June 2027", "06-08 09:00"),
        ("9am", "06-10 09:00"),
        ("10 to 11am", REFUSED),
    ];
    check(wednesday(), Either, &cases);
    let timed = |text| parse(text, wednesday(), Either).unwrap().has_clock_time;
    assert_eq!(["friday", "2027-07-01", "in 3 days"].map(timed), [false; 3]);
    assert_eq!(["friday evening", "2027-07-01 00:00", "in 3 hours"].map(timed), [true; 3]);
}

#[test]
fn a_refusal_offers_readings_that_can_be_typed_back() {
    for (text, expected) in [
        ("friday at 8", ["Fri 2027-06-11 08:00", "Fri 2027-06-11 20:00"]),
        ("next monday", ["Mon 2027-06-14", "Mon 2027-06-21"]),
        ("7/8 6pm", ["Thu 2027-07-08 18:00", "Sat 2027-08-07 18:00"]),
        ("saturday June 11", ["Fri 2027-06-11", "Sat 2027-06-12"]),
        ("friday midnight", ["Fri 2027-06-11 00:00", "Sat 2027-06-12 00:00"]),
    ] {
        assert_eq!(parse(text, wednesday(), Ahead).unwrap_err().candidates, expected);
        assert!(expected.iter().all(|text| parse(text, wednesday(), Ahead).is_ok()), "{text}");
    }
}

#[test]
fn small_hours_and_month_ends() {
    let cases = [("tonight at 2", "01-31 02:00"), ("tonight", "01-31 20:00"), ("in a month", "02-28 00:30")];
    check(at(Europe::Dublin, "2027-01-31 00:30"), Ahead, &cases);
}

#[test]
fn a_skipped_time_moves_by_the_gap_and_a_repeated_one_takes_the_first() {
    for (zone, wall, expected) in [
        (America::Chicago, "2027-03-14 02:10", "2027-03-14T03:10:00-05:00"),
        (America::Chicago, "2027-11-07 01:10", "2027-11-07T01:10:00-05:00"),
        (Australia::Lord_Howe, "2027-10-03 02:10", "2027-10-03T02:40:00+11:00"),
        (Pacific::Apia, "2011-12-30 10:00", "2011-12-31T10:00:00+14:00"),
    ] {
        assert_eq!(at(zone, wall).to_rfc3339(), expected);
    }
    let between_passes = at(America::Chicago, "2027-11-07 01:40");
    let offered = parse("1:10am", between_passes, Ahead).unwrap_err().candidates;
    assert_eq!(offered, ["2027-11-07T01:10:00-06:00", "2027-11-08T01:10:00-06:00"]);
}

#[test]
fn only_elapsed_times_and_instants_need_no_zone() {
    assert_eq!(["in 40 minutes", "2h", "3 hours ago", "2027-07-01T10:00Z"].map(needs_zone), [false; 4]);
    assert_eq!(["in 2 days", "5pm", "2027-07-01T10:00", "every day at 9pm"].map(needs_zone), [true; 4]);
}

#[test]
fn durations() {
    for (text, seconds) in [("an hour and a half", 5400), ("90s", 90), ("1h30m", 5400), ("45", 45), ("a day", 86_400)] {
        assert_eq!(duration(text), Ok(Duration::from_secs(seconds)));
    }
    assert_eq!(duration("0.5s"), Ok(Duration::from_millis(500)));
    for bad in ["", "0", "0m", "-5m", "soon", "400 days", "1 month"] {
        assert!(duration(bad).is_err(), "{bad}");
    }
}

fn any_now() -> impl Strategy<Value = DateTime<Tz>> {
    let zones = prop::sample::select(&chrono_tz::TZ_VARIANTS[..]);
    (zones, 20_000_000..40_000_000_i64).prop_map(|(zone, minutes)| zone.timestamp_opt(minutes * 60, 0).unwrap())
}

fn word_salad() -> impl Strategy<Value = String> {
    let piece = "in [0-9]{1,5} (mins|hours|days|months|years)|[0-9]{1,2} days ago|a week from|(at )?[0-9]{1,2}(:[0-5]0)?(am|pm)?\
        |(this |next |last )?(monday|friday)|today|tomorrow|tonight|morning|midnight|quarter to|half past\
        |(feb|may) [0-9]{1,2}|the [0-9]{1,2}th|[0-9]{4}-0[1-9]-[0-3][0-9]|[1-9]/[1-9]|[0-9]{1,12}|\\PC{1,3}";
    prop::collection::vec(piece, 1..4).prop_map(|pieces| pieces.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn answers_lie_the_right_way_and_can_be_typed_back(text in word_salad(), now in any_now()) {
        for direction in [Ahead, Back, Either] {
            match parse(&text, now, direction) {
                Ok(ParsedTime { at, .. }) => {
                    prop_assert!(direction == Either || (at > now) == (direction == Ahead));
                    // RFC 3339 cannot write the offsets with seconds that zones once had.
                    if at.timestamp() > 100_000_000 {
                        prop_assert_eq!(parse(&at.to_rfc3339(), now, direction).map(|when| when.at), Ok(at));
                    }
                }
                Err(error) => for reading in error.candidates {
                    prop_assert!(parse(&reading, now, direction).is_ok(), "{}", reading);
                },
            }
        }
    }

    #[test]
    fn a_written_time_reads_back(now in any_now(), minutes in 1..2_000_000_i64) {
        let wall = now.naive_local() + TimeDelta::minutes(minutes);
        for format in ["%F %R", "%FT%T", "%A, %B %-d, %Y at %-I:%M %p", "%-I.%M%P on %-d %b %Y"] {
            let read = parse(&wall.format(format).to_string(), now, Either).map(|when| when.at);
            prop_assert_eq!(read, Ok(at_wall_time(now.timezone(), wall)));
        }
    }
}
