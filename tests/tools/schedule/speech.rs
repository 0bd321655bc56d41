//! The queue of each speaker.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Home, bridge};

#[test]
fn a_bridge_gets_one_text_at_a_time_from_all_processes() {
    let (home, speaking) = (Home::new(), AtomicUsize::new(0));
    let (settings, heard) = bridge(move || {
        let is_alone = speaking.fetch_add(1, Ordering::SeqCst) == 0;
        std::thread::sleep(Duration::from_millis(10));
        speaking.fetch_sub(1, Ordering::SeqCst);
        if is_alone { 200 } else { 503 }
    });
    home.configure(&format!("timezone = 'UTC'\n{settings}"));
    let reminders: Vec<_> =
        (0..20).map(|n| json!({"message": format!("r{n}"), "due_at": chrono::Utc::now()})).collect();
    home.write("homeai-data/reminders.json", &json!(reminders).to_string());
    let commands: Vec<_> = ["schedule-ctl tick", "ha-ctl say a", "ha-ctl say b"].map(|line| home.command(line)).into();
    std::thread::scope(|scope| {
        for mut command in commands {
            scope.spawn(move || assert!(command.output().unwrap().status.success()));
        }
    });
    assert_eq!(heard.try_iter().count(), 22);
}

#[test]
fn a_player_gets_time_to_finish_before_the_next_text() {
    let (home, began) = (Home::new(), Instant::now());
    home.ok("ha-ctl say One --player bedroom");
    home.ok("ha-ctl say Two --player bedroom");
    assert!(began.elapsed() >= Duration::from_secs(1));
}
