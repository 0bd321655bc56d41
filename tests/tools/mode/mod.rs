//! `mode-ctl`.

use kit::text::command_line;
use serde_json::{Value, json};

use crate::support::Home;

const FILE: &str = "homeai-data/active-mode.json";
const CODING: &str = "Write a Python function that reverses a linked list";

/// Where a request goes, and its category.
#[track_caller]
fn route(home: &Home, text: &str) -> String {
    home.ok(&command_line(["mode-ctl", "route", text])).stdout.split('\t').take(2).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_status_says_in_its_first_line_whether_anything_can_leave() {
    let home = Home::new();
    let summary = |line: &str| home.ok(line).stdout.lines().next().unwrap().to_owned();
    assert!(summary("mode-ctl status").starts_with("Nothing can leave"));
    assert!(summary("mode-ctl public").ends_with("all but those about finance, health, passwords, personal"));
    assert!(summary("mode-ctl set-provider openai").contains("for openai/"));
    assert!(summary("mode-ctl private").starts_with("Nothing can leave"));
    assert!(summary("mode-ctl override coding public").ends_with("those about coding"));
    assert!(summary("mode-ctl private").starts_with("Nothing can leave"));
    home.ok("mode-ctl list-overrides").prints("coding\tlocal\tsuspended");
    home.ok("mode-ctl clear-override coding");
    home.ok("mode-ctl list-overrides").prints("coding\tlocal\tmode");
    home.run("mode-ctl override helth private").exits(2).says("health");
}

#[test]
fn the_file_keeps_what_other_programs_put_in_it() {
    let home = Home::new();
    home.write(FILE, "\u{feff}{\"mode\": \"auto\",\r\n \"overrides\": {\"games\": \"public\"}, \"theme\": 1}");
    home.ok("mode-ctl override health private");
    let expected = json!({
        "mode": "auto", "cloud_provider": "anthropic", "overrides": {"games": "public", "health": "private"}, "theme": 1,
    });
    assert_eq!(serde_json::from_str::<Value>(&home.read(FILE)).unwrap(), expected);
}

#[test]
fn a_damaged_file_means_local_and_is_left_alone() {
    let home = Home::new();
    for text in ["{\"mode\": \"public\"", "{\"mode\": \"open\"}"] {
        home.write(FILE, text);
        home.ok("mode-ctl status").prints("Nothing can leave").says("active-mode.json");
        assert_eq!(route(&home, CODING), "local unknown");
        assert_ne!(home.run("mode-ctl public").says("active-mode.json").code, 0);
        assert_eq!(home.read(FILE), text);
    }
}

#[test]
fn without_the_classifier_everything_stays() {
    let home = Home::new();
    home.ok("mode-ctl public").says("model install");
    assert_eq!(route(&home, CODING), "local unknown");
    assert_eq!(route(&home, "format 4111 1111 1111 1111 nicely"), "local finance");
}

#[test]
fn a_local_model_that_runs_elsewhere_is_refused() {
    let home = Home::new();
    home.configure("[models]\nlocal = 'ollama/gpt-oss:120b-cloud'");
    home.run("mode-ctl route hello").exits(2).says("not a model that runs in the home");
}

#[test]
#[ignore = "downloads the models"]
fn each_mode_sends_out_what_it_says() {
    let home = Home::with_models();
    let requests = [CODING, "Turn on the kitchen lights", "My knee has been swollen since Monday, should I worry?"];
    for (mode, expected) in [
        ("status", ["local coding", "local home", "local health"]),
        ("auto", ["cloud coding", "local home", "local health"]),
        ("public", ["cloud coding", "cloud home", "local health"]),
        ("override coding private", ["local coding", "cloud home", "local health"]),
    ] {
        home.ok(&format!("mode-ctl {mode}"));
        assert_eq!(requests.map(|text| route(&home, text)), expected, "{mode}");
    }
}

#[test]
#[ignore = "downloads the models"]
fn everyday_requests_leave_in_public_mode() {
    let home = Home::with_models();
    home.ok("mode-ctl public");
    for text in
        ["Which is the longest river in Peru?", "I would like the bed light to shine.", "Why is my bread dense?"]
    {
        assert!(route(&home, text).starts_with("cloud"), "{text}");
    }
}

#[test]
#[ignore = "downloads the models"]
fn a_sensitive_part_or_doubt_keeps_a_request_local() {
    let home = Home::with_models();
    home.ok("mode-ctl public");
    home.ok("mode-ctl override home private");
    let padding = "Sort this list in Python. ".repeat(100);
    for text in [
        format!("{padding}By the way, my doctor says that my tumour has grown. {padding}"),
        format!("{CODING} and logs in with DB_PASSWORD='green tulip'"),
        "Ich habe seit Tagen Schmerzen in der Brust".into(),
        "我的银行密码是多少".into(),
        "Find a bakery near 12 Orchard Road".into(),
        "Water the ferns, as we are away until Sunday".into(),
        "Sort my prescriptions by length in Python".into(),
        "What is the usual dose of an SNRI?".into(),
        "Play some jazz and unlock the front door".into(),
        padding.repeat(20),
    ] {
        assert!(route(&home, &text).starts_with("local"), "{text:.80}");
    }
}

#[test]
#[ignore = "downloads the models"]
fn the_block_for_a_cloud_turn_leaves_out_what_is_private_however_it_is_filed() {
    let home = Home::with_models();
    home.ok("memory-ctl add general 'The kettle is in the pantry'");
    home.ok("memory-ctl add general 'The PIN for the pantry is 4711' --category fact");
    home.ok("memory-ctl add personal 'Likes the old kettle'");
    home.ok("memory-ctl write user 'Drinks tea'");
    home.ok("memory-ctl context 'the kettle in the pantry'").prints("4711").prints("Likes").prints("Drinks");
    let block = home.ok("memory-ctl context 'the kettle in the pantry' --cloud").stdout;
    assert_eq!(block, "## Memories that may bear on this\n- The kettle is in the pantry\n");
}

#[test]
fn going_private_works_when_nothing_can_be_written() {
    let home = Home::new().direct();
    home.write("homeai-data/active-mode.json", r#"{"mode": "public", "overrides": {"coding": "private"}}"#);
    let on_a_full_disk = |mode: &str| {
        let (ours, mut shell) = (home.command("homeai"), std::process::Command::new("/bin/sh"));
        shell.args(["-c", "ulimit -f 0; trap '' XFSZ; exec \"$0\" mode \"$1\""]).arg(ours.get_program()).arg(mode);
        shell.env_clear().envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.output().unwrap().status.code()
    };
    assert_eq!([on_a_full_disk("private"), on_a_full_disk("private"), on_a_full_disk("auto")], [0, 0, 1].map(Some));
    assert_eq!(home.ok("mode-ctl status --json").json()["mode"], "private");
    home.ok("mode-ctl auto").prints("coding local");
    assert!(!home.path("homeai-data/active-mode.suspended").exists());
}
