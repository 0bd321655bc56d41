//! MCP on the listener.

use std::io::Write;
use std::process::{Command, Stdio};

use net::Method;
use serde_json::{Value, json};

use super::{Agent, DOOR, Owner};
use crate::support::stand_in::live;

fn ask(agent: &Agent<'_>, method: &str, params: Value) -> Value {
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    agent.http().send(Method::POST, "/mcp", &message).unwrap().json::<Value>().unwrap()["result"].take()
}

fn call(agent: &Agent<'_>, name: &str, arguments: Value) -> Value {
    ask(agent, "tools/call", json!({"name": name, "arguments": arguments}))
}

#[test]
fn a_call_secures_by_itself_and_asks_the_owner_to_open() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    assert_eq!(call(&agent, "ha_lock", json!({"target": "lock.kitchen_door"}))["isError"], false);
    for (answer, is_error, state) in [("deny", true, "locked"), ("approve", false, "unlocked")] {
        std::thread::scope(|scope| {
            let result = scope.spawn(|| call(&agent, "ha_unlock", json!({"target": DOOR})));
            owner.home.ok(&format!("homeai approvals {answer} {}", owner.pending()));
            assert_eq!(result.join().unwrap()["isError"], is_error);
        });
        assert_eq!(owner.home.state(DOOR), state);
    }
}

#[test]
fn a_picture_comes_as_an_image_to_a_key_that_may_see_it() {
    let owner = Owner::new("[policy.agents.guard]\nallow = ['ha-ctl camera']");
    let (plain, guard) = (owner.agent("plain"), owner.agent("guard"));
    let has_camera = |agent| ask(agent, "tools/list", json!({})).to_string().contains("ha_camera_snapshot");
    assert!(has_camera(&guard) && !has_camera(&plain));
    assert_eq!(call(&plain, "ha_camera_snapshot", json!({}))["isError"], true);
    let image = &call(&guard, "ha_camera_snapshot", json!({}))["content"][1];
    assert!(image["mimeType"] == "image/jpeg" && image["data"].as_str().unwrap().starts_with("/9j/"), "{image}");
    assert!(!owner.home.path("homeai-data/snapshots").exists());
}

#[test]
fn with_a_key_the_local_server_passes_messages_on() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    let mut command = agent.command("homeai mcp --tools 'ha-ctl list'");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let messages = [
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 7, "method": "tools/list"}),
    ];
    writeln!(server.stdin.take().unwrap(), "{}\n{}", messages[0], messages[1]).unwrap();
    let answer: Value = serde_json::from_slice(&server.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&answer["id"], answer["result"]["tools"].as_array().unwrap().len()), (&json!(7), 1));
}

#[test]
#[ignore = "needs live/run"]
fn the_official_client_works_over_http_and_is_never_asked_itself() {
    let owner = Owner::new("[policy.agents.kids]\nallow = ['ha-ctl camera']");
    let agent = owner.agent("kids");
    let mut python = Command::new(live("PYTHON"));
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/keys/mcp_client.py"));
    python.env_clear().env("HOMEAI_URL", &owner.url).env("HOMEAI_KEY", &agent.key);
    let client = python.stdout(Stdio::piped()).spawn().unwrap();
    owner.home.ok(&format!("homeai approvals approve {}", owner.pending()));
    let seen: Value = serde_json::from_slice(&client.wait_with_output().unwrap().stdout).unwrap();
    assert!(seen["tools"].as_array().unwrap().contains(&json!("ha_unlock")));
    assert_eq!((&seen["picture"], &seen["asked"]), (&json!(["text", "image"]), &json!([])));
    assert!(seen["unlocked"].as_str().unwrap().contains("changed"), "{seen}");
}
