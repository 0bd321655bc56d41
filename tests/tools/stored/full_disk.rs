//! Reminders and the daemon on a disk that takes no more data.

use serde_json::json;

use super::run_within;
use crate::support::{Home, bridge};

const FULL: &str = "ulimit -f 0; trap '' XFSZ";

/// A reminder that is due, beside one that is due to be cleared away.
fn remind(home: &Home) {
    let spent = json!({"message": "Old", "due_at": "2020-01-01T09:00:00Z", "fired": true});
    let reminders = json!([spent, {"message": "Oven", "due_at": chrono::Utc::now()}]);
    home.write("homeai-data/reminders.json", &reminders.to_string());
}

#[test]
fn a_reminder_is_delivered_once_however_many_ticks_cannot_record_it() {
    let home = Home::new();
    home.configure("timezone = 'UTC'");
    remind(&home);
    for _ in 0..3 {
        assert_eq!(run_within(FULL, &home, "schedule-ctl tick").status.code(), Some(1));
    }
    assert_eq!(home.tap.take().writes.len(), 1);
    home.refused("schedule-ctl tick", 0);
    assert_eq!(home.ok("calendar-ctl reminders --all --json").json()[0]["status"], "delivered");
}

#[test]
fn the_daemon_starts_speaks_and_can_be_stopped() {
    let (home, (speech, heard)) = (Home::new(), bridge(|| 200));
    home.configure(&speech);
    remind(&home);
    std::thread::scope(|scope| {
        let daemon = scope.spawn(|| run_within(FULL, &home, "daemon"));
        let spoken = heard.recv_timeout(std::time::Duration::from_secs(30));
        home.ok("homeai daemon stop").prints("Stopped");
        assert!(spoken.unwrap()["text"].as_str().unwrap().ends_with("Oven"));
        assert!(daemon.join().unwrap().status.success());
    });
    assert_eq!(heard.try_iter().count(), 0);
}
