use std::time::Duration;

use chrono::{DateTime, Datelike, TimeDelta, TimeZone, Utc};
use chrono_tz::{America, Australia, Europe, Pacific, Tz};
use kit::Kind;
use language::times::at_wall_time;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

const CHANGING_ZONES: [Tz; 7] = [
    Europe::Paris,
    America::Chicago,
    America::Santiago,
    America::Havana,
    America::Nuuk,
    Australia::Lord_Howe,
    Pacific::Chatham,
];

fn at(zone: Tz, wall: &str) -> DateTime<Tz> {
    at_wall_time(zone, chrono::NaiveDateTime::parse_from_str(wall, "%F %R").unwrap())
}

fn wednesday() -> DateTime<Tz> {
    at(Europe::Paris, "2027-06-09 14:20")
}

fn said(text: &str) -> Recurrence {
    let sun = Recurrence::sun(text, 48.86, 2.35, 0.0);
    sun.unwrap_or_else(|| Recurrence::spoken(text, wednesday()).map(Option::unwrap)).unwrap()
}

fn runs(recurrence: &Recurrence, after: DateTime<Tz>) -> impl Iterator<Item = DateTime<Tz>> {
    let next = move |after: &DateTime<Tz>| {
        recurrence.next_after(after.to_utc(), after.timezone()).map(|run| run.with_timezone(&after.timezone()))
    };
    std::iter::successors(next(&after), next)
}

fn next_three(recurrence: &Recurrence, after: DateTime<Tz>, format: &str) -> String {
    runs(recurrence, after).take(3).map(|run| run.format(format).to_string()).collect::<Vec<_>>().join(", ")
}

#[test]
fn spoken_repeats_and_their_first_runs() {
    for (text, shown, first) in [
        ("every weekday at 7:30am", "every weekday at 07:30", "06-10 07:30"),
        ("at 9pm every day", "every day at 21:00", "06-09 21:00"),
        ("daily at 07:00", "every day at 07:00", "06-10 07:00"),
        ("every monday and thursday at 6pm", "every Monday and Thursday at 18:00", "06-10 18:00"),
        ("every Mon, Wed & Fri evening", "every Monday, Wednesday and Friday at 18:00", "06-09 18:00"),
        ("every mon-fri 8am", "every weekday at 08:00", "06-10 08:00"),
        ("weekends at 9am", "every weekend at 09:00", "06-12 09:00"),
        ("weekday mornings at 6", "every weekday at 06:00", "06-10 06:00"),
        ("on tuesdays", "every Tuesday at 09:00", "06-15 09:00"),
        ("every friday night at 1", "every Saturday at 01:00", "06-12 01:00"),
        ("every day at midnight", "every day at 00:00", "06-10 00:00"),
        ("every morning", "every day at 09:00", "06-10 09:00"),
        ("every 2 hours", "every 2 hours", "06-09 16:20"),
        ("every hour and a half", "every 90 minutes", "06-09 15:50"),
        ("every half hour", "every 30 minutes", "06-09 14:50"),
        ("hourly", "every hour", "06-09 15:20"),
        ("every other day at 8am", "every 2 days at 08:00", "06-10 08:00"),
        ("every other monday at 7pm", "every 2 weeks on Monday at 19:00", "06-14 19:00"),
        ("every week", "every Wednesday at 09:00", "06-16 09:00"),
        ("every month on the 1st at 9am", "every month on the 1st at 09:00", "07-01 09:00"),
        ("the last day of every month", "every month on the 31st at 09:00", "06-30 09:00"),
        ("every 22nd of the month", "every month on the 22nd at 09:00", "06-22 09:00"),
        ("every year on March 3", "every year on March 3 at 09:00", "03-03 09:00"),
        ("every day except sunday and saturday", "every weekday at 09:00", "06-10 09:00"),
        ("every third day", "every 3 days at 09:00", "06-10 09:00"),
        ("every quarter hour", "every 15 minutes", "06-09 14:35"),
        ("every other month on the 15th", "every 2 months on the 15th at 09:00", "06-15 09:00"),
        ("every second monday of the month", "every month on the 2nd Monday at 09:00", "06-14 09:00"),
        ("every 2 years on March 3", "every 2 years on March 3 at 09:00", "03-03 09:00"),
    ] {
        let repeat = said(text);
        assert_eq!(repeat.to_string(), shown);
        assert_eq!(runs(&repeat, wednesday()).next().unwrap().format("%m-%d %R").to_string(), first, "{text}");
        assert_eq!(said(shown), repeat);
        assert_eq!(serde_json::from_value::<Recurrence>(json!(repeat)).unwrap(), repeat);
    }
}

#[test]
fn a_single_time_is_no_repeat_and_an_unclear_repeat_is_refused() {
    for text in ["friday 5pm", "in 3 days", "tues", "tomorrow morning", "in 2 fortnights", "nonsense"] {
        assert_eq!(Recurrence::spoken(text, wednesday()), Ok(None), "{text}");
    }
    for text in [
        "every",
        "every 5",
        "every 5pm",
        "every 0 minutes",
        "every 0 days",
        "every 0 months",
        "every 2 years on the 5th",
        "every day at 9am and 5pm",
        "every weekend except saturday and sunday",
        "every day until friday",
        "every 2 hours on weekdays",
        "every second monday",
        "fifth monday of every month",
        "every other weekday",
        "every year on February 30",
        "every month on the 32nd",
        "every friday at midnight",
    ] {
        assert!(Recurrence::spoken(text, wednesday()).is_err(), "{text}");
    }
    let offered = Recurrence::spoken("every weekday at 10:30", wednesday()).unwrap_err().candidates;
    assert_eq!(offered, ["every weekday at 10:30am", "every weekday at 10:30pm"]);
}

#[test]
fn month_ends_and_leap_days() {
    let january = at(Europe::Paris, "2028-01-31 12:00");
    assert_eq!(next_three(&said("monthly on the 31st"), january, "%F"), "2028-02-29, 2028-03-31, 2028-04-30");
    assert_eq!(next_three(&said("every Feb 29"), january, "%F"), "2028-02-29, 2029-02-28, 2030-02-28");
    let cron = Recurrence::cron("0 9 29 feb *").unwrap();
    assert_eq!(next_three(&cron, january, "%F"), "2028-02-29, 2032-02-29, 2036-02-29");
}

#[test]
fn repeats_that_count_months() {
    for (text, expected) in [
        ("every 3 months", "2027-09-09, 2027-12-09, 2028-03-09"),
        ("quarterly at 6pm", "2027-06-09, 2027-09-09, 2027-12-09"),
        ("every quarter on the 1st", "2027-07-01, 2027-10-01, 2028-01-01"),
        ("the last day of every 4 months", "2027-06-30, 2027-10-31, 2028-02-29"),
        ("every 6 months on January 15", "2028-01-15, 2028-07-15, 2029-01-15"),
        ("every other year", "2029-06-09, 2031-06-09, 2033-06-09"),
        ("every 2 years on Feb 29", "2028-02-29, 2030-02-28, 2032-02-29"),
        ("first monday of every month", "2027-07-05, 2027-08-02, 2027-09-06"),
        ("the last friday of every other month at 5pm", "2027-06-25, 2027-08-27, 2027-10-29"),
    ] {
        assert_eq!(next_three(&said(text), wednesday(), "%F"), expected, "{text}");
    }
}

#[test]
fn the_sun_goes_by_the_elevation_as_in_home_assistant() {
    // From astral 2.2, which Home Assistant uses: Denver, St. Moritz, La Paz, and Amsterdam below the sea.
    for (latitude, longitude, elevation, sunrise, sunset) in [
        (39.74, -104.99, 1609.0, "2027-06-21T11:26:22Z", "2027-06-22T02:37:12Z"),
        (46.5, 9.84, 1822.0, "2027-12-21T06:54:17Z", "2027-12-21T15:42:51Z"),
        (-16.5, -68.15, 3640.0, "2027-03-21T10:30:16Z", "2027-03-21T22:48:58Z"),
        (52.3, 4.76, -4.0, "2027-03-21T05:42:16Z", "2027-03-21T17:55:04Z"),
    ] {
        for (event, expected) in [("sunrise", sunrise), ("sunset", sunset)] {
            let expected: DateTime<Utc> = expected.parse().unwrap();
            let sun = Recurrence::sun(event, latitude, longitude, elevation).unwrap().unwrap();
            let off = sun.next_after(expected - TimeDelta::hours(6), Tz::UTC).unwrap() - expected;
            assert!(off.abs().num_seconds() < 75, "{event} at {elevation} m is off by {off}");
        }
    }
}

#[test]
fn wall_times_follow_the_clock_and_intervals_do_not() {
    let (spring, autumn) = (at(Europe::Paris, "2027-03-27 00:00"), at(Europe::Paris, "2027-10-30 00:00"));
    let nightly = said("every day at 02:30");
    assert_eq!(next_three(&nightly, spring, "%d %R%z"), "27 02:30+0100, 28 03:30+0200, 29 02:30+0200");
    assert_eq!(next_three(&nightly, autumn, "%d %R%z"), "30 02:30+0200, 31 02:30+0200, 01 02:30+0100");
    let interval = Recurrence::every(Duration::from_secs(86_400), spring).unwrap();
    assert_eq!(next_three(&interval, spring, "%d %R"), "28 00:00, 29 01:00, 30 01:00");
}

#[test]
fn a_fixed_time_runs_once_a_day_through_both_clock_changes() {
    for zone in CHANGING_ZONES {
        let (start, end) = (at(zone, "2027-01-01 12:00"), at(zone, "2028-01-01 12:00"));
        let in_year = |recurrence: &Recurrence| runs(recurrence, start).take_while(|run| *run < end).count();
        for (hour, minute) in [(23, 30), (0, 0), (0, 30), (1, 45), (2, 0), (2, 15), (2, 50), (3, 0)] {
            let daily = said(&format!("daily at {hour:02}:{minute:02}"));
            let twice_daily = Recurrence::cron(&format!("{minute} {hour},14 * * *")).unwrap();
            assert_eq!([in_year(&daily), in_year(&twice_daily)], [365, 730], "{zone} {hour}:{minute}");
        }
    }
}

#[test]
fn cron_expressions() {
    let three = |text| next_three(&Recurrence::cron(text).unwrap(), wednesday(), "%a %R");
    assert_eq!(three(" 30  7 * * MON-fri\n"), "Thu 07:30, Fri 07:30, Mon 07:30");
    assert_eq!(three("@daily"), "Thu 00:00, Fri 00:00, Sat 00:00");
    assert_eq!(three("5/20 * * * *"), "Wed 14:25, Wed 14:45, Wed 15:05");
    for bad in ["", "* * * *", "0 0 7 * * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", "@reboot", "é é é é é"] {
        assert_eq!(Recurrence::cron(bad).unwrap_err().kind, Kind::Usage, "{bad}");
    }
}

#[test]
fn sunrise_and_sunset() {
    // In Paris, midsummer's day lasts from 05:47 to 21:58.
    let midsummer = at(Europe::Paris, "2027-06-21 00:00");
    for (text, expected) in [("sunrise", "05:47"), ("Sunset-30m", "21:28"), ("an hour after sunset", "22:58")] {
        let run = runs(&said(text), midsummer).next().unwrap();
        assert!((run - at(Europe::Paris, &format!("2027-06-21 {expected}"))).abs().num_seconds() < 120, "{run}");
    }
    let weekends = said("30 minutes before sunset on weekends");
    assert_eq!(weekends.to_string(), "every weekend 30 minutes before sunset");
    assert_eq!(next_three(&weekends, midsummer, "%a %d"), "Sat 26, Sun 27, Sat 03");
    assert!(Recurrence::sun("every day at 9pm", 0.0, 0.0, 0.0).is_none());
    for bad in ["sunset-30", "sunset+2 days", "tomorrow at sunset", "friday at sunset", "sunrise and sunset"] {
        assert!(Recurrence::sun(bad, 0.0, 0.0, 0.0).unwrap().is_err(), "{bad}");
    }
    assert!(Recurrence::sun("sunset", 91.0, 0.0, 0.0).unwrap().is_err());
}

#[test]
fn the_sun_near_the_pole_and_the_date_line() {
    let tromso = Recurrence::sun("sunset", 69.65, 18.96, 0.0).unwrap().unwrap();
    assert_eq!(runs(&tromso, at(Europe::Oslo, "2027-06-01 12:00")).next().unwrap().month(), 7);
    let samoa = Recurrence::sun("every monday at sunrise", -13.83, -171.77, 0.0).unwrap().unwrap();
    assert_eq!(next_three(&samoa, at(Pacific::Apia, "2027-06-01 12:00"), "%a %d"), "Mon 07, Mon 14, Mon 21");
}

#[test]
fn json_written_by_hand() {
    let read = |value| serde_json::from_value::<Recurrence>(value);
    let weekend = read(json!({"kind": "weekly", "on": ["sat", "Sunday"], "at": "09:00"}));
    assert_eq!(weekend.unwrap(), said("weekends"));
    assert!(read(json!({"kind": "interval", "seconds": 0, "from": "2027-01-01T00:00:00Z"})).is_err());
    for never in [json!({"kind": "monthly", "day": 0, "at": "09:00"}), json!({"kind": "cron", "expression": "x"})] {
        assert!(read(never).unwrap().check().is_err());
    }
}

#[test]
fn a_century_of_downtime_is_skipped() {
    let (start, until) = (wednesday().to_utc(), wednesday().to_utc() + TimeDelta::days(36_500));
    let late = until + TimeDelta::milliseconds(700);
    for recurrence in [said("every second"), Recurrence::cron("* * * * *").unwrap()] {
        assert_eq!(recurrence.last_until(start, late, Tz::UTC), Some(until));
    }
    assert_eq!(Recurrence::once(wednesday()).last_until(start, until, Tz::UTC), None);
}

fn any_recurrence() -> impl Strategy<Value = Recurrence> {
    let spoken =
        "every (day|3 days|weekday|other sunday|month on the 30th) at 0[0-3]:[03]0|every [1-9]0 minutes|sunset";
    let cron = "(0|30|15,45|\\*/20) (0|2|1-3|\\*) \\* \\* \\*";
    prop_oneof![spoken.prop_map(|text| said(&text)), cron.prop_map(|text| Recurrence::cron(&text).unwrap())]
}

/// Within hours of a zone's clock change.
fn near_a_change() -> impl Strategy<Value = DateTime<Tz>> {
    (prop::sample::select(&CHANGING_ZONES[..]), 0..2_usize, -30_000_000..8_000_000_i64).prop_map(
        |(zone, nth, millis)| {
            let offset = |at: DateTime<Tz>| *at.fixed_offset().offset();
            let start = zone.with_ymd_and_hms(2028, 1, 1, 0, 0, 0).unwrap();
            let hours = (0..).map(|hours| start + TimeDelta::hours(2 * hours));
            let mut changes = hours.filter(|at| offset(*at) != offset(*at + TimeDelta::hours(2)));
            changes.nth(nth).unwrap() + TimeDelta::milliseconds(millis / 2 + 7_200_000)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn runs_increase_and_are_the_same_wherever_the_search_starts(
        recurrence in any_recurrence(),
        now in near_a_change(),
    ) {
        let start = now - TimeDelta::hours(12);
        let (before, after): (Vec<_>, Vec<_>) = runs(&recurrence, start).take(90).partition(|run| *run <= now);
        prop_assert!(before.iter().chain(&after).is_sorted_by(|a, b| a < b));
        prop_assert_eq!(runs(&recurrence, now).next(), after.first().copied());
        let last = recurrence.last_until(start.to_utc(), now.to_utc(), now.timezone());
        prop_assert_eq!(last, before.last().map(DateTime::to_utc));
    }

    #[test]
    fn whatever_is_accepted_runs(
        text in "every( (other|[0-9]{1,6}|day|weeks|month|year|hours|monday|night|on|the 31st|feb|at|1am|and|\\PC)){1,4}",
    ) {
        if let Ok(Some(repeat)) = Recurrence::spoken(&text, wednesday()) {
            prop_assert!(runs(&repeat, wednesday()).next().is_some());
        }
    }
}
