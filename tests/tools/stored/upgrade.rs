//! Every kind of file that commit 2fe2e49 stored still opens, with all that it holds. See `write-sample`.

use std::fmt::Debug;

use characters::{Profile, SatelliteMap, Voice};
use schedule::history::RunRecord;
use schedule::job::Job;
use schedule::reminder::Reminder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{lay_out, sample};
use crate::support::Home;
use crate::support::stand_in::StandIn;
use crate::vtube::studio::Studio;

/// Fills a home with both folders of the sample.
fn restore(home: Home) -> Home {
    let mut files = sample("sample-home");
    files.extend(
        sample("sample").into_iter().map(|(path, bytes)| (std::path::Path::new("homeai-data").join(path), bytes)),
    );
    let root = home.path("").canonicalize().unwrap();
    for bytes in files.values_mut() {
        if let Ok(text) = str::from_utf8(bytes) {
            *bytes = text.replace("/SAMPLE_HOME", root.to_str().unwrap()).into_bytes();
        }
    }
    lay_out(&root, &files);
    home
}

fn upgraded_home() -> Home {
    restore(Home::with_house(demo_house::House::for_tests()))
}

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
    let mut home = upgraded_home();
    let comfyui = StandIn::start();
    let runtime = home.path("runtime").canonicalize().unwrap();
    home.set("CLAUDE_CONFIG_DIR", runtime.to_str().unwrap()).set("HOMEAI_COMFYUI_URL", comfyui.url());
    let ask = |line: &str| home.ok(&format!("{line} --json")).json();
    let count = |line: &str| ask(line).as_array().unwrap().len();
    for (path, bytes) in sample("sample") {
        let (path, text) = (path.to_str().unwrap(), String::from_utf8_lossy(&bytes));
        let values =
            || serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect::<Vec<Value>>();
        let list = |key: &str| values()[0][key].as_array().unwrap().clone();
        match path {
            "active-mode.json" => understood::<modes::Policy>(&values()),
            "active-tts-voice.json" => understood::<Voice>(&values()),
            "characters/aria.json" => understood::<Profile>(&values()),
            "house.json" => understood::<command::HouseLocation>(&values()),
            "satellite-map.json" => understood::<SatelliteMap>(&values()),
            "conversations/main.json" => {
                understood::<agent::Conversation>(&values());
                home.ok("agent-ctl show").prints("turn on the porch light").prints("(not run)");
            }
            "actions.log" => {
                understood::<hass::log::Line>(&values());
                // The log also shows the write in `.sending/`.
                assert_eq!(count("ha-ctl log --limit 1000"), values().len() + 1);
            }
            "job-history.jsonl" => {
                understood::<RunRecord>(&values());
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
            "conversations/slack-D1.json" => {
                understood::<agent::Conversation>(&values());
                home.ok("agent-ctl show slack-D1").prints("turn on the bed light");
            }
            "slack-seen.json" => understood::<Vec<String>>(&values()),
            ".sending/0" => understood::<hass::log::Line>(&values()),
            "connections.json" => {
                home.ok("homeai disconnect claude");
                assert_eq!(super::files_in(&home.path("runtime")), [].into());
            }
            "routed/money.local" => {
                home.ok("homeai prepare-turn --conversation money").prints("this conversation stays local");
            }
            "image-presets/ink.json" => drop(home.ok("gaze-ctl presets").prints("ink")),
            // These are written for people and other programs, and never read.
            _ if path.starts_with("images/") || path.starts_with("snapshots/") => {}
            "logs/commands.log" => assert!(values().iter().all(|line| line["event"].is_string())),
            _ => {
                let note = path.strip_prefix("workspace/").unwrap_or_else(|| panic!("nothing opens {path}"));
                assert_eq!(home.ok(&format!("memory-ctl get {note}")).stdout, text);
            }
        }
    }
}

#[test]
fn jobs_keep_what_was_confirmed_and_who_added_them() {
    let home = upgraded_home();
    let confirmed = |job: &str| home.ok(&format!("schedule-ctl show {job} --json")).json()["confirmed"].to_string();
    assert!(confirmed("Door").contains("lock.front_door") && confirmed("Morning").contains("cover.garage_door"));

    // Only Door and Kids become due. Door needs its stored confirmation, and the log has to name the author of Kids.
    home.call("lock.unlock", json!({"entity_id": "lock.front_door"}));
    let mut file: Value = serde_json::from_str(&home.read("homeai-data/jobs.json")).unwrap();
    let jobs = file["jobs"].as_array_mut().unwrap();
    jobs.retain(|job| job["name"] == "Door" || job["name"] == "Kids");
    for job in jobs.iter_mut().map(|job| job.as_object_mut().unwrap()) {
        job.retain(|key, _| !["paused_until", "after", "announce"].contains(&key.as_str()));
        job["when"] = json!({"kind": "once", "at": kit::clock::Clock::System.now()});
    }
    home.write("homeai-data/jobs.json", &json!({"jobs": file["jobs"]}).to_string());
    home.write("homeai-data/reminders.json", "[]");
    assert_eq!(home.ok("schedule-ctl tick").column(3), ["done", "done"]);
    assert_eq!(home.state("lock.front_door"), "locked");
    assert!(home.read("homeai-data/actions.log").lines().rev().take(3).any(|line| line.contains("kids")));
}

#[test]
fn a_write_that_was_cut_short_reaches_the_log() {
    let home = upgraded_home();
    home.ok("ha-ctl toggle light.porch");
    assert!(home.read("homeai-data/actions.log").contains("its outcome is not on record"));
    assert!(!home.path("homeai-data/.sending/0").exists());
}

#[test]
fn the_policy_hooks_and_skills_still_apply() {
    let mut home = upgraded_home();
    home.ok("homeai hooks check").prints("command-logger").prints("no-music");
    home.refused("music-ctl volume 10 --player media_player.living_room", 4).says("no music");
    home.ok("skill-ctl run greeter");
    // An update needs the install record, which names the source and tells edited files from unedited ones.
    home.write("source/greeter/scripts/run.sh", "echo updated");
    home.ok("skill-ctl update greeter");
    home.ok("skill-ctl run greeter").prints("updated");

    home.set("HOMEAI_AGENT", "kids");
    home.refused("ha-ctl unlock 'front door' --force", 4).says("kids");
    home.refused("skill-ctl run greeter", 4);
}

#[test]
fn the_stored_tokens_are_used() {
    let (mut home, studio) = (upgraded_home(), Studio::start());
    // The servers of the sample are gone, so this test's own take their addresses.
    let tokens: Value = serde_json::from_str(&home.read(".config/homeai/vtube-tokens.json")).unwrap();
    let old_studio = tokens.as_object().unwrap().keys().next().unwrap();
    let new_studio = net::Url::parse(&studio.url).unwrap().to_string();
    home.write(".config/homeai/vtube-tokens.json", &tokens.to_string().replace(old_studio, &new_studio));
    studio.world().token = Some("sample-token");
    home.set("HOMEAI_VTUBE_URL", &studio.url).ok("vtube-ctl hotkeys");

    home.configure(&home.read(kit::settings::OWN_FILE).replace("sample-token", &home.admin_token));
    home.set("HA_TOKEN", "").ok("ha-ctl test");
}

#[test]
fn memories_are_found_by_meaning_with_the_old_index() {
    let home = restore(Home::with_models_and_own_house());
    assert_eq!(home.ok("memory-ctl search rubbish --json").json()[0]["content"], "The bins go out on Monday");
}
