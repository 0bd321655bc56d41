//! `agent-ctl serve`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::model::{Model, Step, run, say};
use super::{Running, UNLOCK, quiet};
use crate::support::stand_in::{Reply, StandIn};
use crate::support::{Home, eventually};

const TOKEN: &str = "0123456789abcdef";

struct Bridge {
    address: String,
    /// The header with the token, which every request gets.
    authorization: String,
    _running: Running,
}

impl Bridge {
    fn start(home: &Home) -> Self {
        Self::of(Running::start(home, "agent-ctl serve --port 0"))
    }

    /// A bridge whose owner lets a spoken yes confirm anything.
    fn trusting(home: &mut Home) -> Self {
        home.configure("[bridge]\nconfirm = true");
        let mut bridge = Self::start(home.set("HOMEAI_BRIDGE_TOKEN", TOKEN));
        bridge.authorization = format!("authorization: Bearer {TOKEN}\r\n");
        bridge
    }

    fn of(running: Running) -> Self {
        Self { address: running.says("listens on http://"), authorization: String::new(), _running: running }
    }

    /// The status, the head and the body of the reply.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String, Value) {
        let host = if headers.contains("host:") { String::new() } else { format!("host: {}\r\n", self.address) };
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let headers = format!("{}{headers}", self.authorization);
        let request = format!("{line} HTTP/1.1\r\n{host}{headers}content-length: {}\r\n\r\n{body}", body.len());
        // A refusal may come before the request is all sent.
        let _ = (stream.write_all(request.as_bytes()), stream.read_to_end(&mut reply));
        let reply = String::from_utf8(reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.into(), serde_json::from_str(body).unwrap_or_default())
    }

    fn post(&self, satellite: &str, message: &str) -> (u16, String) {
        let body = json!({"message": message, "satellite_id": satellite, "agent": "main"}).to_string();
        let (status, _, reply) = self.send("POST /api/agent/message", "", &body);
        (status, reply["response"].as_str().unwrap().into())
    }

    #[track_caller]
    fn say(&self, satellite: &str, message: &str) -> String {
        let (status, response) = self.post(satellite, message);
        assert_eq!(status, 200, "{response}");
        response
    }
}

#[test]
fn each_satellite_has_its_character_its_memories_and_its_conversation() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    home.write("homeai-data/characters/aria.json", r#"{"name": "Aria", "system_prompt": "You are Aria."}"#);
    home.ok("character-ctl map Kitchen.local aria");
    let bridge = Bridge::start(&home);
    model.will([
        run(&["memory-ctl add personal 'The gift is a kite'"]),
        say("Noted."),
        say("What gift?"),
        say("A kite."),
    ]);
    assert_eq!(bridge.say("kitchen.local", "remember the present"), "Noted.");
    assert!(model.last().contains("You are Aria.") && model.last().contains("spoken aloud"));
    bridge.say("../hall", "what is the gift");
    assert!(!model.last().contains("Aria.") && !model.last().contains("kite"));
    home.ok("memory-ctl list --character-id aria").prints("kite");

    let file = "homeai-data/conversations/bridge-kitchen.local.json";
    let mut stale: Value = serde_json::from_str(&home.read(file)).unwrap();
    stale["updatedAt"] = "2020-01-01T00:00:00Z".into();
    home.write(file, &stale.to_string());
    bridge.say("kitchen.local", "what is the gift");
    assert!(model.last().contains("kite") && !model.last().contains("remember the present"));

    model.will([say("Hello."), say("Hello again.")]);
    for (satellite, message) in [("kitchen.local", "from the dashboard"), ("Kitchen.local", "me again")] {
        let body = json!({"message": message, "satellite_id": satellite, "conversation_id": "7"});
        bridge.send("POST /api/agent/message", "", &body.to_string());
    }
    assert!(model.last().contains("from the dashboard") && !model.last().contains("what is the gift"));
}

#[test]
fn a_yes_counts_once_in_the_next_request_from_the_same_satellite() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let bridge = Bridge::trusting(&mut home);
    let question = "Shall I unlock front door? Yes or no?";
    model.will([say("Pardon?"), say("Noon."), say("Pardon?"), say("Pardon?"), say("Pardon?")]);
    assert_eq!(bridge.say("a", "unlock the front door"), question);
    assert_eq!(bridge.say("b", "yes"), "Pardon?");
    assert_eq!(bridge.say("a", "when is lunch"), "Noon.");
    assert_eq!(bridge.say("a", "yes"), "Pardon?");
    bridge.say("a", "unlock the front door");
    assert!(bridge.say("a", "No.").contains("not done"));

    home.configure("[agent]\nconfirm_within = 0");
    bridge.say("a", "unlock the front door");
    assert!(bridge.say("a", "yes").contains("no longer open"));
    bridge.say("a", "unlock the front door");
    assert_eq!(bridge.say("a", "okay, when is lunch"), "Pardon?");
    assert_eq!(home.sent(), [""; 0]);

    home.configure("");
    bridge.say("a", "unlock the front door");
    assert_eq!(bridge.say("a", "okay"), "Is that a yes, or a no?");
    assert!(bridge.say("a", "Yes, please.").starts_with("Front Door is unlock"));
    assert_eq!((bridge.say("a", "yes").as_str(), home.sent()), ("Pardon?", vec!["lock.unlock".into()]));
}

#[test]
fn a_spoken_yes_only_secures_unless_the_owner_has_opted_in_and_set_a_token() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    for settings in ["", "[bridge]\nconfirm = true"] {
        home.configure(settings);
        let bridge = Bridge::start(&home);
        model.will([say("Pardon?"), run(&[&format!("schedule-ctl add --every 1h -- {UNLOCK}")]), say("Pardon?")]);
        for request in ["unlock the front door", "let me in every hour"] {
            assert!(bridge.say("a", request).contains("can only lock, arm or close"));
            assert_eq!(bridge.say("a", "yes"), "Pardon?");
        }
        assert_eq!(home.sent(), [""; 0]);
    }
    let bridge = Bridge::start(&home);
    assert_eq!(bridge.say("a", "lock the front door"), "Shall I lock front door? Yes or no?");
    bridge.say("a", "yes");
    assert_eq!(home.sent(), ["lock.lock"]);
}

#[test]
fn a_spoken_question_says_the_value_that_a_yes_would_set() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    let bridge = Bridge::trusting(&mut home);
    home.configure("[safety]\ncritical_domains = ['climate']");
    model.will([run(&["ha-ctl set climate.hvac temperature=34"])]);
    assert!(bridge.say("a", "I am freezing").contains("with temperature 34"));
    assert_eq!(home.sent(), [""; 0]);
}

#[test]
fn a_yes_covers_only_what_was_asked() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let steps = |cmd: &str| json!({"name": "night", "steps": [{"type": "ha", "cmd": cmd}]}).to_string();
    home.write("homeai-data/routines/night.json", &steps("lock lock.front_door"));
    let bridge = Bridge::trusting(&mut home);
    model.will([run(&["routine-ctl run night"]), run(&[UNLOCK])]);
    assert!(bridge.say("a", "good night").contains("Shall I lock front door?"));
    home.write("homeai-data/routines/night.json", &steps("unlock lock.front_door"));
    assert!(bridge.say("a", "yes").contains("Shall I unlock"));
    assert_eq!(home.sent(), [""; 0]);

    model.will([run(&["calendar-ctl remind yes --at 'in 5 seconds'", UNLOCK]), say("Pardon?")]);
    assert!(bridge.say("a", "what is on today").contains("ask for it by itself"));
    assert_eq!((bridge.say("a", "yes").as_str(), home.sent().len()), ("Pardon?", 0));

    model.will([run(&["ha-ctl on script.workbench_on", UNLOCK]), run(&["ha-ctl on light.bed_light", UNLOCK])]);
    assert!(bridge.say("a", "get to work").contains("ask for it by itself"));
    assert!(bridge.say("a", "get up").contains("Shall I unlock"));

    home.configure("[bridge]\nconfirm = false");
    home.set("HOMEAI_BRIDGE_TOKEN", "");
    assert!(Bridge::start(&home).say("b", "lock the front door").contains("needs confirmation"));
}

#[test]
fn a_yes_is_void_from_another_satellite_and_once_the_command_means_something_else() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let bridge = Bridge::trusting(&mut home);
    model.will([say("Pardon?"), run(&["ha-ctl undo"]), say("It has changed.")]);
    for (satellite, message) in [("a", "unlock the front door"), ("b", "yes")] {
        let body = json!({"message": message, "satellite_id": satellite, "conversation_id": "one"});
        bridge.send("POST /api/agent/message", "", &body.to_string());
    }
    assert_eq!(home.sent(), [""; 0]);

    home.set("HOMEAI_AGENT", "assistant").ok(&format!("{UNLOCK} --force"));
    assert_eq!(
        bridge.say("a", "undo that"),
        "Shall I change front door, which may open it, with state locked? Yes or no?"
    );
    home.ok("ha-ctl on light.bed_light");
    home.sent();
    bridge.say("a", "yes");
    assert!(home.sent().is_empty() && model.last().contains("has changed since the question"));
}

#[test]
fn a_failure_is_an_error_only_if_nothing_has_run_and_stop_ends_a_turn() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let bridge = Bridge::start(&home);
    let broken = || Step::Raw(Reply::new(400, r#"{"error": "out of memory"}"#));
    model.will([broken(), run(&["ha-ctl on light.bed_light"]), broken(), Step::Raw(Reply::Silence)]);
    assert_eq!(bridge.post("a", "it is dark").0, 502);
    assert!(bridge.say("a", "it is dark").starts_with("Bed Light is on.\nThat did not work"));
    std::thread::scope(|scope| {
        let turn = scope.spawn(|| bridge.say("a", "tell a story"));
        eventually("the model is asked", || model.asked().len() == 4);
        assert_eq!(bridge.say("b", "turn off the bed light"), "Bed Light is off.");
        bridge.say("a", "/stop");
        assert_eq!(turn.join().unwrap(), "Stopped.");
    });
}

#[test]
fn the_mode_is_read_and_set() {
    let home = Home::new();
    let bridge = Bridge::start(&home);
    assert_eq!(bridge.send("GET /api/mode", "", "").2["mode"], "private");
    let (status, _, state) = bridge.send("POST /api/mode", "", r#"{"mode": "auto", "cloud_provider": "openai"}"#);
    assert_eq!((status, &state["mode"], &state["cloud_provider"]), (200, &json!("auto"), &json!("openai")));
    for body in [r#"{"mode": "pubic"}"#, r#"{"mode": "public", "cloud_provider": "x"}"#, "{}", "mode=public"] {
        assert_eq!(bridge.send("POST /api/mode", "", body).0, 400, "{body}");
    }
    assert_eq!(home.ok("mode-ctl status --json").json()["mode"], "auto");
    home.configure(&format!("[monitor.services]\nopenclaw-bridge = 'http://{}'", bridge.address));
    home.ok("monitor-ctl check bridge");
}

#[test]
fn web_pages_strangers_and_bad_requests_are_turned_away() {
    let mut home = quiet(Home::new());
    home.run("agent-ctl serve --host 192.0.2.1 --port 0").exits(2).says("needs a token");
    home.configure("[bridge]\norigins = ['http://localhost:5173']");
    let (bridge, on) = (Bridge::start(&home), r#"{"message": "turn on the bed light"}"#);
    let huge = format!(r#"{{"message": "{}"}}"#, "x".repeat(257 << 10));
    for (line, headers, body, status) in [
        ("POST /api/agent/message", "origin: https://evil.example\r\n", on, 403),
        ("POST /api/agent/message", "origin: null\r\n", on, 403),
        ("POST /api/agent/message", "origin: http://localhost:5174\r\n", on, 403),
        ("POST /api/agent/message", "host: evil.example:8081\r\n", on, 403),
        ("GET /api/mode", "sec-fetch-site: cross-site\r\n", "", 403),
        ("GET /api/agent/message", "", "", 405),
        ("GET /", "", "", 404),
        ("GET /health", &format!("cookie: {}\r\n", "x".repeat(17 << 10)), "", 431),
        ("POST /api/agent/message", "", r#"{"text": "hi"}"#, 400),
        ("POST /api/agent/message", "", r#"{"message": ""}"#, 400),
        ("POST /api/agent/message", "", &huge, 413),
    ] {
        assert_eq!(bridge.send(line, headers, body).0, status, "{line} {headers}");
    }
    assert_eq!(home.sent(), [""; 0]);
    let (status, head, _) = bridge.send("OPTIONS /api/mode", "origin: http://localhost:5173\r\n", "");
    assert!(status == 200 && head.contains("access-control-allow-origin: http://localhost:5173"));

    let bridge = Bridge::start(home.set("HOMEAI_BRIDGE_TOKEN", "0123456789abcdef"));
    for (headers, status) in
        [("", 401), ("authorization: Bearer 0123\r\n", 401), ("authorization: Bearer 0123456789abcdef\r\n", 200)]
    {
        assert_eq!(bridge.send("POST /api/agent/message", headers, on).0, status);
    }
    assert_eq!((bridge.send("GET /health", "", "").0, home.sent().len()), (200, 1));
}

#[test]
fn a_client_that_closes_its_half_still_gets_the_answer() {
    let home = Home::new();
    let bridge = Bridge::start(&home);
    let (mut stream, mut reply) = (TcpStream::connect(&bridge.address).unwrap(), String::new());
    stream.write_all(b"GET /api/mode HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
    stream.shutdown(std::net::Shutdown::Write).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("private"), "{reply}");
}

#[test]
fn turns_at_work_are_bounded_and_idle_connections_hold_nobody_up() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    let bridge = Bridge::start(&home);
    let idle: Vec<_> = (0..50).map(|_| TcpStream::connect(&bridge.address).unwrap()).collect();
    model.will(vec![Step::Raw(Reply::Silence); 16]);
    let hang = |n| {
        let (mut stream, body) =
            (TcpStream::connect(&bridge.address).unwrap(), format!(r#"{{"message":"hi","satellite_id":"{n}"}}"#));
        write!(
            stream,
            "POST /api/agent/message HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream
    };
    let busy: Vec<_> = (0..16).map(hang).collect();
    eventually("all are at work", || model.asked().len() == 16);
    assert_eq!(bridge.send("POST /api/agent/message", "", r#"{"message": "hi"}"#).0, 429);
    assert_eq!(bridge.send("GET /health", "", "").0, 200);
    drop((idle, busy));
}

#[test]
fn openclaw_gets_the_routed_model_once_and_a_session_for_each_side() {
    let (mut home, openclaw) = (Home::with_models(), StandIn::start());
    let _ollama = Model::local(&mut home);
    home.configure(&format!("[bridge]\nopenclaw = true\nopenclaw_url = '{}'\nopenclaw_token = 't'", openclaw.url()));
    home.run("agent-ctl serve --port 0").exits(2).says("homeai connect openclaw");
    home.ok("homeai connect openclaw");
    home.ok("mode-ctl auto");
    let answer = json!({"choices": [{"message": {"content": "From OpenClaw."}, "finish_reason": "stop"}]});
    openclaw.on("POST /v1/chat/completions", answer.clone()).on("POST /v1/chat/completions", answer);
    openclaw.on("POST /v1/chat/completions", Reply::Cut);
    let bridge = Bridge::start(&home);
    assert_eq!(bridge.say("a", "I have had migraines since my surgery"), "From OpenClaw.");
    bridge.say("a", "Write a Python function that reverses a linked list");
    assert!(bridge.say("a", "please feed the cat").contains("did not work"));
    bridge.say("a", "go private");
    let requests = openclaw.requests("*");
    let models: Vec<_> = requests.iter().map(|request| request.header("x-openclaw-model").unwrap()).collect();
    assert_eq!(models, ["ollama/qwen3.5:35b-a3b", "anthropic/claude-sonnet-5-6", "ollama/qwen3.5:35b-a3b"]);
    assert!(
        requests[0].json()["user"] != requests[1].json()["user"]
            && requests[0].json()["user"] == requests[2].json()["user"]
    );
    assert!(!requests[1].json().to_string().contains("migraines"));
}

#[test]
fn the_daemon_hosts_it_and_goes_on_without_a_channel_that_cannot_start() {
    let home = quiet(Home::new());
    home.configure("[daemon]\nhost = ['slack', 'bridge']\n[bridge]\nport = 0");
    let daemon = Running::start(&home, "homeai daemon");
    daemon.says("Slack's app token is not set");
    assert_eq!(Bridge::of(daemon).say("", "turn on the bed light"), "Bed Light is on.");
}

#[test]
fn the_mode_answers_to_the_policy_of_the_bridges_agent() {
    let home = Home::new();
    home.configure("[bridge]\nagent = 'kids'\n[policy.agents.kids]\nprofile = 'read-only'");
    let bridge = Bridge::start(&home);
    let status = |mode: &str| bridge.send("POST /api/mode", "", &json!({"mode": mode}).to_string()).0;
    assert_eq!(["public", "private"].map(status), [403, 200]);
}

#[test]
fn neither_reasoning_nor_markdown_is_spoken() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    let bridge = Bridge::start(&home);
    model.will([
        say("<think>They want a day.</think>## Bins\n- They go out on **Monday**"),
        say("Greet.</think>Hello."),
    ]);
    assert_eq!(bridge.say("hall", "when do the bins go out"), "Bins\nThey go out on Monday");
    assert_eq!(home.ok("agent-ctl ask 'greet my guest'").stdout, "Hello.\n");
}
