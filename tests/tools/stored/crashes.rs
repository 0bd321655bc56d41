//! Each write to the disk, killed or out of space part of the way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::Utc;
use serde_json::json;

use super::faults::{Fault, Plan, by_size, by_step};
use super::{Files, files_in, furnished_home, lay_out, run_under};
use crate::support::{Home, bridge};

/// Commands that change one file or folder.
const SINGLE: &[&str] = &[
    "memory-ctl add general 'The boiler is in the loft'",
    "memory-ctl add personal 'Plays the oboe' --character-id default",
    "memory-ctl delete m_1 --character-id bo",
    "memory-ctl write user 'Is left-handed.'",
    "memory-ctl write soul 'Be kind.' --replace",
    "character-ctl create Cleo",
    "character-ctl map hall.local bo",
    "mode-ctl auto",
    "calendar-ctl remind Oven --at '2099-05-01 9am'",
    "calendar-ctl cancel-reminder 'Said as: every 2 hours'",
    "schedule-ctl add --cron '0 7 * * *' -- ha-ctl on light.porch",
    "schedule-ctl remove Later",
    r#"routine-ctl create-routine Bedtime --force --steps '[{"type": "delay", "seconds": 1}]'"#,
    "ha-ctl config init --force --no-interactive --url http://127.0.0.1:9 --token other",
    "skill-ctl disable kept",
    "skill-ctl install source/kept --name copy",
    "skill-ctl pack kept",
    "skill-ctl remove kept",
];

/// Commands that change several. Running one again finishes it.
const SEVERAL: &[&str] = &[
    "character-ctl switch bo",
    "memory-ctl import in.jsonl",
    "routine-ctl delete-routine bedtime",
    "skill-ctl update kept",
];

fn home() -> Home {
    let home = furnished_home();
    home.write("homeai-data/characters/bo.json", r#"{"tts": {"engine": "qwen3"}}"#);
    home.write("homeai-data/memories/personal/bo.json", r#"[{"id": "m_1", "content": "Owes a tenner"}]"#);
    home.write("in.jsonl", "{\"content\": \"One\"}\n{\"content\": \"Two\", \"character_id\": \"bo\"}\n");
    crate::skill::add(&home, "source/kept", "", &[("old.sh", "true"), ("scripts/run.sh", "true")]);
    home.ok(&format!("skill-ctl install {}", home.path("source/kept").display()));
    std::fs::remove_file(home.path("source/kept/old.sh")).unwrap();
    crate::skill::add(&home, "source/kept", "version: 2\n", &[("new/long.txt", &"text ".repeat(400))]);
    home
}

/// What readers see, without the ids and times that differ from run to run.
fn visible(files: &Files) -> BTreeMap<PathBuf, String> {
    let masked = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        let parts: Vec<_> = text.split('"').collect();
        let varies = |at: usize| at > 1 && ["id", "createdAt", "after"].contains(&parts[at - 2]);
        (0..parts.len()).map(|at| if varies(at) { "" } else { parts[at] }).collect::<Vec<_>>().join("'")
    };
    let is_seen = |path: &PathBuf| {
        !path.iter().any(kit::store::is_pending_file) && path.extension().is_none_or(|it| it != "lock")
    };
    files.iter().filter(|(path, _)| is_seen(path)).map(|(path, bytes)| (path.clone(), masked(bytes))).collect()
}

#[track_caller]
fn assert_no_litter(home: &Home, case: &str) {
    let is_litter = |path: &PathBuf| {
        path.iter().any(|name| kit::store::is_pending_file(name) || name == ".running" || name == ".sending")
    };
    assert_eq!(files_in(&home.path("")).into_keys().find(is_litter), None, "{case}");
}

fn commands(plan: Plan) {
    let home = home();
    let (root, start) = (home.path(""), files_in(&home.path("")));
    let now = || visible(&files_in(&root));
    for line in SINGLE.iter().chain(SEVERAL) {
        let faults = plan(&home, line);
        let run = || run_under(&["env"], &home, line);
        lay_out(&root, &start);
        let (before, clean, after) = (now(), run(), now());
        assert!(clean.status.success() && before != after, "{line}: {clean:?}");
        let mut was_stopped = false;
        for fault in faults {
            lay_out(&root, &start);
            let (output, left) = (fault.run(&home, line), now());
            let case = format!("{line}, {fault:?}: {output:?}");
            was_stopped |= !output.status.success();
            for path in before.keys().chain(after.keys()).chain(left.keys()) {
                assert!([before.get(path), after.get(path)].contains(&left.get(path)), "{path:?} is spoilt by {case}");
            }
            assert!(left == after || !output.status.success(), "false success of {case}");
            let is_one_step = SINGLE.contains(line) || line.starts_with("character-ctl") && !fault.kills();
            assert!(!is_one_step || left == before || left == after, "half done by {case}");
            if left != after {
                let again = run();
                assert!(again.status.success() && now() == after, "{again:?} does not finish {case}");
            }
            if line.starts_with("skill-ctl remove") {
                home.ok("skill-ctl new next");
            }
            assert_no_litter(&home, &case);
        }
        assert!(was_stopped || line.contains("remove") || line.contains("delete-routine"), "no fault hit {line}");
        lay_out(&root, &start);
    }
}

/// A job runs at most once, and a reminder is spoken at least once.
fn engine(plan: Plan) {
    let (home, (speech, heard)) = (furnished_home(), bridge(|| 200));
    home.configure(&format!("timezone = 'UTC'\n{speech}"));
    let (root, start, tick) = (home.path(""), files_in(&home.path("")), "schedule-ctl tick");
    let reset = || {
        lay_out(&root, &start);
        let (when, command) = (json!({"kind": "once", "at": Utc::now()}), ["ha-ctl", "say", "Job"]);
        let job = json!({"id": "the-job", "tz": "UTC", "when": when, "command": command});
        home.write("homeai-data/jobs.json", &json!([job]).to_string());
        home.write("homeai-data/reminders.json", &json!([{"message": "Tea", "due_at": Utc::now()}]).to_string());
        heard.try_iter().count();
    };
    reset();
    for fault in plan(&home, tick) {
        reset();
        let output = fault.run(&home, tick);
        let case = format!("{fault:?}: {output:?}");
        home.ok(tick);
        let said: Vec<_> = heard.try_iter().map(|body| body["text"].to_string()).collect();
        let count = |word: &str| said.iter().filter(|text| text.contains(word)).count();
        assert!(count("Job") <= 1 && (1..=2).contains(&count("Tea")), "{said:?} after {case}");
        assert_eq!(home.ok("calendar-ctl reminders --all --json").json()[0]["status"], "delivered", "{case}");
        let history = home.ok("schedule-ctl history the-job --json").json();
        let was_reported = !fault.kills() && !output.stderr.is_empty();
        assert!(history.as_array().unwrap().len() == 1 || was_reported, "{history} after {case}");
        assert!(count("Job") == 1 || history[0]["status"] == "interrupted", "{history} after {case}");
        assert_no_litter(&home, &case);
    }
}

/// A write that was sent has one line, and is the one that `undo` puts back.
fn action_log(plan: Plan) {
    let (home, toggle) = (furnished_home(), "ha-ctl toggle light.porch");
    let logged = || home.ok("ha-ctl log --json").json().as_array().unwrap().len();
    let padding = format!("{}\n", "earlier ".repeat(400));
    let past_the_stub = [true, false].map(|kills| Fault::Size { blocks: 3, kills });
    for fault in plan(&home, toggle).into_iter().chain(past_the_stub) {
        home.write("homeai-data/actions.log", &padding);
        home.ok("ha-ctl toggle light.bed_light");
        let (porch, bed) = (home.state("light.porch"), home.state("light.bed_light"));
        let case = format!("{fault:?}: {:?}", fault.run(&home, toggle));
        let lines = logged();
        if home.state("light.porch") == porch {
            assert!(lines <= 2, "{case}");
            home.ok(toggle);
        } else {
            assert_eq!(lines, 2, "{case}");
            home.ok("ha-ctl undo");
            assert_eq!((home.state("light.porch"), home.state("light.bed_light")), (porch, bed), "{case}");
        }
        assert_eq!(logged(), lines + 1, "{case}");
        assert_eq!(home.read("homeai-data/actions.log").matches("\"event\"").count(), lines + 1, "{case}");
        assert_no_litter(&home, &case);
    }
}

/// What was said is only ever lost to `delete`, which leaves nothing of it.
fn conversations(plan: Plan) {
    const TRIP: &str = "homeai-data/conversations/trip.json";
    let home = furnished_home();
    home.ok(&format!("agent-ctl ask -c trip 'turn on the {}bed light'", "the ".repeat(30)));
    home.ok("agent-ctl ask -c trip 'toggle the ceiling lights'");
    let (root, start) = (home.path(""), files_in(&home.path("")));
    let stored_files = || files_in(&home.path("homeai-data/conversations"));
    let holds = |words: &str| stored_files().values().any(|bytes| String::from_utf8_lossy(bytes).contains(words));
    let is_there = || home.path(TRIP).exists();
    let lines: [(_, &dyn Fn() -> bool); 3] = [
        ("agent-ctl ask -c trip 'turn off the bed light'", &|| home.read(TRIP).contains("turn off the bed light")),
        ("agent-ctl ask -c trip /new", &|| !is_there()),
        ("agent-ctl delete trip", &|| !holds("the the")),
    ];
    for (line, is_done) in lines {
        lay_out(&root, &start);
        for fault in plan(&home, line) {
            lay_out(&root, &start);
            let output = fault.run(&home, line);
            let case = format!("{line}, {fault:?}: {output:?}");
            assert!(is_done() || !output.status.success(), "false success of {case}");
            assert_eq!(home.ok("agent-ctl list").stderr, "", "{case}");
            assert!(holds("the the") || line.contains("delete"), "lost by {case}");
            if !is_done() {
                home.ok(line);
                assert!(is_done(), "{case}");
                assert_eq!(stored_files().contains_key(Path::new(".trip.json.lock")), is_there(), "{case}");
            }
            assert!(!stored_files().keys().any(|path| kit::store::is_pending_file(path.as_os_str())), "{case}");
        }
        lay_out(&root, &start);
        home.ok(line);
        assert_eq!(stored_files().contains_key(Path::new(".trip.json.lock")), is_there(), "{line}");
    }
}

/// Whatever becomes of the cache of vectors, the next search finds by meaning what the files hold.
fn index(plan: Plan) {
    let home = Home::with_models();
    home.configure("[memory]\nrerank = false");
    let (add, search) =
        ("memory-ctl add general 'The bins go out on Monday'", "memory-ctl search 'garbage collection day'");
    home.ok("memory-ctl add general 'Takes coffee black'");
    let (root, start) = (home.path(""), files_in(&home.path("")));
    for fault in plan(&home, add) {
        lay_out(&root, &start);
        let case = format!("{fault:?}: {:?}", fault.run(&home, add));
        if !home.read("homeai-data/memories/general.json").contains("bins") {
            home.ok(add);
        }
        home.ok(search).prints("bins");
        assert_no_litter(&home, &case);
    }
}

#[test]
fn an_index_that_is_cut_short_changes_no_result() {
    index(by_size);
}

#[test]
fn a_command_whose_file_is_cut_short_loses_nothing() {
    commands(by_size);
}

#[test]
fn an_engine_or_a_log_whose_file_is_cut_short_loses_nothing() {
    engine(by_size);
    action_log(by_size);
}

#[test]
fn a_conversation_that_is_cut_short_loses_nothing() {
    conversations(by_size);
}

#[test]
#[ignore = "needs strace"]
fn a_kill_or_a_full_disk_at_any_step_loses_nothing() {
    action_log(by_step);
    conversations(by_step);
    engine(by_step);
    index(by_step);
    commands(by_step);
}
