use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{listening_home, next_text};
use crate::support::{Home, bridge, eventually};

fn all(home: &Home) -> Vec<Value> {
    home.ok("calendar-ctl reminders --all --json").json().as_array().unwrap().clone()
}

#[test]
fn reminders_are_set_listed_put_off_and_cancelled() {
    let home = Home::new();
    for when in ["in 30 minutes", "at 5pm", "tomorrow 9am", "in 1 hour 30 minutes", "at sunset"] {
        home.ok(&format!("calendar-ctl remind 'Call mum' --at '{when}'")).prints("(Europe/Berlin): Call mum");
    }
    home.ok("calendar-ctl remind Pills --at 'every weekday at 7:30am'")
        .prints("07:30")
        .prints("then every weekday at 07:30");
    home.ok("calendar-ctl remind Gate --at '2035-06-01 08:00' --tz Asia/Tokyo")
        .prints("Fri 1 Jun 2035 08:00 JST (Asia/Tokyo)");
    assert_eq!(home.ok("calendar-ctl snooze gate --for 1h --json").json()["due_at"], "2035-06-01T09:00:00+09:00");
    assert_eq!(all(&home).iter().filter(|reminder| reminder["repeat"].is_null()).count(), 6);

    home.run("calendar-ctl cancel-reminder 'call mum'").exits(5);
    home.ok(&format!("calendar-ctl cancel-reminder {}", all(&home)[0]["id"].as_str().unwrap()));
    for bad in ["yesterday at 5pm", "tomorrow at 7", "whenever"] {
        home.run(&format!("calendar-ctl remind x --at '{bad}'")).exits(2);
    }
    assert_eq!(all(&home).len(), 6);
}

#[test]
fn forty_added_at_once_by_twenty_processes_are_each_spoken_once() {
    let (home, heard) = listening_home();
    let _daemons = (home.serve(), home.start_daemon());
    let commands: Vec<_> = (0..20)
        .map(|n| [n, n + 20].map(|n| home.command(&format!("calendar-ctl remind n{n} --at 'in 1 second'"))))
        .collect();
    std::thread::scope(|scope| {
        for two in commands {
            scope.spawn(|| two.map(|mut command| assert!(command.output().unwrap().status.success())));
        }
    });
    eventually("all are delivered", || {
        home.ok("schedule-ctl tick");
        all(&home).iter().filter(|reminder| reminder["status"] == "delivered").count() == 40
    });
    // On a busy machine some are called late.
    let mut texts: Vec<_> =
        heard.try_iter().map(|body| body["text"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned()).collect();
    texts.sort_by_key(|text| text[1..].parse::<u8>().unwrap());
    assert_eq!(texts, (0..40).map(|n| format!("n{n}")).collect::<Vec<_>>());
}

#[test]
fn one_that_another_program_writes_is_noticed_and_called_late() {
    let (home, heard) = listening_home();
    let _daemon = home.serve();
    home.write(
        "homeai-data/reminders.json",
        &json!({"reminders": [{"message": "Bins", "due_at": "2020-01-01T09:00:00"}], "v": 2}).to_string(),
    );
    assert!(next_text(&heard).ends_with("days late: Bins"));
    eventually("it is marked", || all(&home)[0]["late"] == true);
    assert!(home.read("homeai-data/reminders.json").contains("\"v\": 2"));
    home.ok("calendar-ctl snooze --for 1s");
    assert!(next_text(&heard).ends_with(": Bins"));
}

#[test]
fn a_failed_delivery_is_listed_with_its_reason_and_tried_again() {
    let (home, tries) = (Home::new(), AtomicUsize::new(0));
    let (settings, heard) = bridge(move || if tries.fetch_add(1, Ordering::SeqCst) == 0 { 500 } else { 200 });
    home.configure(&settings);
    home.write("homeai-data/reminders.json", r#"[{"message": "Oven", "due_at": "2020-01-01T09:00:00Z"}]"#);
    home.run("schedule-ctl tick").exits(1).says("HTTP 500");
    home.ok("calendar-ctl reminders").prints("retrying").prints("HTTP 500");
    let _daemon = home.serve();
    eventually("it is delivered", || all(&home)[0]["status"] == "delivered");
    assert_eq!(heard.try_iter().count(), 2);
}

#[test]
fn after_ten_minutes_of_failure_the_house_gets_a_notification() {
    let home = Home::new();
    home.configure(&bridge(|| 500).0);
    let long_ago = "2020-01-01T09:00:00Z";
    home.write(
        "homeai-data/reminders.json",
        &json!([{"message": "Oven", "due_at": long_ago, "retry": {"since": long_ago, "at": long_ago}}]).to_string(),
    );
    home.ok("schedule-ctl tick").prints("left as a notification");
    assert_eq!(home.tap.take().writes[0]["domain"], "persistent_notification");
    home.ok("calendar-ctl reminders").prints("failed, left as a notification").prints("500");
    home.run("ha-ctl undo").exits(5);
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    let (home, _heard) = listening_home();
    home.write("homeai-data/reminders.json", "{\"reminders\": [");
    for line in ["calendar-ctl remind x --at 'in 1 hour'", "calendar-ctl reminders", "schedule-ctl tick"] {
        home.run(line).exits(1).says("does not parse");
    }
    assert_eq!(home.read("homeai-data/reminders.json"), "{\"reminders\": [");
}
