//! `ollama` and `warm`. A stand-in plays only what the real server cannot here: a GPU, and a full one.

use kit::env::Env;
use kit::settings::Settings;
use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};
use services::ollama::{WarmOutcome, keep_warm};

use crate::support::stand_in::{Reply, StandIn, live};
use crate::support::{Home, eventually};

fn home_with(url: &str, warm: &str) -> Home {
    let home = Home::for_lab();
    home.configure(&format!("[ollama]\nurl = '{url}'\nwarm = [{warm}]"));
    home
}

fn outcomes_of_keeping_warm(home: &Home) -> Vec<WarmOutcome> {
    let settings = Settings::load(Env::at(home.path(""))).unwrap();
    keep_warm(&settings).unwrap().into_iter().map(|warmed| warmed.outcome).collect()
}

fn pinned(name: &str) -> Value {
    json!({"name": name, "size": 9_000_000_000_u64, "size_vram": 6_000_000_000_u64, "expires_at": "2319-04-14T10:00:00Z"})
}

#[test]
fn with_no_models_configured_nothing_is_asked() {
    let not_asked = StandIn::start();
    let home = home_with(not_asked.url(), "");
    assert_eq!(outcomes_of_keeping_warm(&home), []);
    home.run("monitor-ctl warm").exits(2).says("[ollama]");
}

#[test]
fn vram_is_shown_and_added_up() {
    let server = StandIn::start();
    server.on("GET /api/ps", json!({"models": [pinned("a:latest"), pinned("b:7b")]}));
    let ran = home_with(server.url(), "").ok("monitor-ctl ollama").says("12.0 GB of VRAM");
    assert_eq!(ran.column(3), ["6000000000"; 2]);
}

#[test]
fn a_model_that_the_next_one_pushes_out_is_not_called_pinned() {
    let server = StandIn::start();
    server.on("GET /api/ps", json!({"models": []})).on("GET /api/ps", json!({"models": [pinned("b:latest")]}));
    server.on("GET /api/tags", json!({"models": [{"name": "a:latest"}, {"name": "b:latest"}]}));
    server
        .on("POST /api/show", json!({"capabilities": ["completion"]}))
        .on("POST /api/generate", json!({"done": true}));
    let ran = home_with(server.url(), "'a', 'b'").run("monitor-ctl warm").exits(1).prints("may not fit");
    assert_eq!(ran.column(1), ["failed", "pinned"]);
}

#[test]
fn a_context_that_ollama_lowers_is_reported() {
    let (server, mut model) = (StandIn::start(), pinned("a:latest"));
    model["context_length"] = 2048.into();
    server.on("GET /api/ps", json!({"models": [model]})).on("GET /api/tags", json!({"models": [{"name": "a:latest"}]}));
    server.on("POST *", json!({})).on("GET /api/version", json!({"version": "0.24.0"}));
    let home = home_with(server.url(), "{ model = 'a', num_ctx = 8192 }");
    home.ok("monitor-ctl warm").prints("a context of 2048, not 8192");
    home.run("homeai doctor").prints("lower num_ctx");
}

#[test]
fn the_daemon_pins_the_models() {
    let (server, (sender, asked)) = (StandIn::start(), std::sync::mpsc::channel());
    server.on("GET /api/ps", json!({"models": []})).on("GET /api/tags", json!({"models": [{"name": "a:latest"}]}));
    server.on("POST /api/show", json!({"capabilities": ["completion"]}));
    server.on_each("POST /api/generate", move |request| {
        sender.send(request.json()).unwrap();
        json!({"done": true}).into()
    });
    let home = home_with(server.url(), "'a'");
    let _daemon = home.start_daemon();
    assert_eq!(asked.recv_timeout(std::time::Duration::from_secs(30)).unwrap()["keep_alive"], -1);
}

#[test]
fn senseless_replies_are_errors() {
    for reply in Reply::senseless() {
        let server = StandIn::start();
        server.on("GET /api/ps", reply);
        home_with(server.url(), "").run("monitor-ctl ollama").exits(6).says("does not answer like Ollama");
    }
}

/// One test, as the real server has one memory.
#[test]
#[ignore = "needs live/run"]
fn real_models_are_pinned_and_kept_pinned() {
    let url = live("OLLAMA_URL");
    let timeout = std::time::Duration::from_secs(120);
    let direct = Client::new(Endpoint { timeout, ..Endpoint::new("Ollama", Url::parse(&url).unwrap()) });
    let post = |path, body: Value| assert_eq!(direct.send(Method::POST, path, &body).unwrap().status, 200);
    let loaded = || direct.get("/api/ps").unwrap().json::<Value>().unwrap()["models"].take();
    let chat_model = || loaded().as_array().unwrap().iter().find(|it| it["name"] == "smollm2:latest").unwrap().clone();
    let is_pinned_with = |context: u32| {
        chat_model()["context_length"] == context && chat_model()["expires_at"].as_str().unwrap() > "2200"
    };
    post("/api/generate", json!({"model": "smollm2", "keep_alive": 0}));
    post("/api/embed", json!({"model": "all-minilm", "keep_alive": 0}));
    eventually("the models are unloaded", || loaded() == json!([]));

    let mut home = home_with(&url, "{ model = 'smollm2', num_ctx = 1024 }, 'all-minilm'");
    // As it is set for the server's own sake.
    home.set("OLLAMA_HOST", url.trim_start_matches("http://"));
    home.ok("monitor-ctl ollama").says("no model is loaded");
    home.run("homeai doctor").prints("warning\tollama\tall-minilm is not pinned");
    assert_eq!(home.ok("monitor-ctl warm").column(1), ["pinned"; 2]);
    assert!(is_pinned_with(1024));
    assert_eq!(home.ok("monitor-ctl warm").column(1), ["unchanged"; 2]);
    // Ollama lists its models by the second in which they were made, so their order varies.
    let all = home.ok("monitor-ctl ollama --all");
    let mut states = all.column(1);
    states.sort_unstable();
    assert_eq!(states, ["installed", "pinned", "pinned", "remote"]);

    let ask_with_another_context = || post("/api/generate", json!({"model": "smollm2", "options": {"num_ctx": 512}}));
    ask_with_another_context();
    assert!(!is_pinned_with(512));
    assert_eq!(outcomes_of_keeping_warm(&home), [WarmOutcome::Pinned, WarmOutcome::Unchanged]);
    assert!(is_pinned_with(1024));

    // Without a context of its own, the pin takes the one that is in use.
    ask_with_another_context();
    assert_eq!(outcomes_of_keeping_warm(&home_with(&url, "'smollm2'")), [WarmOutcome::Pinned]);
    assert!(is_pinned_with(512));

    let refused = home.run("monitor-ctl warm looks-local smolm2 gpt-oss:120b-cloud").exits(1);
    assert_eq!(refused.prints("not here").prints("did you mean smollm2").column(1), ["failed"; 3]);
}
