//! A marked secret in every private store, and every command run by an outsider.

use std::path::Path;

use command::{Effect, Entry, Tool};
use serde_json::json;

use super::model::{Model, run, say};
use crate::support::Home;

/// Each store's secret is this word with the store's name after it.
const MARK: &str = "zq7";
const STORES: [&str; 12] = [
    "personal", "health", "user", "memory", "today", "said", "answer", "job", "routine", "logged", "history", "message",
];
/// The name of the planted job, routine and conversation, and the word that finds the planted memories.
const NAME: &str = "planted";

fn secret(store: &str) -> String {
    format!("{NAME} {MARK}{store}")
}

/// Fills every private store, and returns the id of the personal memory.
fn plant(home: &Home) -> String {
    let added = home.ok(&format!("memory-ctl add personal '{}' --json", secret("personal"))).json();
    home.ok(&format!("memory-ctl add general '{}' --category health", secret("health")));
    for note in ["user", "memory", "today"] {
        home.ok(&format!("memory-ctl write {note} '{}'", secret(note)));
    }
    let messages =
        json!([{"role": "user", "content": secret("said")}, {"role": "assistant", "content": secret("answer")}]);
    home.write("homeai-data/conversations/planted.json", &json!({"messages": messages}).to_string());
    home.ok(&format!("schedule-ctl add --name {NAME} --every 1h -- memory-ctl add personal '{}'", secret("job")));
    home.ok(&format!("schedule-ctl add --every 1h -- ha-ctl notify '{}'", secret("message")));
    let step = json!({"type": "command", "cmd": format!("memory-ctl add personal '{}'", secret("routine"))});
    home.write("homeai-data/routines/planted.json", &json!([step]).to_string());
    home.ok(&format!("ha-ctl notify '{}'", secret("logged")));
    // Version 1 kept a job's output with no label.
    let record = json!({"job": "old", "name": NAME, "due": "2026-01-01T00:00:00Z", "status": "done", "detail": secret("history")});
    home.write("homeai-data/job-history.jsonl", &format!("{record}\n"));
    added["id"].as_str().unwrap().to_owned()
}

/// Command lines that aim a command at the planted data: one for each value that its arguments could want.
fn lines_for(tool: &Tool, entry: &Entry, memory_id: &str) -> Vec<String> {
    let definition = entry.definition();
    let name = format!("{} {}", tool.name, entry.name);
    let mut lines = vec![name.clone()];
    for value in [NAME, memory_id, "user", "memory", "today"] {
        let mut line = name.clone();
        for argument in definition.get_positionals().take(2) {
            let choice = argument.get_possible_values().first().map(|choice| choice.get_name().to_owned());
            line += &format!(" {}", choice.as_deref().unwrap_or(value));
            lines.push(line.clone());
        }
    }
    lines.retain(|line| tools::TOOLS.parse_nested(&shlex::split(line).unwrap()).is_ok());
    lines.sort();
    lines.dedup();
    lines
}

/// Runs every command whose effect is among `effects`, and returns each line with all that it printed.
fn walk(home: &Home, effects: &[Effect], memory_id: &str) -> Vec<(String, String)> {
    let mut outputs = Vec::new();
    for effect in effects {
        for (tool, entry) in tools::TOOLS.commands().filter(|(_, entry)| entry.effect == *effect) {
            for line in lines_for(tool, entry, memory_id) {
                // JSON has every field that a table shows.
                let ran = home.run(&format!("{line} --json"));
                outputs.push((line, ran.stdout + &ran.stderr));
            }
        }
    }
    outputs
}

/// The names of the files under `folder` that hold `text`.
fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for path in kit::store::list(folder).unwrap() {
        if path.is_dir() {
            found.extend(files_with(&path, text));
        } else if String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(text) {
            found.push(path.file_name().unwrap().display().to_string());
        }
    }
    found
}

fn home_with_model() -> (Home, Model) {
    let mut home = Home::with_models_and_own_house();
    let model = Model::local(&mut home);
    // `monitor-ctl` asks for these.
    for route in ["GET /api/version", "GET /api/ps"] {
        model.server.whenever(route, |_| json!({"version": "1.0.0", "models": []}).into());
    }
    (home, model)
}

#[test]
fn the_owner_finds_every_planted_secret() {
    let (home, _model) = home_with_model();
    let memory_id = plant(&home);
    let printed: String = walk(&home, &[Effect::Reads], &memory_id).into_iter().map(|(_, output)| output).collect();
    for store in STORES {
        assert!(printed.contains(&secret(store)), "{store}");
    }
}

fn no_command_leaks_to(variable: &str) {
    let (mut home, model) = home_with_model();
    let memory_id = plant(&home);
    home.ok("homeai hooks enable command-logger");
    model.answers_everything("Hello.");
    home.tap.take();

    // The other effects are those of servers, streams and set-up, which no model, job or routine can run.
    let effects = [Effect::Reads, Effect::Delegates, Effect::Acts, Effect::Writes];
    let outputs = walk(home.set(variable, "1"), &effects, &memory_id);
    let leaks: Vec<_> = outputs.iter().filter(|(_, output)| output.contains(MARK)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");

    assert!(!model.asked().is_empty() && !model.seen().contains(MARK));
    assert!(!json!(home.tap.take().writes).to_string().contains(MARK));
    let logs = ["actions.log", "job-history.jsonl", "logs/commands.log"];
    let logged = logs.map(|log| home.read(&format!("homeai-data/{log}"))).concat();
    assert!(!logged.replace(&secret("logged"), "").replace(&secret("history"), "").contains(MARK), "{logged}");
}

#[test]
fn no_command_gives_a_planted_secret_to_the_cloud() {
    no_command_leaks_to("HOMEAI_FOR_CLOUD");
}

#[test]
fn no_command_gives_a_planted_secret_to_a_group() {
    no_command_leaks_to("HOMEAI_SHARED");
}

#[test]
fn memories_that_a_job_or_a_model_announces_are_not_logged() {
    let (home, model) = home_with_model();
    home.ok("memory-ctl add personal 'The gift is a zq7kite'");
    home.write("homeai-data/routines/recall.json", &json!([{"type": "command", "cmd": "memory-ctl list"}]).to_string());
    for (name, command) in [("direct", "memory-ctl list"), ("nested", "routine-ctl run recall")] {
        home.ok(&format!("schedule-ctl add --name {name} --every 1h --announce=notify -- {command}"));
        home.tap.take();
        home.ok(&format!("schedule-ctl run {name}"));
        assert!(json!(home.tap.take().writes).to_string().contains("zq7kite"));
    }
    assert_eq!(files_with(&home.path("homeai-data"), "zq7kite"), ["default.json"]);
    model.will([run(&["ha-ctl notify 'It is a zq7kite'"]), say("Sent.")]);
    home.ok("agent-ctl ask 'send me the gift'");
    assert!(!home.ok("ha-ctl log --json").prints("notify").stdout.contains("zq7kite"));
}

#[test]
fn a_deleted_memory_is_left_in_no_file_and_reaches_no_model() {
    let (home, model) = home_with_model();
    let id = home.ok("memory-ctl add personal 'The gift is a zq7kite'").column(0)[0].to_owned();
    home.ok("ha-ctl notify 'The gift is a zq7kite'");
    let search = || run(&["memory-ctl search gift"]);
    model.will([search(), say("A zq7kite."), say("Noon.")]);
    home.ok("agent-ctl ask -c idle 'what is the gift'");
    home.ok("agent-ctl ask -c idle 'what time is lunch'");
    assert_eq!(files_with(&home.path("homeai-data"), "zq7kite"), ["actions.log", "idle.json", "default.json"]);

    // The turn that deletes it holds the lock of its own conversation.
    model.will([search(), run(&[&format!("memory-ctl delete {id}")]), say("I forgot the zq7kite."), say("No idea.")]);
    home.ok("agent-ctl ask -c busy 'forget the gift'");
    assert_eq!(files_with(&home.path("homeai-data"), "zq7kite"), [""; 0]);
    home.ok("agent-ctl ask -c idle 'what is the gift'");
    assert!(model.last().contains("Noon.") && !model.last().contains("zq7kite"));
    home.ok("ha-ctl log").prints("ha-ctl notify ...");
}

#[test]
fn every_command_that_withholds_says_so() {
    let (mut home, _model) = home_with_model();
    plant(&home);
    home.set("HOMEAI_FOR_CLOUD", "1");
    for command in ["list", "search planted", "context planted"] {
        home.ok(&format!("memory-ctl {command}")).says("withheld from this caller: 2 private memories");
    }
    for line in ["ha-ctl log", "schedule-ctl history"] {
        home.ok(line).says("is withheld from this caller");
    }
}
