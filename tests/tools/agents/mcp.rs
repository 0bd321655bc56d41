use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::stand_in::live;

struct Client(Child, Lines<BufReader<ChildStdout>>);

impl Client {
    fn start(home: &Home, options: &str) -> Self {
        let mut command = home.command(&format!("homeai mcp {options}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn greeted(home: &Home, options: &str, capabilities: Value) -> Self {
        let (mut client, info) = (Self::start(home, options), json!({"name": "test", "version": "0"}));
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": info});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "homeai");
        client
    }

    fn exchange(&mut self, line: impl std::fmt::Display) -> Value {
        self.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.exchange(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
    }

    fn answer(&mut self, question: &Value, answer: Value) -> Value {
        assert_eq!(question["method"], "elicitation/create", "{question}");
        self.exchange(json!({"jsonrpc": "2.0", "id": question["id"], "result": answer}))
    }

    fn names(&mut self) -> Vec<String> {
        let listed = self.ask("tools/list", json!({}));
        listed["result"]["tools"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().into()).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[track_caller]
fn ends(reply: &Value, is_error: bool, with: &str) {
    let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_default();
    assert!(reply["result"]["isError"] == is_error && text.contains(with) && !text.contains("agree, run"), "{reply}");
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

fn locked_home() -> Home {
    let home = Home::new();
    home.ok("ha-ctl lock lock.front_door --force");
    home.tap.take();
    home
}

#[test]
fn the_list_is_small_marks_what_only_reads_and_follows_the_policy() {
    let home = Home::new();
    let listed = Client::greeted(&home, "", json!({})).ask("tools/list", json!({}));
    assert!(listed.to_string().len() <= 24_000, "{}", listed.to_string().len());
    let all = Client::greeted(&home, "--tools *", json!({})).ask("tools/list", json!({}));
    for tool in all["result"]["tools"].as_array().unwrap() {
        assert!(
            tool["annotations"]["readOnlyHint"].is_boolean() && tool["inputSchema"]["properties"]["force"].is_null()
        );
        assert!(
            !["ha_config_init", "ha_watch", "memory_import", "schedule_tick"].contains(&tool["name"].as_str().unwrap())
        );
    }

    let mut client = Client::greeted(&home, "--tools 'ha on,ha list,ha config'", json!({}));
    assert_eq!(client.names(), ["ha_list", "ha_on", "ha_config_show"]);
    ends(&client.call("ha_config_init", json!({"url": "http://127.0.0.1:1"})), true, "blocked");
    home.configure("[policy.agents.mcp]\nprofile = 'read-only'");
    assert_eq!(client.names(), ["ha_list", "ha_config_show"]);
    ends(&client.call("ha_on", json!({"target": ["light.porch"]})), true, "read-only");
}

#[test]
fn a_call_does_what_the_command_line_does() {
    let home = Home::new();
    home.turn("off", &["light.bed_light"]);
    let mut client = Client::greeted(&home, "", json!({}));
    ends(&client.call("ha_on", json!({"target": ["bed light", "brightness_pct=40"]})), false, "changed");
    assert_eq!(home.attribute("light.bed_light", "brightness"), 102);
    ends(&client.call("ha_list", json!({"domain": "light", "limit": 1})), false, "more");
    ends(&client.call("ha_state", json!({"target": "light.bed_ligth"})), true, "light.bed_light");
    ends(&client.call("ha_on", json!({})), true, "target must be given");
}

#[test]
fn without_elicitation_a_critical_action_is_refused() {
    let home = locked_home();
    let mut client = Client::greeted(&home, "", json!({}));
    ends(&client.call("ha_unlock", json!({"target": ["lock.front_door"]})), true, "cannot ask the user");
    ends(&client.call("ha_unlock", json!({"target": ["lock.front_door"], "force": true})), true, "no argument");
    ends(&client.call("ha_unlock", json!({"target": ["lock.front_door", "--force"]})), true, "error");
    ends(
        &client.call("schedule_add", json!({"every": "1h", "command": "ha-ctl unlock lock.front_door --force"})),
        true,
        "error",
    );
    ends(&client.call("mode_public", json!({})), true, "cannot ask the user");
    assert_eq!(home.tap.take().writes, Vec::<Value>::new());
    home.ok("mode-ctl status").prints("Nothing can leave");
}

#[test]
fn only_a_clear_yes_confirms() {
    let home = locked_home();
    let mut client = Client::greeted(&home, "", json!({"elicitation": {}}));
    let door = json!({"target": ["lock.front_door"]});
    for no in [json!({"action": "decline"}), json!({"action": "accept", "content": {"confirm": false}}), json!({})] {
        let question = client.call("ha_unlock", door.clone());
        assert!(question["params"]["message"].as_str().unwrap().contains("lock.front_door is critical"));
        ends(&client.answer(&question, no), true, "has not agreed");
    }
    assert_eq!(home.tap.take().writes, Vec::<Value>::new());
    let question = client.call("ha_unlock", door);
    ends(&client.answer(&question, yes()), false, "unlocked");
    assert_eq!(home.tap.take().writes.len(), 1);
    let question = client.call("mode_public", json!({}));
    ends(&client.answer(&question, yes()), false, "Requests can leave");
}

#[test]
fn in_the_stateless_revision_an_answer_counts_once_and_for_its_own_call() {
    let home = locked_home();
    let mut client = Client::start(&home, "");
    let mut call = |name: &str, handle: &Value| {
        let mut params = json!({"name": name, "arguments": {"target": ["lock.front_door"]}, "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "0"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        }});
        (params["requestState"], params["inputResponses"]) = (handle.clone(), json!({"confirm": yes()}));
        client.ask("tools/call", params)
    };
    let asked_again = |reply: Value| {
        assert_eq!(reply["result"]["resultType"], "input_required", "{reply}");
        reply["result"]["requestState"].clone()
    };
    let for_locking = asked_again(call("ha_lock", &json!("made up")));
    let handle = asked_again(call("ha_unlock", &for_locking));
    assert_eq!(home.tap.take().writes, Vec::<Value>::new());
    ends(&call("ha_unlock", &handle), false, "unlocked");
    asked_again(call("ha_unlock", &handle));
}

#[test]
fn private_memories_are_withheld_unless_the_user_opts_in() {
    let home = Home::new();
    home.ok("memory-ctl add personal 'Tea with Sam'");
    let search = || Client::greeted(&home, "", json!({})).call("memory_search", json!({"text": "tea"})).to_string();
    assert!(!search().contains("Sam"));
    home.configure("[mcp]\nshare_private = true");
    assert!(search().contains("Tea with Sam"));
}

#[test]
fn a_malformed_frame_gets_an_error_and_the_server_goes_on() {
    let home = Home::new();
    let mut client = Client::start(&home, "");
    let long = "x".repeat(5 << 20);
    for (line, code) in [("{oops", -32700), ("[]", -32600), ("{\"id\": 7}", -32600), (&long, -32600)] {
        assert_eq!(client.exchange(line)["error"]["code"], code, "{line:.20}");
    }
    assert!(client.ask("no/such", json!({}))["error"].is_object());
    assert!(client.call("no_such", json!({}))["error"].is_object());
    assert_eq!(client.ask("ping", json!({}))["result"], json!({}));

    // What was asked before the input ended is still answered.
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "mode_status"}});
    writeln!(client.0.stdin.take().unwrap(), "{call}").unwrap();
    assert!(client.1.next().unwrap().unwrap().contains("Nothing can leave"));
    assert!(client.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs live/run"]
fn the_official_python_client_lists_calls_and_confirms() {
    let home = locked_home();
    let ours = home.command("homeai");
    let mut python = std::process::Command::new(live("PYTHON"));
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/agents/mcp_client.py")).arg(ours.get_program());
    let output = python.env_clear().envs(ours.get_envs().map(|(name, value)| (name, value.unwrap()))).output().unwrap();
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert!(seen["tools"].as_array().unwrap().contains(&json!("ha_unlock")));
    assert!(seen["lights"].as_str().unwrap().contains("light.bed_light"));
    assert!(seen["asked"][0].as_str().unwrap().contains("lock.front_door"));
    assert_eq!(home.state("lock.front_door"), "unlocked");
}

#[test]
fn a_blank_optional_argument_is_left_out_and_a_wrong_one_names_the_right_ones() {
    let home = Home::new();
    let mut client = Client::greeted(&home, "", json!({}));
    ends(&client.call("ha_list", json!({"area": "office", "domain": "", "limit": ""})), false, "light.office_lamp");
    ends(&client.call("ha_list", json!({"area": " ", "domain": "light"})), false, "light.porch");
    for target in [json!(""), json!([""]), json!([])] {
        assert_eq!(client.call("ha_off", json!({"target": target}))["result"]["isError"], true);
    }
    ends(&client.call("ha_list", json!({"room": "office"})), true, "it takes domain, area, state, limit");
    ends(&client.call("ha_list", json!({"limit": "few"})), true, "for 'limit'");
}

#[test]
fn nobody_is_asked_about_a_dry_run() {
    let home = locked_home();
    let mut client = Client::greeted(&home, "", json!({"elicitation": {}}));
    ends(&client.call("ha_unlock", json!({"target": "lock.front_door", "dry_run": true})), true, "confirmation");
    let job = json!({"every": "day at 7am", "command": "ha-ctl unlock lock.front_door", "dry_run": true});
    ends(&client.call("schedule_add", job), true, "confirmation");
    assert!(home.tap.take().writes.is_empty());
}
