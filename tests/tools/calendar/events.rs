use serde_json::{Value, json};

use crate::support::Home;

/// The start and end of each coming event with this title.
fn times(home: &Home, title: &str, options: &str) -> Vec<String> {
    let events = home.ok(&format!("calendar-ctl upcoming --days 3660 --json {options}")).json();
    let events = events.as_array().unwrap().iter().filter(|event| event["summary"] == title);
    events.map(|event| format!("{} {}", event["start"].as_str().unwrap(), event["end"].as_str().unwrap())).collect()
}

#[test]
fn an_event_is_added_once_and_deleted() {
    let home = Home::new();
    home.ok("calendar-ctl calendars").prints("calendar.family\tFamily\twritable");
    let add = "calendar-ctl add Optician --start 2035-03-18T14:00:00 --end 2035-03-18T15:00:00";
    home.ok(add).prints("changed\tadded Optician, Sun 18 Mar 2035 14:00-15:00 CET");
    home.refused(add, 0).prints("unchanged");
    assert_eq!(times(&home, "Optician", ""), ["2035-03-18T14:00:00+01:00 2035-03-18T15:00:00+01:00"]);
    assert_eq!(times(&home, "Optician", "--tz Asia/Tokyo"), ["2035-03-18T22:00:00+09:00 2035-03-18T23:00:00+09:00"]);

    home.refused("calendar-ctl delete Optic --on 2035-03-18", 5).says("Optician");
    home.configure("[safety]\nblocked_entities = ['calendar.*']");
    home.refused("calendar-ctl delete optician --on 2035-03-18", 4);
    home.configure("");
    home.ok("calendar-ctl delete optician --on 2035-03-18").prints("deleted");
    assert!(times(&home, "Optician", "").is_empty());
    home.refused("calendar-ctl add X --start 2035-03-18T14:00:00 --end 2035-03-18T13:00:00", 2);
}

#[test]
fn today_goes_by_the_zone_and_all_day_events_by_their_dates() {
    let home = Home::new();
    let titles = |options: &str| -> Vec<Value> {
        home.ok(&format!("calendar-ctl today --json {options}"))
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|event| event["summary"].clone())
            .collect()
    };
    // These two zones never share a date. The event lasts a while, so that midnight cannot end it under the test.
    home.ok("calendar-ctl add Regatta --start today --end 'in 3 days' --tz Pacific/Kiritimati");
    home.ok("calendar-ctl add Later --start 'in 3 days' --tz Pacific/Kiritimati");
    assert!(titles("--tz Pacific/Kiritimati").contains(&json!("Regatta")));
    assert!(!titles("").contains(&json!("Later")));
    for title in ["Regatta", "Later"] {
        home.ok(&format!("calendar-ctl delete {title}"));
    }

    home.ok("calendar-ctl add Holiday --start 2035-08-02 --end 2035-08-13");
    for zone in ["Pacific/Auckland", "America/Los_Angeles"] {
        assert_eq!(times(&home, "Holiday", &format!("--tz {zone}")), ["2035-08-02 2035-08-13"]);
    }
    home.ok("calendar-ctl delete Holiday --on 2035-08-13");
}

#[test]
fn an_end_without_a_day_follows_the_start() {
    let home = Home::new();
    for (start, end, last) in [
        ("2020-03-02 14:00", "4pm", "2020-03-02T15:00:00+00:00"),
        ("2020-03-02 14:00", "tuesday 4pm", "2020-03-03T15:00:00+00:00"),
        ("2020-03-02 14:00", "2020-03-05 16:00", "2020-03-05T15:00:00+00:00"),
    ] {
        home.refused(&format!("calendar-ctl add Fair --start '{start}' --end '{end}' --dry-run --json"), 0)
            .prints(last);
    }
    home.refused("calendar-ctl add Fair --start '2035-03-01 14:00' --end 'tomorrow 4pm'", 2).says("before it starts");
}

#[test]
fn events_that_differ_only_in_their_place_are_not_taken_for_each_other() {
    let home = Home::new();
    for place in ["North", "South"] {
        home.ok(&format!(
            "ha-ctl call calendar.create_event entity_id=calendar.family summary=Vet location={place} \
             start_date=2036-05-04 end_date=2036-05-05"
        ));
    }
    home.refused("calendar-ctl delete Vet --on 2036-05-04", 5).says("fits several");
}

#[test]
fn events_are_right_across_a_clock_change() {
    let home = Home::new();
    home.ok("calendar-ctl add 'Night train' --start '2035-03-24 22:00' --end 7am");
    assert_eq!(times(&home, "Night train", ""), ["2035-03-24T22:00:00+01:00 2035-03-25T07:00:00+02:00"]);
    home.ok("calendar-ctl delete 'Night train' --on 2035-03-25");

    home.ok("calendar-ctl add Choir --start '2035-03-13 19:00' --duration 90m --repeat 'FREQ=WEEKLY;COUNT=3'");
    home.ok("calendar-ctl delete Choir --on 2035-03-20");
    let left =
        ["2035-03-13T19:00:00+01:00 2035-03-13T20:30:00+01:00", "2035-03-27T19:00:00+02:00 2035-03-27T20:30:00+02:00"];
    assert_eq!(times(&home, "Choir", ""), left);
    home.ok("calendar-ctl delete Choir --on 2035-03-27 --series");
    assert!(times(&home, "Choir", "").is_empty());
}

#[test]
fn a_clock_time_is_read_in_the_houses_zone_and_never_in_the_systems() {
    let mut home = Home::new();
    let at = |home: &Home, text: &str| {
        home.ok(&format!("calendar-ctl when '{text}' --now 2035-07-01T10:00:00Z --json")).json()["at"].take()
    };
    let url = home.tap.url();
    at(home.set("TZ", ":/etc/localtime").set("HA_URL", ""), "at 9pm");
    for zone in [":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"] {
        assert_eq!(at(home.set("TZ", zone), "at 9pm"), "2035-07-01T21:00:00+09:00");
    }

    home.set("HA_URL", &url).set("HA_TOKEN", "refused");
    home.run("calendar-ctl when 'at 9pm'").exits(6).says("--tz");
    assert_eq!(at(&home, "in 2 hours"), "2035-07-01T12:00:00+00:00");
    home.as_resident();
    assert_eq!(at(&home, "at 9pm"), "2035-07-01T21:00:00+02:00");
    // Once known, it needs no server.
    assert_eq!(at(home.set("HA_TOKEN", "refused"), "at 9pm"), "2035-07-01T21:00:00+02:00");

    home.configure("timezone = 'america/new_york'");
    assert_eq!(at(&home, "at 9pm"), "2035-07-01T21:00:00-04:00");
    home.run("calendar-ctl when 'at 9pm' --tz Europe/Berlim").exits(2).says("Europe/Berlin");
}

#[test]
fn a_series_skips_no_month_and_begins_on_one_of_its_days() {
    let home = Home::new();
    for (title, day) in [("Rent", 31), ("Dues", 30)] {
        let add = format!("calendar-ctl add {title} --start 2035-01-{day} --repeat");
        home.ok(&format!("{add} monthly")).prints("repeating monthly");
        assert_eq!(
            times(&home, title, "")[1..3],
            ["2035-02-28 2035-02-28".to_owned(), format!("2035-03-{day} 2035-03-{day}")]
        );
        home.refused(&format!("{add} monthly"), 0).prints("there already");
        home.refused(&format!("{add} weekly"), 1).says("does not repeat like that");
        home.ok(&format!("calendar-ctl delete {title} --on 2035-02-28 --series"));
    }
    home.ok("calendar-ctl add Gym --start '2035-03-24 17:00' --repeat weekdays").prints("Mon 26 Mar 2035 17:00");
    home.ok("calendar-ctl delete Gym --on 2035-03-26 --series");
}

#[test]
fn when_takes_repeats_and_the_sun_and_keeps_the_zone_without_an_address() {
    let mut home = Home::new();
    let when =
        |home: &Home, text: &str| home.ok(&format!("calendar-ctl when '{text}' --now 2035-07-01T10:00:00Z")).stdout;
    for (text, start) in [
        ("every weekday at 7:30am", "2035-07-02T07:30"),
        ("sunset", "2035-07-01T2"),
        ("tomorrow at sunset", "2035-07-02T2"),
        ("sunrise on friday", "2035-07-06T0"),
    ] {
        assert!(when(&home, text).starts_with(start), "{text}");
    }
    assert!(when(home.set("HA_URL", "").set("TZ", "UTC"), "5pm").starts_with("2035-07-01T17:00:00+02:00"));
}

#[test]
fn an_end_just_before_the_start_does_not_roll_over() {
    let home = Home::new();
    for (start, end) in [("friday 5pm", "friday 4pm"), ("march 9", "march 8"), ("march 9 5pm", "february 20 4pm")] {
        home.refused(&format!("calendar-ctl add Slip --start '{start}' --end '{end}'"), 2).says("before it starts");
    }
    for (start, end) in [("2035-12-28", "january 3"), ("2035-03-09", "december 1"), ("2035-03-17", "friday")] {
        home.ok(&format!("calendar-ctl add Trip --start '{start}' --end '{end}' --dry-run"));
    }
}

#[test]
fn a_series_ends_on_a_date() {
    let home = Home::new();
    let add = "calendar-ctl add Pottery --start 2035-03-06T19:00:00 --repeat 'FREQ=WEEKLY;UNTIL=20350320'";
    home.ok(add);
    assert_eq!(times(&home, "Pottery", "").len(), 3);
    home.refused(add, 0).prints("unchanged");
    home.refused(&add.replace("20350320", "20350301"), 2);
}

#[test]
fn the_same_event_from_several_commands_at_once_is_added_once() {
    let home = Home::new();
    let command = || home.command("calendar-ctl add Recital --start 2035-05-04T18:00:00");
    let running: Vec<_> = (0..6).map(|_| command().stdout(std::process::Stdio::null()).spawn().unwrap()).collect();
    assert!(running.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(times(&home, "Recital", "").len(), 1);
    home.ok("calendar-ctl delete Recital --on 2035-05-04");
}
