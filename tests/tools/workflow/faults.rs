//! What the real n8n will not do on demand. The replies have the shapes of its own.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::home_at;
use crate::support::Home;
use crate::support::stand_in::{Reply, StandIn};

const KEY: &str = "s3cret-key";
const WORKFLOWS: &str = "GET /api/v1/workflows?excludePinnedData=true&limit=100";
const RUNNING: &str = "GET /api/v1/executions?workflowId=w1&status=running&*";
const OTHERS: &str = "GET /api/v1/executions?workflowId=w1&limit=*";

fn page(rows: Value) -> Value {
    json!({"data": rows, "nextCursor": null})
}

fn hook(name: &str) -> Value {
    let parameters = json!({"path": name, "responseMode": "lastNode"});
    json!({"name": name, "type": "n8n-nodes-base.webhook", "webhookId": "h1", "parameters": parameters})
}

/// As n8n 1 lists it, without a published version beside the draft.
fn workflow(id: &str, name: &str) -> Value {
    json!({"id": id, "name": name, "active": true, "nodes": [hook("go")], "settings": {"availableInMCP": true}})
}

fn execution(id: u32, status: &str) -> Value {
    json!({"id": id.to_string(), "workflowId": "w1", "status": status, "mode": "webhook", "finished": false})
}

/// An n8n with one workflow that has never run.
fn n8n() -> (StandIn, Home) {
    n8n_with(hook("go"))
}

fn n8n_with(node: Value) -> (StandIn, Home) {
    let (server, mut backup) = (StandIn::start(), workflow("w1", "Backup"));
    backup["nodes"] = json!([node]);
    server.on(WORKFLOWS, page(json!([backup]))).on(RUNNING, page(json!([]))).on(OTHERS, page(json!([])));
    let home = home_at(server.url(), KEY);
    (server, home)
}

#[test]
fn a_missing_key_or_bad_data_is_named_before_any_request() {
    let not_asked = StandIn::start();
    home_at(not_asked.url(), "").run("workflow-ctl list").exits(2).says("N8N_API_KEY").says("Settings > n8n API");
    let home = home_at(not_asked.url(), KEY);
    home.run("workflow-ctl trigger backup --data '{key:1}'").exits(2).says("not JSON");
    home.configure("[n8n.webhook_headers]\nX-Secret = 'open-sesame'");
    assert!(!home.run("workflow-ctl list").exits(2).says("WORKFLOW").stderr.contains("open-sesame"));
}

#[test]
fn doubt_on_any_page_runs_nothing() {
    let (server, mut archived, mut forked) = (StandIn::start(), workflow("w3", "Sync"), workflow("w5", "Door"));
    archived["isArchived"] = true.into();
    forked["nodes"] = json!([hook("open"), hook("shut")]);
    server.on(WORKFLOWS, json!({"data": [workflow("w1", "Backup"), archived, forked], "nextCursor": "a+b="}));
    server.on(
        &format!("{WORKFLOWS}&cursor=a%2Bb%3D"),
        page(json!([workflow("w2", "Backup"), workflow("w4", "Sync all")])),
    );
    let home = home_at(server.url(), KEY);
    assert_eq!(home.ok("workflow-ctl list").column(0), ["w1", "w2", "w5", "w4"]);
    home.run("workflow-ctl trigger backup").exits(5).says("w1, w2");
    home.run("workflow-ctl trigger sync").exits(1).says("archived");
    home.run("workflow-ctl trigger door").exits(5).says("open, shut").says("--node");
}

#[test]
fn a_call_that_broke_off_is_looked_up_and_not_sent_again() {
    let ((server, home), mark) = (n8n(), Arc::new(OnceLock::new()));
    let sent = mark.clone();
    server.on_each("GET /webhook/go", move |request| {
        sent.set(request.header("x-homeai-run").unwrap().to_owned()).unwrap();
        Reply::Cut
    });
    server.on(OTHERS, page(json!([execution(3, "success"), execution(2, "error"), execution(1, "success")])));
    server.on("GET /api/v1/executions/1?includeData=true", json!({"data": "another caller's"}));
    server.on("GET /api/v1/executions/2?includeData=false", execution(2, "error"));
    server.on_each("GET /api/v1/executions/2?includeData=true", move |_| {
        let result = json!({"error": {"message": format!("bad key {KEY}")}, "lastNodeExecuted": "Copy"});
        json!({"data": {"resultData": result, "headers": mark.get()}}).into()
    });
    home.run("workflow-ctl trigger backup")
        .exits(1)
        .says("execution 2 failed at the node \"Copy\": bad key [redacted]");
    let calls = server.requests("GET /webhook/*");
    assert!(calls.len() == 1 && calls[0].header("x-n8n-api-key").is_none());
}

#[test]
fn a_call_of_unknown_outcome_is_unconfirmed() {
    let (server, home) = n8n();
    server.on("GET /webhook/go", Reply::Silence);
    home.run("workflow-ctl trigger backup --no-wait").exits(7).says("workflow-ctl history w1");
    assert_eq!(server.requests("GET /webhook/*").len(), 1);

    // Exit 6 would invite a second try.
    let (server, home) = n8n();
    server.on("GET /webhook/go", json!({})).on(RUNNING, Reply::new(503, ""));
    home.run("workflow-ctl trigger backup").exits(7).says("do not trigger it again");
}

#[test]
fn mcp_refuses_with_a_200() {
    let (server, mut home) = n8n();
    let refusal =
        json!({"result": {"structuredContent": {"executionId": null, "status": "error", "error": "no rights"}}});
    server.on("POST /mcp-server/http", Reply::new(200, format!("event: message\ndata: {refusal}\n\n")));
    server.on("POST /mcp-server/http", Reply::new(200, "event: message\n"));
    home.set("N8N_MCP_TOKEN", "t0ken").run("workflow-ctl trigger backup").exits(1).says("no rights");
    home.run("workflow-ctl trigger backup").exits(7);
    assert_eq!(server.requests("POST *")[0].json()["params"]["arguments"]["triggerNodeName"], "go");
}

#[test]
fn senseless_replies_and_redirects_are_errors() {
    let (mut home, elsewhere) = (home_at("", KEY), StandIn::start());
    let others = [Reply::new(404, "<html>starting</html>"), Reply::new(302, "").header("location", elsewhere.url())];
    for reply in Reply::senseless().into_iter().chain(others) {
        let server = StandIn::start();
        server.on("GET /api/v1/*", reply);
        for line in ["list", "trigger backup", "status 1", "status", "history"] {
            home.set("N8N_URL", server.url()).run(&format!("workflow-ctl {line}")).exits(6);
        }
    }
}

#[test]
fn part_of_a_name_that_may_mean_the_opposite_runs_nothing() {
    let server = StandIn::start();
    server.on(WORKFLOWS, page(json!([workflow("w1", "Stop Sprinklers")])));
    for name in ["sprinklers", "the sprinklers workflow"] {
        home_at(server.url(), KEY).run(&format!("workflow-ctl trigger {name}")).exits(5).says("only part of");
    }
}

#[test]
fn a_workflow_that_turns_the_call_down_has_failed() {
    let (server, home) = n8n();
    let mark = Arc::new(OnceLock::new());
    let (seen, shown) = (mark.clone(), mark.clone());
    server.on_each("GET /webhook/go", move |request| {
        seen.set(request.header("x-homeai-run").unwrap().to_owned()).unwrap();
        Reply::new(400, json!("missing field"))
    });
    server.on(OTHERS, page(json!([execution(1, "success")])));
    server.on_each("GET /api/v1/executions/1*", move |_| {
        let mut record = execution(1, "success");
        record["mark"] = json!(shown.get());
        record.into()
    });
    home.run("workflow-ctl trigger backup").exits(1).says("HTTP 400").prints("missing field");
}

#[test]
fn doctor_finds_a_wrong_mcp_token() {
    let server = StandIn::start();
    let mut home = home_at(server.url(), KEY);
    server.on(WORKFLOWS, page(json!([])));
    home.configure("monitor.services.n8n = false");
    server.on("GET /api/v1/executions?*", page(json!([]))).on("POST /mcp-server/http", Reply::new(401, json!({})));
    home.set("N8N_MCP_TOKEN", "t0ken").run("homeai doctor").exits(1).prints("refused the MCP token");
}

#[test]
fn a_node_without_an_id_listens_under_its_workflow_and_name() {
    let (server, home) =
        n8n_with(json!({"name": "Hook", "type": "n8n-nodes-base.webhook", "parameters": {"path": "go"}}));
    server.on("GET /webhook/w1/hook/go", Reply::new(404, json!({"message": "not registered"})));
    home.run("workflow-ctl trigger backup").exits(1).says("not registered");
}

#[test]
fn a_call_that_its_condition_drops_is_no_success() {
    let mut node = hook("go");
    node["parameters"]["options"] = json!({"onlyRunIf": "={{ false }}"});
    let (server, home) = n8n_with(node);
    server.on("GET /webhook/go", json!({"message": "Webhook call received"}));
    home.run("workflow-ctl trigger backup").exits(1).says("did not run");
}

/// The answer comes within the usual timeout, so only the time-out can keep it from being read.
#[test]
fn a_server_that_hangs_does_not_stretch_the_timeout() {
    let server = StandIn::start();
    server.on_each("GET /api/v1/executions/1*", |_| {
        std::thread::sleep(net::DEFAULT_TIMEOUT - std::time::Duration::from_secs(1));
        Reply::new(404, json!({"message": "Not Found"}))
    });
    home_at(server.url(), KEY).run("workflow-ctl status 1 --timeout 0.1").exits(6).says("did not answer in time");
}

#[test]
fn status_takes_a_workflows_name_for_its_newest_execution() {
    let (server, home) = n8n();
    home.run("workflow-ctl status backup").exits(5).says("no executions of \"Backup\"");
    home.run("workflow-ctl status xyzzy").exits(5);
    server.on(OTHERS, page(json!([execution(7, "success")])));
    server.on("GET /api/v1/executions/7*", execution(7, "success"));
    server.on("GET /api/v1/workflows/w1*", workflow("w1", "Backup"));
    home.ok("workflow-ctl status backup").prints("success");
}
