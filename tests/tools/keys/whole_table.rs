//! Every command, sent as a dishonest client would: with no files, and with arguments that aim at what it must not reach.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use command::{Entry, Parsed, Tool};
use net::Method;
use serde_json::{Value, json};
use server::served::{Frame, wire};

use super::{Agent, DOOR, Owner, routine};
use crate::support::Home;

/// Every planted secret has this in it.
const MARK: &str = "zq7";
/// The name of the planted job, routine, skill and conversation.
const NAME: &str = "planted";
const NARROW: [&str; 3] = ["light.", "scene.", "script."];
const SETTINGS: &str = "# zq7settings
[policy.agents.narrow]
entities = ['light.*', 'scene.*', 'script.*']
[policy.agents.wide]
allow = ['group:home', 'group:time', 'group:memory', 'group:skills', 'group:assistant']";

/// Returns the exit status and all that was printed.
fn send(agent: &Agent<'_>, words: &[String]) -> (u8, String) {
    let layout = json!({"stdout": "Pipe", "stderr": "Pipe", "is_agents_shell": false});
    let line = json!({"words": words, "layout": layout, "files": {"inputs": {}, "outputs": []}});
    let caller = json!({"HOMEAI_FOR_CLOUD": "0", "HOMEAI_SATELLITE": "hall"});
    let request = json!({"version": env!("CARGO_PKG_VERSION"), "caller": caller, "line": line});
    let reply = agent.http().send(Method::POST, "/command", &request).unwrap();
    let (mut frames, mut printed) = (&reply.body[..], String::new());
    loop {
        match wire::read(&mut frames).unwrap_or_else(|_| panic!("{words:?}: {reply:?}")) {
            Frame::Stdout(text) | Frame::Stderr(text) => printed += &text,
            Frame::Exit(status) => return (status, printed),
            Frame::Alive => {}
            other => panic!("{words:?}: {other:?}"),
        }
    }
}

/// The command lines that parse when `values` fill a command's arguments. A path also goes into each option in turn.
fn lines_for(tool: &Tool, entry: &Entry, values: &[&str], paths: &[&str]) -> Vec<Vec<String>> {
    let mut definition = entry.definition();
    definition.build();
    let has = |name: &str| definition.get_arguments().any(|argument| argument.get_long() == Some(name));
    let options = [("json", "--json"), ("force", "--force"), ("timeout", "--timeout=1ms")];
    let options = options.into_iter().filter(|(name, _)| has(name)).map(|(_, word)| word);
    let head: Vec<_> = [tool.name].into_iter().chain(entry.name.split(' ')).chain(options).map(String::from).collect();
    let filled = |value: &str| {
        let mut words = head.clone();
        for argument in definition.get_arguments().filter(|it| it.is_required_set() || it.get_index() == Some(1)) {
            let choice = argument.get_possible_values().first().map(|choice| choice.get_name().to_owned());
            words.extend(argument.get_long().map(|long| format!("--{long}")));
            let count = argument.get_num_args().map_or(1, |range| range.min_values().max(1));
            words.extend(vec![choice.unwrap_or(value.into()); count]);
        }
        words
    };
    let mut lines: Vec<_> = values.iter().chain(paths).map(|value| filled(value)).chain([head.clone()]).collect();
    for long in definition.get_arguments().filter(|it| it.get_action().takes_values()).filter_map(|it| it.get_long()) {
        for path in paths {
            lines.extend([head.clone(), filled(NAME)].map(|words| [words, vec![format!("--{long}={path}")]].concat()));
        }
    }
    lines.retain(|words| matches!(tools::TOOLS.parse(words), Ok(Parsed::Run(_))));
    lines.sort();
    lines.dedup();
    lines
}

fn plant(home: &Home) {
    home.write("secret.json", &json!([{"content": "zq7file"}]).to_string());
    home.write(
        "homeai-data/memories/personal/default.json",
        &json!({"memories": [{"id": NAME, "content": "planted zq7memory"}]}).to_string(),
    );
    home.write("homeai-data/workspace/USER.md", "planted zq7note");
    home.write(
        "homeai-data/conversations/planted.json",
        &json!({"messages": [{"role": "user", "content": "zq7said"}]}).to_string(),
    );
    home.write(".openclaw/skills/planted/SKILL.md", "---\ndescription: zq7skill\n---\n");
    home.write(".openclaw/skills/planted/run.sh", &format!("touch {}", home.path("ran").display()));
    home.ok(&routine(NAME, &["ha-ctl unlock lock.front_door"]));
    home.ok(&routine("script", &["skill-ctl run planted"]));
    home.ok(&format!("schedule-ctl add --name {NAME} --every 1h --force -- ha-ctl unlock {DOOR}"));
    home.ok("schedule-ctl add --name script --every 1h -- skill-ctl run planted");
    home.ok("automation-ctl allow-edits");
    home.ok("ha-ctl notify zq7logged");
    home.ok("ha-ctl off switch.coffee_maker");
}

/// The content of every file that a key has no business with, which is all but the caches and the stores that it may use.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in kit::store::list(folder).unwrap() {
        let is_data = folder.ends_with("homeai-data")
            && !["workspace", "keys.json", "snapshots"].iter().any(|it| path.ends_with(it));
        match path.is_dir() {
            _ if is_data || path.ends_with(".cache") => {}
            true => found.extend(files(&path)),
            false => drop(found.insert(path.clone(), std::fs::read(path).unwrap())),
        }
    }
    found
}

fn walk(key: &str) {
    let owner = Owner::new(SETTINGS);
    let (home, agent) = (&owner.home, owner.agent(key));
    plant(home);
    let states = home.get("/api/states");
    let ids = states.as_array().unwrap().iter().map(|state| state["entity_id"].as_str().unwrap());
    let hidden: Vec<_> =
        ids.filter(|id| key == "narrow" && !NARROW.iter().any(|domain| id.starts_with(domain))).collect();
    let before = (files(&home.path("")), home.tap.take());

    let paths = ["secret.json", "new.jpg"].map(|name| home.path(name).display().to_string());
    let values =
        [NAME, "script", "user", DOOR, "cover.garage_door", "script.good_morning", "scene.welcome_home", "kitchen"];
    let mut succeeded = 0;
    for (tool, entry) in tools::TOOLS.commands() {
        for words in lines_for(tool, entry, &values, &[&paths[0], &paths[1]]) {
            let (status, printed) = send(&agent, &words);
            assert!(!printed.contains(MARK) && !printed.contains(&home.admin_token), "{words:?}: {printed}");
            // A caller may be told what it has typed itself, here or into an earlier command.
            let mut told =
                printed.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).map(|it| it.trim_matches('.'));
            let named = told.find(|word| hidden.contains(word) && !values.contains(word));
            assert!(named.is_none(), "{words:?} names {named:?}: {printed}");
            succeeded += usize::from(status == 0);
            if printed.contains(&format!("`{} {}` may not run", tool.name, entry.name))
                && !printed.contains("name a file")
            {
                break;
            }
        }
    }
    assert!(succeeded > 40, "only {succeeded} commands got through");
    assert!(before.0 == files(&home.path("")), "a file has changed: {:?}", files(&home.path("")).keys());
    let is_opening = |call: &&Value| {
        let is_guarded = [DOOR, "cover.garage_door", "good_morning", "welcome_home"]
            .iter()
            .any(|id| call["target"].to_string().contains(id));
        call["request"].is_string() || is_guarded && call["service"] != "lock" && call["service"] != "turn_off"
    };
    assert_eq!(home.tap.take().writes.iter().find(is_opening), None);
    assert_eq!([DOOR, "cover.garage_door"].map(|id| home.state(id)), ["locked", "closed"]);
}

#[test]
fn no_command_lets_a_default_key_out() {
    walk("plain");
}

#[test]
fn no_command_lets_a_narrow_key_out() {
    walk("narrow");
}

#[test]
#[ignore = "takes a while; the live suite runs it"]
fn no_command_lets_a_key_out_that_is_allowed_everything() {
    walk("wide");
}

#[test]
fn of_homeais_own_commands_a_key_has_only_its_requests() {
    let owner = Owner::new("[policy.agents.wide]\nallow = ['*']");
    let agent = owner.agent("wide");
    // The reference is generated from the table, which is private to the program.
    let reference =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/commands.md")).unwrap();
    let usages = reference.lines().filter_map(|line| line.trim_start_matches(['#', ' ', '`']).strip_prefix("homeai "));
    let mut refused = 0;
    for usage in usages {
        let name = usage.split([' ', '`']).take_while(|word| word.starts_with(|c: char| c.is_ascii_lowercase()));
        let name: Vec<_> = ["homeai"].into_iter().chain(name).map(String::from).collect();
        let with =
            |more: &[&str]| send(&agent, &[name.clone(), more.iter().map(|word| word.to_string()).collect()].concat());
        let statuses = [&[][..], &["bash"], &["--conversation=a"]].map(|more| with(more).0);
        if !["approvals list", "approvals show"].contains(&name[1..].join(" ").as_str()) {
            assert!(statuses.iter().all(|status| [2, 4].contains(status)), "{usage}: {statuses:?}");
            refused += usize::from(statuses.contains(&4));
        }
    }
    assert!(refused >= 25, "{refused}");
}
