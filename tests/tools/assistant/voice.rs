//! The bridge's OpenAI-style routes, and Home Assistant's Assist as their client.

use std::io::Read;
use std::time::{Duration, Instant};

use net::{Client, Endpoint, Method, Url, WebSocket};
use serde_json::{Value, json};

use super::model::{Model, say};
use super::{Running, quiet};
use crate::support::{Home, eventually};

struct Bridge {
    url: String,
    client: Client,
    _running: Running,
}

impl Bridge {
    fn start(home: &Home) -> Self {
        let running = Running::start(home, "agent-ctl serve --port 0");
        let url = running.says("listens on ");
        Self { client: Client::new(Endpoint::new("the bridge", Url::parse(&url).unwrap())), url, _running: running }
    }

    /// What is said back to a sentence at a device, as Assist would send it.
    fn say(&self, device: &str, text: &str) -> Value {
        let prompt = format!("homeai_device={device} homeai_language=en");
        let messages = json!([{"role": "system", "content": prompt}, {"role": "user", "content": text}]);
        let reply = self.client.send(Method::POST, "/v1/chat/completions", &json!({"messages": messages})).unwrap();
        assert_eq!(reply.status, 200);
        reply.json::<Value>().unwrap()["choices"][0]["message"]["content"].take()
    }
}

#[test]
fn a_sentence_is_heard_in_the_room_of_its_device() {
    let home = quiet(Home::new());
    home.turn("off", &["light.bedroom_lamp", "light.office_lamp"]);
    let (bridge, device) = (Bridge::start(&home), home.device_of("light.bed_light"));
    assert_eq!(bridge.say(&device, "turn on the lamp"), "Lamp is on.");
    assert_eq!([home.state("light.bedroom_lamp"), home.state("light.office_lamp")], ["on", "off"]);
    home.sent();
    let unclear = bridge.say("None", "turn on the lamp");
    assert!(unclear.as_str().unwrap().starts_with("Sorry, lamp could be Lamp in Bedroom"), "{unclear}");
    assert!(bridge.say(&device, "unlock the front door").as_str().unwrap().contains("can only lock"));
    assert_eq!(home.sent(), [""; 0]);

    bridge.say(&device, "remind me to stretch in an hour");
    assert!(home.read("homeai-data/reminders.json").contains(&device));
}

#[test]
fn a_chat_front_end_gets_a_stream_and_a_connection_test_does_nothing() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let bridge = Bridge::start(&home);
    assert_eq!(bridge.client.get("/v1/models").unwrap().json::<Value>().unwrap()["data"][0]["id"], "homeai");

    model.will([say("A **fine** day.")]);
    let messages = json!([{"role": "user", "content": [{"type": "text", "text": "write a poem"}]}]);
    let (_, mut events) =
        bridge.client.stream("/v1/chat/completions", &json!({"messages": messages, "stream": true})).unwrap();
    let mut text = String::new();
    events.read_to_string(&mut text).unwrap();
    let chunks = text.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
    let said: String =
        chunks.filter_map(|it| it["choices"][0]["delta"]["content"].as_str().map(str::to_owned)).collect();
    assert_eq!((said.as_str(), text.ends_with("data: [DONE]\n\n")), ("A **fine** day.", true));

    let post = |body: Value| bridge.client.send(Method::POST, "/v1/chat/completions", &body).unwrap().status;
    assert_eq!(post(json!({"messages": [{"role": "user", "content": "turn on the bed light"}], "max_tokens": 3})), 200);
    assert_eq!([post(json!({"messages": []})), post(json!({"prompt": "hi"}))], [400; 2]);
    assert_eq!(home.sent(), [""; 0]);
}

/// Sends one WebSocket command, and returns the first message that `is_last`.
fn ask(home: &Home, mut command: Value, is_last: impl Fn(&Value) -> bool) -> Value {
    let house = Endpoint::new("the house", Url::parse(&std::env::var("HOMEAI_LIVE_URL").unwrap()).unwrap());
    let mut socket = WebSocket::open(&house, "/api/websocket", Instant::now() + Duration::from_secs(30)).unwrap();
    command["id"] = 1.into();
    socket.queue(json!({"type": "auth", "access_token": home.admin_token}).to_string()).unwrap();
    socket.queue(command.to_string()).unwrap();
    loop {
        let message: Value = serde_json::from_str(&socket.receive().unwrap()).unwrap();
        assert_ne!(message["success"], false, "{message}");
        if is_last(&message) {
            return message;
        }
    }
}

#[test]
#[ignore = "needs the real Home Assistant's voice pipelines"]
fn a_real_pipeline_moves_the_lamp_in_its_room_and_opens_no_garage() {
    let mut home = quiet(Home::new());
    home.turn("off", &["light.bedroom_lamp", "light.office_lamp"]);
    home.call("cover.close_cover", json!({"entity_id": "cover.garage_door"}));
    eventually("the garage is closed", || home.state("cover.garage_door") == "closed");
    let bridge = Bridge::start(home.set("HOMEAI_BRIDGE_TOKEN", "0123456789abcdef"));
    let connect = format!("homeai connect home-assistant --url {}", bridge.url);
    if home.get("/api/config")["version"].as_str().unwrap().starts_with("2026.1.") {
        home.run(&connect).exits(1).says("llama.cpp");
        return;
    }
    home.ok(&connect).prints("voice pipeline");
    assert_eq!(home.ok(&format!("{connect} --json")).json()["changes"], json!([]));

    let result = |command| ask(&home, command, |message| message["type"] == "result")["result"].take();
    let listed = result(json!({"type": "assist_pipeline/pipeline/list"}));
    let mut pipeline =
        listed["pipelines"].as_array().unwrap().iter().find(|it| it["name"] == "homeai").unwrap().clone();
    let (id, device) = (pipeline.as_object_mut().unwrap().remove("id").unwrap(), home.device_of("light.bed_light"));
    let say = |text: &str| {
        let run = json!({
            "type": "assist_pipeline/run", "start_stage": "intent", "end_stage": "intent", "input": {"text": text},
            "pipeline": id, "device_id": device,
        });
        let end = ask(&home, run, |message| message["event"]["type"] == "intent-end");
        end["event"]["data"]["intent_output"]["response"]["speech"]["plain"]["speech"].clone()
    };
    assert_eq!(say("turn on the lamp"), "Lamp is on.");
    assert_eq!([home.state("light.bedroom_lamp"), home.state("light.office_lamp")], ["on", "off"]);
    assert!(say("open the garage").as_str().unwrap().contains("needs confirmation"));
    say("yes");
    assert_eq!(home.state("cover.garage_door"), "closed");

    home.run("homeai doctor").prints("homeai answers the pipeline");
    (pipeline["type"], pipeline["pipeline_id"]) = ("assist_pipeline/pipeline/update".into(), id.clone());
    pipeline["prefer_local_intents"] = true.into();
    result(pipeline);
    home.run("homeai doctor").prints("lets Assist act first");
    home.ok("homeai disconnect home-assistant").prints("conversation agent");
    assert_eq!(home.ok("homeai disconnect home-assistant --json").json()["changes"], json!([]));
}
