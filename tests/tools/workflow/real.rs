//! Against the real n8n, which `live/run --n8n` starts.

use std::io::Write;

use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};

use super::home_at;
use crate::support::stand_in::live;
use crate::support::{Home, eventually};

/// Waiting ends with the run, so a long time costs nothing and spares a busy machine.
const TRIGGER: &str = "workflow-ctl trigger --timeout 60";

/// `None`, with a message that the test harness does not swallow, if n8n is not running.
fn home() -> Option<Home> {
    if std::env::var_os("HOMEAI_LIVE_N8N_URL").is_none() {
        std::io::stderr().write_all(b"skipped, as it needs `live/run --n8n`: ").unwrap();
        return None;
    }
    Some(home_at(&live("N8N_URL"), &live("N8N_KEY")))
}

fn direct() -> Client {
    let client = Client::new(Endpoint::new("n8n", Url::parse(&live("N8N_URL")).unwrap()));
    client.with_header("x-n8n-api-key", &live("N8N_KEY")).unwrap()
}

/// Publishes a workflow of one Webhook node, as a script would make it.
fn publish(name: &str, options: Value) {
    let parameters = json!({"path": name, "responseMode": "lastNode", "options": options});
    let node = json!({"name": "Webhook", "type": "n8n-nodes-base.webhook", "typeVersion": 2.1, "position": [0, 0], "parameters": parameters});
    let workflow = json!({"name": name, "nodes": [node], "connections": {}, "settings": {}});
    let made: Value = direct().send(Method::POST, "/api/v1/workflows", &workflow).unwrap().json().unwrap();
    let path = format!("/api/v1/workflows/{}/publish", made["id"].as_str().unwrap());
    assert_eq!(direct().send(Method::POST, &path, &json!({})).unwrap().status, 200);
}

/// What the last node of a run saw, from n8n itself.
fn received(run: &Value) -> Value {
    let path = format!("/api/v1/executions/{}?includeData=true", run["execution_id"].as_str().unwrap());
    let mut record: Value = direct().get(&path).unwrap().json().unwrap();
    assert!(!record.to_string().contains(&live("N8N_KEY")));
    record["data"]["resultData"]["runData"]["Echo"][0]["data"]["main"][0][0]["json"].take()
}

#[test]
#[ignore = "needs live/run --n8n"]
fn n8n_is_up_and_lists_its_workflows() {
    let Some(home) = home() else { return };
    let listed = home.ok("workflow-ctl list");
    listed.prints("Nightly Backup\tpublished\twebhook").prints("Old Backup\tunpublished\tnone");
    home.configure("[monitor]\ntimeout = 60");
    home.ok("monitor-ctl check n8n");
    home.run("homeai doctor").prints("ok\tn8n\t");
}

#[test]
#[ignore = "needs live/run --n8n"]
fn runs_at_the_same_moment_each_get_their_own_id() {
    let Some(home) = home() else { return };
    let start = |n| home.command(&format!(r#"{TRIGGER} nightly --data '{{"n":{n}}}' --json"#));
    let started: Vec<_> = (0..4).map(|n| start(n).stdout(std::process::Stdio::piped()).spawn().unwrap()).collect();
    for (n, child) in started.into_iter().enumerate() {
        let run: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!((&run["status"], &received(&run)["body"]), (&json!("success"), &json!({"n": n})));
    }
    let by_id = home.ok("workflow-ctl history nightly --limit 1 --json").json()[0]["workflow_id"].take();
    home.ok(&format!("{TRIGGER} {by_id}")).prints("Nightly Backup\tsuccess");
}

#[test]
#[ignore = "needs live/run --n8n"]
fn a_failure_is_one_whatever_the_webhook_answered() {
    let Some(home) = home() else { return };
    for name in ["always fails", "fails aloud"] {
        let ran = home.run(&format!("{TRIGGER} '{name}'")).exits(1).says("\"Copy files\": disk is full");
        home.run(&format!("workflow-ctl status {}", ran.column(0)[0])).exits(1).says("disk is full");
    }
    assert_eq!(home.ok("workflow-ctl history --status error --limit 2").column(1), ["Fails Aloud", "Always Fails"]);
    home.run("workflow-ctl status 99999999").exits(5);
}

#[test]
#[ignore = "needs live/run --n8n"]
fn a_run_that_outlasts_the_wait_is_seen_running() {
    let Some(home) = home() else { return };
    for name in ["slow job", "slow answer"] {
        let ran = home.ok(&format!("workflow-ctl trigger '{name}' --no-wait")).prints("running").says("status");
        let id = ran.column(0)[0];
        let newest = home.ok(&format!("workflow-ctl history '{name}' --limit 5"));
        assert_eq!((newest.column(0)[0], newest.column(2)[0]), (id, "running"));
        home.ok(&format!("workflow-ctl status {id} --timeout 60")).prints("success");
    }
}

#[test]
#[ignore = "needs live/run --n8n"]
fn each_webhook_is_called_as_it_listens() {
    let Some(home) = home() else { return };
    let report = home.ok(&format!(r#"{TRIGGER} 'status report' --data '{{"q":"a&b c"}}' --json"#)).json();
    assert_eq!(report["response"]["query"], json!({"q": "a&b c"}));
    home.run(&format!("{TRIGGER} 'status report' --data '[1]'")).exits(2).says("GET");
    home.ok(&format!("{TRIGGER} edited")).prints("success");
    assert_eq!(received(&home.ok(&format!("{TRIGGER} pathless --data '[1]' --json")).json())["body"], json!([1]));
    let by_get = home.ok(&format!(r#"{TRIGGER} pathless --method get --data '{{"n":1}}' --json"#));
    assert_eq!(received(&by_get.json())["query"], json!({"n": "1"}));
    home.run(&format!("{TRIGGER} pathless --method delete")).exits(2).says("only GET, POST");
    home.run(&format!("{TRIGGER} 'per room'")).exits(2).says("needs a value for room");
    home.ok(&format!(r#"{TRIGGER} 'per room' --data '{{"room":"living room"}}'"#)).prints("success");
    home.ok("workflow-ctl trigger unsaved --no-wait").prints("Unsaved\t");
}

#[test]
#[ignore = "needs live/run --n8n"]
fn a_webhooks_secret_is_sent_and_never_shown() {
    let Some(home) = home() else { return };
    let with_secret =
        |value| home.configure(&format!("[n8n.webhook_headers]\n'Guarded Hook'.X-Hook-Secret = '{value}'"));
    home.run(&format!("{TRIGGER} guarded")).exits(2).says("[n8n.webhook_headers]");
    with_secret("wrong");
    home.run(&format!("{TRIGGER} guarded")).exits(6).says("the secret is wrong");
    with_secret("open-sesame");
    let ran = home.ok(&format!("{TRIGGER} guarded --json"));
    let status = home.ok(&format!("workflow-ctl status {} --json", ran.json()["execution_id"]));
    assert!(!format!("{ran:?}{status:?}").contains("open-sesame"));
}

#[test]
#[ignore = "needs live/run --n8n"]
fn what_cannot_run_says_what_to_change() {
    let Some(mut home) = home() else { return };
    home.run(&format!("{TRIGGER} backup")).exits(5).says("Nightly Backup, Old Backup");
    home.run(&format!("{TRIGGER} 'old backup'")).exits(1).says("Publish");
    home.run(&format!("{TRIGGER} 'no bots'")).exits(1).says("Ignore Bots");
    home.run(&format!("{TRIGGER} scheduled")).exits(1).says("N8N_MCP_TOKEN");
    home.ok("workflow-ctl history 'no bots'").says("no executions");
    home.set("N8N_API_KEY", &live("N8N_NARROW_KEY"));
    home.run(&format!("{TRIGGER} nightly")).exits(6).says("lacks the scope execution:list");
    home.set("N8N_API_KEY", "wrong").run("workflow-ctl list").exits(6).says("refused the API key");
}

#[test]
#[ignore = "needs live/run --n8n"]
fn mcp_runs_workflows_without_a_webhook() {
    let Some(mut home) = home() else { return };
    home.set("N8N_MCP_TOKEN", "wrong").run(&format!("{TRIGGER} scheduled")).exits(6).says("MCP token");
    home.set("N8N_MCP_TOKEN", &live("N8N_MCP_TOKEN"));
    home.ok(&format!("{TRIGGER} scheduled")).prints("success");
    home.ok(&format!("{TRIGGER} manual")).prints("success");
    home.run(&format!("{TRIGGER} manual --data 1")).exits(2).says("--data");
    let run = home.ok(&format!(r#"{TRIGGER} sales --data '{{"key":"val"}}' --json"#)).json();
    assert_eq!((&run["via"], &received(&run)["body"]), (&json!("mcp"), &json!({"key": "val"})));
    let run = home.ok(&format!("{TRIGGER} sales --data '[1]' --json")).json();
    assert_eq!((&run["via"], &received(&run)["body"]), (&json!("webhook"), &json!([1])));
}

#[test]
#[ignore = "needs live/run --n8n"]
fn a_webhooks_options_that_turn_a_call_away_are_named() {
    let Some(home) = home() else { return };
    publish("picky", json!({"onlyRunIf": "={{ $json.query.go === 'yes' }}"}));
    publish("fenced", json!({"ipWhitelist": "192.0.2.1", "ignoreBots": true}));
    for (name, why) in [("picky", "Only Run If"), ("fenced", "IP allowlist")] {
        eventually("the webhook listens", || home.run(&format!("{TRIGGER} {name}")).exits(1).stderr.contains(why));
    }
    home.ok(&format!(r#"{TRIGGER} picky --data '{{"go":"yes"}}'"#)).prints("success");
}
