//! A bare client that hides nothing of the protocol.

use std::collections::VecDeque;
use std::net::TcpStream;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use demo_house::{House, Server};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Site {
    pub url: String,
    pub admin_token: String,
    pub user_token: String,
}

/// Runs `test` against a new demo house, then against the real one if there is one.
pub fn on_each_house(test: impl Fn(&Site)) {
    println!("against the demo house");
    test(&Site::of(&Server::start(House::for_tests()).unwrap()));
    with_real_house(test);
}

/// Tests take turns, as they share the real house.
pub fn with_real_house(test: impl Fn(&Site)) {
    static TURN: Mutex<()> = Mutex::new(());
    let Ok(url) = std::env::var("HOMEAI_LIVE_URL") else { return };
    // The demo house follows the newest release word for word, and no other.
    if std::env::var("HOMEAI_LIVE_RELEASE").is_ok_and(|release| !release.is_empty() && release != "2026.11") {
        return;
    }
    let [admin_token, user_token] =
        ["HOMEAI_LIVE_TOKEN", "HOMEAI_LIVE_USER_TOKEN"].map(|name| std::env::var(name).unwrap());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    println!("against the real server");
    test(&Site { url, admin_token, user_token });
}

impl Site {
    pub fn of(server: &Server) -> Self {
        let [url, admin_token, user_token] =
            [server.url(), server.admin_token(), server.user_token()].map(str::to_owned);
        Self { url, admin_token, user_token }
    }

    /// The status and the body: as JSON if it is JSON, else as a string.
    pub fn http(&self, token: &str, method: &str, path: &str, body: Option<Value>) -> (u16, Value) {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(DEFAULT_TIMEOUT)).build().new_agent();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {token}"));
        let mut response = match body {
            Some(body) => agent.run(request.body(body.to_string()).unwrap()),
            None => agent.run(request.body(()).unwrap()),
        }
        .unwrap();
        let bytes = response.body_mut().read_to_vec().unwrap();
        let body = serde_json::from_slice(&bytes).unwrap_or(json!(String::from_utf8_lossy(&bytes)));
        (response.status().as_u16(), body)
    }

    pub fn get(&self, path: &str) -> (u16, Value) {
        self.http(&self.admin_token, "GET", path, None)
    }

    pub fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.http(&self.admin_token, "POST", path, Some(body))
    }

    pub fn entity(&self, id: &str) -> Value {
        self.get(&format!("/api/states/{id}")).1
    }

    pub fn await_state(&self, id: &str, state: &str) {
        eventually(&format!("{id} is {state}"), || self.entity(id)["state"] == state);
    }

    /// Connects and sends the token without waiting for `auth_required`.
    pub fn connect(&self, token: &str) -> Socket {
        let stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(DEFAULT_TIMEOUT)).unwrap();
        let address = format!("{}/api/websocket", self.url.replacen("http", "ws", 1));
        let (stream, _) = tungstenite::client(address, stream).unwrap();
        let mut socket = Socket { stream, last_id: 0, events: VecDeque::new() };
        socket.send_raw(json!({"type": "auth", "access_token": token}));
        socket
    }

    pub fn admin(&self) -> Socket {
        self.connect(&self.admin_token)
    }

    pub fn user(&self) -> Socket {
        self.connect(&self.user_token)
    }
}

pub struct Socket {
    stream: WebSocket<TcpStream>,
    last_id: u64,
    events: VecDeque<Value>,
}

impl Socket {
    pub fn send_raw(&mut self, message: Value) {
        self.stream.send(Message::text(message.to_string())).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(self.stream.read().unwrap().to_text().unwrap()).unwrap()
    }

    pub fn send(&mut self, kind: &str, mut fields: Value) -> u64 {
        self.last_id += 1;
        (fields["id"], fields["type"]) = (json!(self.last_id), json!(kind));
        self.send_raw(fields);
        self.last_id
    }

    /// The next answer to any command. Events are kept for `event`.
    pub fn answer(&mut self) -> Value {
        loop {
            let message = self.receive();
            match message["type"].as_str() {
                Some("event") => self.events.push_back(message),
                Some("auth_required" | "auth_ok") => {}
                _ => return message,
            }
        }
    }

    pub fn event(&mut self) -> Value {
        self.events.pop_front().unwrap_or_else(|| self.receive())["event"].take()
    }

    pub fn ask(&mut self, kind: &str, fields: Value) -> Value {
        self.send(kind, fields);
        self.answer()
    }

    #[track_caller]
    pub fn result(&mut self, kind: &str, fields: Value) -> Value {
        let mut answer = self.ask(kind, fields.clone());
        assert_eq!(answer["success"], true, "{kind} {fields}: {answer}");
        answer["result"].take()
    }

    pub fn error_code(&mut self, kind: &str, fields: Value) -> Value {
        self.ask(kind, fields)["error"]["code"].take()
    }

    #[track_caller]
    pub fn call(&mut self, action: &str, data: Value) -> Value {
        self.result("call_service", call(action, data))
    }

    #[track_caller]
    pub fn act(&mut self, action: &str, entity_id: &str) -> Value {
        self.call(action, json!({"entity_id": entity_id}))
    }

    #[track_caller]
    pub fn response(&mut self, action: &str, data: Value) -> Value {
        let mut fields = call(action, data);
        fields["return_response"] = json!(true);
        self.result("call_service", fields)["response"].take()
    }
}

pub fn call(action: &str, data: Value) -> Value {
    let (domain, service) = action.split_once('.').unwrap();
    json!({"domain": domain, "service": service, "service_data": data})
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + DEFAULT_TIMEOUT;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether `whole` has all that `part` has. Arrays match in order; 21 equals 21.0.
pub fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(part)) => {
            part.iter().all(|(key, value)| whole.get(key).is_some_and(|own| includes(own, value)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| includes(a, b))
        }
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => whole == part,
    }
}

#[track_caller]
pub fn assert_includes(whole: &Value, part: Value) {
    assert!(includes(whole, &part), "expected {part}\n within {whole}");
}

pub fn rows(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The strings of a list, sorted and joined by spaces.
pub fn words(list: &Value) -> String {
    let mut words: Vec<_> = rows(list).iter().filter_map(Value::as_str).collect();
    words.sort_unstable();
    words.join(" ")
}
