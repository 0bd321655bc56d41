//! The sample data folder, and files that other programs have written.

use std::fmt::Debug;

use characters::{Places, Profile, Voice};
use schedule::history::Record;
use schedule::job::Job;
use schedule::reminder::Reminder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{furnished_home, sample};

/// Checks that `T` knows every field of each record, and writes it back as it was.
fn understood<T: Debug + DeserializeOwned + Serialize>(records: &[Value]) {
    assert!(!records.is_empty());
    for record in records {
        let typed: T = serde_json::from_value(record.clone()).unwrap_or_else(|error| panic!("{error}: {record}"));
        assert_eq!(json!(typed), *record);
        let shown = format!("{typed:?}");
        assert!(!shown.contains("others: {\"") && !shown.contains("rest: {\""), "a field is not ours: {shown}");
    }
}

#[test]
fn every_field_of_every_record_of_the_sample_is_read() {
    let home = furnished_home();
    let ask = |line: &str| home.ok(&format!("{line} --json")).json();
    let count = |line: &str| ask(line).as_array().unwrap().len();
    for (path, bytes) in sample() {
        let (path, text) = (path.to_str().unwrap(), String::from_utf8(bytes).unwrap());
        let values =
            || serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect::<Vec<Value>>();
        let list = |key: &str| values()[0][key].as_array().unwrap().clone();
        match path {
            "active-mode.json" => understood::<modes::Policy>(&values()),
            "active-tts-voice.json" => understood::<Voice>(&values()),
            "characters/aria.json" => understood::<Profile>(&values()),
            "house.json" => understood::<command::HouseLocation>(&values()),
            "satellite-map.json" => understood::<Places>(&values()),
            "conversations/main.json" => {
                understood::<agent::Conversation>(&values());
                home.ok("agent-ctl show").prints("turn on the porch light").prints("(not run)");
            }
            "actions.log" => {
                understood::<hass::log::Line>(&values());
                assert_eq!(count("ha-ctl log --limit 1000"), values().len());
            }
            "job-history.jsonl" => {
                understood::<Record>(&values());
                assert_eq!(count("schedule-ctl history"), values().len());
            }
            "jobs.json" => {
                understood::<Job>(&list("jobs"));
                assert_eq!(count("schedule-ctl list"), list("jobs").len());
                home.ok("schedule-ctl show Later").prints("2098-01-01");
            }
            "reminders.json" => {
                understood::<Reminder>(&list("reminders"));
                assert_eq!(count("calendar-ctl reminders --all"), list("reminders").len());
            }
            "memories/general.json" | "memories/personal/aria.json" => {
                let scope = if path.contains("personal") { "personal" } else { "general" };
                let read = |it: &Value| json!({"id": it["id"], "content": it["content"], "category": it["category"], "createdAt": it["created_at"]});
                let listed = ask(&format!("memory-ctl list --type {scope}"));
                assert_eq!(listed.as_array().unwrap().iter().map(read).collect::<Vec<_>>(), list("memories"));
            }
            "routines/bedtime.json" => {
                let mut shown = ask("routine-ctl show bedtime");
                shown.as_object_mut().unwrap().remove("last_detached_run");
                assert_eq!([shown], values()[..]);
                home.ok("routine-ctl run bedtime --dry-run");
            }
            "routines/.runs/bedtime.json" => {
                assert_eq!(ask("routine-ctl show bedtime")["last_detached_run"], values()[0])
            }
            // It is written for other programs, and never read.
            "logs/commands.log" => assert!(values().iter().all(|line| line["event"].is_string())),
            _ => {
                let note = path.strip_prefix("workspace/").unwrap_or_else(|| panic!("nothing opens {path}"));
                assert_eq!(home.ok(&format!("memory-ctl get {note}")).stdout, text);
            }
        }
    }
}

#[test]
fn other_programs_numbers_keep_their_digits_in_every_file() {
    const THEIRS: &str = r#""theirs":[123456789012345678901234567890,0.10000000000000000000001,1e2]"#;
    let home = furnished_home();
    let routine = r#"routine-ctl create-routine bedtime --force --steps '[{"type": "delay", "seconds": 1}]'"#;
    for (file, line) in [
        ("satellite-map.json", "character-ctl map hall.local aria"),
        ("active-tts-voice.json", "character-ctl switch default"),
        ("satellite-map.json", "character-ctl switch aria"),
        ("active-mode.json", "mode-ctl auto"),
        ("house.json", "ha-ctl test"),
        ("jobs.json", "schedule-ctl disable Later"),
        ("reminders.json", "calendar-ctl snooze Tea"),
        ("routines/bedtime.json", routine),
        ("memories/general.json", "memory-ctl add general 'The boiler is in the loft'"),
    ] {
        // At the top of the file, and in each of its entries.
        let (file, entry) = (format!("homeai-data/{file}"), r#""id":"#);
        let planted =
            home.read(&file).replacen('{', &format!("{{{THEIRS},"), usize::from(!home.read(&file).contains("theirs")));
        let planted = planted.replace(entry, &format!("{THEIRS},{entry}"));
        home.write(&file, &planted);
        home.ok(line);
        let count = |text: &str| text.replace(char::is_whitespace, "").matches(THEIRS).count();
        assert_ne!(home.read(&file), planted, "{line}");
        assert_eq!(count(&home.read(&file)), count(&planted), "{line}: {}", home.read(&file));
    }
    home.write("homeai-data/characters/bo.json", r#"{"tts": {"seed": 98765432109876543210987}}"#);
    home.ok("character-ctl switch bo");
    assert!(home.read("homeai-data/active-tts-voice.json").contains("98765432109876543210987"));
}

#[test]
fn markdown_means_the_same_with_any_line_ending() {
    let home = furnished_home();
    let read = |ending: &str| {
        let page = "---\ndescription: A skill\nrequires:\n  env: [KEY]\n---\n# Bins\n\n- Paper\n- Glass\n"
            .replace('\n', ending);
        home.write(".openclaw/skills/s/SKILL.md", &page);
        home.write("homeai-data/workspace/USER.md", &page);
        ["skill-ctl describe s --json", "memory-ctl search paper --json"].map(|line| home.ok(line).json())
    };
    let clean = read("\n");
    assert_eq!([&clean[0]["state"], &clean[1][0]["content"]], ["lacking", "Paper"]);
    assert!(read("\r\n") == clean && read("\r") == clean);
}
